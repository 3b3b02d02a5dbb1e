//! Source text with marks around the parts that can be simplified, and the search for the
//! simplest text that still fails.
//!
//! A part is `«class¦text»`. Its class is a type, or empty for a statement. It can be replaced by a
//! part of the same class within it, or by a constant or nothing. Whatever keeps an index in range
//! or a float exact stands outside the marks of what it guards.

use std::ops::Range;

use groupshared_ir::Type;

const OPEN: char = '«';
const DIVIDER: char = '¦';
const CLOSE: char = '»';

pub fn statement(text: &str) -> String {
    format!("{OPEN}{DIVIDER}{text}\n{CLOSE}")
}

pub fn expression(ty: Type, text: &str) -> String {
    format!("{OPEN}{ty}{DIVIDER}{text}{CLOSE}")
}

/// The plain source, indented by its braces.
pub fn strip(text: &str) -> String {
    let parts =
        text.split(OPEN).map(|part| part.split_once(DIVIDER).map_or(part, |(_, rest)| rest));
    let plain = parts.collect::<String>().replace(CLOSE, "");
    let mut depth = 0;
    let mut source = String::new();
    for line in plain.lines().map(str::trim).filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}') && depth > 0);
        source.extend(std::iter::repeat_n("    ", depth).chain([line, "\n"]));
        depth += usize::from(line.ends_with('{'));
    }
    source
}

/// Simplifies until no single step keeps `still_fails` true.
pub fn minimise(mut text: String, mut still_fails: impl FnMut(&str) -> bool) -> String {
    // Statements go first and from the end, which removes uses before their declarations.
    for statements_only in [true, true, false, true, false, true] {
        let mut before = text.len();
        while let Some(part) = last_part(&text, before, statements_only) {
            before = part.whole.start;
            let with = |new: String| [&text[..before], &new, &text[part.whole.end..]].concat();
            let mut candidates = part.replacements(&text).into_iter().map(with);
            if let Some(simpler) = candidates.find(|candidate| still_fails(candidate)) {
                text = simpler;
            }
        }
    }
    text
}

struct Part {
    whole: Range<usize>,
    class: Range<usize>,
}

fn last_part(text: &str, before: usize, statements_only: bool) -> Option<Part> {
    let starts = text[..before].rmatch_indices(OPEN).map(|(start, _)| start);
    starts
        .filter_map(|start| Part::at(text, start))
        .find(|p| p.class.is_empty() || !statements_only)
}

impl Part {
    fn at(text: &str, start: usize) -> Option<Self> {
        let rest = &text[start..];
        let mut depth = 0;
        let (end, _) = rest.char_indices().find(|&(_, c)| {
            depth += i32::from(c == OPEN) - i32::from(c == CLOSE);
            depth == 0
        })?;
        let class = start + OPEN.len_utf8()..start + rest.find(DIVIDER)?;
        Some(Self { whole: start..start + end + CLOSE.len_utf8(), class })
    }

    fn replacements(&self, text: &str) -> Vec<String> {
        let class = &text[self.class.clone()];
        let mut inner = Vec::new();
        let mut from = self.class.end;
        while let Some(offset) = text[from..self.whole.end].find(OPEN)
            && let Some(part) = Self::at(text, from + offset)
        {
            let is_alike = text[part.class.clone()] == *class;
            from = if is_alike { part.whole.end } else { part.class.end };
            inner.extend(is_alike.then(|| text[part.whole].to_owned()));
        }
        match class {
            "" if inner.is_empty() => vec![String::new()],
            "" => vec![String::new(), inner.concat()],
            _ => [format!("(({class})1)")].into_iter().chain(inner).collect(),
        }
    }
}
