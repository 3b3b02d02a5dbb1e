//! Runs shaders on the checker. What they compute is tested on every device by `tests/`.

mod calls;
mod cores;
mod hand_offs;
mod memory;
mod mistakes;
mod non_finite;
mod races;
mod unused_reads;
mod workloads;

use groupshared_backend::{
    AddressMode, Backend, Binding, BufferView, CheckOptions, Command, Filter, Finding, Groups,
    KernelOptions, Result, SamplerDesc, TextureDesc, TextureKind, TextureView,
};
use groupshared_ir::{
    Dimension, Format, Log, Resource, ResourceKind, Scalar, StructuredAccess, ValidModule,
};

/// A dispatch on which every resource is made up.
struct Run<'a> {
    source: &'a str,
    groups: [u32; 3],
    /// Of each buffer.
    elements: u32,
    /// Of each texture.
    size: [u32; 2],
    /// The scalars of the constant buffer.
    constants: &'a [f64],
    options: CheckOptions,
}

impl<'a> Run<'a> {
    fn new(source: &'a str, groups: u32) -> Self {
        let (groups, options) = ([groups, 1, 1], CheckOptions::default());
        Self { source, groups, elements: 256, size: [16, 16], constants: &[], options }
    }

    fn findings(&self) -> Vec<Finding> {
        let device = groupshared_check::device();
        self.on(&device).unwrap();
        device.take_findings()
    }

    fn on(&self, device: &dyn Backend) -> Result<()> {
        self.with_groups(device, Groups::Direct(self.groups))
    }

    fn with_groups(&self, device: &dyn Backend, groups: Groups<'_>) -> Result<()> {
        self.results(device, groups).map(drop)
    }

    /// The module, and what was made for each of its resources.
    fn results(
        &self,
        device: &dyn Backend,
        groups: Groups<'_>,
    ) -> Result<(ValidModule, Vec<Made>)> {
        let module = groupshared_hlsl::compile_text(self.source).unwrap_or_else(|e| panic!("{e}"));
        let kernel = &device.create_kernel(module.clone(), &KernelOptions::default())?;
        let resources = module.resources.as_slice();
        let made: Vec<_> = resources.iter().map(|resource| self.make(device, resource)).collect();
        let bindings: &Vec<_> = &made.iter().map(Made::binding).collect();
        device.set_check_options(self.options);
        device.submit(Command::Dispatch { kernel, bindings, groups })?;
        Ok((module, made))
    }

    /// What is only read holds distinct floats from 1 to 2. The rest is zero.
    fn make(&self, device: &dyn Backend, resource: &Resource) -> Made {
        let buffer = |words: Vec<u32>| {
            let (buffer, bytes) =
                (device.create_buffer(words.len() as u64 * 4), bytemuck::cast_slice(&words));
            let buffer = buffer.unwrap();
            device.submit(Command::WriteBuffer { buffer: &buffer, offset: 0, bytes }).unwrap();
            buffer
        };
        let (stride, count) = match &resource.kind {
            ResourceKind::Constants { layout, defaults } => {
                let (mut words, mut values) = (vec![0; defaults.len() / 4], self.constants.iter());
                layout.for_each_scalar(0, &mut |offset, scalar| {
                    let value = values.next().copied().unwrap_or(0.0);
                    words[offset as usize / 4] =
                        if scalar == Scalar::F32 { (value as f32).to_bits() } else { value as u32 };
                });
                return Made::Constants(words);
            }
            ResourceKind::Sampler { .. } => return Made::Sampler,
            ResourceKind::Texels { dimension, texel } => {
                assert_eq!(*dimension, Dimension::D2);
                let format = if texel.scalar() == Scalar::F32 {
                    Format::Rgba8Unorm
                } else {
                    Format::R32Uint
                };
                let size = [self.size[0], self.size[1], 1];
                let desc = TextureDesc { kind: TextureKind::D2, size, mips: 1, format };
                return Made::Texture(device.create_texture(&desc).unwrap(), format);
            }
            ResourceKind::Raw if resource.name == Log::RESOURCE => {
                (Log::BYTES.div_ceil(self.elements), 0)
            }
            ResourceKind::Raw => (4, 0),
            ResourceKind::Structured { element, access } => {
                (element.size, if *access == StructuredAccess::Consume { self.elements } else { 0 })
            }
        };
        let word = |i: u32| {
            if resource.is_writable() { 0 } else { 0x3f80_0000 | i.wrapping_mul(0x9e37_79b9) >> 9 }
        };
        let size = self.elements * stride;
        Made::Buffer {
            buffer: buffer((0..size / 4).map(word).collect()),
            size,
            counter: buffer(vec![count]),
        }
    }

