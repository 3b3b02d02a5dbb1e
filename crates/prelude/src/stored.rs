//! The bytes in which the build script hands IR to the library. Both compile this file, so the
//! format needs no version. It covers only what the prelude uses; the rest fails the build.

use groupshared_ir::{
    Address, Arena, BinaryOp, Definition, Expression, Function, Handle, LoopHint, Place, Scalar,
    Space, Statement, StatementKind, Type, UnaryOp, Variable,
};

/// What comes before the functions.
pub(crate) struct Index {
    /// Where each function starts, counted from the end of the index.
    pub starts: Vec<u32>,
    pub routines: Vec<Handle<Function>>,
    pub variables: Arena<Variable>,
    pub resource_names: Vec<String>,
}

#[allow(dead_code, reason = "the build script only writes, and the library only reads")]
pub(crate) trait Stored {
    fn write(&self, out: &mut Vec<u8>);

    /// Takes what `write` wrote from the front of `bytes`.
    fn read(bytes: &mut &[u8]) -> Self;
}

/// Seven bits a byte, lowest first.
impl Stored for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let rest = self >> 7;
        out.push(*self as u8 & 0x7F | if rest == 0 { 0 } else { 0x80 });
        if rest != 0 {
            rest.write(out);
        }
    }

    fn read(bytes: &mut &[u8]) -> Self {
        let byte = Self::from(*bytes.split_off_first().expect("the stored prelude is whole"));
        if byte < 0x80 { byte } else { byte & 0x7F | Self::read(bytes) << 7 }
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_all(self, out);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        (0..u64::read(bytes)).map(|_| T::read(bytes)).collect()
    }
}

impl<T: Stored> Stored for Arena<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_all(self.as_slice(), out);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        Vec::read(bytes).into_iter().collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_all(self.as_slice(), out);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        bool::read(bytes).then(|| T::read(bytes))
    }
}

impl<T: Stored> Stored for [T; 4] {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.write(out));
    }

    fn read(bytes: &mut &[u8]) -> Self {
        std::array::from_fn(|_| T::read(bytes))
    }
}

impl Stored for String {
    fn write(&self, out: &mut Vec<u8>) {
        write_all(self.as_bytes(), out);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        Self::from_utf8_lossy(&Vec::read(bytes)).into()
    }
}

fn write_all<T: Stored>(items: &[T], out: &mut Vec<u8>) {
    (items.len() as u64).write(out);
    items.iter().for_each(|item| item.write(out));
}

macro_rules! numbers {
    ($(<$($generic:ident)?> $ty:ty: $to:expr, $from:expr;)*) => {$(
        impl<$($generic)?> Stored for $ty {
            fn write(&self, out: &mut Vec<u8>) {
                ($to(*self) as u64).write(out);
            }

            fn read(bytes: &mut &[u8]) -> Self {
                $from(u64::read(bytes))
            }
        }
    )*};
}

numbers! {
    <> bool: u32::from, |n| n != 0;
    <> u8: u32::from, |n| n as u8;
    <> u32: u32::from, |n| n as u32;
    <T> Handle<T>: Handle::index, |n| Handle::new(n as usize);
}

/// Fields after the semicolon are left out, and read as their defaults.
macro_rules! structs {
    ($($name:ident { $($field:ident)* $(; $default:ident)? })*) => {$(
        impl Stored for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(bytes: &mut &[u8]) -> Self {
                Self { $($field: Stored::read(bytes),)* $($default: Default::default())? }
            }
        }
    )*};
}

// The prelude's source is in no module's source map, so its spans would mean nothing.
structs! {
    Index { starts routines variables resource_names }
    Function { name parameters results values body; span }
    Variable { name ty dimensions space; span }
    Statement { kind; span }
    Definition { ty expression precise }
    Type { scalar components }
    Place { variable indices component }
    Address { resource element offset constant alignment }
}

macro_rules! enums {
    ($($name:ident: $($variant:ident $(($($item:ident)*))? $({$($field:ident)*})?)*;)*) => {$(
        const _: () = {
            enum Tag { $($variant,)* }

            impl Stored for $name {
                fn write(&self, out: &mut Vec<u8>) {
                    $(if let Self::$variant $(($($item),*))? $({$($field),*})? = self {
                        out.push(Tag::$variant as u8);
                        $($($item.write(out);)*)?
                        $($($field.write(out);)*)?
                        return;
                    })*
                    panic!("stored.rs lacks {self:?}")
                }

                fn read(bytes: &mut &[u8]) -> Self {
                    match [$(Tag::$variant),*][usize::from(u8::read(bytes))] {
                        $(Tag::$variant => {
                            $($(let $item = Stored::read(bytes);)*)?
                            $($(let $field = Stored::read(bytes);)*)?
                            Self::$variant $(($($item),*))? $({$($field),*})?
                        })*
                    }
                }
            }
        };
    )*};
}

enums! {
    Scalar: Bool I32 U32 F32 U64;
    Space: Local Static;
    LoopHint: None Keep;
    UnaryOp: Negate Not Abs Saturate Floor Ceil Trunc Round Frac Sqrt Rsqrt Exp2 Log2 F32ToF16 F16ToF32;
    BinaryOp: Add Subtract Multiply Divide Remainder Min Max Pow And Or Xor ShiftLeft ShiftRight
        Equal NotEqual Less LessEqual Greater GreaterEqual;
    Expression: Constant(bits) Parameter CallResult Compose(parts) Swizzle { value pattern }
        Unary(op a) Binary(op a b) MultiplyAdd(a b c) Dot(a b) Select { condition accept reject }
        Convert(a) Bitcast(a) Load(place) BufferLoad(address)
        TexelLoad { resource coordinate level };
    StatementKind: Let(value) Declare(variable) Store { place value }
        TexelStore { resource coordinate value } Call { function arguments results }
        If { condition accept reject } Loop { body continuing hint } Break Continue
        Return(values);
}
