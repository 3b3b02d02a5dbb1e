//! A look at what the CPU compiler made of a kernel.

use crate::{DeviceKind, Error, Kernel, Result};

/// One compilation of a kernel for the `cpu` device, for people to read. The form of the texts and
/// the set of statistics may change in any version.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CpuCode {
    /// What one thread does, after optimisation.
    pub lane_ir: String,
    /// What one core does, in vector registers.
    pub vector_ir: String,
    /// The instructions. For AVX2 and AVX-512 this needs the cargo feature `disassembly`.
    pub machine_code: String,
    /// Counts such as `live_registers`, `spilled_values`, `groupshared_bytes` and `gathers`.
    pub statistics: Vec<(&'static str, u32)>,
}

impl Kernel {
    /// Compiles a kernel of the `cpu` device again, to show its code.
    ///
    /// A kernel with textures, typed buffers or samplers is compiled for each set of formats and
    /// sampler states that it is dispatched with, so it has no code before its first dispatch.
    pub fn cpu_code(&self) -> Result<Vec<CpuCode>> {
        match self.device().kind() {
            #[cfg(feature = "cpu")]
            DeviceKind::Cpu => {
                let reports =
                    groupshared_cpu::inspect(&self.0.code).map_err(Error::from_backend)?;
                Ok(reports.into_iter().map(CpuCode::new).collect())
            }
            other => {
                Err(Error::Invalid(format!("only {} shows its code, not {other}", DeviceKind::Cpu)))
            }
        }
    }
}

#[cfg(feature = "cpu")]
impl CpuCode {
    fn new(report: groupshared_cpu::Report) -> Self {
        let groupshared_cpu::Report { lane_ir, vector_ir, machine_code, statistics } = report;
        macro_rules! named {
            ($($field:ident)*) => {
                vec![$((stringify!($field), statistics.$field)),*]
            };
        }
        let statistics = named!(
            slice_width registers live_registers spilled_values spill_bytes groupshared_bytes
            scratch_bytes gathers scatters atomics code_bytes
        );
        Self { lane_ir, vector_ir, machine_code, statistics }
    }
}
