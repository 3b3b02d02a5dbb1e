//! Changing the text of a job, and not a byte more than is needed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use super::{Blessing, Change};
use crate::error::fail;
use crate::job::{Expectation, Job, Node, SourceKind, Value};
use crate::place::JobText;
use crate::{Place, Result};

/// Text to replace, and its replacement. Lines end with a line feed alone.
pub type Edit = (Range<usize>, String);

/// The new bytes of a job file.
pub fn job_file(path: &Path, old: &[u8], blessings: &[&Blessing]) -> Result<Vec<u8>> {
    let text = JobText::decode(path, old).text;
    let is_current = |blessing: &&Blessing| {
        blessing.expectation().name.place.0.as_ref().is_some_and(|(file, _)| file.text == text)
    };
    if !blessings.iter().all(is_current) {
        fail!(JobChanged { path: path.into() });
    }
    let edits = edits(&Job::tests_in_text(path, &text)?, blessings);
    let Some(new) = edits.map(|edits| apply(&text, edits)) else {
        fail!(BlessLayout { path: path.into() })
    };
    if Job::tests_in_text(path, &new).is_err() {
        fail!(BlessLayout { path: path.into() });
    }
    Ok(encode_like(old, &new))
}

/// An expectation changes where it stands if every test that has it wants the same. Otherwise the
/// blessed tests get their own.
fn edits(tests: &[Job], blessings: &[&Blessing]) -> Option<Vec<Edit>> {
    let start = |expectation: &Expectation| expectation.name.place.range().start;
    let mut users = BTreeMap::<_, usize>::new();
    let leaders = tests.iter().filter(|job| !job.is_later_case());
    for expectation in leaders.flat_map(|job| &job.test.expectations) {
        *users.entry(start(expectation)).or_default() += 1;
    }
    let mut groups = BTreeMap::<_, Vec<&Blessing>>::new();
    for blessing in blessings.iter().filter(|blessing| blessing.change != Change::default()) {
        groups.entry(start(blessing.expectation())).or_default().push(blessing);
    }
    let mut edits = Vec::new();
    for (start, group) in groups {
        let first = group[0];
        if users.get(&start) == Some(&group.len()) && group.iter().all(|b| b.change == first.change)
        {
            edits.extend(in_place(first.expectation(), &first.change)?);
        } else {
            edits.extend(group.into_iter().map(own_copy).collect::<Option<Vec<_>>>()?);
        }
    }
    Some(edits)
}

fn in_place(expectation: &Expectation, change: &Change) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    if let Some((count, (_, place))) = change.counter.zip(expectation.counter.as_ref()) {
        edits.push((place.range(), count.to_string()));
    }
    let Some(source) = &expectation.source else { return Some(edits) };
    if let Some((values, SourceKind::Values(node))) = change.values.as_ref().zip(Some(&source.kind))
    {
        edits.extend(values.edits(node)?);
    }
    if let Some(name) = &change.file_name {
        let entries = expectation.table.entries().ok()?;
        let path = &entries.iter().find(|entry| entry.key == "file")?.node;
        edits.push((path.place.range(), renamed(path, name)));
    }
    Some(edits)
}

/// Adds to a `[[test]]` the expectation that it has inherited so far, with the change.
fn own_copy(blessing: &Blessing) -> Option<Edit> {
    let (expectation, change) = (blessing.expectation(), &blessing.change);
    let entries = expectation.table.entries().ok()?.iter().map(|entry| {
        let changed = match entry.key.as_str() {
            "counter" => change.counter.map(|count| count.to_string()),
            "values" => change.values.as_ref().map(|values| values.list_like(&entry.node)),
            "file" => change.file_name.as_ref().map(|name| renamed(&entry.node, name)),
            _ => None,
        };
        (entry.key.as_str(), changed.unwrap_or_else(|| inline(&entry.node)))
    });
    let value = match &entries.collect::<Vec<_>>()[..] {
        [("values" | "file", text)] => text.clone(),
        entries => inline_table(entries.iter().cloned()),
    };
    let (test, name) = (&blessing.job.test, key(&expectation.name.text));
    let within_expect =
        test.expect_table.as_ref().and_then(|table| insertion(table, &format!("{name} = {value}")));
    within_expect.or_else(|| insertion(&test.table, &format!("expect.{name} = {value}")))
}

