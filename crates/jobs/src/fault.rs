//! What can go wrong.

// Each message shows what the fields of its variant mean.
#![allow(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use groupshared::{Format, Number, reflect};
use groupshared_files as files;
use groupshared_files::data::Extent;

/// A mistake in a job, or a failure while it ran. It displays in the words of job files.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// From compiling a shader, or from a call to the device.
    #[error("{}", device_words(.0))]
    Device(#[from] groupshared::Error),
    /// From a file of data, or from converting its numbers.
    #[error("{}{}", .0, file_advice(.0))]
    File(#[from] files::Error),
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: Arc<io::Error> },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: Arc<io::Error> },
    /// A panic, caught so that the other tests still run.
    #[error("internal error: {message}")]
    Internal { message: String },

    // Tracing and debugging.
    #[error(
        "a pass is a number or an entry point, perhaps with `:` and which of its runs, not `{text}`"
    )]
    NotAPass { text: String },
    #[error("there is no pass `{text}`; the dispatches are {}", passes.join(", "))]
    NoSuchPass { text: String, passes: Vec<String> },
    #[error("{pass} ran {}, so there is nothing to follow", counted(*runs as usize, "time"))]
    PassDidNotRun { pass: String, runs: u64 },

    // The job file.
    #[error("{complaint}{}", syntax_advice(complaint, text))]
    Syntax { complaint: String, text: String },
    #[error("a job starts with `version = {latest}`")]
    NoVersion { latest: u32 },
    #[error("this groupshared reads jobs of version {latest} only")]
    UnknownVersion { latest: u32 },
    #[error("expected {wanted}, found {found}")]
    Expected { wanted: &'static str, found: String },
    #[error("expected from 1 to {most} items")]
    ItemCount { most: usize },
    #[error("unknown {what} `{word}`{choices}")]
    UnknownWord { what: &'static str, word: String, choices: Choices },
    #[error("the key `{key}` is missing")]
    MissingKey { key: String },
    #[error("`{key}` cannot be used together with `{other}`")]
    ExclusiveKeys { key: String, other: String },
    #[error("`{key}` needs a `{needed}`")]
    KeyNeeds { key: &'static str, needed: &'static str },
    #[error("`{key}` is for a `view`; a resource has a `size`")]
    ViewKey { key: String },
    #[error("a pass needs one of `{}`", keys.join("`, `"))]
    NoAction { keys: &'static [&'static str] },
    #[error("`swap` takes a list of two names")]
    SwapNames,
    #[error("the HLSL version is 2016, 2017, 2018, 2021 or 202x; leave it out for FXC's dialect")]
    HlslVersion,
    #[error("the compute profiles are cs_4_0, cs_4_1, cs_5_0, cs_5_1, and cs_6_0 to cs_6_8")]
    Profile,
    #[error("a wave size is 4, 8, 16, 32, 64 or 128")]
    WaveSize,
    #[error("a timeout is a number of seconds above zero")]
    Timeout,
    #[error("expected a filter and an address mode, such as `linear,clamp`")]
    SamplerWords,
    #[error("`{name}` is block-compressed; such files are decoded when read")]
    CompressedFormat { name: String },
    #[error("unknown format `{name}`{}", choices.or("; formats have DXGI's names, such as `r8g8b8a8_unorm`"))]
    UnknownFormat { name: String, choices: Choices },
    #[error("this dispatch has no shader; add `shader = \"FILE\"`")]
    NoShader,
    #[error("nothing runs; add `dispatch`, `threads` or a `[[pass]]`")]
    NothingRuns,
    #[error("the job has {count} dispatches, not one")]
    SeveralDispatches { count: usize },

    // Routines.
    #[error("a routine cannot call itself, as here: `{}`", chain.join("` calls `"))]
    CircularCall { chain: Vec<String> },
    #[error("`{routine}` needs `{parameter}`; add `with.{parameter} = ...`")]
    MissingArgument { routine: String, parameter: String },
    #[error("`{name}` cannot be a parameter, which is a word of letters, digits and `_`")]
    ParameterName { name: String },
    #[error("`{name}` must be the name of a resource, or of one of its mips")]
    NotAResource { name: String },
    #[error("this needs a whole resource")]
    WholeResource,
    #[error(
        "calls come to more than {limit} passes; `repeat` runs a pass often without copying it"
    )]
    ManyPasses { limit: usize },
    #[error("calls come to more than {limit} terms of expressions")]
    ManyTerms { limit: usize },
    #[error("calls and passes are more than {limit} deep")]
    DeepPasses { limit: usize },
    #[error("with its arguments, this expression is more than {limit} deep")]
    DeepExpression { limit: usize },

    // Matrices.
    #[error("the matrix has `{name}` twice")]
    RepeatedAxis { name: String },
    #[error("this list has `{value}` twice")]
    RepeatedValue { value: String },
    #[error("`exclude` leaves no case of the matrix")]
    AllExcluded,
    #[error("with this list the file has more than {limit} cases")]
    ManyCases { limit: usize },

    // Expressions.
    #[error("an expression has at most {limit} characters")]
    LongExpression { limit: usize },
    #[error("expected {wanted} {}", expression_place(rest))]
    ExpressionSyntax { wanted: &'static str, rest: String },
    #[error("`{word}` is not a number{}", number_advice(word))]
    NotANumber { word: String },
    #[error("`{name}` depends on itself, or is more than {limit} constants deep")]
    CircularConstant { name: String, limit: usize },
    #[error("`{vector}` has no `{letter}`")]
    NoComponent { vector: String, letter: String },
    #[error("a resource has no `{property}`{choices}")]
    UnknownProperty { property: String, choices: Choices },
    #[error("cannot combine {left} numbers with {right}")]
    VectorLengths { left: usize, right: usize },
    #[error("{number} is not a size or a count")]
    NotACount { number: Number },
    #[error("{count} is too large")]
    LargeCount { count: u64 },
    #[error("expected one number, found {found}")]
    NotOneNumber { found: usize },
    #[error("expected one to three 32-bit counts, found {counts:?}")]
    GridCounts { counts: Vec<u64> },

    // Names.
    #[error("there is no resource named `{name}`{choices}")]
    UnknownResource { name: String, choices: Choices },
    #[error("the shader has no resource named `{name}`{choices}")]
    UnknownVariable { name: String, choices: Choices },
    #[error("the shader has no resource named `{name}`; it is a constant, so use `[constants]`")]
    IsConstant { name: String },
    #[error(
        "the shader has no resource named `{name}`; it is an array, so name each element, as in \
         `{name}[0]`"
    )]
    IsArray { name: String },
    #[error("the shader has no constant named `{name}`{choices}")]
    UnknownConstant { name: String, choices: Choices },
    #[error("the shader has no constant named `{name}`; it is a resource, so use `[resources]`")]
    IsResource { name: String },
    #[error("`{first}` and `{second}` are the same variable")]
    SameVariable { first: String, second: String },
    #[error("{}", variables.iter().map(unbound_words).collect::<Vec<_>>().join("\n"))]
    Unbound { variables: Vec<reflect::Resource> },

    // Contents.
    #[error("a list gives values, and a texture needs `{{ size = [WIDTH, HEIGHT] }}`")]
    TextureNeedsSize,
    #[error("generated contents need a `size`")]
    GeneratorNeedsSize,
    #[error("the struct has no member `{name}`{choices}")]
    UnknownMember { name: String, choices: Choices },
    #[error(
        "{} cannot be split into elements of `{element}`, which has {}",
        counted(*given, "value"),
        counted(*scalars, "scalar")
    )]
    PartialElement { given: usize, element: String, scalars: usize },
    #[error("`min` is {min}, which is above `max`, {max}")]
    EmptyRange { min: Number, max: Number },
    #[error("a layer needs a file for `{name}`")]
    LayerWithoutFile { name: String },

    // Making a resource.
    #[error("it needs a size or contents")]
    NoSize,
    #[error("the size of `{name}` depends on itself")]
    CircularSize { name: String },
    #[error("its size is {size}, but its contents have {contents}")]
    SizeMismatch { size: Extent, contents: Extent },
    #[error("only a texture or a typed buffer has a format, and this is given {format}")]
    NeedlessFormat { format: Format },
    #[error("`{element}` is empty")]
    EmptyElement { element: String },
    #[error("a texel has 1, 2, 4, 8 or 16 samples, not {samples}")]
    SampleCount { samples: u32 },
    #[error("only a 2D texture or an array of them has `samples`")]
    NeedlessSamples,
    #[error("`dimension` is for an element of a heap that has a `format`; here it is {declared}")]
    NeedlessDimension { declared: groupshared_files::data::Dimension },
    #[error("a buffer has no mips")]
    BufferMips,
    #[error("a buffer has no mips or slices; use `first` and `count`")]
    BufferView,
    #[error("`first` and `count` are for buffers; use `mip` or `slice`")]
    TextureView,
    #[error("it ends at element {end}, but `{of}` has {length}")]
    LongView { end: u32, of: String, length: usize },
    #[error("it is bound as a buffer, but `{of}` is a texture")]
    BufferOfTexture { of: String },

    // Using a resource.
    #[error("`{name}` is null, and has no size or contents")]
    Null { name: String },
    #[error("`{name}` has {}, so there is no mip {level}", counted(*mips as usize, "mip"))]
    NoSuchMip { name: String, level: u32, mips: u32 },
    #[error("`{name}` has {}, and none is number `{index}`", counted(*length, "element"))]
    NoSuchElement { name: String, index: String, length: usize },
    #[error("this needs a buffer, not a texture")]
    NotABuffer,
    #[error("this needs a texture, not a buffer")]
    NotATexture,
    #[error("this needs {length} bytes at offset {offset}, but `{name}` has {size}")]
    PastTheEnd { name: String, offset: u64, length: u64, size: usize },
    #[error("the `type` of `{name}` does not divide its elements")]
    UnevenType { name: String },
    #[error("cannot copy {from} bytes to {to}; copy to or from a `view`")]
    CopySizes { from: usize, to: usize },
    #[error("cannot copy between a buffer and a texture")]
    CopyKinds,

    // Outputs.
    #[error("cannot save `{name}` to {}: {cause}", path.display())]
    CannotSave { name: String, path: PathBuf, cause: Box<files::Error> },
    #[error("`{first}` and `{second}` would both be saved to {}", path.display())]
    SameOutput { first: String, second: String, path: PathBuf },
    #[error("cannot write {}: that would replace {}", path.display(), replaced_words(path, replaced))]
    ReplacesSource { path: PathBuf, replaced: PathBuf },

    // Tests.
    #[error("another test is named `{name}`")]
    RepeatedTest { name: String },
    #[error("this test expects nothing; add `expect` or `expect_error`")]
    EmptyTest,
    #[error("this expects nothing; add `values`, `file` or `counter`")]
    EmptyExpectation,
    #[error("`{key}` is a number from 0 up to {limit}")]
    Bound { key: &'static str, limit: f64 },
    #[error("there is no {}", path.display())]
    NoExpectedFile { path: PathBuf },
    #[error("`{name}` is {}, expected {}", with_mips(found), with_mips(expected))]
    ExpectedSize { name: String, found: Extent, expected: Extent },
    #[error("only `file` and `values` can be blessed")]
    BlessGenerated,
    #[error("{} cannot hold these results; expect them in a .npy or .dds file", path.display())]
    BlessLossy { path: PathBuf },
    #[error("others read {} too, and need other contents; expect files of another name", path.display())]
    BlessSharedPattern { path: PathBuf },
    #[error(
        "the checker keeps {limit} errors, and all were allowed ones, so others may be lost; run fewer passes"
    )]
    ManyAllowed { limit: usize },
    #[error("{} changed while its tests ran, so nothing in it was blessed", path.display())]
    JobChanged { path: PathBuf },
    #[error("cannot bless {} as it is laid out; write the expectation inline", path.display())]
    BlessLayout { path: PathBuf },
}

