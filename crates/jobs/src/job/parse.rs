//! From TOML to a [`Job`].

use super::matrix::Matrix;
use super::node::{Entry, Table};
use super::passes::PassReader;
use super::sampler::read_sampler;
use super::words::{self, DEVICES};
use super::*;
use crate::error::Context;
use crate::place::JobText;

const VERSION: u32 = 1;

const JOB_KEYS: &[&str] = &[
    "include",
    "hlsl_version",
    "enable_16bit_types",
    "row_major",
    "profile",
    "ieee_strict",
    "wave_size",
    "device",
    "timeout",
    "frames",
    "show",
    "resources",
    "samplers",
    "routines",
    "matrix",
    "allow",
    "setup",
    "pass",
    "dispatch",
    "threads",
];
const TEST_KEYS: &[&str] = &[
    "expect",
    "expect_error",
    "expect_warning",
    "expect_printed",
    "devices",
    "requires",
    "requires_limit",
    "known_failure",
];
pub(super) const DISPATCH_KEYS: &[&str] =
    &["shader", "source", "entry", "defines", "constants", "bind"];

impl Job {
    /// Reads a job file, without its `[[test]]`s. What only its matrix sets has its first value.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        without_tests(path, &Node::parse(JobText::read(path)?)?)
    }

    /// Takes text as if it had been read from the file `path`, which need not exist.
    pub fn from_text(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        let path = path.as_ref();
        without_tests(path, &Node::parse(JobText::decode(path, text.as_bytes()))?)
    }

    /// The job of a file once for each `[[test]]`, or else as it stands, and each of those once for
    /// each case of its matrix. Nothing, if the file is some other program's TOML.
    pub fn tests_in(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        Self::tests_pinned(path, &Pinned::default())
    }

    /// The same, for a caller that goes on to set some macros and constants in each.
    pub fn tests_pinned(path: impl AsRef<Path>, pinned: &Pinned) -> Result<Vec<Self>> {
        let path = path.as_ref();
        tests(path, &Node::parse(JobText::read(path)?)?, pinned)
    }

    /// The same for text, as if it had been read from the file `path`, which need not exist.
    pub fn tests_in_text(path: impl AsRef<Path>, text: &str) -> Result<Vec<Self>> {
        let path = path.as_ref();
        tests(
            path,
            &Node::parse(JobText { path: path.into(), text: text.into() })?,
            &Pinned::default(),
        )
    }
}

fn without_tests(path: &Path, document: &Node) -> Result<Job> {
    let table = root(document)?;
    Matrix::read(table)?.first_job(path, table)
}

fn tests(path: &Path, document: &Node, pinned: &Pinned) -> Result<Vec<Job>> {
    let is_ours = |entry: &Entry| match entry.key.as_str() {
        "version" => match &entry.node.value {
            Value::Text(text) => text.parse::<u32>().is_ok(),
            value => matches!(value, Value::Number(_)),
        },
        key => ["shader", "pass", "dispatch", "expect", "expect_error"].contains(&key),
    };
    if !document.entries()?.iter().any(is_ours) || path.file_name() == Some("Cargo.toml".as_ref()) {
        return Ok(Vec::new());
    }
    let base = root(document)?;
    let Some(tests) = base.get("test") else {
        let mut matrix = Matrix::read(base)?;
        matrix.pin(pinned);
        return matrix.cases(path, base, 0);
    };
    let (mut jobs, mut cases) = (Vec::<Job>::new(), 0);
    for (index, node) in tests.items().iter().enumerate() {
        let test = node.table(&[&["name"], JOB_KEYS, TEST_KEYS, DISPATCH_KEYS])?;
        let name =
            test.optional("name", Node::text)?.map_or((index + 1).to_string(), str::to_owned);
        if jobs.iter().any(|job| job.test.name.as_ref() == Some(&name)) {
            return Err(node.place.error(Fault::RepeatedTest { name }));
        }
        let merged = Table { entries: &merge(base, test)?, place: test.place };
        let mut matrix = Matrix::read(merged)?;
        if test.get("matrix").is_none() {
            matrix.pin_to_table(test);
        }
        matrix.pin(pinned);
        for mut job in matrix.cases(path, merged, cases)? {
            (job.test.name, job.test.table) = (Some(name.clone()), node.place.clone());
            job.test.expect_table = test.get("expect").map(|table| table.place.clone());
            if !job.test.expects_anything() {
                return Err(node.place.error(Fault::EmptyTest));
            }
            cases += usize::from(job.test.case.is_some());
            jobs.push(job);
        }
    }
    Ok(jobs)
}

