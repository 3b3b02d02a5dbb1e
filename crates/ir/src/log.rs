//! What `printf` and `assert` write, and how to read it.
//!
//! A front end turns both into ordinary accesses to one raw buffer, so no device knows of them.
//! A module has that buffer among its resources, named [`Log::RESOURCE`], only if it has
//! [`Module::messages`](crate::Module::messages). The host binds [`Log::BYTES`] of it, with the
//! header zeroed, and decodes it when the dispatch is done.
//!
//! After the header come records of 32-bit words: the message's position plus one, the three
//! components of the thread's `SV_DispatchThreadID`, and then each scalar of each argument, a 64-bit
//! one with its low word first. A thread reserves its record with one atomic addition.

use std::fmt::Write;

use crate::{
    Address, AtomicOp, AtomicTarget, BinaryOp, Block, Builder, Builtin, Expression, Register,
    RegisterClass, Resource, ResourceKind, Scalar, Span, StatementKind, Type, Value,
};

/// One `printf` or `assert` in the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Each conversion prints one whole argument.
    pub format: Vec<FormatPiece>,
    /// The 32-bit or 64-bit type of each argument, and how many scalars it has.
    pub arguments: Vec<(Scalar, u8)>,
    /// An `assert` that failed, or an `errorf`.
    pub is_failure: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FormatPiece {
    Text(String),
    Conversion(Conversion),
}

/// `%-8.3f` and its like.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conversion {
    letter: char,
    is_left_aligned: bool,
    is_zero_padded: bool,
    is_prefixed: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
}

/// The decoded contents of the buffer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    /// By thread, and for each thread in the order written.
    pub lines: Vec<LogLine>,
    /// The records that did not fit.
    pub dropped: u32,
    /// The position of a message that is a failure and was written, even if it did not fit.
    pub failure: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    /// `SV_DispatchThreadID`
    pub thread: [u32; 3],
    /// A position among the module's messages.
    pub message: usize,
    /// Without the line feed that a format usually ends with.
    pub text: String,
}

impl Log {
    pub const RESOURCE: &str = "$Log";
    pub const BYTES: u32 = 1 << 18;
    pub const HEADER_BYTES: u32 = 16;
    /// The offset of the count of bytes reserved after the header.
    pub const RESERVED: u32 = 0;
    /// The offset of the count of records that did not fit.
    pub const DROPPED: u32 = 4;
    /// The offset of the greatest position, plus one, of a failure.
    pub const FAILURE: u32 = 8;

    /// The buffer, in a register space that no shader can name.
    pub fn resource() -> Resource {
        let register =
            Register { class: RegisterClass::UnorderedAccess, space: u32::MAX, index: 0 };
        let (name, kind) = (Self::RESOURCE.into(), ResourceKind::Raw);
        Resource { name, register, kind, coherent: false, table: None, span: Span::default() }
    }

    /// Adds a message to the list, and makes the code that writes a record of it to the buffer `log`.
    pub fn write(
        code: &mut Builder,
        log: Value,
        messages: &mut Vec<Message>,
        message: Message,
        arguments: &[Value],
    ) {
        const ROOM: u32 = Log::BYTES - Log::HEADER_BYTES;
        let address = |offset, constant| Address {
            resource: log,
            element: None,
            offset,
            constant,
            alignment: 4,
        };
        let atomic = |code: &mut Builder, constant, op, operand| {
            let (target, value) =
                (AtomicTarget::Buffer(address(None, constant)), code.uint(operand));
            code.emit(Type::U32, Expression::Atomic { op, target, value })
        };
        let number = messages.len() as u32 + 1;
        if message.is_failure {
            atomic(code, Self::FAILURE, AtomicOp::Max, number);
        }
        messages.push(message);
        let thread = Expression::Builtin(Builtin::DispatchThreadId);
        let thread = code.emit(Type::U32.with_components(3), thread);
        let mut words = vec![code.uint(number)];
        words.extend((0..3).map(|axis| code.extract(thread, axis)));
        words.extend(arguments);
        let size = 4 * words.len() as u32;
        let start = atomic(code, Self::RESERVED, AtomicOp::Add, size);

        // The one record that straddles the end is written too, so that no stale bytes are read.
        let has_room = code.binary_bits(BinaryOp::Less, start, ROOM.into());
        let enclosing = code.open();
        for (constant, value) in (Self::HEADER_BYTES..).step_by(4).zip(words) {
            code.push(StatementKind::BufferStore {
                address: address(Some(start), constant),
                value,
            });
        }
        let accept = code.close(enclosing);
        code.push(StatementKind::If { condition: has_room, accept, reject: Block::new() });

        let is_cut = code.binary_bits(BinaryOp::Greater, start, (ROOM - size).into());
        let enclosing = code.open();
        atomic(code, Self::DROPPED, AtomicOp::Add, 1);
        // Keeps the count from ever wrapping round to the records that were kept.
        atomic(code, Self::RESERVED, AtomicOp::Min, ROOM);
        let accept = code.close(enclosing);
        code.push(StatementKind::If { condition: is_cut, accept, reject: Block::new() });
    }

