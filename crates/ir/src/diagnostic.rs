//! Messages about source text.

use std::ops::Range;

use codespan_reporting::diagnostic as report;
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term;

use crate::{Location, SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Warning,
    Error,
}

/// An error or warning at one place, with any number of related places.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first is the place at fault.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
}

/// The most bytes shown of a source line.
const LINE_BYTES: usize = 200;
/// The most bytes shown of a message, label or note.
const TEXT_BYTES: usize = 1000;
/// The most labels, notes, macros or includes shown.
const LIST_LENGTH: usize = 8;

impl Diagnostic {
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        let labels = vec![(span, String::new())];
        Self { severity, message: message.into(), labels, notes: Vec::new() }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// Sets the words under the place at fault.
    pub fn with_caption(mut self, caption: impl Into<String>) -> Self {
        if let Some(first) = self.labels.first_mut() {
            first.1 = caption.into();
        }
        self
    }

    /// Adds a related place.
    pub fn with_label(mut self, span: Span, caption: impl Into<String>) -> Self {
        self.labels.push((span, caption.into()));
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The place at fault.
    pub fn span(&self) -> Span {
        self.labels.first().map(|label| label.0).unwrap_or_default()
    }

    /// The text for a terminal, of bounded size and ending in one line feed. It starts with `error`
    /// or `warning`, and shows `FILE:LINE:COLUMN` and the source line for each label.
    pub fn render(&self, sources: &SourceMap) -> String {
        let mut excerpts = Excerpts::default();
        for (span, caption) in self.labels.iter().take(LIST_LENGTH) {
            excerpts.add(sources, sources.written(*span), caption);
        }
        for (body, name) in sources.macro_trail(self.span()).take(LIST_LENGTH) {
            excerpts.add(sources, body, &format!("in the macro `{}`", sources.text(name)));
        }
        let includes = sources.include_trail(self.span()).take(LIST_LENGTH);
        let notes = self.notes.iter().take(LIST_LENGTH).cloned();
        let notes = notes.chain(includes.map(|place| format!("included from {place}")));
        let severity = match self.severity {
            Severity::Warning => report::Severity::Warning,
            Severity::Error => report::Severity::Error,
        };
        let report = report::Diagnostic::new(severity)
            .with_message(abridged(&self.message))
            .with_labels(std::mem::take(&mut excerpts.labels))
            .with_notes(notes.map(|note| abridged(&note)).collect());
        let text = term::emit_into_string(&term::Config::default(), &excerpts, &report)
            .expect("every label lies within its excerpt");
        format!("{}\n", text.trim_end())
    }
}

/// Keeps a source file from sending commands to the terminal. Offsets are unchanged.
fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() && c != '\t' && c != '\n' {
            true => result.extend(std::iter::repeat_n('?', c.len_utf8())),
            false => result.push(c),
        }
    }
    result
}

fn abridged(text: &str) -> String {
    let kept = text.floor_char_boundary(TEXT_BYTES);
    printable(&text[..kept]) + if kept < text.len() { "..." } else { "" }
}

/// Presents each label's line to the renderer as a file of its own. So every label gets its
/// `FILE:LINE:COLUMN`, and a huge line can be cut down to the part that matters.
#[derive(Default)]
struct Excerpts<'a> {
    lines: Vec<(Location<'a>, String)>,
    labels: Vec<report::Label<usize>>,
}

impl<'a> Excerpts<'a> {
    fn add(&mut self, sources: &'a SourceMap, span: Span, caption: &str) {
        let Some(location) = sources.spelling_location(span) else { return };
        let Some((line, range)) = sources.spelling_line(span) else { return };
        let start = match line.len() > LINE_BYTES {
            true => line.floor_char_boundary(range.start.saturating_sub(LINE_BYTES / 2)),
            false => 0,
        };
        let end = line.floor_char_boundary(start + LINE_BYTES);
        let ellipsis = |is_cut| if is_cut { "..." } else { "" };
        let (before, after) = (ellipsis(start > 0), ellipsis(end < line.len()));
        let shift = |offset: usize| offset.min(end) - start + before.len();
        let style = match self.labels.is_empty() {
            true => report::LabelStyle::Primary,
            false => report::LabelStyle::Secondary,
        };
        let excerpt = (location, format!("{before}{}{after}", printable(&line[start..end])));
        let index = self.lines.iter().position(|line| *line == excerpt).unwrap_or_else(|| {
            self.lines.push(excerpt);
            self.lines.len() - 1
        });
        let label = report::Label::new(style, index, shift(range.start)..shift(range.end));
        self.labels.push(label.with_message(abridged(caption)));
    }
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, Error> {
        Ok(abridged(self.lines[id].0.file))
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.lines[id].1)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, id: usize, _: usize) -> Result<usize, Error> {
        Ok(self.lines[id].0.line as usize)
    }

    fn column_number(&'a self, id: usize, _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.lines[id].0.column as usize)
    }

    fn line_range(&'a self, id: usize, line_index: usize) -> Result<Range<usize>, Error> {
        match line_index {
            0 => Ok(0..self.lines[id].1.len()),
            given => Err(Error::LineTooLarge { given, max: 0 }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span_of(origin: u32, text: &str, word: &str) -> Span {
        let start = text.rfind(word).unwrap() as u32;
        Span { origin, start, end: start + word.len() as u32 }
    }

    #[test]
    fn shows_the_line_the_macro_and_the_include() {
        let (main, header) = ("#include \"a.h\"\n", "#define M oops\n/* é */ int x = M;");
        let mut sources = SourceMap::default();
        let main_file = sources.add_file("main.hlsl".into(), main.into(), false);
        let header_file = sources.add_file("a.h".into(), header.into(), false);
        let outer = sources.add_inclusion(main_file, Span::default());
        let inner = sources.add_inclusion(header_file, span_of(outer, main, "\"a.h\""));
        let expansion = sources.add_expansion(header_file, span_of(inner, header, "M"));
        let error = Diagnostic::error(span_of(expansion, header, "oops"), "unknown name");
        let expected = "\
error: unknown name
  ┌─ a.h:2:17
  │
2 │ /* é */ int x = M;
  │                 ^
  │
  ┌─ a.h:1:11
  │
1 │ #define M oops
  │           ---- in the macro `M`
  │
  = included from main.hlsl:1:10
";
        assert_eq!(error.render(&sources), expected);
    }

    #[test]
    fn a_huge_line_is_cut_and_keeps_its_column() {
        let text = format!("{0}\x1bfault{0}", "é".repeat(50_000));
        let mut sources = SourceMap::default();
        let file = sources.add_file("big".into(), text.as_str().into(), false);
        let origin = sources.add_inclusion(file, Span::default());
        let shown = Diagnostic::warning(span_of(origin, &text, "fault"), &*text).render(&sources);
        assert!(shown.starts_with("warning: ") && shown.len() < 2000, "{shown}");
        assert!(shown.contains("big:1:50002") && shown.contains("é?faulté"), "{shown}");
    }

    #[test]
    fn no_place_leaves_the_message() {
        let error = Diagnostic::error(Span::default(), "no entry point");
        assert_eq!(error.render(&SourceMap::default()), "error: no entry point\n");
    }
}
