//! What to run. A job comes from a TOML file, from calls that change it, or from both.

mod allowed;
mod edit;
mod formula;
mod matrix;
mod node;
mod parse;
mod passes;
mod sampler;
mod source;
pub mod words;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use groupshared::{DeviceKind, Dialect, Feature, Format, Limit, Number, Profile, Sampler, Shader};
use groupshared_files::data::{Dimension, Kind};

pub use allowed::Allowed;
pub use formula::{Argument, Formula, Lookup, split_mip};
pub use matrix::Pinned;
pub use node::{Node, Value};
pub use source::{Cell, Exception, Source, SourceKind, cells};

use crate::{Error, Fault, Place, Result};

/// Resources, constants and the passes that use them, and perhaps the results to expect.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The job file, or the shader that the job was [made of](Self::of_shader).
    pub path: PathBuf,
    /// How its shaders are compiled.
    pub language: Language,
    /// The device that it asks for. Whoever runs it has the last word.
    pub device: Option<DeviceKind>,
    /// A test runs at each; a run should take the first.
    pub wave_sizes: Vec<u32>,
    /// For one dispatch.
    pub timeout: Option<Duration>,
    /// How often the passes run.
    pub frames: Option<u32>,
    /// Whether shaders receive `iTime` and the like.
    pub has_frame_constants: bool,
    /// The texture that `iResolution` measures, if not the last that a pass writes.
    pub show: Option<Name>,
    /// The resources to save, each with a file.
    pub saves: Vec<(Name, PathBuf)>,
    /// The resources that it asks to have shown as tables.
    pub prints: Vec<Name>,
    /// The findings that do not count. Whoever takes findings from the device [sifts](Allowed::sift)
    /// them.
    pub allowed: Allowed,
    /// What passes run unless they say otherwise.
    pub(crate) code: Code,
    pub(crate) constants: Vec<Constant>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) samplers: Vec<(Name, Sampler)>,
    pub(crate) setup: Vec<Pass>,
    pub(crate) passes: Vec<Pass>,
    pub(crate) test: Criteria,
}

impl Job {
    /// A job that has only a shader so far.
    pub fn of_shader(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let code = Code { shader: Some(ShaderText::File(path.clone())), ..Code::default() };
        Self { path, code, ..Self::default() }
    }

    /// Its path, then `::` and the name of its `[[test]]` if it is one, then its case of a
    /// matrix in brackets.
    pub fn name(&self) -> String {
        let path = self.path.display();
        let test = self.test.name.as_ref().map(|name| format!("::{name}")).unwrap_or_default();
        let case = self.test.case.as_ref().map(|it| format!("[{}]", it.label)).unwrap_or_default();
        format!("{path}{test}{case}")
    }

    /// Whether it is a case of a matrix other than the first. Blessing an earlier case may change
    /// what it expects.
    pub fn is_later_case(&self) -> bool {
        self.test.case.as_ref().is_some_and(|case| !case.is_first)
    }

    /// Whether there is anything to run.
    pub fn has_passes(&self) -> bool {
        !self.setup.is_empty() || !self.passes.is_empty()
    }

    /// The passes that it spells out, those of its setup and nested ones included.
    pub fn pass_count(&self) -> usize {
        self.all_passes().len()
    }

    /// The shaders that it names, without their includes.
    pub fn shader_files(&self) -> impl Iterator<Item = PathBuf> {
        let codes = self.dispatches().map(|(_, dispatch)| &dispatch.code).chain([&self.code]);
        codes.filter_map(|code| match &code.shader {
            Some(ShaderText::File(path)) => Some(path.clone()),
            _ => None,
        })
    }

    /// The files that fill its resources, and those of its allowed findings.
    pub fn input_files(&self) -> impl Iterator<Item = PathBuf> {
        let contents = self.storages().filter_map(|storage| storage.source.as_ref()?.file());
        contents.map(Path::to_owned).chain(self.allowed.files().iter().cloned())
    }

    /// The files that its results are compared with.
    pub fn expected_files(&self) -> impl Iterator<Item = PathBuf> {
        let sources = self.test.expectations.iter().flat_map(|expectation| &expectation.source);
        sources.filter_map(|source| source.file().map(Path::to_owned))
    }

    pub(crate) fn storages(&self) -> impl Iterator<Item = &Storage> {
        self.resources.iter().filter_map(|resource| match &resource.origin {
            Origin::Own(storage) => Some(storage),
            _ => None,
        })
    }

    /// Every pass, nested ones included, in order.
    pub(crate) fn all_passes(&self) -> Vec<&Pass> {
        [Pass::flatten(&self.setup), Pass::flatten(&self.passes)].concat()
    }

    /// Every dispatch in order, with its place.
    pub(crate) fn dispatches(&self) -> impl Iterator<Item = (&Place, &Dispatch)> {
        self.all_passes().into_iter().filter_map(|pass| match &pass.action {
            Action::Dispatch(dispatch) => Some((&pass.place, dispatch)),
            _ => None,
        })
    }
}

