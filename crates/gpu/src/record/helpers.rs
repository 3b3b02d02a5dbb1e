//! The device's own kernels, and the scratch memory that they work in.

use std::sync::Arc;

use groupshared_backend::{Binding, Buffer, BufferView, Error, Groups, KernelOptions, Result};
use groupshared_hlsl::{Options, Source};
use groupshared_ir::{RegisterClass, Resource};
use smallvec::SmallVec;

use super::{PIECE, RING_ALIGNMENT, Recorder};
use crate::alarm::Alarm;
use crate::buffer::GpuBuffer;
use crate::kernel::GpuKernel;

#[derive(Default)]
pub(super) struct Helpers {
    kernels: [Option<Arc<GpuKernel>>; 3],
    scratch: [Option<Buffer>; 3],
}

#[derive(Clone, Copy, Debug)]
enum Helper {
    CopyBytes,
    CheckArguments,
    Count,
}

/// Commands run in order, so one buffer serves for each use.
#[derive(Clone, Copy)]
pub(super) enum Scratch {
    Transit,
    Pattern,
    Arguments,
}

/// A box of bytes in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Strided<'a> {
    pub buffer: &'a Buffer,
    pub offset: u64,
    pub row_pitch: u32,
    pub slice_pitch: u32,
}

impl<'a> Strided<'a> {
    /// One row, or the same row again and again.
    pub fn row(buffer: &'a Buffer, offset: u64) -> Self {
        Self { buffer, offset, row_pitch: 0, slice_pitch: 0 }
    }

    /// A view that any driver can bind and that holds a box of this size, and the box within it.
    fn view(self, [bytes, rows, slices]: [u32; 3]) -> (BufferView<'a>, [u32; 3]) {
        let Self { buffer, offset, row_pitch, slice_pitch } = self;
        let lead = (offset % 256) as u32;
        let end = lead + bytes + (rows - 1) * row_pitch + (slices - 1) * slice_pitch;
        let (offset, size) = (offset - u64::from(lead), end.next_multiple_of(4).into());
        (
            BufferView { buffer, offset, size, format: None, counter: None },
            [lead, row_pitch, slice_pitch],
        )
    }
}

impl Helpers {
    pub fn release_scratch(&mut self) {
        self.scratch = Default::default();
    }
}

impl Recorder {
    pub(super) fn scratch(&mut self, role: Scratch, size: u64) -> Result<Buffer> {
        let kept = &mut self.helpers.scratch[role as usize];
        match kept {
            Some(buffer) if GpuBuffer::of(buffer).raw.size() >= size => Ok(buffer.clone()),
            _ if size > PIECE => GpuBuffer::create(&self.context, size),
            _ => {
                Ok(kept.insert(GpuBuffer::create(&self.context, size.next_power_of_two())?).clone())
            }
        }
    }

    /// Copies bytes, rows and slices at any alignment, between different buffers. With a `period`,
    /// each row repeats that many bytes, which the source follows with their first three.
    pub(super) fn copy_bytes(
        &mut self,
        from: Strided<'_>,
        to: Strided<'_>,
        size: [u32; 3],
        period: Option<u32>,
    ) -> Result<()> {
        let [bytes, rows, slices] = size;
        let (from, from_box) = from.view([period.map_or(bytes, |period| period + 3), rows, slices]);
        let (to, to_box) = to.view(size);
        let [a, b, c] = from_box;
        let [d, e, f] = to_box;
        let arguments = [a, b, c, period.unwrap_or(u32::MAX), d, e, f, bytes];
        // A row may start anywhere in its first word.
        let groups = [(bytes + 3).div_ceil(4).div_ceil(64), rows, slices];
        self.run_helper(Helper::CopyBytes, from, &[to], &arguments, groups)
    }

    /// Arguments that cannot ask for too much, in a buffer that no dispatch can have bound.
    pub(super) fn checked_arguments(&mut self, buffer: &Buffer, offset: u64) -> Result<Buffer> {
        let checked = self.scratch(Scratch::Arguments, 12)?;
        let (from, [start, ..]) = Strided::row(buffer, offset).view([12, 1, 1]);
        let (to, _) = Strided::row(&checked, 0).view([12, 1, 1]);
        // The dispatch must be in the batch that reads the alarms.
        self.reserve_constants(RING_ALIGNMENT)?;
        let alarms = self.arm_alarms()?;
        let (alarms, _) = Strided::row(&alarms, 0).view([Alarm::BYTES as u32, 1, 1]);
        let arguments = [start, Alarm::TooManyGroups as u32];
        self.run_helper(Helper::CheckArguments, from, &[to, alarms], &arguments, [1; 3])?;
        Ok(checked)
    }

    /// The pipeline, bind group and dynamic offsets that write one more than a word to another.
    pub(super) fn counting_kernel(
        &mut self,
        from: &Buffer,
        to: &Buffer,
    ) -> Result<(wgpu::ComputePipeline, wgpu::BindGroup, Vec<u32>)> {
        let kernel = self.helper(Helper::Count)?;
        let [from, to] = [from, to].map(|word| Strided::row(word, 0).view([4, 1, 1]).0);
        let bindings = helper_bindings(&kernel, from, &[to], &[]);
        let (pipeline, _) = kernel.pipeline(&bindings, Groups::Direct([1; 3]))?;
        let (group, offsets) = self.lasting_group(&kernel, &pipeline, &bindings)?;
        Ok((pipeline.raw.clone(), group, offsets))
    }

    fn run_helper(
        &mut self,
        helper: Helper,
        from: BufferView<'_>,
        to: &[BufferView<'_>],
        arguments: &[u32],
        groups: [u32; 3],
    ) -> Result<()> {
        let kernel = self.helper(helper)?;
        let bindings = helper_bindings(&kernel, from, to, arguments);
        let groups = Groups::Direct(groups);
        let (pipeline, _) = kernel.pipeline(&bindings, groups)?;
        self.dispatch(&kernel, &pipeline, &bindings, &[], groups)
    }

    fn helper(&mut self, helper: Helper) -> Result<Arc<GpuKernel>> {
        let kept = &mut self.helpers.kernels[helper as usize];
        if let Some(kernel) = kept {
            return Ok(kernel.clone());
        }
        let source = Source::from_text("helpers.hlsl", include_str!("helpers.hlsl"));
        let compiled =
            groupshared_hlsl::compile(&source, &Options::default(), Some(&format!("{helper:?}")));
        let module = compiled.map_err(|failure| Error::Internal(failure.to_string()))?.module;
        let kernel = GpuKernel::new(&self.context, module, &KernelOptions::default())?;
        Ok(kept.insert(Arc::new(kernel)).clone())
    }
}

fn helper_bindings<'a>(
    kernel: &GpuKernel,
    from: BufferView<'a>,
    to: &[BufferView<'a>],
    arguments: &'a [u32],
) -> SmallVec<[Binding<'a>; 4]> {
    let bind = |Resource { register, .. }: &Resource| match register.class {
        RegisterClass::Constants => Binding::Constants(bytemuck::cast_slice(arguments)),
        RegisterClass::UnorderedAccess => Binding::Buffer(to[register.index as usize]),
        _ => Binding::Buffer(from),
    };
    kernel.module.resources.as_slice().iter().map(bind).collect()
}