fn root(document: &Node) -> Result<Table<'_>> {
    // A later version may have keys that this one lacks, so its number is the thing to report.
    let version = Table { entries: document.entries()?, place: &document.place }.get("version");
    if let Some(node) = version
        && node.integer::<u32>()? != VERSION
    {
        return Err(node.place.error(Fault::UnknownVersion { latest: VERSION }));
    }
    let table = document.table(&[&["version", "test"], JOB_KEYS, TEST_KEYS, DISPATCH_KEYS])?;
    match version {
        Some(_) => Ok(table),
        None => Err(document.place.error(Fault::NoVersion { latest: VERSION })),
    }
}

pub(super) fn merge(base: Table<'_>, test: Table<'_>) -> Result<Vec<Entry>> {
    const BY_NAME: &[&str] =
        &["constants", "resources", "samplers", "defines", "routines", "expect"];
    const RIVALS: &[&[&str]] = &[&["shader", "source"], &["dispatch", "threads", "pass"]];
    let mut entries = base.entries.to_vec();
    for entry in test.entries {
        let (mut entry, key) = (entry.clone(), entry.key.as_str());
        if let Some(old) = base.get(key).filter(|_| BY_NAME.contains(&key)) {
            let new = entry.node.entries()?;
            let kept = old.entries()?.iter().filter(|old| new.iter().all(|new| new.key != old.key));
            entry.node.value = Value::Table(kept.chain(new).cloned().collect());
        }
        let rivals = RIVALS.iter().find(|keys| keys.contains(&key)).map_or(&[][..], |keys| keys);
        let is_inherited_rival = |old: &str| rivals.contains(&old) && test.get(old).is_none();
        entries.retain(|old| old.key != key && !is_inherited_rival(&old.key));
        entries.push(entry);
    }
    Ok(entries)
}

pub(super) fn job(path: &Path, table: Table<'_>) -> Result<Job> {
    let dialect = |node: &Node| match node.text() {
        Ok(year) => words::dialect(year).at(&node.place),
        Err(_) => words::dialect(&node.integer::<u32>()?.to_string()).at(&node.place),
    };
    let wave_size = |node: &Node| words::wave_size(node.integer()?).at(&node.place);
    let mut reader = PassReader::new(table)?;
    let mut job = Job {
        path: path.into(),
        code: code(table)?,
        language: Language {
            include_dirs: table.or_default("include", |node| node.each(Node::path))?,
            dialect: table.or_default("hlsl_version", dialect)?,
            enable_16bit_types: table.or_default("enable_16bit_types", Node::bool)?,
            row_major: table.or_default("row_major", Node::bool)?,
            profile: table
                .optional("profile", |node| words::profile(node.text()?).at(&node.place))?,
            ieee_strict: table.or_default("ieee_strict", Node::bool)?,
            defines: Vec::new(),
        },
        device: table.optional("device", |node| node.choice("device", DEVICES))?,
        wave_sizes: table.or_default("wave_size", |node| node.each(wave_size))?,
        timeout: table
            .optional("timeout", |node| words::timeout(node.number()?.to_f64()).at(&node.place))?,
        frames: table.optional("frames", Node::integer)?,
        has_frame_constants: true,
        show: table.optional("show", name)?,
        constants: constants(table)?,
        samplers: table.named("samplers", |entry| Ok((key(entry), read_sampler(&entry.node)?)))?,
        setup: table.or_default("setup", |node| reader.passes(node))?,
        allowed: Allowed::read(table)?,
        test: test(table)?,
        ..Job::default()
    };
    for entry in table.or_default("resources", Node::entries)? {
        add_resource(entry, &mut job)?;
    }
    match table.one_of(&["dispatch", "threads", "pass"])? {
        Some(entry) if entry.key == "pass" => {
            table.one_of(&["pass", "bind"])?;
            job.passes = reader.passes(&entry.node)?;
        }
        Some(entry) => job.passes = vec![reader.lone_dispatch(entry, table)?],
        None => {}
    }
    reader.finish()?;
    Ok(job)
}