impl Fault {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.into(), cause: Arc::new(cause) }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause: Arc::new(cause) }
    }

    pub(crate) fn unknown<'a>(
        what: &'static str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::UnknownWord { what, word: word.into(), choices: Choices::new(word, known) }
    }
}

/// The names that an unknown one could have been. It displays as the end of a message: the nearest
/// one, or else a short list, or nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choices {
    /// The one that was most likely meant.
    pub nearest: Option<String>,
    /// All of them, in order.
    pub known: Vec<String>,
}

impl Choices {
    /// The most that a message lists.
    const LISTED: usize = 24;

    pub(crate) fn new<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let mut known: Vec<_> = known.into_iter().collect();
        known.sort_unstable();
        known.dedup();
        let nearest = groupshared::closest_name(name, known.iter().copied()).map(String::from);
        Self { nearest, known: known.into_iter().map(String::from).collect() }
    }

    fn or(&self, instead: &str) -> String {
        Some(self.to_string()).filter(|text| !text.is_empty()).unwrap_or_else(|| instead.into())
    }
}

impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.nearest, self.known.len()) {
            (Some(nearest), _) => write!(f, "; did you mean `{nearest}`?"),
            (None, 1..=Self::LISTED) => {
                write!(f, "; the choices are `{}`", self.known.join("`, `"))
            }
            (None, _) => Ok(()),
        }
    }
}