/// Adds an entry to a table. `None` for one that only dotted keys or inner headers imply.
fn insertion(table: &Place, entry: &str) -> Option<Edit> {
    let ((file, range), spelling) = (table.0.as_ref()?, table.text());
    if let Some(within) = spelling.strip_prefix('{') {
        let comma = if within.trim() == "}" { "" } else { "," };
        return Some((range.start + 1..range.start + 1, format!(" {entry}{comma}")));
    }
    spelling.starts_with('[').then(|| {
        let end = section_end(&file.text, range.end);
        (end..end, format!("\n{entry}"))
    })
}

/// The end of the last line that holds a key or a value under the header that ends at `start`.
fn section_end(text: &str, start: usize) -> usize {
    use toml_parser::lexer::TokenKind::*;
    let (mut last, mut depth, mut starts_line) = (0, 0_usize, false);
    for token in toml_parser::Source::new(&text[start..]).lex() {
        match token.kind() {
            Whitespace | Comment | Eof => continue,
            Newline => {
                starts_line = true;
                continue;
            }
            LeftSquareBracket if depth == 0 && starts_line => break,
            LeftSquareBracket | LeftCurlyBracket => depth += 1,
            RightSquareBracket | RightCurlyBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        (last, starts_line) = (token.span().end(), false);
    }
    let rest = &text[start + last..];
    start + last + rest.find(['\r', '\n']).unwrap_or(rest.len())
}

/// A path with another last part.
fn renamed(path: &Node, file_name: &str) -> String {
    let old = path.text().unwrap_or_default();
    quoted(&format!("{}{file_name}", &old[..old.rfind(['/', '\\']).map_or(0, |index| index + 1)]))
}

fn inline(node: &Node) -> String {
    match &node.value {
        Value::List(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Table(entries) => inline_table(entries.iter().map(|e| (&*e.key, inline(&e.node)))),
        _ => node.place.text().into(),
    }
}

fn inline_table<'a>(entries: impl Iterator<Item = (&'a str, String)>) -> String {
    let entries: Vec<_> = entries.map(|(name, value)| format!("{} = {value}", key(name))).collect();
    format!("{{ {} }}", entries.join(", "))
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { name.into() } else { quoted(name) }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn apply(old: &str, mut edits: Vec<Edit>) -> String {
    let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    edits.sort_by_key(|(range, _)| range.start);
    let (mut new, mut done) = (String::with_capacity(old.len()), 0);
    for (range, text) in edits {
        new += &old[done..range.start];
        new += &text.replace('\n', line_end);
        done = range.end;
    }
    new + &old[done..]
}

/// Undoes the decoding of `old`: its byte order mark, its UTF-16, and the bytes of other encodings
/// in its comments.
fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    const REPLACEMENT: &str = "\u{fffd}";
    let (encoding, mark) = encoding_rs::Encoding::for_bom(old).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = old[..mark].to_vec();
    if encoding != encoding_rs::UTF_8 {
        let is_little = encoding == encoding_rs::UTF_16LE;
        let order = if is_little { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(text.encode_utf16().flat_map(order));
        return bytes;
    }
    let mut originals = old.utf8_chunks().flat_map(|chunk| {
        let real = chunk.valid().matches(REPLACEMENT).map(str::as_bytes);
        real.chain(Some(chunk.invalid()).filter(|invalid| !invalid.is_empty()))
    });
    for (index, part) in text.split(REPLACEMENT).enumerate() {
        if index > 0 {
            bytes.extend(originals.next().unwrap_or(REPLACEMENT.as_bytes()));
        }
        bytes.extend(part.as_bytes());
    }
    bytes
}
