//! Declares a program's buffers and groupshared arrays, and makes their contents.

use groupshared_ir::{Format, Scalar, Type, f16_toward_zero};

use super::Generator;
use super::texture::Textures;
use crate::case::Input;
use crate::{Feature, marked};

#[derive(Default)]
pub struct Resources {
    pub inputs: Vec<(String, Input)>,
    declarations: String,
    pub sources: Vec<Buffer>,
    /// Each thread owns [`OWNED`] elements of each.
    pub targets: Vec<(Buffer, Ownership)>,
    pub shared: Vec<Shared>,
    /// Each with the one atomic that all threads use on it.
    pub totals: Vec<(&'static str, Type, &'static str)>,
    pub textures: Textures,
    /// The format of `Spread` and `Layers`, and their samples.
    pub multisampled: Option<(Format, u32)>,
}

pub const OWNED: u32 = 2;
pub const TOTALS: u32 = 8;

/// A structured buffer. It is read through `members`, each a suffix and its type.
#[derive(Clone)]
pub struct Buffer {
    pub name: &'static str,
    /// The type of an element.
    pub element: String,
    /// `J` stands for an index below 3.
    pub members: Vec<(String, Type)>,
}

/// The index of a thread's element, with `K` for which of its own it is.
pub type Ownership = String;

/// An array for each group, in groupshared memory or as part of a buffer.
#[derive(Clone)]
pub struct Shared {
    pub name: &'static str,
    pub ty: Type,
    pub length: u32,
    pub is_buffer: bool,
}

impl Generator {
    /// The elements of a source, which leaves room for any strided index.
    pub(super) fn source_length(&self) -> u32 {
        self.grid.threads() * 4 + 64
    }

    pub(super) fn declare_resources(&mut self) -> String {
        let threads = self.grid.threads();
        let constants = self.bytes(Type::U32, 4 + 16);
        let constants = [constants, self.bytes(Type::F32, 4)].concat();
        let declaration = "cbuffer Constants { uint4 words; uint4 table[4]; float4 floats; };";
        self.declare("Constants", declaration, Input::Constants(constants));
        let coherence = self.pick(&["", "", "", "globallycoherent "]);
        self.buffer("Hashes", &format!("{coherence}RWStructuredBuffer<uint>"), Type::U32, threads);

        let length = self.source_length();
        self.buffer("Raw", "ByteAddressBuffer", Type::U32, length);
        for name in ["SourceA", "SourceB"] {
            let source = self.structured(name, "StructuredBuffer", length);
            self.resources.sources.push(source);
        }
        // Where accesses may be out of range, the last threads own elements that are not there.
        let missing =
            if self.has(Feature::OutOfRange) { self.rng.u32(..threads.min(8)) } else { 0 };
        self.buffer("RawTarget", "RWByteAddressBuffer", Type::U32, threads * 4 - missing);
        for name in ["TargetA", "TargetB"] {
            let target = self.structured(name, "RWStructuredBuffer", threads * OWNED - missing);
            let ownership = self.ownership("id", threads);
            self.resources.targets.push((target, ownership));
        }
        if self.has(Feature::Barriers) {
            self.declare_shared();
        }
        if self.has(Feature::Atomics) || self.has(Feature::Counters) {
            self.declare_atomics();
        }
        if self.has(Feature::Textures) {
            self.declare_textures();
        }
        if self.has(Feature::Samples) {
            self.declare_multisampled();
        }
        if self.has(Feature::Derivatives) {
            self.declare_for_derivatives();
        }
        if self.has(Feature::Tables) {
            self.declare_tables();
        }
        if self.has(Feature::Precise) {
            self.resources.declarations += &marked::statement(
                "uint Unfused(uint a, uint b, uint c) {\n\
                 precise float r = float(a | 1) * float(b | 1) - float(c) * 1.1e9;\nreturn asuint(r);\n}",
            );
        }
        std::mem::take(&mut self.resources.declarations)
    }

    fn declare_shared(&mut self) {
        let length = self.grid.per_group() * OWNED;
        let any = Some(self.any_type())
            .filter(|ty| (ty.size() + 4) * length <= 32768)
            .unwrap_or(Type::U32);
        let integer = self.pick(&[Type::U32, Type::I32]);
        for (name, ty) in [("SharedA", integer), ("SharedB", any)] {
            self.resources.declarations +=
                &marked::statement(&format!("groupshared {ty} {name}[{length}];"));
            self.resources.shared.push(Shared { name, ty, length, is_buffer: false });
        }
        if self.rng.bool() {
            let (name, ty) = ("Exchange", Type::U32);
            self.buffer(name, "RWStructuredBuffer<uint>", ty, self.grid.threads() * OWNED);
            self.resources.shared.push(Shared { name, ty, length, is_buffer: true });
        }
    }

