//! Tokens, as the preprocessor and the parser share them.

use groupshared_ir::Span;

use super::ast::BinaryOp;
use super::{Names, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// The spelling of a name, literal or stray character. Otherwise empty.
    pub symbol: Symbol,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// The name was met within the macro that it names, so it never expands.
    pub is_inert: bool,
}

impl Token {
    pub fn new(kind: Kind, symbol: Symbol, span: Span) -> Self {
        Self { kind, symbol, span, starts_line: false, follows_space: false, is_inert: false }
    }

    /// The symbol of a name, and the empty one for any other token.
    pub fn word(self) -> Symbol {
        if self.kind == Kind::Name { self.symbol } else { Symbol::EMPTY }
    }

    pub fn spelling(self, names: &Names) -> &str {
        self.kind.punctuation().unwrap_or_else(|| &names[self.symbol])
    }
}

/// Tokens as text, with one space wherever the source had any.
pub fn spell(tokens: &[Token], names: &Names) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.spelling(names));
    }
    text
}

macro_rules! kinds {
    ($($kind:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            Name,
            Number,
            String,
            Character,
            /// A character that starts no token, or a quote that is never closed.
            Stray,
            /// A `/*` that is never closed.
            OpenComment,
            /// Within the preprocessor: the expansion of the macro that the symbol names ends here.
            MacroEnd,
            End,
            $($kind,)*
        }

        impl Kind {
            pub fn punctuation(self) -> Option<&'static str> {
                match self {
                    $(Self::$kind => Some($text),)*
                    _ => None,
                }
            }

            /// The longest punctuation that `text` starts with.
            pub fn leading_punctuation(text: &[u8]) -> Option<(Self, usize)> {
                (1..=text.len().min(3)).rev().find_map(|length| {
                    $(#[allow(non_upper_case_globals)] const $kind: &[u8] = $text.as_bytes();)*
                    #[allow(non_upper_case_globals)]
                    match &text[..length] {
                        $($kind => Some((Self::$kind, length)),)*
                        _ => None,
                    }
                })
            }
        }
    };
}

kinds! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Comma "," Semicolon ";" Colon ":" ColonColon "::" Dot "." Ellipsis "..." Question "?"
    Hash "#" HashHash "##" Bang "!" Tilde "~" PlusPlus "++" MinusMinus "--"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" ShiftLeft "<<" ShiftRight ">>"
    And "&" Or "|" Caret "^" AndAnd "&&" OrOr "||"
    EqualEqual "==" BangEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">="
    Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
    ShiftLeftEqual "<<=" ShiftRightEqual ">>=" AndEqual "&=" OrEqual "|=" CaretEqual "^="
}

impl Kind {
    /// The operator and its precedence, which is higher the tighter it binds and at least 1.
    pub fn binary_operator(self) -> Option<(BinaryOp, u8)> {
        Some(match self {
            Self::OrOr => (BinaryOp::LogicalOr, 1),
            Self::AndAnd => (BinaryOp::LogicalAnd, 2),
            Self::Or => (BinaryOp::BitOr, 3),
            Self::Caret => (BinaryOp::BitXor, 4),
            Self::And => (BinaryOp::BitAnd, 5),
            Self::EqualEqual => (BinaryOp::Equal, 6),
            Self::BangEqual => (BinaryOp::NotEqual, 6),
            Self::Less => (BinaryOp::Less, 7),
            Self::LessEqual => (BinaryOp::LessEqual, 7),
            Self::Greater => (BinaryOp::Greater, 7),
            Self::GreaterEqual => (BinaryOp::GreaterEqual, 7),
            Self::ShiftLeft => (BinaryOp::ShiftLeft, 8),
            Self::ShiftRight => (BinaryOp::ShiftRight, 8),
            Self::Plus => (BinaryOp::Add, 9),
            Self::Minus => (BinaryOp::Subtract, 9),
            Self::Star => (BinaryOp::Multiply, 10),
            Self::Slash => (BinaryOp::Divide, 10),
            Self::Percent => (BinaryOp::Remainder, 10),
            _ => return None,
        })
    }

    /// For `=` no operator, and for `+=` and the like theirs.
    pub fn assignment_operator(self) -> Option<Option<BinaryOp>> {
        Some(Some(match self {
            Self::Equal => return Some(None),
            Self::PlusEqual => BinaryOp::Add,
            Self::MinusEqual => BinaryOp::Subtract,
            Self::StarEqual => BinaryOp::Multiply,
            Self::SlashEqual => BinaryOp::Divide,
            Self::PercentEqual => BinaryOp::Remainder,
            Self::ShiftLeftEqual => BinaryOp::ShiftLeft,
            Self::ShiftRightEqual => BinaryOp::ShiftRight,
            Self::AndEqual => BinaryOp::BitAnd,
            Self::OrEqual => BinaryOp::BitOr,
            Self::CaretEqual => BinaryOp::BitXor,
            _ => return None,
        }))
    }
}
