//! Opening included files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use groupshared_ir::{Diagnostic, FileId, Span};
use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::search::folder_of;
use crate::syntax::Symbol;
use crate::syntax::report::Result;
use crate::syntax::token::spell;
use crate::{Include, IncludedFile, Source, limits};

/// Every file found so far. The first is the main one.
#[derive(Default)]
pub struct Files {
    entries: Vec<Entry>,
    by_identity: FxHashMap<Identity, usize>,
    /// By the entry that asks, and the name with its quotes or angle brackets.
    by_request: FxHashMap<(Option<usize>, String), Option<usize>>,
    /// The folder of each Unity package that has been sought.
    pub packages: FxHashMap<String, Option<PathBuf>>,
    has_main_identity: bool,
    requests: usize,
    bytes_loaded: usize,
    bytes_read: usize,
}

struct Entry {
    source: Source,
    file: FileId,
    /// Whether it is told from others by its path.
    has_path: bool,
    is_once: bool,
    /// While this macro is defined, the file comes to nothing.
    guard: Option<Symbol>,
}

impl Entry {
    fn to_logged(&self) -> IncludedFile {
        let (path, text) = (self.source.path().to_owned(), self.source.text().clone());
        IncludedFile { path, text, is_on_disk: self.has_path }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    OnDisk(PathBuf),
    /// Only the handler knows what its names mean, so its files are told apart by their text.
    Supplied(Arc<str>),
}

impl Files {
    pub fn set_once(&mut self, entry: usize) {
        self.entries[entry].is_once = true;
    }

    pub fn set_guard(&mut self, entry: usize, guard: Symbol) {
        self.entries[entry].guard = Some(guard);
    }
}

impl Preprocessor<'_> {
    pub(super) fn open_main(&mut self, source: &Source) -> Result {
        let entry = self.add_entry(source.clone(), false, Span::default())?;
        self.open(entry, Span::default())
    }

    /// Every error stops reading, since the rest depends on the file.
    pub(super) fn include(&mut self, directive: Span, with_pragmas: bool) -> Result {
        let (header, span) = match self.reader().lexer.header_name() {
            Some(header) => header,
            None => {
                let line = self.lex_line()?;
                let tokens = self.expand_all(&line, directive)?;
                self.charge(tokens.iter().map(|t| self.text(t.symbol).len()).sum(), directive)?;
                (
                    spell(&tokens, &self.out.names),
                    line.first().map_or(directive, |token| token.span),
                )
            }
        };
        self.reader().lexer.rest_of_line();
        let Some(entry) = self.find_include(&header, span)? else {
            let error = self.missing_include(&header, span);
            return Err(self.out.report.fatal(error));
        };
        let Entry { is_once, guard, .. } = self.files.entries[entry];
        if is_once || guard.is_some_and(|guard| self.macros.is_defined(guard)) {
            return Ok(());
        }
        if self.readers.len() > limits::INCLUDE_DEPTH {
            let message =
                format!("includes nest deeper than the limit of {}", limits::INCLUDE_DEPTH);
            let note = "a file that includes itself, even through others, needs `#pragma once`";
            return Err(self.out.report.fatal(Diagnostic::error(span, message).with_note(note)));
        }
        let has_unity_pragmas = with_pragmas && self.reader().has_unity_pragmas;
        self.open(entry, span).map(|()| self.reader().has_unity_pragmas = has_unity_pragmas)
    }

    /// `header` has its quotes or angle brackets.
    pub(super) fn find_include(&mut self, header: &str, span: Span) -> Result<Option<usize>> {
        let within = |open, close| header.strip_prefix(open)?.strip_suffix(close);
        let Some(name) = within('"', '"').or(within('<', '>')) else {
            return Err(self.fatal(span, "expected \"FILE\" or <FILE>"));
        };
        self.files.requests += 1;
        if self.files.requests > limits::INCLUDES {
            return Err(self.fatal(
                span,
                format!("there are more includes than the limit of {}", limits::INCLUDES),
            ));
        }
        let request = (self.reader().entry, header.to_owned());
        if let Some(&known) = self.files.by_request.get(&request) {
            return Ok(known);
        }
        let (includer, log) = (self.reader().path.clone(), self.options.include_log.clone());
        let found = match log.as_ref().and_then(|log| log.get(&includer, header)) {
            Some(logged) => logged.map(|file| self.logged_entry(file, span)).transpose()?,
            None => self.look_for(header, name, &includer, span)?,
        };
        if let Some(log) = log {
            let file = found.map(|entry| self.files.entries[entry].to_logged());
            log.add(Include { includer, header: header.to_owned(), file });
        }
        self.files.by_request.insert(request, found);
        Ok(found)
    }

