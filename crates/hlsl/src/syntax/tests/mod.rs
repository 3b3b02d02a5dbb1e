mod grammar;
mod hostile;
mod preprocessing;

use super::{Parsed, parse};
use crate::{Options, Source};

fn parse_text(text: &str) -> Parsed {
    parse(&Source::from_text("a.hlsl", text), &Options::default(), None)
}

/// Each message as `FILE:LINE:COLUMN message`.
fn messages(parsed: &Parsed) -> Vec<String> {
    let line = |diagnostic: &groupshared_ir::Diagnostic| match parsed
        .sources
        .location(diagnostic.span())
    {
        Some(location) => format!("{location} {}", diagnostic.message),
        None => diagnostic.message.clone(),
    };
    parsed.diagnostics.iter().map(line).collect()
}

#[track_caller]
fn assert_messages(text: &str, expected: &[&str]) {
    assert_eq!(messages(&parse_text(text)), expected);
}