    /// Only the header need be zero before a dispatch. Stops at anything that makes no sense.
    pub fn decode(messages: &[Message], bytes: &[u8]) -> Self {
        let words: Vec<_> =
            bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        let header = |offset: u32| words.get(offset as usize / 4).copied().unwrap_or(0);
        let position =
            |number: u32| (number as usize).checked_sub(1).filter(|&at| at < messages.len());
        let records = words.iter().skip(Self::HEADER_BYTES as usize / 4);
        let mut records = records.take(header(Self::RESERVED) as usize / 4).copied();
        let mut lines: Vec<_> = std::iter::from_fn(|| {
            let message = position(records.next()?)?;
            let thread = [records.next()?, records.next()?, records.next()?];
            Some(LogLine { thread, message, text: messages[message].text(&mut records)? })
        })
        .collect();
        lines.sort_by_key(|LogLine { thread: [x, y, z], .. }| (*z, *y, *x));
        Self { lines, dropped: header(Self::DROPPED), failure: position(header(Self::FAILURE)) }
    }
}

impl Message {
    fn text(&self, words: &mut impl Iterator<Item = u32>) -> Option<String> {
        let (mut text, mut arguments) = (String::new(), self.arguments.iter());
        for piece in &self.format {
            match piece {
                FormatPiece::Text(literal) => text += literal,
                FormatPiece::Conversion(conversion) => {
                    let &(scalar, count) = arguments.next()?;
                    let scalars = (0..count).map(|_| {
                        let (low, high) =
                            (words.next()?, if scalar.size() == 8 { words.next()? } else { 0 });
                        Some(conversion.print(scalar, u64::from(low) | u64::from(high) << 32))
                    });
                    text += &scalars.collect::<Option<Vec<_>>>()?.join(", ");
                }
            }
        }
        text.truncate(text.trim_end_matches('\n').len());
        Some(text)
    }
}

/// Reads C's syntax, and passes over sizes such as `ll` and Vulkan's `v3`: arguments know theirs.
pub fn parse_format(mut format: &str) -> Result<Vec<FormatPiece>, String> {
    const WIDEST: usize = 64;
    fn take<'a>(text: &mut &'a str, set: &str) -> &'a str {
        let rest = text.trim_start_matches(|c| set.contains(c));
        let taken = &text[..text.len() - rest.len()];
        *text = rest;
        taken
    }
    let mut pieces = Vec::new();
    while let Some((text, mut rest)) = format.split_once('%') {
        pieces.push(FormatPiece::Text(text.into()));
        let flags = take(&mut rest, "-+ 0#");
        let number = |digits: &str| {
            digits.bytes().fold(0, |sum, digit| (10 * sum + usize::from(digit - b'0')).min(WIDEST))
        };
        let width = number(take(&mut rest, DIGITS));
        let precision = (!take(&mut rest, ".").is_empty()).then(|| number(take(&mut rest, DIGITS)));
        take(&mut rest, "hlv234");
        let mut letters = rest.chars();
        pieces.push(match letters.next() {
            Some('%') => FormatPiece::Text("%".into()),
            Some(letter) if "diuxXofFeEgG".contains(letter) => {
                FormatPiece::Conversion(Conversion {
                    letter,
                    is_left_aligned: flags.contains('-'),
                    is_zero_padded: flags.contains('0'),
                    is_prefixed: flags.contains('#'),
                    plus: ["+", " "].into_iter().find(|sign| flags.contains(sign)).unwrap_or(""),
                    width,
                    precision,
                })
            }
            Some(other) => {
                return Err(format!(
                    "`%{other}` is not a conversion; use one of d, i, u, x, o, f, e and g"
                ));
            }
            None => return Err("the format ends in the middle of a conversion".into()),
        });
        format = letters.as_str();
    }
    pieces.push(FormatPiece::Text(format.into()));
    Ok(pieces)
}

const DIGITS: &str = "0123456789";

impl Conversion {
    /// The 32-bit type that C would take its argument for.
    pub fn scalar(self) -> Scalar {
        match self.letter {
            'd' | 'i' => Scalar::I32,
            'u' | 'x' | 'X' | 'o' => Scalar::U32,
            _ => Scalar::F32,
        }
    }