/// A name, with the place that gave it.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// The name itself.
    pub text: String,
    /// Errors about the name point here.
    pub place: Place,
}

impl Name {
    pub(crate) fn error(&self, fault: Fault) -> Error {
        self.place.error(fault)
    }
}

impl From<&Name> for Name {
    fn from(name: &Name) -> Self {
        name.clone()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { text: text.into(), place: Place::default() }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// An entry point of a shader, with its macros.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub shader: Option<ShaderText>,
    pub entry: Option<String>,
    /// Later ones replace earlier ones, and `None` leaves a macro undefined.
    pub defines: Vec<(String, Option<String>)>,
}

impl Code {
    /// Takes from `defaults` what `self` leaves open.
    pub fn or(&self, defaults: &Self) -> Self {
        Self {
            shader: self.shader.clone().or_else(|| defaults.shader.clone()),
            entry: self
                .entry
                .clone()
                .or_else(|| defaults.entry.clone().filter(|_| self.shader.is_none())),
            defines: [&defaults.defines[..], &self.defines[..]].concat(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ShaderText {
    File(PathBuf),
    /// Text inside a job, padded so that its lines and columns are the job's.
    Inline(PathBuf, String),
}

/// How all the shaders of a job are compiled.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Language {
    /// Folders to search for includes.
    pub include_dirs: Vec<PathBuf>,
    /// Whose rules apply.
    pub dialect: Dialect,
    /// See [`Shader::enable_16bit_types`].
    pub enable_16bit_types: bool,
    /// See [`Shader::row_major`].
    pub row_major: bool,
    /// See [`Shader::profile`].
    pub profile: Option<Profile>,
    /// See [`Shader::ieee_strict`].
    pub ieee_strict: bool,
    /// Macros that win over those of the job and its passes. The last of a name counts.
    pub defines: Vec<(String, String)>,
}

impl Language {
    /// Gives a shader these options.
    pub fn configure(&self, shader: Shader) -> Shader {
        self.configure_over(shader, &[])
    }

    /// `own` are the macros of a job or a pass.
    pub(crate) fn defines_over(&self, own: &[(String, Option<String>)]) -> Vec<(String, String)> {
        let own = own.iter().map(|(name, value)| (name, value.as_ref()));
        let defines: Vec<_> = own.chain(self.defines.iter().map(|(n, v)| (n, Some(v)))).collect();
        let last = defines.iter().enumerate().filter_map(|(index, &(name, value))| {
            let is_last = defines[index + 1..].iter().all(|(later, _)| *later != name);
            Some((name.clone(), value.filter(|_| is_last)?.clone()))
        });
        last.collect()
    }

    pub(crate) fn configure_over(
        &self,
        shader: Shader,
        own: &[(String, Option<String>)],
    ) -> Shader {
        let defines = self.defines_over(own).into_iter();
        let shader = defines.fold(shader, |shader, (name, value)| shader.define(name, value));
        let shader = self.include_dirs.iter().fold(shader, Shader::include_dir);
        let Self { dialect, enable_16bit_types, row_major, profile, ieee_strict, .. } = *self;
        let shader = shader.profile(profile).ieee_strict(ieee_strict);
        shader.dialect(dialect).enable_16bit_types(enable_16bit_types).row_major(row_major)
    }
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub name: Name,
    pub value: Formula,
}

/// Whether a path such as `lights[2].colour` leads to `whole` or to a part of it.
pub fn is_within(path: &str, whole: &str) -> bool {
    path.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

#[derive(Clone, Debug, Default)]
pub struct Resource {
    pub name: Name,
    pub origin: Origin,
    pub format: Option<Format>,
    pub plain: Option<Kind>,
    pub counter: Option<Formula>,
}

impl Resource {
    pub fn formulas(&self) -> Vec<&Formula> {
        let own = match &self.origin {
            Origin::Own(storage) => vec![&storage.size],
            Origin::View(View { elements, mips, slices, .. }) => [elements, mips, slices]
                .iter()
                .flat_map(|span| [&span.first, &span.count])
                .collect(),
            Origin::Null => Vec::new(),
        };
        own.into_iter().chain([&self.counter]).flatten().collect()
    }
}

#[derive(Clone, Debug)]
pub enum Origin {
    Own(Storage),
    View(View),
    Null,
}

impl Default for Origin {
    fn default() -> Self {
        Self::Own(Storage::default())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub source: Option<Source>,
    pub size: Option<Formula>,
    pub mips: Option<Mips>,
    pub generate_mips: bool,
    /// In each texel.
    pub samples: Option<u32>,
    /// For a resource that no variable gives one.
    pub dimension: Option<Dimension>,
    pub fit_window: bool,
}

impl Storage {
    /// Whether its contents are from a kind of file that holds only textures.
    pub fn holds_picture(&self) -> bool {
        matches!(&self.source, Some(Source { kind: SourceKind::File(path), .. })
            if groupshared_files::FileKind::for_reading(path).is_ok_and(|kind| !kind.holds_buffers()))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Mips {
    Count(u32),
    All,
}

#[derive(Clone, Debug)]
pub struct View {
    pub of: Name,
    pub elements: Span,
    pub mips: Span,
    pub slices: Span,
}

/// By default, from the first to the last.
#[derive(Clone, Debug)]
pub struct Span {
    pub first: Option<Formula>,
    pub count: Option<Formula>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub action: Action,
    /// How often, and the name that counts.
    pub repeat: Option<(Formula, String)>,
    /// Asked before each round.
    pub when: Option<Formula>,
    pub place: Place,
}

impl Pass {
    /// Each pass, followed by those nested in it.
    pub fn flatten(passes: &[Self]) -> Vec<&Self> {
        let (mut all, mut pending) = (Vec::new(), passes.iter().rev().collect::<Vec<_>>());
        while let Some(pass) = pending.pop() {
            all.push(pass);
            if let Action::Nested(passes) = &pass.action {
                pending.extend(passes.iter().rev());
            }
        }
        all
    }

    /// Without those of nested passes.
    pub fn formulas(&self) -> Vec<&Formula> {
        let mut all: Vec<_> =
            self.repeat.iter().map(|(count, _)| count).chain(&self.when).collect();
        match &self.action {
            Action::Dispatch(dispatch) => {
                all.extend(dispatch.constants.iter().map(|constant| &constant.value));
                all.extend(dispatch.arguments.iter().map(|argument| &argument.value));
                all.extend(dispatch.bind.iter().flat_map(|(_, target)| &target.mip));
                if let Grid::Groups(counts) | Grid::Threads(counts) = &dispatch.grid {
                    all.push(counts);
                }
            }
            Action::Copy { from, to } => all.extend(from.mip.iter().chain(&to.mip)),
            Action::SetCounter { value, .. } => all.push(value),
            Action::Clear { resource, value } => all.extend(resource.mip.iter().chain([value])),
            Action::CopyCounter { .. } | Action::Swap(..) | Action::Nested(_) => {}
        }
        all
    }
}

/// A resource or a sampler, or one mip of a texture.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Name,
    pub mip: Option<Formula>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Dispatch(Dispatch),
    Copy { from: Reference, to: Reference },
    CopyCounter { from: Name, to: Name, offset: u64 },
    SetCounter { of: Name, value: Formula },
    Clear { resource: Reference, value: Formula },
    Swap(Name, Name),
    Nested(Vec<Pass>),
}

#[derive(Clone, Debug)]
pub struct Dispatch {
    pub code: Code,
    pub grid: Grid,
    /// A variable of the shader, and a resource or sampler of the job.
    pub bind: Vec<(Name, Reference)>,
    pub constants: Vec<Constant>,
    /// Those of the routine that it is in. Each goes to the variable of its name, if there is one.
    pub arguments: Vec<Argument>,
}

impl From<Grid> for Dispatch {
    fn from(grid: Grid) -> Self {
        let (bind, constants, arguments) = Default::default();
        Self { code: Code::default(), grid, bind, constants, arguments }
    }
}

impl From<Action> for Pass {
    fn from(action: Action) -> Self {
        Self { action, repeat: None, when: None, place: Place::default() }
    }
}

#[derive(Clone, Debug)]
pub enum Grid {
    Groups(Formula),
    Threads(Formula),
    Indirect { buffer: Name, offset: u64 },
}

/// What makes a job a test.
#[derive(Clone, Debug, Default)]
pub struct Criteria {
    /// Of a `[[test]]` table.
    pub name: Option<String>,
    pub case: Option<Case>,
    /// Where that table is, and its own `expect` if it has one.
    pub table: Place,
    pub expect_table: Option<Place>,
    pub expectations: Vec<Expectation>,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub printed: Vec<String>,
    /// All, if empty.
    pub devices: Vec<DeviceKind>,
    pub requires: Vec<Feature>,
    /// Each limit with the least that the test needs.
    pub least_limits: Vec<(Limit, u64)>,
    /// A device or a part of an adapter's name, and the reason.
    pub known_failures: Vec<(String, String)>,
}

/// One combination of a matrix.
#[derive(Clone, Debug)]
pub struct Case {
    /// Such as `TILE=8, radius=2`.
    pub label: String,
    pub is_first: bool,
}

impl Criteria {
    pub fn expects_anything(&self) -> bool {
        let messages = [&self.errors, &self.warnings, &self.printed];
        !self.expectations.is_empty() || messages.iter().any(|texts| !texts.is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct Expectation {
    pub name: Name,
    /// As written, with any short form spelt out.
    pub table: Node,
    pub source: Option<Source>,
    pub plain: Option<Kind>,
    pub tolerance: Tolerance,
    /// Whether the name of its file depends on the case.
    pub is_pattern: bool,
    /// Whether an earlier case expects the same contents, and so is the one to be blessed.
    pub is_of_earlier_case: bool,
    pub any_order: bool,
    /// The fraction of elements that may differ.
    pub outliers: f64,
    pub counter: Option<(Number, Place)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    pub ulps: u64,
}
