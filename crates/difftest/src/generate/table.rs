//! Unbounded arrays and heaps. Their entries are of any kind, so many accesses meet one that does
//! not suit them.

use groupshared_backend::{Filter, TextureDesc, TextureKind};
use groupshared_ir::{Format, Scalar, Type};

use super::Generator;
use super::expression::Wanted;
use super::texture::{FORMATS, PICTURE};
use crate::Feature;
use crate::case::Input;

/// Of the part of a table that is only read, and of that from [`FIRST_TARGET`] on.
const SOURCES: u32 = 12;
const TARGETS: u32 = 5;
const FIRST_TARGET: u32 = 3000;
const SAMPLERS: u32 = 4;
const WORDS: u32 = 24;

const HEAP: &str = "ResourceDescriptorHeap";

impl Generator {
    pub(super) fn declare_tables(&mut self) {
        let maps = self.entries(0..SOURCES, Self::source_entry);
        self.declare(
            "Maps",
            "Texture2D<float4> Maps[] : register(t0, space1);",
            Input::Table(maps),
        );
        let heap = [self.entries(0..SOURCES, Self::source_entry), self.target_entries()].concat();
        let declaration = "Texture2D<float4> MapAt(uint i) { return ResourceDescriptorHeap[NonUniformResourceIndex(i)]; }";
        self.declare(HEAP, declaration, Input::Table(heap));
        let targets = Input::Table(self.target_entries());
        self.declare("Targets", "RWByteAddressBuffer Targets[] : register(u0, space1);", targets);
        let samplers = self.entries(0..SAMPLERS, |g| g.sampler(Filter::Point));
        self.declare("SamplerDescriptorHeap", "", Input::Table(samplers));
    }

    /// Some indices stay empty.
    fn entries(
        &mut self,
        indices: std::ops::Range<u32>,
        entry: fn(&mut Self) -> Input,
    ) -> Vec<(u32, Input)> {
        let filled: Vec<_> = indices.filter(|_| !self.one_in(8)).collect();
        filled.into_iter().map(|index| (index, entry(self))).collect()
    }

    fn source_entry(&mut self) -> Input {
        let (format, shrink) = (self.pick(FORMATS), self.rng.u32(..3));
        let size = [PICTURE[0] >> shrink, PICTURE[1] >> shrink, 1];
        match self.rng.u32(..10) {
            0 | 1 => {
                let words = WORDS - self.rng.u32(..3);
                Input::Buffer { bytes: self.bytes(Type::U32, words), format: None, counter: None }
            }
            2 => {
                let format = self.pick(&[Format::R32Uint, Format::Rgba8Uint, Format::R16Uint]);
                Input::Buffer {
                    bytes: self.texels(format, WORDS),
                    format: Some(format),
                    counter: None,
                }
            }
            3 if self.has(Feature::Samples) => self.filled(TextureDesc {
                kind: TextureKind::Multisampled(2),
                size,
                mips: 1,
                format,
            }),
            _ => {
                let mips = self.rng.u32(1..=3);
                self.filled(TextureDesc { kind: TextureKind::D2, size, mips, format })
            }
        }
    }

    /// A thread owns 16 bytes of each buffer, as of `RawTarget`, and a texel of each texture.
    fn target_entries(&mut self) -> Vec<(u32, Input)> {
        self.entries(FIRST_TARGET..FIRST_TARGET + TARGETS, |g| match g.rng.u32(..4) {
            0 => Input::Alias("RawTarget"),
            1 => {
                let format = g.pick(&[Format::R32Uint, Format::Rgba8Uint, Format::Rg32Uint]);
                let size = [16, g.grid.threads().div_ceil(16), 1];
                g.filled(TextureDesc { kind: TextureKind::D2, size, mips: 1, format })
            }
            _ => Input::Buffer {
                bytes: g.bytes(Type::U32, 4 * g.grid.threads()),
                format: None,
                counter: None,
            },
        })
    }

    fn table_index(&mut self, first: u32, count: u32, is_uniform: bool) -> String {
        let is_uniform = is_uniform || self.one_in(3);
        let index =
            format!("{first} + {}{}", self.below(count + 1, is_uniform), self.far_away(is_uniform));
        if is_uniform { index } else { format!("NonUniformResourceIndex({index})") }
    }

