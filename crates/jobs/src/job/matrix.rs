//! One test for each combination of some macros and constants.

use std::collections::HashSet;

use super::node::{Entry, Table};
use super::*;

/// In one file.
pub const MAX_CASES: usize = 4096;

/// Macros and constants that a caller is going to set. An axis of a matrix that is among them has
/// that one value.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pinned {
    /// As in [`Language::defines`].
    pub defines: Vec<(String, String)>,
    /// As for [`Job::set_constant`].
    pub constants: Vec<(String, Vec<Number>)>,
}

#[derive(Default)]
pub struct Matrix {
    axes: Vec<Axis>,
    /// Each has the positions of some axes, with the label of a value.
    exclusions: Vec<Vec<(usize, String)>>,
    place: Place,
}

struct Axis {
    /// `defines` or `constants`.
    table: &'static str,
    name: Name,
    values: Vec<Choice>,
}

#[derive(Clone)]
struct Choice {
    label: String,
    /// Absent if the job has it already.
    node: Option<Node>,
}

impl Matrix {
    pub fn read(job: Table<'_>) -> Result<Self> {
        let Some(node) = job.get("matrix") else { return Ok(Self::default()) };
        let table = node.table(&[&["defines", "constants", "exclude"]])?;
        let mut matrix = Self { place: node.place.clone(), ..Self::default() };
        for kind in ["defines", "constants"] {
            table.named(kind, |entry| matrix.add_axis(kind, parse::key(entry), &entry.node))?;
        }
        let exclusion = |node: &Node| node.entries()?.iter().map(|it| matrix.find(it)).collect();
        matrix.exclusions = table.or_default("exclude", |node| node.each(exclusion))?;
        if matrix.combinations(0)?.is_empty() {
            return Err(matrix.place.error(Fault::AllExcluded));
        }
        Ok(matrix)
    }

    fn add_axis(&mut self, table: &'static str, name: Name, node: &Node) -> Result<()> {
        let items = match &node.value {
            Value::List(items) if !items.is_empty() => items,
            Value::Table(members) if table == "constants" => {
                return members.iter().try_for_each(|member| {
                    let text = format!("{name}.{}", member.key);
                    self.add_axis(table, Name { text, ..parse::key(member) }, &member.node)
                });
            }
            _ => return Err(node.expected("a list of one value or more")),
        };
        if self.axes.iter().any(|axis| axis.name.text == name.text) {
            return Err(name.error(Fault::RepeatedAxis { name: name.text.clone() }));
        }
        let mut seen = HashSet::new();
        let choice = |item: &Node| {
            if table == "defines" && matches!(item.value, Value::List(_) | Value::Table(_)) {
                return Err(item.expected("a number, a bool or a string"));
            }
            match label(item) {
                label if seen.insert(label.clone()) => {
                    Ok(Choice { label, node: Some(item.clone()) })
                }
                value => Err(item.place.error(Fault::RepeatedValue { value })),
            }
        };
        let values = items.iter().map(choice).collect::<Result<_>>()?;
        self.axes.push(Axis { table, name, values });
        Ok(())
    }

    fn position(&self, name: &str, place: &Place) -> Result<usize> {
        let names = || self.axes.iter().map(|axis| axis.name.text.as_str());
        let unknown = || place.error(Fault::unknown("axis", name, names()));
        names().position(|other| other == name).ok_or_else(unknown)
    }

    /// An entry of `exclude`.
    fn find(&self, entry: &Entry) -> Result<(usize, String)> {
        let (axis, wanted) = (self.position(&entry.key, &entry.place)?, label(&entry.node));
        let labels = || self.axes[axis].values.iter().map(|value| value.label.as_str());
        match labels().any(|label| label == wanted) {
            true => Ok((axis, wanted)),
            false => Err(entry.node.place.error(Fault::unknown("value", &wanted, labels()))),
        }
    }

    /// Leaves an axis the one value that a job or a test gives it.
    pub fn pin_to_table(&mut self, own: Table<'_>) {
        for axis in &mut self.axes {
            let name = axis.name.text.as_str();
            let given = own.get(axis.table).and_then(|table| {
                table.member(name).or_else(|| name.split('.').try_fold(table, Node::member))
            });
            if let Some(node) = given {
                axis.values = vec![Choice { label: label(node), node: None }];
            }
        }
    }

    pub fn pin(&mut self, pinned: &Pinned) {
        let defines = pinned.defines.iter().map(|(name, value)| ("defines", name, value.clone()));
        let constants = pinned.constants.iter().map(|(name, numbers)| {
            ("constants", name, numbers.iter().map(Number::to_string).collect::<Vec<_>>().join(","))
        });
        for (table, name, label) in defines.chain(constants) {
            for axis in self.axes.iter_mut().filter(|a| a.table == table && a.name.text == *name) {
                // `-D FAST` is the case `FAST=true`, and `--set gain=2` the case `gain=2.0`.
                let number = |text: &str| Some(text.parse::<Number>().ok()?.to_f64());
                let is_same = |other: &&Choice| {
                    let is_undefined = table == "defines" && other.label == "false";
                    !is_undefined && number(&other.label).is_some_and(|n| number(&label) == Some(n))
                };
                let label = axis.values.iter().find(is_same).map_or(&label, |it| &it.label).clone();
                axis.values = vec![Choice { label, node: None }];
            }
        }
    }

