//! Findings that are allowed from outside the shader, which may be somebody else's.

use groupshared::{Finding, FindingKind};

use super::node::Table;
use super::*;
use crate::error::{Context, fail};
use crate::place::JobText;

/// As with a marker, a failed `assert` is not among them.
const KINDS: &[FindingKind] = &[
    FindingKind::Race,
    FindingKind::DivergentBarrier,
    FindingKind::Uninitialized,
    FindingKind::IndexOutOfRange,
    FindingKind::UnalignedAddress,
    FindingKind::InactiveLane,
    FindingKind::DivergentDerivative,
    FindingKind::BadDescriptor,
    FindingKind::NonUniformIndex,
    FindingKind::ResourceOutOfRange,
    FindingKind::AppendOverflow,
    FindingKind::ConsumeUnderflow,
    FindingKind::TooManyGroups,
    FindingKind::NonFinite,
    FindingKind::UnwrittenOutput,
];

/// The checker keeps so many errors, and drops the rest.
const KEPT_ERRORS: usize = 100;

/// Rules that say which of the checker's findings are meant, or put up with.
#[derive(Clone, Debug, Default)]
pub struct Allowed {
    rules: Vec<Rule>,
    files: Vec<PathBuf>,
}

/// All that it gives must match.
#[derive(Clone, Debug)]
struct Rule {
    kinds: Vec<FindingKind>,
    /// A file or a folder, in canonical form.
    path: Option<PathBuf>,
    lines: Vec<u32>,
    function: Option<String>,
    variable: Option<String>,
}

impl Allowed {
    /// Adds the `[[allow]]` tables of a TOML file.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let document = Node::parse(JobText::read(path.as_ref())?)?;
        let rules = document.table(&[&["allow"]])?.or_default("allow", |it| it.each(Rule::read))?;
        self.rules.extend(rules);
        self.files.push(path.as_ref().into());
        Ok(())
    }

    /// Adds the rules of another.
    pub fn extend(&mut self, other: &Self) {
        self.rules.extend_from_slice(&other.rules);
        self.files.extend_from_slice(&other.files);
    }

    /// The files that the rules came from, other than the job's.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether some rule matches.
    pub fn allows(&self, finding: &Finding) -> bool {
        self.rules.iter().any(|rule| rule.matches(finding))
    }

    /// Takes out of what a device found all that is allowed, and returns it. It is an error if
    /// allowed errors alone filled the checker's list, because others may then have been lost.
    pub fn sift(&self, findings: &mut Vec<Finding>) -> Result<Vec<Finding>> {
        let allowed: Vec<_> = findings.extract_if(.., |finding| self.allows(finding)).collect();
        if allowed.iter().filter(|finding| finding.kind.is_error()).count() >= KEPT_ERRORS {
            fail!(ManyAllowed { limit: KEPT_ERRORS });
        }
        Ok(allowed)
    }

    /// A job's `allow` has rules, or the names of files of them.
    pub(super) fn read(job: Table<'_>) -> Result<Self> {
        let mut allowed = Self::default();
        for node in job.get("allow").map_or(&[][..], Node::items) {
            match node.value {
                Value::Text(_) => allowed.add_file(node.path()?).at(&node.place)?,
                _ => allowed.rules.push(Rule::read(node)?),
            }
        }
        Ok(allowed)
    }
}

impl Rule {
    fn read(node: &Node) -> Result<Self> {
        let table =
            node.table(&[&["finding", "file", "line", "function", "variable", "reason"]])?;
        let kinds: Vec<_> = KINDS.iter().map(|&kind| (kind.name(), kind)).collect();
        let text = |key| table.optional(key, |node| Ok(node.text()?.to_owned()));
        let canonical = |node: &Node| {
            let path = node.path()?;
            // The folder of a rule file in the working directory is the empty path.
            Path::new(".").join(&path).canonicalize().map_err(Fault::reading(&path)).at(&node.place)
        };
        if let Some(line) = table.get("line").filter(|_| table.get("file").is_none()) {
            return Err(line.place.error(Fault::KeyNeeds { key: "line", needed: "file" }));
        }
        text("reason")?;
        Ok(Self {
            kinds: table.required("finding")?.each(|node| node.choice("finding", &kinds))?,
            path: table.optional("file", canonical)?,
            lines: table.or_default("line", |node| node.each(Node::integer))?,
            function: text("function")?,
            variable: text("variable")?,
        })
    }

    fn matches(&self, finding: &Finding) -> bool {
        let calls = || finding.calls.iter().flatten();
        let is_in_function =
            |name: &String| finding.kernel == *name || calls().any(|call| call.function == *name);
        let is_on_variable = |name: &String| {
            finding.element.as_ref().is_some_and(|element| is_within(element, name))
        };
        let is_at = |path: &PathBuf| {
            let labels = finding.diagnostic.labels().map(|label| (label.file, label.line));
            labels.chain(calls().map(|call| (call.file.as_str(), call.line))).any(|(file, line)| {
                (self.lines.is_empty() || self.lines.contains(&line))
                    && Path::new(file).canonicalize().is_ok_and(|file| file.starts_with(path))
            })
        };
        self.kinds.contains(&finding.kind)
            && self.function.as_ref().is_none_or(is_in_function)
            && self.variable.as_ref().is_none_or(is_on_variable)
            && self.path.as_ref().is_none_or(is_at)
    }
}