    /// Where C would print nonsense for the wrong type, this converts the value, except that `%x`
    /// and `%o` show a float's bits.
    fn print(self, scalar: Scalar, bits: u64) -> String {
        let signed = if scalar.size() == 8 { bits as i64 } else { i64::from(bits as i32) };
        let value = match scalar {
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            Scalar::F64 => f64::from_bits(bits),
            _ if scalar.is_signed() => signed as f64,
            _ => bits as f64,
        };
        let digits = self.precision.unwrap_or(1);
        let (is_negative, body) = match self.letter.to_ascii_lowercase() {
            'x' => (false, format!("{bits:0digits$x}")),
            'o' => (false, format!("{bits:0digits$o}")),
            'd' | 'i' | 'u' if scalar.is_float() => {
                (value <= -1.0, format!("{:0digits$}", value.abs() as u64))
            }
            'd' | 'i' if scalar.is_signed() => {
                (signed < 0, format!("{:0digits$}", signed.unsigned_abs()))
            }
            'd' | 'i' | 'u' => (false, format!("{bits:0digits$}")),
            style => (
                value.is_sign_negative() && !value.is_nan(),
                float(style, value.abs(), self.precision.unwrap_or(6)),
            ),
        };
        let mut text = match self.letter {
            'x' | 'X' if self.is_prefixed => "0x".to_owned(),
            _ => if is_negative { "-" } else { self.plus }.to_owned(),
        };
        let (width, zeros) = (
            self.width,
            if self.is_zero_padded && !self.is_left_aligned {
                self.width.saturating_sub(text.len())
            } else {
                0
            },
        );
        let _ = write!(text, "{body:0>zeros$}");
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        if self.is_left_aligned { format!("{text:<width$}") } else { format!("{text:>width$}") }
    }
}

/// `%f`, `%e` or `%g` of a number that is not negative.
fn float(style: char, value: f64, precision: usize) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let decimals = if style == 'g' { precision.saturating_sub(1) } else { precision };
    let scientific = format!("{value:.decimals$e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: isize = exponent.parse().unwrap_or(0);
    let trimmed = |digits: &str| match style == 'g' && digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    match style {
        'f' => format!("{value:.precision$}"),
        'g' if (-4..=decimals as isize).contains(&exponent) => {
            trimmed(&format!("{value:.*}", (decimals as isize - exponent) as usize))
        }
        _ => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(format: &str, arguments: &[(Scalar, u8)]) -> Message {
        let format = parse_format(format).unwrap();
        Message { format, arguments: arguments.into(), is_failure: false, span: Span::default() }
    }

    /// The expected texts are those of C's `printf`.
    #[test]
    fn conversions_print_as_in_c() {
        let float = |value: f32| (Scalar::F32, value.to_bits());
        for (format, (scalar, word), expected) in [
            ("%d%%\n", (Scalar::I32, -7i32 as u32), "-7%"),
            ("%u", (Scalar::I32, u32::MAX), "4294967295"),
            ("%+05d", (Scalar::I32, 42), "+0042"),
            ("[%-4i]", (Scalar::U32, 5), "[5   ]"),
            ("%#06x", (Scalar::U32, 255), "0x00ff"),
            ("%X", (Scalar::U32, 255), "FF"),
            ("%f", float(-1.5), "-1.500000"),
            ("%7.2f", float(2.125), "   2.12"),
            ("%e", float(1234.5), "1.234500e+03"),
            ("%g", float(0.25), "0.25"),
            ("%g", float(100000.0), "100000"),
            ("%g", float(1e6), "1e+06"),
            ("%G", float(1e-5), "1E-05"),
            ("%f", float(f32::NEG_INFINITY), "-inf"),
        ] {
            let text = message(format, &[(scalar, 1)]).text(&mut [word].into_iter());
            assert_eq!(text.as_deref(), Some(expected), "{format}");
        }
        assert!(parse_format("%s").is_err() && parse_format("50%").is_err());
    }

    #[test]
    fn records_are_sorted_by_thread_and_a_cut_one_is_left_out() {
        let messages = [message("%v2d", &[(Scalar::I32, 2)]), message("%llu", &[(Scalar::U64, 1)])];
        let words = [999u32, 3, 0, 0, 1, 5, 0, 0, 7, 8, 2, 4, 0, 0, 0, 1, 1, 0, 0, 0, 9];
        let log = Log::decode(&messages, &words.map(u32::to_le_bytes).concat());
        let lines: Vec<_> = log.lines.iter().map(|line| (line.thread[0], &*line.text)).collect();
        assert_eq!(lines, [(4, "4294967296"), (5, "7, 8")]);
        assert_eq!((log.dropped, log.failure), (3, None));
    }
}
