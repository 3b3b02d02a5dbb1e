//! The kernels of the `workloads` folder, with their inputs and references.

mod arithmetic;
mod cooperative;
mod filters;
mod image;
mod images;
mod irregular;
mod lighting;
mod rays;
mod scene;
mod streams;
mod vector;

use groupshared::Shader;

use crate::job::Job;

pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    pub job: fn(Scale) -> Job,
}

impl Workload {
    pub fn shader(&self) -> Shader {
        Shader::from_source(format!("{}.hlsl", self.name), self.source)
    }
}

macro_rules! workloads {
    ($($module:ident::$name:ident)*) => {
        [$(Workload {
            name: stringify!($name),
            source: include_str!(concat!("../../../../workloads/", stringify!($name), ".hlsl")),
            job: $module::$name,
        }),*]
    };
}

/// The kernels that also have CUDA ports.
pub static CORE: [Workload; 12] = workloads! {
    arithmetic::mandelbrot rays::julia4d arithmetic::nbody arithmetic::matmul images::blur
    cooperative::reduce cooperative::scan cooperative::histogram streams::saxpy images::resample
    cooperative::bitonic streams::particles
};

/// Other shapes. The first six have no barriers.
pub static EXTRA: [Workload; 12] = workloads! {
    images::sobel arithmetic::sha256 irregular::spmv rays::volume irregular::nearest
    rays::pathtrace arithmetic::fft streams::transpose images::dct irregular::tiles images::life
    streams::jacobi
};

/// What engines run in every frame.
pub static FRAME: [Workload; 13] = workloads! {
    filters::downsample filters::upsample filters::temporal filters::bilateral filters::antialias
    filters::grading lighting::occlusion lighting::reflections lighting::environment
    lighting::shadows lighting::terrain lighting::lights lighting::traversal
};

pub static SETS: [(&str, &[Workload]); 3] = [("core", &CORE), ("extra", &EXTRA), ("frame", &FRAME)];

pub fn all() -> impl Iterator<Item = &'static Workload> {
    SETS.iter().flat_map(|set| set.1)
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Scale {
    /// Small enough for the interpreter in a debug build.
    Small,
    Cpu,
    /// About ten times the data of `Cpu`.
    Tenfold,
    Gpu,
    /// A quarter of the data of `Cpu`: a million threads of `blur` or `reduce`.
    Check,
    CheckTenfold,
}

impl Scale {
    /// A size that the data grows with.
    fn count(self, small: u32, cpu: u32, gpu: u32) -> u32 {
        match self {
            Self::Small => small,
            Self::Cpu => cpu,
            Self::Tenfold => cpu * 10,
            Self::Gpu => gpu,
            Self::Check => cpu / 4,
            Self::CheckTenfold => cpu / 4 * 10,
        }
    }

    /// The width and height of a frame: 720p on a CPU and 2160p on a GPU.
    fn screen(self) -> [u32; 2] {
        [self.side(36, 1280, 3840), self.side(20, 720, 2160)]
    }

    /// A size whose square the data grows with.
    fn side(self, small: u32, cpu: u32, gpu: u32) -> u32 {
        match self {
            Self::Tenfold => cpu / 4 * 13,
            Self::Check => cpu / 2,
            Self::CheckTenfold => cpu / 8 * 13,
            _ => self.count(small, cpu, gpu),
        }
    }
}

/// Element `index` of `H(seed)`.
fn hash(seed: u32, index: u32) -> u32 {
    let x = index.wrapping_add(seed.wrapping_mul(0x9E37_79B9));
    let x = (x ^ x >> 16).wrapping_mul(0x85EB_CA6B);
    let x = (x ^ x >> 13).wrapping_mul(0xC2B2_AE35);
    x ^ x >> 16
}

/// Element `index` of `U(seed)`, from 0 up to 1.
fn unit(seed: u32, index: u32) -> f32 {
    (hash(seed, index) >> 8) as f32 / (1 << 24) as f32
}

/// Element `index` of `S(seed)`, from -1 up to 1.
fn signed(seed: u32, index: u32) -> f32 {
    2.0 * unit(seed, index) - 1.0
}

/// A hash value as an `R8G8B8A8_UNORM` texel.
fn colour(seed: u32, index: u32) -> [f64; 4] {
    hash(seed, index).to_le_bytes().map(|code| f64::from(code) / 255.0)
}

/// The words of a constant buffer, from groups of floats and integers that are already padded.
macro_rules! constants {
    ($($group:expr),*) => {
        [$(bytemuck::cast_slice::<_, u32>(&$group)),*].concat()
    };
}
use constants;
