//! Checks the calls that give the device work, and makes their commands.

use std::sync::Arc;

use groupshared as gs;

use super::recording::CommandList;
use super::{Context, Sink};
use crate::abi::*;
use crate::child::DeviceChild;
use crate::com::{Fault, Object, Reporter, Result, ensure, refuse};
use crate::resource::{Extent, Resource};
use crate::view::{Clear, Contents, View, Window};

impl Context {
    pub(super) fn dispatch(&self, groups: [u32; 3]) -> Result<()> {
        if groups.iter().any(|&count| count > D3D11_CS_DISPATCH_MAX_THREAD_GROUPS_PER_DIMENSION) {
            // Most drivers run it, and so do the devices.
            let fault = Fault::invalid(format!("{groups:?} groups are more than 65535 on an axis"));
            self.host().report(
                "ID3D11DeviceContext::Dispatch",
                &fault.or_id(D3D11_MESSAGE_ID_DEVICE_DISPATCH_THREADGROUPCOUNT_OVERFLOW),
            );
        }
        self.with_state(|state| {
            let bindings = state.bindings.clone();
            state
                .sink
                .submit(move |executor| executor.dispatch(&bindings, |pass| pass.dispatch(groups)))
        })
    }

    pub(super) fn dispatch_indirect(
        &self,
        arguments: &Object<Resource>,
        offset: u32,
    ) -> Result<()> {
        ensure!(
            arguments.desc.has(D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS),
            D3D11_MESSAGE_ID_DEVICE_DISPATCHINDIRECT_INVALID_ARG_BUFFER,
            "{} lacks D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS",
            arguments.child()
        );
        ensure!(
            offset.is_multiple_of(4),
            D3D11_MESSAGE_ID_DEVICE_DISPATCHINDIRECT_OFFSET_UNALIGNED,
            "the offset {offset} is no multiple of 4"
        );
        let extent = arguments.desc.extent_at(0, [offset, 0, 0], [12, 1, 1]);
        let bytes = extent
            .map_err(|it| it.or_id(D3D11_MESSAGE_ID_DEVICE_DISPATCHINDIRECT_OFFSET_OVERFLOW))?
            .range(0);
        let arguments = arguments.share();
        self.with_state(|state| {
            let bindings = state.bindings.clone();
            state.sink.submit(move |executor| {
                let counts = arguments.buffer()?.slice(bytes.clone())?;
                executor.dispatch(&bindings, |pass| pass.dispatch_indirect(&counts))
            })
        })
    }

    pub(super) fn copy_region(
        &self,
        (target, target_subresource, corner): (&Object<Resource>, u32, [u32; 3]),
        (source, source_subresource, within): (&Object<Resource>, u32, Option<&D3D11_BOX>),
    ) -> Result<()> {
        check_copy(target, source)
            .map_err(|it| it.or_id(D3D11_MESSAGE_ID_COPYSUBRESOURCEREGION_INVALIDSOURCE))?;
        let misfits =
            |fault: Fault| fault.or_id(D3D11_MESSAGE_ID_COPYSUBRESOURCEREGION_INVALIDSOURCEBOX);
        let Some(from) = source.desc.extent(source_subresource, within).map_err(misfits)? else {
            return Ok(());
        };
        let to = target.desc.extent_at(target_subresource, corner, from.size).map_err(misfits)?;
        ensure!(
            !(source.desc.is_multisampled()
                || source.desc.binds(D3D11_BIND_DEPTH_STENCIL)
                || target.desc.binds(D3D11_BIND_DEPTH_STENCIL))
                || (from, to)
                    == (
                        source.desc.whole(source_subresource),
                        target.desc.whole(target_subresource)
                    ),
            D3D11_MESSAGE_ID_COPYSUBRESOURCEREGION_INVALIDSOURCEBOX,
            "only whole subresources can be copied to or from a depth target or a multisampled texture"
        );
        let (source, target) = (source.share(), target.share());
        self.submit(move |_| source.copy(from, &target, to))
    }

    pub(super) fn copy_resource(
        &self,
        target: &Object<Resource>,
        source: &Object<Resource>,
    ) -> Result<()> {
        check_copy(target, source)?;
        ensure!(!std::ptr::eq(target, source), "the source is the destination");
        let (from, to) = (source.desc, target.desc);
        ensure!(
            (from.dimension, from.mips, from.slices) == (to.dimension, to.mips, to.slices)
                && (0..from.mips).all(|mip| from.whole(mip) == to.whole(mip)),
            "{} and {} differ in size or in their axes",
            source.child(),
            target.child()
        );
        let (source, target) = (source.share(), target.share());
        self.submit(move |_| {
            (0..from.subresources())
                .try_for_each(|at| source.copy(from.whole(at), &target, to.whole(at)))
        })
    }

