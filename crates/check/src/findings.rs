//! Keeps one finding for each kind and line, with a count.

use groupshared_backend::{Finding, FindingKind};
use groupshared_ir::{SourceMap, Span};
use rustc_hash::FxHashMap;

/// The most errors, and the most warnings, that are kept until they are taken.
const LIMIT: usize = 100;

/// What the occurrences that one finding stands for have in common, in any module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    kind: FindingKind,
    lines: Vec<(String, u32)>,
}

impl Key {
    pub fn new(kind: FindingKind, spans: &[Span], sources: &SourceMap) -> Self {
        let lines = spans.iter().filter_map(|&span| sources.file_and_line(span));
        let mut lines: Vec<_> = lines.map(|(file, line)| (file.to_owned(), line)).collect();
        lines.sort();
        lines.dedup();
        Self { kind, lines }
    }
}

/// How well an occurrence shows its finding. The first of the best is the one described.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Example {
    /// A race that lockstep would hide, an infinity, or too many groups that run all the same.
    Mild,
    Plain,
}

/// In order of arrival.
#[derive(Default)]
pub struct Findings {
    indices: FxHashMap<Key, usize>,
    entries: Vec<Entry>,
    errors: usize,
    /// The number of the group that is running.
    pub group: u64,
    /// Some were left out.
    pub is_cut: bool,
}

struct Entry {
    key: Key,
    example: Example,
    finding: Finding,
    /// The groups of its first occurrence, and of the one that is described.
    first: u64,
    shown: u64,
}

impl Findings {
    /// Gives its position, if it is kept.
    pub fn add(
        &mut self,
        key: &Key,
        example: Example,
        count: u64,
        explain: impl FnOnce() -> Finding,
    ) -> Option<usize> {
        if let Some(&index) = self.indices.get(key) {
            self.add_to(index, example, count, explain);
            return Some(index);
        }
        let alike =
            if key.kind.is_error() { self.errors } else { self.entries.len() - self.errors };
        if alike == LIMIT {
            self.is_cut = true;
            return None;
        }
        self.errors += usize::from(key.kind.is_error());
        self.indices.insert(key.clone(), self.entries.len());
        let (key, finding) = (key.clone(), Finding { count, ..explain() });
        self.entries.push(Entry { key, example, finding, first: self.group, shown: self.group });
        Some(self.entries.len() - 1)
    }

    /// Gives the best example so far.
    pub fn add_to(
        &mut self,
        index: usize,
        example: Example,
        count: u64,
        explain: impl FnOnce() -> Finding,
    ) -> Example {
        let kept = &mut self.entries[index];
        kept.finding.count += count;
        if example > kept.example {
            kept.finding = Finding { count: kept.finding.count, ..explain() };
            (kept.example, kept.shown) = (example, self.group);
        }
        kept.example
    }

    pub fn count_again(&mut self, index: usize) {
        self.entries[index].finding.count += 1;
    }

    /// What one core would have found, from what several did that each ran their groups in order.
    pub fn of_all_cores(mut shares: Vec<Self>) -> Self {
        if shares.len() == 1 {
            return shares.swap_remove(0);
        }
        let mut entries: Vec<_> = shares.into_iter().flat_map(|share| share.entries).collect();
        entries.sort_by_key(|entry| entry.first);
        let mut all = Self::default();
        for Entry { key, example, finding, shown, .. } in entries {
            all.group = shown;
            let index = all.add(&key, example, finding.count, || finding.clone());
            if let Some(kept) = index.map(|index| &mut all.entries[index])
                && example == kept.example
                && shown < kept.shown
            {
                (kept.finding, kept.shown) =
                    (Finding { count: kept.finding.count, ..finding }, shown);
            }
        }
        all
    }

    /// For one that is about a whole dispatch, and so has a single place.
    pub fn add_whole(&mut self, finding: Finding, example: Example) {
        let (kind, span) = (finding.kind, finding.diagnostic.span());
        if !finding.sources.line_text(span).is_some_and(|text| allows(text, kind)) {
            self.add(&Key::new(kind, &[span], &finding.sources), example, 1, || finding);
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.extend_if(other, |_, _, _| true);
    }

    /// Takes those of `other` that are plain, or all if none is.
    pub fn extend_with_plainest(&mut self, other: Self) {
        let best = other.entries.iter().map(|entry| entry.example).max();
        self.extend_if(other, |_, _, example| Some(example) == best);
    }

    pub fn extend_with_new_races(&mut self, other: Self) {
        self.extend_if(other, |kept, key, _| {
            key.kind == FindingKind::Race && !kept.indices.contains_key(key)
        });
    }

    fn extend_if(&mut self, other: Self, is_wanted: impl Fn(&Self, &Key, Example) -> bool) {
        for Entry { key, example, finding, .. } in other.entries {
            if is_wanted(self, &key, example) {
                self.add(&key, example, finding.count, || finding);
            }
        }
    }

    fn races(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.key.kind == FindingKind::Race)
    }

    /// How often threads raced.
    pub fn race_count(&self) -> u64 {
        self.races().map(|entry| entry.finding.count).sum()
    }

    /// How many groups, from the first, it takes to show every race.
    pub fn groups_that_show_races(&self) -> u64 {
        self.races().map(|entry| entry.shown + 1).max().unwrap_or(0)
    }

    /// Takes each race's description from `other`, if that has every one and shows it as well.
    pub fn adopt_races(&mut self, other: &Self) -> bool {
        let twin = |own: &Entry| {
            let twin = &other.entries[*other.indices.get(&own.key)?];
            (twin.example == own.example).then_some(twin)
        };
        if !self.races().all(|own| twin(own).is_some()) {
            return false;
        }
        for own in self.entries.iter_mut().filter(|own| own.key.kind == FindingKind::Race) {
            let Some(Entry { finding, .. }) = twin(own) else { continue };
            // Our own advice is better, since it knows where every group has parted.
            if (&finding.threads, &finding.element) != (&own.finding.threads, &own.finding.element)
            {
                own.finding = Finding { count: own.finding.count, ..finding.clone() };
            }
        }
        true
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Key, &mut Finding)> {
        self.entries.iter_mut().map(|entry| (&entry.key, &mut entry.finding))
    }

    pub fn finish(self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.entries.into_iter().map(|entry| entry.finding).collect();
        for finding in &mut findings {
            finding.note_calls();
            let Finding { kind, diagnostic, count, .. } = finding;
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
pub fn allows(line: &str, kind: FindingKind) -> bool {
    let list = line
        .rsplit_once(MARKER)
        .and_then(|(_, rest)| rest.trim_start().strip_prefix("allow"))
        .and_then(|rest| rest.trim_start().strip_prefix('('))
        .and_then(|rest| rest.split_once(')'));
    list.is_some_and(|(names, _)| names.split(',').any(|name| name.trim() == kind.name()))
}
