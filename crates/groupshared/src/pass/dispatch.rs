//! The last checks on a pass, and its hand-over to the device.

use groupshared_backend::{self as backend, Binding, Command, Groups};
use smallvec::SmallVec;

use super::Pass;
use super::binding::{Bound, Slot, buffer_binding};
use crate::device::Messages;
use crate::error::ensure;
use crate::reflect::ResourceKind;
use crate::{Buffer, Data, Error, Result, TextureKind};

impl Pass<'_> {
    /// Queues this many groups along each axis. A count of zero runs nothing, and one above 65535,
    /// which Direct3D would refuse, is allowed. `gpu` refuses 2^32 groups or more in all.
    pub fn dispatch(&self, groups: [u32; 3]) -> Result<()> {
        self.validate_for(groups)?;
        if groups.contains(&0) { Ok(()) } else { self.submit(Groups::Direct(groups)) }
    }

    pub(super) fn validate_for(&self, groups: [u32; 3]) -> Result<()> {
        self.validate()?;
        if groups.contains(&0) {
            return Ok(());
        }
        for (count, size) in groups.into_iter().zip(self.kernel.program().group_size()) {
            ensure!(
                u64::from(count) * u64::from(size) <= 1 << 32,
                "{count} groups of {size} threads along one axis overflow SV_DispatchThreadID"
            );
        }
        Ok(())
    }

    /// Queues enough groups for this many threads along each axis. The last group on an axis is
    /// whole, so there may be more.
    pub fn dispatch_threads(&self, threads: [u32; 3]) -> Result<()> {
        let size = self.kernel.program().group_size();
        self.dispatch(std::array::from_fn(|axis| threads[axis].div_ceil(size[axis])))
    }

    /// Queues a dispatch whose three group counts are the first `uint`s of `arguments`, as earlier
    /// commands leave them. A count of zero or above 65535 runs nothing. On `gpu`, 2^32 groups or
    /// more in all fail the next wait or read.
    pub fn dispatch_indirect<T: Data>(&self, arguments: &Buffer<T>) -> Result<()> {
        self.validate()?;
        let (view, device) = (&arguments.view, self.kernel.device());
        let (offset, size) = (view.bytes.start, view.size());
        ensure!(view.device == *device, "the indirect arguments belong to another device");
        ensure!(size >= 12, "indirect arguments take 12 bytes, but the view has {size}");
        ensure!(
            offset.is_multiple_of(4),
            "indirect arguments start at a multiple of 4 bytes, not at {offset}"
        );
        let is_written =
            self.used_slots().iter().zip(self.kernel.resources()).any(|(slot, resource)| {
                matches!(&slot.0, Bound::Buffer(bound) if bound.shares_memory_with(view))
                    && resource.is_writable()
            });
        if is_written {
            // Graphics APIs refuse to read arguments from a buffer that the dispatch can write.
            let copy = device.zeroed_buffer::<u32>(3)?;
            arguments.cast::<u8>()?.slice(..12)?.copy_to(&copy)?;
            return self.submit(Groups::Indirect { buffer: &copy.view.memory, offset: 0 });
        }
        self.submit(Groups::Indirect { buffer: &view.memory, offset })
    }

    fn validate(&self) -> Result<()> {
        if let Some(mistake) = &self.mistake {
            return Err(Error::clone(mistake));
        }
        if self.validated.get().is_none() {
            self.check_complete()?;
            self.check_hazards()?;
            self.make_own_tables()?;
            self.validated.get_or_init(|| ());
        }
        Ok(())
    }

    fn check_complete(&self) -> Result<()> {
        let variables: Vec<_> = (self.used_slots().iter().zip(self.kernel.resources()))
            .filter(|(slot, resource)| matches!(slot.0, Bound::Nothing) && resource.table.is_none())
            .map(|(_, resource)| resource.name.clone())
            .collect();
        if variables.is_empty() { Ok(()) } else { Err(Error::Unbound { variables }) }
    }

    fn check_hazards(&self) -> Result<()> {
        let (slots, resources) = (self.used_slots(), self.kernel.resources());
        let memories =
            slots.iter().enumerate().filter_map(|(at, slot)| Some((memory_of(slot)?, at)));
        let mut memories: SmallVec<[_; 16]> = memories.collect();
        memories.sort_unstable();
        for (at, slot) in slots.iter().enumerate().filter(|&(at, _)| resources[at].is_writable()) {
            let Some(memory) = memory_of(slot) else { continue };
            let sharing = memories[memories.partition_point(|other| other.0 < memory)..].iter();
            for &(_, other) in
                sharing.take_while(|other| other.0 == memory).filter(|other| other.1 != at)
            {
                if let Some(shared) = shared_subresource(slot, &slots[other]) {
                    let (written, other) =
                        (resources[at].name.clone(), resources[other].name.clone());
                    return Err(Error::Hazard { written, other, shared });
                }
            }
        }
        Ok(())
    }

    /// Gives `work` a binding for each slot.
    pub(super) fn with_bindings<T>(&self, work: impl FnOnce(&[Binding]) -> T) -> T {
        let snapshots: SmallVec<[_; 4]> = (self.slots.iter())
            .filter_map(|slot| match &slot.0 {
                Bound::ConstantBuffer(view) => Some(view.snapshot()),
                _ => None,
            })
            .collect();
        let mut snapshots_left = snapshots.iter();
        let mut bindings = SmallVec::<[Binding; 16]>::new();
        for (position, (slot, resource)) in
            self.slots.iter().zip(self.kernel.resources()).enumerate()
        {
            bindings.push(match (&slot.0, &resource.kind) {
                (Bound::Defaults, ResourceKind::Constants { defaults, .. }) => {
                    Binding::Constants(defaults)
                }
                (Bound::Nothing, _) => self.own_table(position),
                (Bound::ConstantBuffer(view), _) => {
                    let contents = snapshots_left.next().expect("each has a snapshot");
                    Binding::Constants(&contents[view.bytes.clone()])
                }
                _ => slot.binding(),
            });
        }
        work(&bindings)
    }

    fn submit(&self, groups: Groups<'_>) -> Result<()> {
        self.with_bindings(|all| self.submit_with(&all[..self.kernel.0.used_count], groups))
    }

    fn submit_with(&self, bindings: &[Binding], groups: Groups<'_>) -> Result<()> {
        let (kernel, device) = (&self.kernel.0.code, self.kernel.device());
        let Some((position, log)) = &self.kernel.0.log else {
            return device.submit(Command::Dispatch { kernel, bindings, groups });
        };
        let log = backend::lock_unless_interrupted(log).map_err(Error::from_backend)?;
        let (before, after) = bindings.split_at(*position);
        let bindings = [before, &[buffer_binding(&log.view)], after].concat();
        let outcome = device.submit(Command::Dispatch { kernel, bindings: &bindings, groups });
        // What a dispatch said before it timed out may say why.
        outcome.and(Messages::collect(device, self.kernel.program().module(), &log))
    }
}

/// The same for all views of one buffer or texture.
fn memory_of(slot: &Slot) -> Option<*const ()> {
    match &slot.0 {
        Bound::Buffer(view) => Some(std::sync::Arc::as_ptr(&view.memory).cast()),
        Bound::Texture(view) => Some(std::sync::Arc::as_ptr(&view.whole.memory).cast()),
        _ => None,
    }
}

/// Names what two bindings have in common. As in Direct3D, a buffer is one subresource.
fn shared_subresource(a: &Slot, b: &Slot) -> Option<String> {
    match (&a.0, &b.0) {
        (Bound::Buffer(a), Bound::Buffer(b)) => {
            a.shares_memory_with(b).then(|| "buffer".to_owned())
        }
        (Bound::Texture(a), Bound::Texture(b)) => a.common_mip(b).map(|mip| {
            let desc = a.whole.desc;
            match (desc.mips, desc.kind == TextureKind::D3 || desc.size[2] == 1) {
                (1, true) => "texture".to_owned(),
                (_, true) => format!("mip {mip}"),
                (_, false) => format!("mip {mip} of slice {}", a.slices.start.max(b.slices.start)),
            }
        }),
        _ => None,
    }
}
