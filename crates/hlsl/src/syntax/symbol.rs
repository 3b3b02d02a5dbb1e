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
}