    fn declare_atomics(&mut self) {
        for name in ["TotalsA", "TotalsB"] {
            let wide = if self.has(Feature::Int64) { Scalar::U64 } else { Scalar::U32 };
            let ty = Type::new(self.pick(&[Scalar::U32, Scalar::I32, wide]), 1);
            self.buffer(name, &format!("RWStructuredBuffer<{ty}>"), ty, TOTALS);
            let op = self.commuting_atomic();
            self.resources.totals.push((name, ty, op));
        }
        let threads = self.grid.threads();
        self.buffer("Sums", "RWByteAddressBuffer", Type::U32, 2 * TOTALS);
        self.buffer("Private", "RWStructuredBuffer<uint>", Type::U32, threads);
        for (name, kind, length, count) in [
            ("List", "AppendStructuredBuffer", threads * 16, 0),
            ("Pile", "ConsumeStructuredBuffer", threads * 2, threads * 2),
            ("Tickets", "RWStructuredBuffer", 1, 5),
        ] {
            let input = Input::Buffer {
                bytes: self.bytes(Type::U32, length),
                format: None,
                counter: Some(count),
            };
            self.declare(name, &format!("{kind}<uint> {name};"), input);
        }
    }

    pub(super) fn commuting_atomic(&mut self) -> &'static str {
        self.pick(&["Add", "Add", "Xor", "Min", "Max", "And", "Or"])
    }

    /// A way to share out `OWNED * count` elements among threads that `id` numbers.
    pub(super) fn ownership(&mut self, id: &str, count: u32) -> Ownership {
        let shift = self.rng.u32(..count);
        let owner = match self.rng.u32(..6) {
            0 => format!("({} - {id})", count - 1),
            1 => format!("(({id} * 1031 + {shift}) % {count})"),
            _ => id.into(),
        };
        if self.rng.bool() {
            format!("{owner} * {OWNED} + K")
        } else {
            format!("K * {count} + {owner}")
        }
    }

    fn structured(&mut self, name: &'static str, kind: &str, length: u32) -> Buffer {
        if !self.has(Feature::Structs) || self.rng.bool() {
            let ty = self.number_type();
            self.buffer(name, &format!("{kind}<{ty}>"), ty, length);
            return Buffer { name, element: ty.to_string(), members: vec![(String::new(), ty)] };
        }
        // Each member with its length, which is 1 for one that is no array. With the widest scalars
        // first, only the end of the struct has padding.
        let mut fields: Vec<_> = (0..self.rng.u32(2..=4))
            .map(|_| (self.number_type(), self.pick(&[1, 1, 1, 3])))
            .collect();
        fields.sort_by_key(|(ty, _)| std::cmp::Reverse(ty.scalar.size()));
        let (mut text, mut members) = (format!("struct {name}Element {{"), Vec::new());
        for (index, &(ty, count)) in fields.iter().enumerate() {
            let (size, subscript) =
                if count > 1 { (format!("[{count}]"), "[J]") } else { (String::new(), "") };
            text += &format!(" {ty} m{index}{size};");
            members.push((format!(".m{index}{subscript}"), ty));
        }
        let mut bytes = Vec::new();
        for _ in 0..length {
            fields.iter().for_each(|&(ty, count)| bytes.extend(self.bytes(ty, count)));
            bytes.resize(bytes.len().next_multiple_of(fields[0].0.scalar.size() as usize), 0);
        }
        let input = Input::Buffer { bytes, format: None, counter: None };
        self.declare(name, &format!("{text} }};\n{kind}<{name}Element> {name};"), input);
        Buffer { name, element: format!("{name}Element"), members }
    }

    fn buffer(&mut self, name: &'static str, declared: &str, ty: Type, length: u32) {
        let input = Input::Buffer { bytes: self.bytes(ty, length), format: None, counter: None };
        self.declare(name, &format!("{declared} {name};"), input);
    }

    pub(super) fn typed_buffer(
        &mut self,
        name: &'static str,
        declared: &str,
        format: Format,
        length: u32,
    ) {
        let bytes = self.texels(format, length);
        self.declare(
            name,
            &format!("{declared} {name};"),
            Input::Buffer { bytes, format: Some(format), counter: None },
        );
    }

    pub(super) fn declare(&mut self, name: &'static str, declaration: &str, input: Input) {
        self.resources.declarations += &marked::statement(declaration);
        self.resources.inputs.push((name.into(), input));
    }

    pub(super) fn bytes(&mut self, ty: Type, count: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..count * u32::from(ty.components) {
            let bits = match ty.scalar {
                Scalar::F16 => f16_toward_zero(self.float_value(ty.scalar)).into(),
                Scalar::F32 => (self.float_value(ty.scalar) as f32).to_bits().into(),
                Scalar::F64 => self.float_value(ty.scalar).to_bits(),
                _ => u64::from(self.word()) << 32 | u64::from(self.word()),
            };
            bytes.extend(&bits.to_le_bytes()[..ty.scalar.size() as usize]);
        }
        bytes
    }
}
