use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};
use groupshared::{DeviceKind, Isa};
use groupshared_bench::measures::{Options, bytecode, compile, cpu};
#[cfg(feature = "gpu")]
use groupshared_bench::measures::{canvas, gpu, tables};
#[cfg(target_os = "linux")]
use groupshared_bench::measures::{checker, checker_growth, footprint};

/// Benchmarks groupshared, with results checked. With no command, runs the workloads on the cpu
/// device beside lavapipe.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    measure: Option<Measure>,
    /// Instruction sets [default: all that the processor has]
    #[arg(long, value_delimiter = ',', env = "GROUPSHARED_ISA")]
    isa: Vec<Isa>,
    /// Also time the cpu device of this groupshared command, such as an earlier release
    #[arg(long, value_name = "COMMAND")]
    against: Option<PathBuf>,
    /// Also draw the speed-ups
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Measure {
    /// The cpu device by thread count
    Scaling,
    /// From source to the end of a first dispatch, beside Slang with lavapipe (needs slangpy)
    Compile,
    /// Each kernel from FXC's bytecode, beside the same from source
    Bytecode {
        /// Holds KERNEL.cso, from `fxc /T cs_5_0 /E main /Fo KERNEL.cso workloads/KERNEL.hlsl`
        folder: PathBuf,
        #[arg(long, value_delimiter = ',', default_value = "cpu,gpu")]
        device: Vec<DeviceKind>,
    },
    /// An empty dispatch and the wait for it, beside lavapipe
    Empty,
    /// The time and memory of a whole `groupshared run`
    #[cfg(target_os = "linux")]
    Process {
        /// The groupshared command [default: the one beside this program]
        program: Option<PathBuf>,
    },
    /// The cpu device's memory beyond the resources
    #[cfg(target_os = "linux")]
    Memory,
    /// The check device at 1080p, by cores and beside another build of the command
    #[cfg(target_os = "linux")]
    Checker(checker::Commands),
    /// The check device's time and memory, by threads and by length of source
    #[cfg(target_os = "linux")]
    CheckerGrowth,
    /// The gpu device beside glslang's SPIR-V and the CUDA ports (needs nvcc)
    #[cfg(feature = "gpu")]
    Gpu {
        /// Leave out the CUDA ports
        #[arg(long)]
        no_cuda: bool,
    },
    /// Chains of short kernels on the gpu device, beside a recorded chain and a CUDA graph (needs nvcc)
    #[cfg(feature = "gpu")]
    Graph {
        /// Leave out the CUDA ports
        #[arg(long)]
        no_cuda: bool,
    },
    /// 10,000 small dependent dispatches on the gpu device
    #[cfg(feature = "gpu")]
    Chain,
    /// A frame that the CPU drew, on its way to a shader by each path
    #[cfg(feature = "gpu")]
    Canvas,
    /// Tables of textures, by their length and by how they are indexed
    #[cfg(feature = "gpu")]
    Tables {
        #[arg(long, value_delimiter = ',', default_value = "cpu,check,gpu")]
        device: Vec<DeviceKind>,
    },
    /// Save glslang's SPIR-V, for a machine that has no glslang
    #[cfg(feature = "gpu")]
    Spirv { folder: PathBuf },
    #[command(hide = true)]
    FirstDispatch,
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    PeakMemory { device: DeviceKind },
}

fn main() -> Result<()> {
    let Arguments { measure, isa, against, chart, options } = Arguments::parse();
    match measure {
        None => cpu::kernels(&options, &isa, against.as_deref(), chart.as_deref()),
        Some(Measure::Scaling) => cpu::scaling(&options),
        Some(Measure::Compile) => compile::latency(&options),
        Some(Measure::Bytecode { folder, device }) => bytecode::kernels(&options, &folder, &device),
        Some(Measure::Empty) => cpu::empty_dispatch(&options),
        Some(Measure::FirstDispatch) => compile::first_dispatch(&options),
        #[cfg(target_os = "linux")]
        Some(Measure::Process { program }) => footprint::process(&options, program.as_deref()),
        #[cfg(target_os = "linux")]
        Some(Measure::Memory) => footprint::memory(&options),
        #[cfg(target_os = "linux")]
        Some(Measure::PeakMemory { device }) => footprint::peak_memory(&options, device),
        #[cfg(target_os = "linux")]
        Some(Measure::Checker(commands)) => checker::speed(&options, &commands),
        #[cfg(target_os = "linux")]
        Some(Measure::CheckerGrowth) => checker_growth::growth(&options),
        #[cfg(feature = "gpu")]
        Some(Measure::Gpu { no_cuda }) => gpu::kernels(&options, !no_cuda),
        #[cfg(feature = "gpu")]
        Some(Measure::Graph { no_cuda }) => gpu::graph(&options, !no_cuda),
        #[cfg(feature = "gpu")]
        Some(Measure::Chain) => gpu::chain(&options),
        #[cfg(feature = "gpu")]
        Some(Measure::Canvas) => canvas::paths(&options),
        #[cfg(feature = "gpu")]
        Some(Measure::Tables { device }) => tables::tables(&options, &device),
        #[cfg(feature = "gpu")]
        Some(Measure::Spirv { folder }) => gpu::write_spirv(&folder),
    }
}