pub(super) fn name(node: &Node) -> Result<Name> {
    Ok(Name { text: node.text()?.into(), place: node.place.clone() })
}

pub(super) fn key(entry: &Entry) -> Name {
    Name { text: entry.key.clone(), place: entry.place.clone() }
}

pub(super) fn code(table: Table<'_>) -> Result<Code> {
    let shader = match table.one_of(&["shader", "source"])? {
        Some(entry) if entry.key == "shader" => {
            let path = entry.node.path()?;
            path.metadata().map_err(Fault::reading(&path)).at(&entry.node.place)?;
            Some(ShaderText::File(path))
        }
        Some(entry) => Some(inline_shader(&entry.node)?),
        None => None,
    };
    let defines = table.named("defines", |entry| {
        let value = match &entry.node.value {
            Value::Bool(false) => None,
            Value::Text(text) => Some(text.clone()),
            _ => Some(entry.node.number()?.to_string()),
        };
        Ok((entry.key.clone(), value))
    })?;
    Ok(Code { shader, entry: table.optional("entry", Node::text)?.map(str::to_owned), defines })
}

fn inline_shader(node: &Node) -> Result<ShaderText> {
    let (file, range) = node.place.0.as_ref().expect("a node has a place");
    let literal = &file.text[range.clone()];
    let quotes = if literal.starts_with("'''") || literal.starts_with("\"\"\"") { 3 } else { 1 };
    let lines = "\n".repeat(file.line_of(range.start) - 1);
    // TOML drops a line break that follows the opening quotes.
    let indent = match literal[quotes..].starts_with(['\r', '\n']) {
        true => "\n".into(),
        false => " ".repeat(
            file.text[..range.start + quotes].chars().rev().take_while(|&c| c != '\n').count(),
        ),
    };
    Ok(ShaderText::Inline(file.path.clone(), format!("{lines}{indent}{}", node.text()?)))
}

pub(super) fn constants(table: Table<'_>) -> Result<Vec<Constant>> {
    /// Tables, and lists of them, stand for the members that they name.
    fn add(name: Name, node: &Node, all: &mut Vec<Constant>) -> Result<()> {
        let has_tables = node.leaves().iter().any(|leaf| matches!(leaf.value, Value::Table(_)));
        match &node.value {
            Value::Table(entries) => entries.iter().try_for_each(|entry| {
                add(Name { text: format!("{name}.{}", entry.key), ..key(entry) }, &entry.node, all)
            }),
            Value::List(items) if has_tables => {
                items.iter().enumerate().try_for_each(|(i, item)| {
                    add(Name { text: format!("{name}[{i}]"), place: item.place.clone() }, item, all)
                })
            }
            _ => Formula::read(node).map(|value| all.push(Constant { name, value })),
        }
    }
    let mut all = Vec::new();
    table.named("constants", |entry| add(key(entry), &entry.node, &mut all))?;
    Ok(all)
}

/// Spells out the short forms of a resource or an expectation.
fn long_form(node: &Node, number_means: &str) -> Node {
    match node.value {
        Value::Table(_) => node.clone(),
        Value::Text(_) => node.under("file"),
        Value::List(_) => node.under("values"),
        _ => node.under(number_means),
    }
}

fn plain_kind(node: &Node) -> Result<Kind> {
    node.choice("type", Kind::NAMES)
}

