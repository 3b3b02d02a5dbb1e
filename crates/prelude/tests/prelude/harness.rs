use std::sync::Arc;

use groupshared_backend::{
    AddressMode, Backend, Binding, Buffer, BufferView, Command, Groups, HostBinding, HostBuffer,
    HostTexture, KernelOptions, SamplerDesc, Texture, TextureDesc, TextureLayout, TextureView,
};
use groupshared_ir::{Encoding, Format, Scalar, TexelLayout, ValidModule};
use groupshared_prelude::{Emulation, Key, Treatment, expand, raw_format};

/// What is bound to a resource, with its contents.
#[derive(Clone)]
pub enum Input {
    Null,
    Buffer(Vec<u8>, Option<Format>),
    /// The bytes are in the view's layout.
    Texture(Vec<u8>, HostTexture),
    Sampler(SamplerDesc),
}

impl Input {
    pub fn data<T: bytemuck::Pod>(items: &[T]) -> Self {
        Self::Buffer(bytemuck::cast_slice(items).to_vec(), None)
    }

    fn host_binding(&self) -> HostBinding {
        match *self {
            Self::Null => HostBinding::Null,
            Self::Buffer(ref bytes, format) => HostBinding::Buffer(HostBuffer {
                memory: 0,
                offset: 0,
                size: bytes.len(),
                format,
                counter: None,
            }),
            Self::Texture(_, view) => HostBinding::Texture(view),
            Self::Sampler(desc) => HostBinding::Sampler(desc),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emulate {
    Nothing,
    Samplers,
    /// Biases, comparisons and mirroring once.
    WhatSamplersLack,
    /// With no room after a texture's last texel, as on a GPU.
    Unpadded,
    Everything,
}

/// Runs `threads` groups, and returns the bytes of the resource named `Out`.
pub fn run(
    module: &ValidModule,
    inputs: &[(&str, Input)],
    threads: usize,
    emulate: Emulate,
) -> Vec<u8> {
    let named = |name: &str| inputs.iter().find(|input| input.0 == name).expect(name).1.clone();
    let mut inputs: Vec<Input> = module.resources.iter().map(|(_, r)| named(&r.name)).collect();
    let bindings: Vec<_> = inputs.iter().map(Input::host_binding).collect();
    let mut key = Key::emulating_all(module, &bindings);
    for treatment in &mut key.resources {
        *treatment = match (emulate, *treatment) {
            (Emulate::Nothing, _) => Treatment::Native,
            (
                Emulate::Samplers | Emulate::WhatSamplersLack,
                Treatment::Linear { format, one_mip },
            ) => Treatment::NativeTexture { format, one_mip },
            (Emulate::WhatSamplersLack, Treatment::Sampler { state, .. }) => {
                Treatment::Sampler { state, emulation: Emulation::Partial }
            }
            (_, treatment) => treatment,
        };
    }
    key.transcendentals = emulate == Emulate::Everything;
    key.padded = emulate == Emulate::Everything;

    let output = module.resources.iter().position(|(_, r)| r.name == "Out").unwrap();
    let (Input::Buffer(bytes, _) | Input::Texture(bytes, _)) = &inputs[output] else {
        panic!("no output")
    };
    let unpadded = bytes.len();
    for (input, treatment) in inputs.iter_mut().zip(&key.resources) {
        if let (Input::Texture(bytes, view), true) = (&mut *input, key.padded) {
            let texels = view.layout.mip(0).row_pitch + 1;
            bytes.extend(std::iter::repeat_n(0xff, (texels * view.format.texel_size()) as usize));
        }
        if let Treatment::Linear { format, .. } = *treatment
            && let Input::Buffer(bytes, _) | Input::Texture(bytes, _) = input
        {
            *input = Input::Buffer(std::mem::take(bytes), Some(raw_format(format)));
        }
    }
    for input in &mut inputs {
        if let (Input::Sampler(desc), Emulate::Samplers | Emulate::WhatSamplersLack) =
            (input, emulate)
        {
            desc.lod_bias = 0.0;
            let clamped =
                |mode| if mode == AddressMode::MirrorOnce { AddressMode::Clamp } else { mode };
            desc.address = desc.address.map(clamped);
        }
    }
    let mut parameters = vec![0; key.parameter_size(module)];
    key.write_parameters(module, |index| bindings[index], |_| [0; 2], &mut parameters);
    if !parameters.is_empty() {
        inputs.push(Input::Buffer(parameters, None));
    }
    let mut bytes = dispatch(expand(module, &key).unwrap().module, &inputs, threads);
    assert!(bytes.split_off(unpadded).iter().all(|&byte| byte == 0xff), "the padding was written");
    bytes
}

fn dispatch(module: ValidModule, inputs: &[Input], threads: usize) -> Vec<u8> {
    let device = groupshared_check::device();
    let output = module.resources.iter().position(|(_, r)| r.name == "Out").unwrap();
    let objects: Vec<Arc<_>> = (inputs.iter())
        .map(|input| match input {
            Input::Buffer(bytes, _) => {
                filled(&device, device.create_buffer(bytes.len() as u64), bytes)
            }
            Input::Texture(bytes, view) => {
                filled(&device, device.create_texture_with_layout(view.layout), bytes)
            }
            Input::Null | Input::Sampler(_) => device.create_buffer(0).unwrap(),
        })
        .collect();
    let bindings: Vec<_> = inputs.iter().zip(&objects).map(binding).collect();
    let kernel = device.create_kernel(module, &KernelOptions::default()).unwrap();
    let groups = Groups::Direct([threads as u32, 1, 1]);
    device.submit(Command::Dispatch { kernel: &kernel, bindings: &bindings, groups }).unwrap();
    device.lend(&objects[output]).unwrap().to_vec()
}

fn filled(
    device: &groupshared_check::CheckBackend,
    object: groupshared_backend::Result<Buffer>,
    bytes: &[u8],
) -> Buffer {
    let object = object.unwrap();
    device.lend(&object).unwrap().copy_from_slice(bytes);
    object
}

fn binding<'a>((input, object): (&'a Input, &'a Texture)) -> Binding<'a> {
    match *input {
        Input::Null => Binding::Null,
        Input::Sampler(ref desc) => Binding::Sampler(desc),
        Input::Buffer(ref bytes, format) => {
            let size = bytes.len() as u64;
            Binding::Buffer(BufferView { buffer: object, offset: 0, size, format, counter: None })
        }
        Input::Texture(_, HostTexture { format, first_mip, mips, first_slice, slices, .. }) => {
            let texture = object;
            Binding::Texture(TextureView { texture, format, first_mip, mips, first_slice, slices })
        }
    }
}

pub fn compile(source: &str) -> ValidModule {
    groupshared_hlsl::compile_text(source).unwrap_or_else(|failure| panic!("{failure}"))
}

/// A view of all of a texture whose rows are padded.
pub fn whole(desc: TextureDesc) -> HostTexture {
    HostTexture {
        memory: 0,
        layout: TextureLayout { desc, row_alignment: 4 },
        format: desc.format,
        first_mip: 0,
        mips: desc.mips,
        first_slice: 0,
        slices: desc.size[2],
    }
}

/// The element type with which a shader declares a texture of this format.
pub fn element(format: Format) -> &'static str {
    match TexelLayout::of(format).scalar() {
        Scalar::U32 => "uint4",
        Scalar::I32 => "int4",
        _ => "float4",
    }
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytemuck::pod_collect_to_vec(bytes)
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as u32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 8) as f32 / (1 << 24) as f32)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.bits() as usize % items.len()]
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.bits() as u8).collect()
    }

    /// A texture whose floats are at most 1 in size.
    pub fn texture(&mut self, view: HostTexture) -> Input {
        let layout = TexelLayout::of(view.format);
        let mut bytes = self.bytes(view.layout.bytes() as usize);
        if matches!(layout.encoding, Encoding::Float | Encoding::SharedExponent) {
            for texel in bytes.chunks_exact_mut(layout.bytes as usize) {
                layout.encode([(); 4].map(|()| self.between(-0.3, 1.0).into()), texel);
            }
        }
        Input::Texture(bytes, view)
    }
}
