//! The preprocessor: C's, with FXC's and Unity's additions.

mod condition;
mod directive;
mod expand;
mod include;
mod macros;
mod pragma;

use std::path::PathBuf;
use std::sync::Arc;

use groupshared_ir::{Diagnostic, FileId, SourceMap, Span};

use super::lex::Lexer;
use super::report::{Report, Result};
use super::token::{Kind, Token};
use super::{Kernel, Names, Symbol, limits};
use crate::{Options, Source};

pub struct Output {
    pub tokens: Tokens,
    pub names: Names,
    pub sources: SourceMap,
    pub kernels: Vec<Kernel>,
    pub wants_dxc: bool,
    pub report: Report,
}

#[derive(Default)]
pub struct Tokens {
    /// Ends with [`Kind::End`], unless there was an error.
    pub list: Vec<Token>,
    /// For each `#pragma pack_matrix`, the index of the next token and whether it says `row_major`.
    pub packings: Vec<(usize, bool)>,
}

pub fn run(source: &Source, options: &Options, kernel: Option<&str>) -> Output {
    let first = Preprocessor::run(source, options, kernel, &[]);
    // Unity's pragmas define macros for the whole file, even the part above them.
    match first.unity.late_defines() {
        Some(defines) => Preprocessor::run(source, options, kernel, defines).out,
        None => first.out,
    }
}

struct Preprocessor<'a> {
    options: &'a Options,
    out: Output,
    files: include::Files,
    /// The files being read, the main one first.
    readers: Vec<Reader>,
    macros: macros::Table,
    /// Tokens to take before any more from a file, the next one last.
    pending: Vec<Token>,
    expansion: expand::Usage,
    unity: pragma::Unity<'a>,
}

/// One reading of a file.
struct Reader {
    lexer: Lexer,
    file: FileId,
    /// The index in [`include::Files`], which the command line's macros lack.
    entry: Option<usize>,
    path: PathBuf,
    conditionals: Vec<directive::Conditional>,
    is_at_start: bool,
}

impl<'a> Preprocessor<'a> {
    fn run(
        source: &Source,
        options: &'a Options,
        kernel: Option<&'a str>,
        unity_defines: &[(String, String)],
    ) -> Self {
        let mut this = Self {
            options,
            out: Output {
                tokens: Tokens { list: Vec::new(), packings: vec![(0, options.row_major)] },
                names: Names::default(),
                sources: SourceMap::default(),
                kernels: Vec::new(),
                wants_dxc: false,
                report: Report::default(),
            },
            files: include::Files::default(),
            readers: Vec::new(),
            macros: macros::Table::default(),
            pending: Vec::new(),
            expansion: expand::Usage::default(),
            unity: pragma::Unity::new(kernel),
        };
        this.define_builtins();
        this.define_all("<command line>", &options.defines);
        this.define_all("<pragma>", unity_defines);
        // The report has the reason for any early end.
        this.open_main(source).and_then(|()| this.read_all(source)).ok();
        this
    }

    fn read_all(&mut self, source: &Source) -> Result {
        self.out.tokens.list.reserve(source.text().len().min(limits::TOKENS) / 4);
        loop {
            let token = self.next_expanded()?;
            self.out.tokens.list.push(token);
            if token.kind == Kind::End {
                return Ok(());
            }
            if self.text(token.word()).len() > limits::NAME_BYTES {
                let message = format!(
                    "this name is longer than the limit of {} characters",
                    limits::NAME_BYTES
                );
                return Err(self.fatal(token.span, message));
            }
            if self.out.tokens.list.len() > limits::TOKENS {
                let message =
                    format!("the source has more than the limit of {} tokens", limits::TOKENS);
                return Err(self.fatal(token.span, message));
            }
        }
    }

    /// The next token that is no part of a directive or a skipped block.
    fn next_from_file(&mut self) -> Result<Token> {
        loop {
            let token = self.lex();
            let is_first = std::mem::take(&mut self.reader().is_at_start);
            match token.kind {
                Kind::Hash if token.starts_line => self.directive(token, is_first)?,
                Kind::OpenComment => return Err(self.fatal(token.span, "this comment never ends")),
                Kind::End => {
                    if let Some(open) = self.reader().conditionals.pop() {
                        return Err(self.fatal(open.span, "this conditional has no `#endif`"));
                    }
                    if self.readers.len() == 1 {
                        return Ok(token);
                    }
                    self.readers.pop();
                }
                _ => return Ok(token),
            }
        }
    }

    fn push_reader(&mut self, file: FileId, text: Arc<str>, at: Span) -> &mut Reader {
        self.readers.push(Reader {
            lexer: Lexer::new(text, self.out.sources.add_inclusion(file, at)),
            file,
            entry: None,
            path: PathBuf::new(),
            conditionals: Vec::new(),
            is_at_start: true,
        });
        self.reader()
    }

    fn reader(&mut self) -> &mut Reader {
        self.readers.last_mut().expect("the main file stays open")
    }

    fn lexer(&mut self) -> (&mut Lexer, &mut Names) {
        let reader = self.readers.last_mut().expect("the main file stays open");
        (&mut reader.lexer, &mut self.out.names)
    }

    fn lex(&mut self) -> Token {
        let (lexer, names) = self.lexer();
        lexer.next(names)
    }

    fn lex_on_line(&mut self) -> Option<Token> {
        let (lexer, names) = self.lexer();
        lexer.next_on_line(names)
    }

    /// The rest of a directive.
    fn lex_line(&mut self) -> Result<Vec<Token>> {
        let mut line = Vec::new();
        while let Some(token) = self.lex_on_line() {
            self.charge(1, token.span)?;
            line.push(token);
        }
        Ok(line)
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.out.names[symbol]
    }

    fn fatal(&mut self, span: Span, message: impl Into<String>) -> super::report::Reported {
        self.out.report.fatal(Diagnostic::error(span, message))
    }
}