    /// The job as `run` has it.
    pub fn first_job(mut self, path: &Path, table: Table<'_>) -> Result<Job> {
        self.pin_to_table(table);
        let first = || self.axes.iter().map(|axis| &axis.values[0]).collect();
        let choices = self.combinations(0)?.into_iter().next().unwrap_or_else(first);
        self.job(path, table, &choices)
    }

    /// `earlier` counts the cases that the file has so far.
    pub fn cases(&self, path: &Path, table: Table<'_>, earlier: usize) -> Result<Vec<Job>> {
        if self.axes.is_empty() {
            return Ok(vec![parse::job(path, table)?]);
        }
        let (mut jobs, mut expected) = (Vec::new(), HashSet::new());
        for choices in self.combinations(earlier)? {
            let mut job = self.job(path, table, &choices)?;
            let settings = self.axes.iter().zip(&choices);
            let settings = settings.map(|(axis, value)| format!("{}={}", axis.name, value.label));
            let label = settings.collect::<Vec<_>>().join(", ");
            job.test.case = Some(Case { label, is_first: jobs.is_empty() });
            for (position, expectation) in job.test.expectations.iter_mut().enumerate() {
                let source = expectation.source.as_ref();
                let file = source.and_then(Source::file).map(Path::to_owned);
                expectation.is_pattern =
                    file.is_some() && source.is_some_and(|it| it.place.text().contains('{'));
                expectation.is_of_earlier_case = !expected.insert((position, file));
            }
            jobs.push(job);
        }
        Ok(jobs)
    }

    /// The last axis changes fastest.
    fn combinations(&self, earlier: usize) -> Result<Vec<Vec<&Choice>>> {
        let mut all = vec![Vec::new()];
        for axis in &self.axes {
            if earlier + all.len() * axis.values.len() > MAX_CASES {
                return Err(axis.name.error(Fault::ManyCases { limit: MAX_CASES }));
            }
            let longer = all.iter().flat_map(|start| {
                axis.values.iter().map(move |value| [&start[..], &[value]].concat())
            });
            all = longer.collect();
        }
        all.retain(|choices| {
            let is_chosen = |(axis, label): &(usize, String)| choices[*axis].label == *label;
            !self.exclusions.iter().any(|exclusion| exclusion.iter().all(is_chosen))
        });
        Ok(all)
    }

    fn job(&self, path: &Path, table: Table<'_>, choices: &[&Choice]) -> Result<Job> {
        if self.axes.is_empty() {
            return parse::job(path, table);
        }
        let mut entries = table.entries.to_vec();
        for (Axis { table: kind, name, .. }, choice) in self.axes.iter().zip(choices) {
            if let Some(node) = choice.node.clone() {
                let entry = Entry { key: name.text.clone(), place: name.place.clone(), node };
                let node = Node { place: name.place.clone(), value: Value::Table(vec![entry]) };
                let setting = [Entry { key: (*kind).into(), place: name.place.clone(), node }];
                let base = Table { entries: &entries, ..table };
                entries = parse::merge(base, Table { entries: &setting, ..table })?;
            }
        }
        let has_files = |entry: &&mut Entry| entry.key == "resources" || entry.key == "expect";
        for entry in entries.iter_mut().filter(has_files).flat_map(|it| it.node.entries_mut()) {
            self.fill_in(&mut entry.node, choices)?;
            for file in entry.node.entries_mut().iter_mut().filter(|it| it.key == "file") {
                self.fill_in(&mut file.node, choices)?;
            }
        }
        parse::job(path, Table { entries: &entries, ..table })
    }

    /// Replaces each `{AXIS}` in the name of a file.
    fn fill_in(&self, file: &mut Node, choices: &[&Choice]) -> Result<()> {
        let Value::Text(text) = &mut file.value else { return Ok(()) };
        let (mut filled, mut rest) = (String::new(), text.as_str());
        while let Some((before, (name, after))) =
            rest.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            let label = &choices[self.position(name, &file.place)?].label;
            filled += before;
            filled += &label.replace(|c: char| !c.is_alphanumeric() && !".-".contains(c), "_");
            rest = after;
        }
        *text = filled + rest;
        Ok(())
    }
}

fn label(node: &Node) -> String {
    match &node.value {
        Value::Bool(value) => value.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => text.clone(),
        Value::List(items) => items.iter().map(label).collect::<Vec<_>>().join(","),
        Value::Table(entries) => {
            entries.iter().map(|entry| label(&entry.node)).collect::<Vec<_>>().join(",")
        }
    }
}
