//! Interned text: names, and the spellings of numbers and strings.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A string in [`Names`]. Equal strings have equal symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    /// Symbols count up from zero, so tables can be indexed by them.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) fn is_reserved(self) -> bool {
        (Self::BREAK..=Self::COLUMN_MAJOR).contains(&self)
    }
}

#[derive(Clone, Debug)]
pub struct Names {
    texts: Vec<Arc<str>>,
    symbols: FxHashMap<Arc<str>, Symbol>,
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.get(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            let text = Arc::<str>::from(text);
            self.texts.push(text.clone());
            self.symbols.insert(text, symbol);
            symbol
        })
    }

    /// The symbol for `text`, if the source has it anywhere.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }
}

impl Default for Names {
    fn default() -> Self {
        const TYPICAL: usize = 448;
        let symbols = FxHashMap::with_capacity_and_hasher(TYPICAL, Default::default());
        let mut names = Self { texts: Vec::with_capacity(TYPICAL), symbols };
        for word in WORDS {
            names.intern(word);
        }
        names
    }
}

impl Index<Symbol> for Names {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }
}

/// Gives words fixed symbols, which patterns can match.
macro_rules! words {
    ($($constant:ident $text:literal)*) => {
        const WORDS: &[&str] = &[$($text),*];

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }

        impl Symbol {
            $(pub const $constant: Self = Self(Position::$constant as u32);)*
        }
    };
}

words! {
    EMPTY ""
    // Reserved everywhere.
    BREAK "break" CASE "case" CBUFFER "cbuffer" CLASS "class" CONST "const" CONTINUE "continue"
    DEFAULT "default" DISCARD "discard" DO "do" ELSE "else" ENUM "enum" EXTERN "extern"
    FALSE "false" FOR "for" GROUPSHARED "groupshared" IF "if" IN "in" INLINE "inline" INOUT "inout"
    NAMESPACE "namespace" OUT "out" RETURN "return" STATIC "static" STRUCT "struct" SWITCH "switch"
    TBUFFER "tbuffer" TRUE "true" TYPEDEF "typedef" UNSIGNED "unsigned" VOID "void"
    VOLATILE "volatile" WHILE "while" ROW_MAJOR "row_major" COLUMN_MAJOR "column_major"
    // These mean something in one place, and are ordinary names elsewhere.
    UNIFORM "uniform" PRECISE "precise" GLOBALLYCOHERENT "globallycoherent" UNORM "unorm"
    SNORM "snorm" SHARED "shared" EXPORT "export" CONSTEXPR "constexpr"
    NOINTERPOLATION "nointerpolation" NOPERSPECTIVE "noperspective" CENTROID "centroid"
    CENTER "center" LINEAR "linear" SAMPLE "sample" POINT "point" LINE "line" TRIANGLE "triangle"
    LINEADJ "lineadj" TRIANGLEADJ "triangleadj" INDICES "indices" VERTICES "vertices"
    PRIMITIVES "primitives" PAYLOAD "payload" SIGNED "signed" INTERFACE "interface"
    OPERATOR "operator" SIZEOF "sizeof"
    STATIC_ASSERT "static_assert" TEMPLATE "template" THIS "this" TYPENAME "typename" USING "using"
    SAMPLER_STATE "sampler_state" DEFINED "defined" DEFINE "define" UNDEF "undef" INCLUDE "include"
    INCLUDE_WITH_PRAGMAS "include_with_pragmas" IFDEF "ifdef" IFNDEF "ifndef" ELIF "elif"
    ENDIF "endif" PRAGMA "pragma" ERROR "error" WARNING "warning"
    VA_ARGS "__VA_ARGS__" LINE_MACRO "__LINE__" FILE_MACRO "__FILE__" COUNTER_MACRO "__COUNTER__"
    HAS_INCLUDE "__has_include" PRAGMA_OPERATOR "_Pragma" ZERO "0" ONE "1"
}