fn add_resource(entry: &Entry, job: &mut Job) -> Result<()> {
    const COMMON: &[&str] = &["format", "type", "counter", "save", "print"];
    const STORAGE: &[&str] =
        &["size", "mips", "generate_mips", "samples", "dimension", "fit_window"];
    const VIEW: &[&str] = &["first", "count", "mip", "mips", "slice", "slices"];
    let node = long_form(&entry.node, "size");
    let table = node.table(&[COMMON, STORAGE, VIEW, Source::KEYS, &["view", "null"]])?;
    let formula = |key| table.optional(key, Formula::read);
    let origin = if table.or_default("null", Node::bool)? {
        table.only(&[], "null")?;
        Origin::Null
    } else if let Some(of) = table.optional("view", name)? {
        table.only(&[COMMON, VIEW], "view")?;
        let span =
            |first, count| Result::<_>::Ok(Span { first: formula(first)?, count: formula(count)? });
        let (mips, slices) = (span("mip", "mips")?, span("slice", "slices")?);
        Origin::View(View { of, elements: span("first", "count")?, mips, slices })
    } else {
        let is_for_views =
            |entry: &&Entry| VIEW.contains(&entry.key.as_str()) && entry.key != "mips";
        if let Some(Entry { key, place, .. }) = table.entries.iter().find(is_for_views) {
            return Err(place.error(Fault::ViewKey { key: key.clone() }));
        }
        let mips = |node: &Node| match node.text() {
            Ok(_) => node.choice("number of mips", &[("all", Mips::All)]),
            Err(_) => node.integer().map(Mips::Count),
        };
        Origin::Own(Storage {
            source: Source::read(table)?,
            size: formula("size")?,
            mips: table.optional("mips", mips)?,
            generate_mips: table.or_default("generate_mips", Node::bool)?,
            samples: table.optional("samples", |node| match node.integer()? {
                samples @ (1 | 2 | 4 | 8 | 16) => Ok(samples),
                samples => Err(node.place.error(Fault::SampleCount { samples })),
            })?,
            dimension: table
                .optional("dimension", |node| node.choice("dimension", words::DIMENSIONS))?,
            fit_window: table.or_default("fit_window", Node::bool)?,
        })
    };
    for file in table.or_default("save", |node| Ok(node.items()))? {
        job.saves.push((Name { text: entry.key.clone(), place: file.place.clone() }, file.path()?));
    }
    if table.or_default("print", Node::bool)? {
        job.prints.push(key(entry));
    }
    job.resources.push(Resource {
        name: key(entry),
        origin,
        format: table.optional("format", |node| words::format(node.text()?).at(&node.place))?,
        plain: table.optional("type", plain_kind)?,
        counter: formula("counter")?,
    });
    Ok(())
}

fn test(table: Table<'_>) -> Result<Criteria> {
    let texts = |key| table.or_default(key, |node| node.each(|item| Ok(item.text()?.to_owned())));
    let device = |node: &Node| node.choice("device", &DEVICES[1..]);
    let feature = |node: &Node| {
        node.choice("feature", &Feature::ALL.iter().map(|f| (f.name(), *f)).collect::<Vec<_>>())
    };
    Ok(Criteria {
        expectations: table.named("expect", expectation)?,
        errors: texts("expect_error")?,
        warnings: texts("expect_warning")?,
        printed: texts("expect_printed")?,
        devices: table.or_default("devices", |node| node.each(device))?,
        requires: table.or_default("requires", |node| node.each(feature))?,
        least_limits: table.named("requires_limit", |entry| {
            let limits: Vec<_> = Limit::ALL.iter().map(|&limit| (limit.name(), limit)).collect();
            let limit = words::choose("limit", &entry.key, &limits).at(&entry.place)?;
            Ok((limit, entry.node.integer()?))
        })?,
        known_failures: table
            .named("known_failure", |entry| Ok((entry.key.clone(), entry.node.text()?.into())))?,
        ..Criteria::default()
    })
}

fn expectation(entry: &Entry) -> Result<Expectation> {
    const KEYS: &[&str] =
        &["type", "tolerance", "relative", "ulps", "any_order", "outliers", "counter"];
    let node = long_form(&entry.node, "values");
    let table = node.table(&[KEYS, Source::KEYS])?;
    let bound = |key, limit: f64| {
        table.or_default(key, |node| match Formula::read(node)?.evaluate(&Formula::no_names)?[..] {
            [number] if (0.0..limit).contains(&number.to_f64()) => Ok(number.to_f64()),
            _ => Err(node.place.error(Fault::Bound { key, limit })),
        })
    };
    let expectation = Expectation {
        name: key(entry),
        table: node.clone(),
        source: Source::read(table)?,
        plain: table.optional("type", plain_kind)?,
        tolerance: Tolerance {
            absolute: bound("tolerance", f64::INFINITY)?,
            relative: bound("relative", f64::INFINITY)?,
            ulps: table.or_default("ulps", Node::integer)?,
        },
        is_pattern: false,
        is_of_earlier_case: false,
        any_order: table.or_default("any_order", Node::bool)?,
        outliers: bound("outliers", 1.0)?,
        counter: table.optional("counter", |node| Ok((node.number()?, node.place.clone())))?,
    };
    if expectation.source.is_none() && expectation.counter.is_none() {
        return Err(entry.place.error(Fault::EmptyExpectation));
    }
    Ok(expectation)
}
