//! `groupshared check`

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use groupshared::{Coverage, Device, Diagnostic, Program, Shader, Variant};
use groupshared_files as files;
use groupshared_jobs::{Job, Programs, counted};
use serde_json::{Map, Value, json};

use super::walk::{Found, shaders_under};
use super::{json, open_shader, status};
use crate::Status;
use crate::args::Check;
use crate::error::{Error, Result, fail};
use crate::terminal::{self, Progress, say};

/// Headers (`.hlsli`, `.h`, `.cginc`) are left out: they are checked where they are included.
const EXTENSIONS: &[&str] = &["hlsl", "compute", "fx", "csh", "usf", "cso", "dxbc", "fxo"];

/// The most variants that one message names.
const NAMED_VARIANTS: usize = 6;

pub fn check(flags: &Check) -> Result<Status> {
    let mut files: Vec<(Found, bool)> = Vec::new();
    for path in &super::walk::expand_wildcards(&flags.paths) {
        match path.is_dir() {
            true => files.extend(shaders_under(path, EXTENSIONS)?.into_iter().map(|f| (f, false))),
            false => files.push((Found { path: path.clone(), project: None }, true)),
        }
    }
    files.sort_by_key(|(file, _)| may_be_header(file));
    let devices = flags.device.iter().map(|&kind| Device::new(kind)).collect::<Result<_, _>>()?;
    let mut checker = Checker { flags, devices, tally: Tally::default(), included: HashSet::new() };
    let mut shown = HashSet::new();
    let progress = Progress::start("checking");
    for (index, (file, is_named)) in files.iter().enumerate() {
        let messages = checker.file(file, *is_named).list.into_iter();
        // Files that share a faulty header would all report it.
        let texts = messages.map(Message::into_text).filter(|text| shown.insert(text.clone()));
        progress.suspend(|| texts.for_each(|text| terminal::report(&text)));
        progress.set((index + 1) as f64 / files.len() as f64);
    }
    drop(progress);
    let Tally { entry_points, passed, failed, rows } = checker.tally;
    if flags.json {
        say!("{}", json!({ "passed": passed, "failed": failed, "entry_points": rows }));
    } else {
        let mut what = counted(entry_points, "entry point");
        if passed + failed > entry_points {
            what += &format!(" in {} variants", passed + failed);
        }
        say!("{what}: {passed} passed, {failed} failed");
    }
    if entry_points == 0 {
        fail!("found no compute entry point in any file that ends in .{}", EXTENSIONS.join(", ."));
    }
    Ok(status(failed == 0))
}

/// To Unity, only a `.compute` file is a compute shader.
fn may_be_header(file: &Found) -> bool {
    file.project.is_some() && files::extension(&file.path) != "compute"
}

struct Checker<'a> {
    flags: &'a Check,
    devices: Vec<Device>,
    tally: Tally,
    /// What the shaders so far have included.
    included: HashSet<PathBuf>,
}

#[derive(Default)]
struct Tally {
    entry_points: usize,
    passed: usize,
    failed: usize,
    /// For `--json`.
    rows: Vec<Value>,
}

/// What was compiled: a variant, an entry point, or a file whose entry points could not be found.
#[derive(Clone, Copy)]
struct Subject<'a> {
    path: &'a Path,
    entry: Option<&'a str>,
    /// Only in a file where it is worth naming.
    variant: Option<&'a Variant>,
}