    /// Compares the findings, in any order, with lines such as `race a b lockstep`. Each letter is
    /// the `//a` at the end of a labelled line.
    #[track_caller]
    fn expect(&self, expected: &[&str]) -> String {
        let findings = self.findings();
        let mut summaries: Vec<_> = findings.iter().map(summary).collect();
        summaries.sort();
        let rendered: String = findings.iter().map(|f| f.diagnostic.render(&f.sources)).collect();
        assert_eq!(summaries, expected, "\n{rendered}");
        rendered
    }
}

fn summary(finding: &Finding) -> String {
    let lines =
        finding.diagnostic.labels.iter().filter_map(|label| finding.sources.line_text(label.0));
    let tags = lines.map(|line| line.rsplit_once("//").map_or("?", |(_, tag)| tag));
    let words = [finding.kind.name()].into_iter().chain(tags);
    words.chain(finding.hidden_by_lockstep.then_some("lockstep")).collect::<Vec<_>>().join(" ")
}

/// Runs statements as the body of a kernel of 64 threads, with some memory to work on.
#[track_caller]
fn body(groups: u32, statements: &str, expected: &[&str]) -> String {
    Run::new(&kernel("", statements), groups).expect(expected)
}

/// The source for [`body`], with some functions before the entry point.
fn kernel(functions: &str, statements: &str) -> String {
    format!(
        "RWStructuredBuffer<uint> Out, Data, Count;
        globallycoherent RWStructuredBuffer<uint> Coherent;
        RWStructuredBuffer<uint4> Vectors;
        RWByteAddressBuffer Raw;
        RWTexture2D<uint> Picture;
        groupshared uint s[64], flag;
        groupshared uint4 v[64]; {functions}
        [numthreads(64, 1, 1)]
        void main(uint id : SV_DispatchThreadID, uint g : SV_GroupID, uint t : SV_GroupIndex) {{
            {statements}
        }}"
    )
}

#[track_caller]
fn says(rendered: &str, words: &[&str]) {
    words.iter().for_each(|words| assert!(rendered.contains(words), "no `{words}` in\n{rendered}"));
}

enum Made {
    Constants(Vec<u32>),
    Buffer { buffer: groupshared_backend::Buffer, size: u32, counter: groupshared_backend::Buffer },
    Texture(groupshared_backend::Texture, Format),
    Sampler,
}

const SAMPLER: SamplerDesc = SamplerDesc {
    mip_filter: Filter::Point,
    max_lod: 0.0,
    ..SamplerDesc::linear(AddressMode::Wrap)
};

impl Made {
    fn binding(&self) -> Binding<'_> {
        match *self {
            Self::Constants(ref words) => Binding::Constants(bytemuck::cast_slice(words)),
            Self::Buffer { ref buffer, size, ref counter } => {
                let (size, counter) = (size.into(), Some(counter));
                Binding::Buffer(BufferView { buffer, offset: 0, size, format: None, counter })
            }
            Self::Texture(ref texture, format) => Binding::Texture(TextureView {
                texture,
                format,
                first_mip: 0,
                mips: 1,
                first_slice: 0,
                slices: 1,
            }),
            Self::Sampler => Binding::Sampler(&SAMPLER),
        }
    }
}
