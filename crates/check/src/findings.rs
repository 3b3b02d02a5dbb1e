//! Merges the findings of dispatches by source line, and drops those that a marker allows.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use groupshared_backend::{Finding, FindingKind};
use rustc_hash::FxHashMap;

/// The most errors, and the most warnings, that are kept until they are taken.
const LIMIT: usize = 100;

type Line = Option<(String, u32)>;

#[derive(Default)]
pub struct Findings(Tally<(FindingKind, [Line; 2])>);

impl Findings {
    pub fn extend(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            let (kind, labels) = (finding.kind, &finding.diagnostic.labels);
            let other =
                usize::from(matches!(kind, FindingKind::Race | FindingKind::DivergentBarrier));
            let spans = [labels[0].0, labels[other].0];
            let mut texts =
                labels.iter().take(2).filter_map(|label| finding.sources.line_text(label.0));
            if texts.any(|text| allows(text, kind)) {
                continue;
            }
            let mut lines = spans.map(|span| {
                finding.sources.file_and_line(span).map(|(file, line)| (file.to_owned(), line))
            });
            lines.sort();
            let key = (kind, lines);
            let alike =
                self.0.findings.iter().filter(|kept| kept.kind.is_error() == kind.is_error());
            if self.0.indices.contains_key(&key) || alike.count() < LIMIT {
                self.0.add(key, finding.hidden_by_lockstep, finding.count, || finding);
            }
        }
    }

    pub fn finish(self) -> Vec<Finding> {
        let mut findings = self.0.into_findings();
        for Finding { kind, diagnostic, count, .. } in &mut findings {
            if *count > 1 {
                diagnostic.notes.push(format!("note: this happened {count} times"));
            }
            if *kind == FindingKind::Race || !kind.is_error() {
                let marker = format!("// {MARKER} allow({})", kind.name());
                diagnostic.notes.push(format!("note: if it is meant, put `{marker}` on the line"));
            }
        }
        findings
    }
}

const MARKER: &str = "groupshared:";

/// Whether a line has a marker such as `// groupshared: allow(race, uninitialized)`.
fn allows(line: &str, kind: FindingKind) -> bool {
    let list = line
        .rsplit_once(MARKER)
        .and_then(|(_, rest)| rest.trim_start().strip_prefix("allow"))
        .and_then(|rest| rest.trim_start().strip_prefix('('))
        .and_then(|rest| rest.split_once(')'));
    list.is_some_and(|(names, _)| names.split(',').any(|name| name.trim() == kind.name()))
}

/// One finding for each key, in order of arrival, with a count.
pub struct Tally<K> {
    indices: FxHashMap<K, usize>,
    findings: Vec<Finding>,
}

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self { indices: FxHashMap::default(), findings: Vec::new() }
    }
}

impl<K: Eq + Hash> Tally<K> {
    /// The example kept is the first, or the first that lockstep would not hide.
    pub fn add(&mut self, key: K, is_hidden: bool, count: u64, explain: impl FnOnce() -> Finding) {
        match self.indices.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(self.findings.len());
                self.findings.push(Finding { count, ..explain() });
            }
            Entry::Occupied(entry) => {
                let kept = &mut self.findings[*entry.get()];
                kept.count += count;
                if kept.hidden_by_lockstep && !is_hidden {
                    *kept = Finding { count: kept.count, ..explain() };
                }
            }
        }
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }
}