    /// Asks the handler, and then the file system.
    fn look_for(
        &mut self,
        header: &str,
        name: &str,
        includer: &Path,
        span: Span,
    ) -> Result<Option<usize>> {
        let relative = PathBuf::from(name.replace('\\', "/"));
        let handler = self.options.include_handler.as_ref();
        if let Some(bytes) = handler.and_then(|handler| handler(name, includer)) {
            let source = Source::from_bytes(folder_of(includer).join(relative), &bytes);
            return self.supplied_entry(source, span).map(Some);
        }
        let Some(path) = self.search(header, &relative) else { return Ok(None) };
        let load = || {
            Source::from_file(&path)
                .map_err(|error| format!("cannot read {}: {error}", path.display()))
        };
        self.entry_on_disk(&path, span, load).map(Some)
    }

    fn logged_entry(&mut self, file: IncludedFile, span: Span) -> Result<usize> {
        let source = Source::from_text(&file.path, &file.text);
        match file.is_on_disk {
            true => self.entry_on_disk(&file.path, span, || Ok(source)),
            false => self.supplied_entry(source, span),
        }
    }

    fn supplied_entry(&mut self, source: Source, span: Span) -> Result<usize> {
        self.entry_for(Identity::Supplied(source.text().clone()), span, || Ok(source))
    }

    fn entry_on_disk(
        &mut self,
        path: &Path,
        span: Span,
        load: impl FnOnce() -> std::result::Result<Source, String>,
    ) -> Result<usize> {
        let identity =
            |path: &Path| Identity::OnDisk(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        // Most shaders include nothing, so the main file's identity is not sought until now.
        if !std::mem::replace(&mut self.files.has_main_identity, true) {
            self.files.by_identity.insert(identity(&self.readers[0].path), 0);
        }
        self.entry_for(identity(path), span, load)
    }

    fn entry_for(
        &mut self,
        identity: Identity,
        span: Span,
        load: impl FnOnce() -> std::result::Result<Source, String>,
    ) -> Result<usize> {
        if let Some(&entry) = self.files.by_identity.get(&identity) {
            return Ok(entry);
        }
        let source = load().map_err(|message| self.fatal(span, message))?;
        let entry = self.add_entry(source, matches!(identity, Identity::OnDisk(_)), span)?;
        self.files.by_identity.insert(identity, entry);
        Ok(entry)
    }

    fn add_entry(&mut self, source: Source, is_on_disk: bool, span: Span) -> Result<usize> {
        self.files.bytes_loaded += source.text().len();
        self.check_size(self.files.bytes_loaded, span)?;
        let name = source.path().display().to_string();
        let file = self.out.sources.add_file(name, source.text().clone(), is_on_disk);
        let has_path = is_on_disk || self.files.entries.is_empty();
        self.files.entries.push(Entry { source, file, has_path, is_once: false, guard: None });
        Ok(self.files.entries.len() - 1)
    }

    fn open(&mut self, entry: usize, span: Span) -> Result {
        let Entry { ref source, file, .. } = self.files.entries[entry];
        let (path, text) = (source.path().to_owned(), source.text().clone());
        self.files.bytes_read += text.len();
        self.check_size(self.files.bytes_read, span)?;
        let reader = self.push_reader(file, text, span);
        (reader.entry, reader.path) = (Some(entry), path);
        Ok(())
    }

    fn check_size(&mut self, bytes: usize, span: Span) -> Result {
        if bytes > limits::SOURCE_BYTES {
            Err(self.fatal(span, limits::source_too_large()))
        } else {
            Ok(())
        }
    }
}