    pub(super) fn copy_count(
        &self,
        target: &Object<Resource>,
        offset: u32,
        view: &View,
    ) -> Result<()> {
        let Some(counter) = view.counter() else {
            refuse!(
                D3D11_MESSAGE_ID_COPYSTRUCTURECOUNT_INVALIDSOURCESTATE,
                "{} has no counter",
                view.title()
            );
        };
        ensure!(
            target.desc.is_buffer() && target.desc.usage != D3D11_USAGE_IMMUTABLE,
            D3D11_MESSAGE_ID_COPYSTRUCTURECOUNT_INVALIDDESTINATIONSTATE,
            "{} cannot take a count",
            target.child()
        );
        ensure!(
            offset.is_multiple_of(4),
            D3D11_MESSAGE_ID_COPYSTRUCTURECOUNT_INVALIDOFFSET,
            "the offset {offset} is no multiple of 4"
        );
        let to = target.desc.extent_at(0, [offset, 0, 0], [4, 1, 1]);
        let (to, target) = (
            to.map_err(|it| it.or_id(D3D11_MESSAGE_ID_COPYSTRUCTURECOUNT_LARGEOFFSET))?,
            target.share(),
        );
        self.submit(move |_| target.copy_from_buffer(counter.cast()?, to))
    }

    /// Checks `UpdateSubresource`, and returns what it writes, if anything.
    pub(super) fn extent_to_update(
        target: &Resource,
        subresource: u32,
        within: Option<&D3D11_BOX>,
    ) -> Result<Option<Extent>> {
        ensure!(
            matches!(target.desc.usage, D3D11_USAGE_DEFAULT | D3D11_USAGE_STAGING),
            D3D11_MESSAGE_ID_UPDATESUBRESOURCE_INVALIDDESTINATIONSTATE,
            "{} is immutable or dynamic",
            target.child()
        );
        ensure!(
            !target.desc.is_multisampled(),
            D3D11_MESSAGE_ID_UPDATESUBRESOURCE_INVALIDDESTINATIONSTATE,
            "{} is multisampled",
            target.child()
        );
        let extent = target.desc.extent(subresource, within);
        extent.map_err(|it| it.or_id(D3D11_MESSAGE_ID_UPDATESUBRESOURCE_INVALIDDESTINATIONBOX))
    }

    pub(super) fn update(
        &self,
        target: &Object<Resource>,
        extent: Extent,
        packed: std::borrow::Cow<'_, [u8]>,
    ) -> Result<()> {
        self.with_state(|state| match &mut state.sink {
            Sink::Immediate(_) => target.write(extent, &packed),
            deferred => {
                let (target, packed) = (target.share(), packed.into_owned());
                deferred.submit(move |_| target.write(extent, &packed))
            }
        })
    }

    pub(super) fn clear(&self, view: &Object<View>, clear: Clear) -> Result<()> {
        let view = view.share();
        self.submit(move |_| clear.run(&view))
    }

    pub(super) fn generate_mips(&self, view: &View) -> Result<()> {
        let texture: gs::Texture = match (&view.window, &view.contents) {
            (Window::Texture { format, .. }, Contents::Texture(texture))
                if view.resource.desc.has(D3D11_RESOURCE_MISC_GENERATE_MIPS)
                    && format.suits_mip_generation() =>
            {
                texture.clone()
            }
            _ => refuse!(
                D3D11_MESSAGE_ID_DEVICE_GENERATEMIPS_RESOURCE_INVALID,
                "{} is of integers, or lacks D3D11_RESOURCE_MISC_GENERATE_MIPS",
                view.title()
            ),
        };
        self.submit(move |executor| Ok(executor.mips.generate(&texture)?))
    }

    pub(super) fn execute(&self, list: &Object<CommandList>, restore: bool) -> Result<()> {
        let list = list.share();
        self.with_state(|state| {
            if !restore {
                state.bindings = Arc::default();
            }
            state.sink.submit(move |executor| {
                list.run(executor);
                Ok(())
            })
        })
    }
}

fn check_copy(target: &Resource, source: &Resource) -> Result<()> {
    let (from, to) = (&source.desc, &target.desc);
    ensure!(to.usage != D3D11_USAGE_IMMUTABLE, "{} is immutable", target.child());
    ensure!(
        from.is_buffer() == to.is_buffer(),
        "only one of {} and {} is a buffer",
        source.child(),
        target.child()
    );
    ensure!(
        from.samples.Count == to.samples.Count,
        "{} and {} differ in samples",
        source.child(),
        target.child()
    );
    ensure!(
        from.format.copies_to(to.format),
        "{} cannot be copied to {}",
        from.format.name,
        to.format.name
    );
    Ok(())
}