    fn listed_source(&mut self, ty: &str, is_uniform: bool) -> String {
        format!("(({ty}){HEAP}[{}])", self.table_index(0, SOURCES, is_uniform))
    }

    fn listed_target(&mut self, ty: &str) -> String {
        let index = self.table_index(FIRST_TARGET, TARGETS, false);
        match ty == "RWByteAddressBuffer" && self.rng.bool() {
            true => format!("Targets[{index}]"),
            false => format!("(({ty}){HEAP}[{index}])"),
        }
    }

    /// A `Texture2D<float4>`.
    pub(super) fn map(&mut self, is_uniform: bool) -> String {
        match self.rng.u32(..3) {
            0 => format!("Maps[{}]", self.table_index(0, SOURCES, is_uniform)),
            1 => format!("MapAt({})", self.below(SOURCES, is_uniform)),
            _ => self.listed_source("Texture2D<float4>", is_uniform),
        }
    }

    pub(super) fn table_read(&mut self, wanted: Wanted) -> Option<String> {
        self.needs(Feature::Tables)?;
        let (is_uniform, spare) = (wanted.is_uniform, u32::from(self.has(Feature::OutOfRange)));
        let [x, y, mip, word, far] =
            [4, 2, 1 + spare * 2, 5 + spare, 40].map(|limit| self.below(limit, is_uniform));
        let whole = |floats: String| format!("uint4(int4(round({floats} * 255)))");
        let text = match self.rng.u32(..if is_uniform { 9 } else { 12 }) {
            0 => whole(format!("{}.Load(int3({x}, {y}, {mip}))", self.map(is_uniform))),
            1..4 => {
                let (map, sampler) =
                    (self.map(is_uniform), self.table_index(0, SAMPLERS, is_uniform));
                let at = format!("(float2({far}, {y}) - 15.5) / float2(16, 8)");
                whole(format!(
                    "{map}.SampleLevel((SamplerState)SamplerDescriptorHeap[{sampler}], {at}, {mip})"
                ))
            }
            4 => format!("{}[uint2({x}, {y})]", self.listed_source("Texture2D<uint4>", is_uniform)),
            5 => whole(format!(
                "{}.Load(int2({x}, {y}), {mip})",
                self.listed_source("Texture2DMS<float4>", is_uniform)
            )),
            6 => format!(
                "{}.Load4({word} * 16)",
                self.listed_source("ByteAddressBuffer", is_uniform)
            ),
            7 => format!(
                "{}[{word}].xyzx",
                self.listed_source("StructuredBuffer<uint3>", is_uniform)
            ),
            8 => format!("{}[{word}]", self.listed_source("Buffer<uint4>", is_uniform)),
            9 => format!("{}.Load4(id * 16)", self.listed_target("RWByteAddressBuffer")),
            10 => format!("{}[id]", self.listed_target("RWStructuredBuffer<uint4>")),
            _ => format!("{}[uint2(id % 16, id / 16)]", self.listed_target("RWTexture2D<uint4>")),
        };
        Some(self.convert(&text, Type::new(Scalar::U32, 4), wanted.ty))
    }

    pub(super) fn table_store(&mut self) -> Option<String> {
        self.needs(Feature::Tables)?;
        let (word, part) = (self.varying(Type::U32), self.below(4, false));
        Some(match self.rng.u32(..5) {
            0 | 1 => format!(
                "{}.Store(id * 16 + {part} * 4, {word});",
                self.listed_target("RWByteAddressBuffer")
            ),
            2 => format!(
                "{}[id] = uint4(1, 2, 3, 4) * {word};",
                self.listed_target("RWStructuredBuffer<uint4>")
            ),
            3 => format!(
                "{}[uint2(id % 16, id / 16)] = uint4(1, 2, 3, 4) ^ {word};",
                self.listed_target("RWTexture2D<uint4>")
            ),
            _ => format!(
                "{}.InterlockedAdd(id * 16 + {part} * 4, {word});",
                self.listed_target("RWByteAddressBuffer")
            ),
        })
    }
}
