//! The pragmas that mean something. All others are ignored.

use super::Preprocessor;
use crate::syntax::token::{Kind, Token, spell};
use crate::syntax::{Kernel, Symbol, limits};

/// The macros that Unity's pragmas imply.
pub struct Unity<'a> {
    /// The kernel whose macros are wanted, until its pragma is met.
    kernel: Option<&'a str>,
    defines: Vec<(String, String)>,
    has_seen_conditional: bool,
    /// A macro was implied after text that it might have changed.
    is_late: bool,
}

impl<'a> Unity<'a> {
    pub fn new(kernel: Option<&'a str>) -> Self {
        Self { kernel, defines: Vec::new(), has_seen_conditional: false, is_late: false }
    }

    pub fn note_conditional(&mut self) {
        self.has_seen_conditional = true;
    }

    /// The macros to read the file again with, if that could make a difference.
    pub fn late_defines(&self) -> Option<&[(String, String)]> {
        self.is_late.then_some(&self.defines)
    }
}

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, line: &[Token]) {
        let Some((name, rest)) = line.split_first() else { return };
        match self.text(name.word()) {
            "once" => {
                if let Some(entry) = self.reader().entry {
                    self.files.set_once(entry);
                }
            }
            "pack_matrix" => {
                let is_row_major = rest.iter().any(|token| token.word() == Symbol::ROW_MAJOR);
                self.out.tokens.packings.push((self.out.tokens.list.len(), is_row_major));
            }
            "kernel" => self.kernel(*name, rest),
            "use_dxc" => self.out.wants_dxc = true,
            "require" => {
                let needs_dxc = |token: &Token| {
                    let feature = self.text(token.word()).to_ascii_lowercase();
                    ["wave", "quad", "int64", "native16bit"]
                        .iter()
                        .any(|start| feature.starts_with(start))
                };
                self.out.wants_dxc |= rest.iter().any(needs_dxc);
            }
            "multi_compile" | "multi_compile_local" => self.keywords(rest),
            // A lone feature is off unless asked for.
            "shader_feature" | "shader_feature_local" if rest.len() > 1 => self.keywords(rest),
            _ => {}
        }
    }

    /// `#pragma kernel Name A B=2`
    fn kernel(&mut self, pragma: Token, line: &[Token]) {
        let line = line.split(|token| token.kind == Kind::Semicolon).next().unwrap_or_default();
        let Some((name, rest)) = line.split_first().filter(|(name, _)| name.kind == Kind::Name)
        else {
            self.out.report.error(pragma.span, "expected the name of a kernel");
            return;
        };
        if self.out.kernels.len() == limits::KERNELS {
            self.fatal(
                name.span,
                format!("there are more kernels than the limit of {}", limits::KERNELS),
            );
            // A file with so many is not worth reading again for the macros of each.
            return self.out.kernels.clear();
        }
        let words = rest
            .chunk_by(|a, b| !b.follows_space || a.kind == Kind::Equal || b.kind == Kind::Equal);
        let defines = words.filter(|word| word[0].kind == Kind::Name).map(|word| {
            let text = spell(word, &self.out.names);
            let (name, value) = text.split_once('=').unwrap_or((&text, "1"));
            (name.trim().to_owned(), value.trim().to_owned())
        });
        let kernel = Kernel {
            name: self.text(name.symbol).to_owned(),
            defines: defines.collect(),
            span: name.span,
        };
        if self.out.kernels.is_empty() {
            self.define_missing(
                &["SHADER_API_D3D11", "SHADER_STAGE_COMPUTE"].map(|name| (name.into(), "1".into())),
            );
        }
        if self.unity.kernel.take_if(|wanted| *wanted == kernel.name).is_some() {
            self.imply(&kernel.defines);
        }
        self.out.kernels.push(kernel);
    }

    /// Of a set of keywords the first is on, unless the caller has defined one. `_` stands for none.
    fn keywords(&mut self, keywords: &[Token]) {
        let first = keywords.first().map_or("", |token| self.text(token.word()));
        if first.contains(|c| c != '_')
            && !keywords.iter().any(|token| self.macros.is_defined(token.word()))
        {
            self.imply(&[(first.to_owned(), "1".to_owned())]);
        }
    }

    fn imply(&mut self, defines: &[(String, String)]) {
        let added = self.define_missing(defines);
        let has_read_text = self.unity.has_seen_conditional || !self.out.tokens.list.is_empty();
        self.unity.is_late |= has_read_text && !added.is_empty();
        self.unity.defines.extend(added);
    }

    /// Leaves the caller's own definitions in force, and gives those that it made.
    fn define_missing(&mut self, defines: &[(String, String)]) -> Vec<(String, String)> {
        let is_defined =
            |name: &str| self.out.names.get(name).is_some_and(|name| self.macros.is_defined(name));
        let missing: Vec<_> =
            defines.iter().filter(|(name, _)| !is_defined(name)).cloned().collect();
        self.define_all("<pragma>", &missing);
        missing
    }
}