fn device_words(error: &groupshared::Error) -> String {
    use groupshared::{Error, Remedy};
    let Error::Binding { variable, reason, remedy: Some(remedy), .. } = error else {
        return error.to_string();
    };
    let advice = match remedy {
        Remedy::Comparison => "add one, as in `linear,clamp,less_equal`",
        Remedy::LinearFormat => "give it a format, or bind a `view`, that is not sRGB",
        _ => return error.to_string(),
    };
    format!("cannot bind `{variable}`: {reason}; {advice}")
}

fn file_advice(error: &files::Error) -> String {
    use files::Error::*;
    match error.cause() {
        SizeUnknown => "; add a `size`".into(),
        NotData { .. } => "; set it under `[samplers]`".into(),
        BitPattern { .. } => "; give the bytes with `type`".into(),
        LayerNeeded { .. } => "; choose one with `layer`".into(),
        NoSuchMember { name, known, .. } => {
            Choices::new(name, known.iter().map(String::as_str)).to_string()
        }
        _ => String::new(),
    }
}

fn syntax_advice(complaint: &str, text: &str) -> &'static str {
    match text {
        _ if complaint.contains("escape") => "; write a Windows path with `/`, or in single quotes",
        _ if text.contains('\u{a0}') => "; this has a no-break space",
        _ if text.contains(['“', '”', '‘', '’']) => "; these quotes are curly",
        _ => "",
    }
}

fn expression_place(rest: &str) -> String {
    match rest {
        "" => "at the end of the expression".into(),
        _ if rest.starts_with('=') => format!("before `{rest}`; a comparison is `==`"),
        _ => format!("before `{rest}`"),
    }
}

fn number_advice(word: &str) -> &'static str {
    let is_size = word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('x');
    if is_size { "; write a size as a list, such as [640, 480]" } else { "" }
}

fn unbound_words(variable: &reflect::Resource) -> String {
    let table = if variable.register.class == 's' { "samplers" } else { "resources" };
    let (name, ty) = (&variable.name, variable.type_name());
    format!("nothing is bound to `{name}` ({ty}); add it to `[{table}]` or `bind`")
}

fn replaced_words(path: &Path, replaced: &Path) -> String {
    match path == replaced {
        true => "a job, a shader or a file that one needs".into(),
        false => replaced.display().to_string(),
    }
}

fn with_mips(extent: &Extent) -> String {
    format!("{extent} with {}", counted(extent.mips as usize, "mip"))
}

/// `1 value`, `2 values`.
#[doc(hidden)]
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