impl Checker<'_> {
    fn file(&mut self, file: &Found, is_named: bool) -> Messages {
        let mut messages = Messages::default();
        let subject = Subject { path: &file.path, entry: None, variant: None };
        let outcome = match files::extension(&file.path) == "toml" {
            true => self.job(subject, &mut messages),
            false => self.shader(file, is_named, subject, &mut messages),
        };
        if let Err(error) = outcome {
            self.tally.entry_points += 1;
            self.record(subject, &[], Some(error), false, &mut messages);
        }
        messages
    }

    fn job(&mut self, subject: Subject, messages: &mut Messages) -> Result<()> {
        let mut job = Job::from_file(subject.path)?;
        self.flags.shader.apply(&mut job);
        for program in Programs::compile(&job, &mut Vec::new())?.iter() {
            self.tally.entry_points += 1;
            self.load(
                Subject { entry: Some(program.name()), ..subject },
                Ok(program.clone()),
                messages,
            );
        }
        Ok(())
    }

    fn shader(
        &mut self,
        file: &Found,
        is_named: bool,
        subject: Subject,
        messages: &mut Messages,
    ) -> Result<()> {
        let is_included = || file.path.canonicalize().is_ok_and(|p| self.included.contains(&p));
        if may_be_header(file) && (!mentions(&file.path, &["pragma kernel"]) || is_included()) {
            return Ok(());
        }
        let shader = open_shader(&file.path, &self.flags.shader)?;
        let shader = file.project.iter().fold(shader, Shader::unity_project);
        let includes = shader.files().into_iter().skip(1);
        self.included.extend(includes.filter_map(|path| path.canonicalize().ok()));
        let coverage =
            if self.flags.all_variants { Coverage::AllCombinations } else { Coverage::EachKeyword };
        let entry = self.flags.shader.entry.as_deref();
        let is_wanted = |variant: &Variant| entry.is_none_or(|name| name == variant.entry_point());
        let variants = shader.variants(coverage);
        let failure =
            match variants.map(|all| all.into_iter().filter(is_wanted).collect::<Vec<_>>()) {
                // A folder may hold pixel shaders and fragments that do not parse alone.
                Err(_) if !is_named && !shader.is_bytecode() && !mentions_compute(&file.path) => {
                    return Ok(());
                }
                Err(error) => Err(error),
                // The compiler says what is wrong with a file that has none.
                Ok(variants) if variants.is_empty() && is_named => shader.compile(entry),
                Ok(variants) => return self.variants(&shader, &variants, messages),
            };
        self.tally.entry_points += 1;
        self.load(Subject { entry, ..subject }, failure, messages);
        Ok(())
    }

    fn variants(
        &mut self,
        shader: &Shader,
        all: &[Variant],
        messages: &mut Messages,
    ) -> Result<()> {
        let has_defines = all.iter().any(|variant| !variant.defines().is_empty());
        let (first_row, mut positions) = (self.tally.rows.len(), Vec::new());
        shader.compile_each(all, |position, compiled| {
            let variant = &all[position];
            let (path, entry) = (shader.path(), Some(variant.entry_point()));
            let subject = Subject { path, entry, variant: has_defines.then_some(variant) };
            self.load(subject, compiled, messages);
            positions.push(position);
        })?;
        let mut rows: Vec<_> =
            positions.into_iter().zip(self.tally.rows.drain(first_row..)).collect();
        rows.sort_by_key(|(position, _)| *position);
        self.tally.rows.extend(rows.into_iter().map(|(_, row)| row));
        self.tally.entry_points +=
            all.iter().map(Variant::entry_point).collect::<HashSet<_>>().len();
        Ok(())
    }

    fn load(
        &mut self,
        subject: Subject,
        compiled: groupshared::Result<Program>,
        messages: &mut Messages,
    ) {
        let warnings: Vec<_> = compiled.iter().flat_map(Program::warnings).cloned().collect();
        let load = |program| self.devices.iter().try_for_each(|d| d.load(&program).map(drop));
        match compiled.and_then(load) {
            Ok(()) => self.record(subject, &warnings, None, true, messages),
            Err(groupshared::Error::Compile(all)) => {
                self.record(subject, &all, None, false, messages)
            }
            Err(other) => {
                let name = (subject.variant.map(|variant| format!(", {variant}")))
                    .or(subject.entry.map(|name| format!(", `{name}`")));
                let (path, name) = (subject.path.display(), name.unwrap_or_default());
                let error = Error::new(format!("{path}{name}: {other}"));
                self.record(subject, &warnings, Some(error), false, messages);
            }
        }
    }

    /// `error` is a failure that has no place in the source.
    fn record(
        &mut self,
        subject: Subject,
        diagnostics: &[Diagnostic],
        error: Option<Error>,
        is_compiled: bool,
        messages: &mut Messages,
    ) {
        let is_ok = is_compiled && (!self.flags.shader.deny_warnings || diagnostics.is_empty());
        *if is_ok { &mut self.tally.passed } else { &mut self.tally.failed } += 1;
        diagnostics.iter().for_each(|diagnostic| messages.add(diagnostic, subject.variant));
        let error = error.map(|error| error.to_string());
        messages.list.extend(error.clone().map(Message::Plain));
        if self.flags.json {
            let defines = subject.variant.into_iter().flat_map(Variant::defines).cloned();
            self.tally.rows.push(json!({
                "file": subject.path.to_string_lossy(),
                "entry": subject.entry,
                "defines": defines.map(|(name, value)| (name, value.into())).collect::<Map<_, _>>(),
                "ok": is_ok,
                "error": error,
                "diagnostics": diagnostics.iter().map(json::diagnostic).collect::<Value>(),
            }));
        }
    }
}

/// What there is to say about one file: each thing once, with the variants that it holds for.
#[derive(Default)]
struct Messages {
    list: Vec<Message>,
    /// By headline and place.
    positions: HashMap<(String, Option<String>), usize>,
}

enum Message {
    Plain(String),
    InSource(Diagnostic, Vec<String>),
}

impl Messages {
    fn add(&mut self, diagnostic: &Diagnostic, variant: Option<&Variant>) {
        let place = diagnostic.labels().next().map(|label| label.to_string());
        let position = match self.positions.entry((diagnostic.message().to_owned(), place)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.list.push(Message::InSource(diagnostic.clone(), Vec::new()));
                *new.insert(self.list.len() - 1)
            }
        };
        if let Message::InSource(_, variants) = &mut self.list[position] {
            variants.extend(variant.map(Variant::to_string));
        }
    }
}

impl Message {
    fn into_text(self) -> String {
        match self {
            Self::Plain(text) => text,
            Self::InSource(diagnostic, variants) => {
                let named = variants.iter().take(NAMED_VARIANTS).map(|one| format!("in {one}"));
                let rest = variants.len().saturating_sub(NAMED_VARIANTS);
                let rest = (rest > 0).then(|| format!("and in {}", counted(rest, "more variant")));
                let note = named.chain(rest).reduce(|text, line| text + "\n" + &line);
                note.into_iter().fold(diagnostic, Diagnostic::with_note).to_string()
            }
        }
    }
}

fn mentions_compute(path: &Path) -> bool {
    files::extension(path) == "compute" || mentions(path, &["numthreads", "pragma kernel"])
}

fn mentions(path: &Path, phrases: &[&str]) -> bool {
    let bytes = std::fs::read(path).unwrap_or_default();
    let text = encoding_rs::UTF_8.decode(&bytes).0.to_lowercase();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    phrases.iter().any(|phrase| text.contains(phrase))
}
