//! The methods of a context. They find the objects behind their arguments, and pass them on.

use std::ffi::c_void;
use std::sync::Arc;

use super::bindings::Bindings;
use super::slots::{List, WINDOW_ROWS};
use super::{Context, SavedState, Sink};
use crate::abi::*;
use crate::com::{
    Class, Fault, Interface, Object, Out, OutList, OutRef, Owned, Ref, Result, Shared, ensure,
    refuse,
};
use crate::lock;
use crate::query::Query;
use crate::resource::Resource;
use crate::view::{Clear, View};

type Arg<'a, I> = Option<Ref<'a, I>>;
type OutRefs<'a, I> = OutList<'a, Option<Owned<I>>>;

impl Context {
    fn get<T: Class, I: Interface>(
        &self,
        first: u32,
        output: &OutRefs<'_, I>,
        at: impl Fn(&Bindings, usize) -> Option<&Shared<T>>,
    ) -> Result<()> {
        self.with_state(|state| {
            output.fill(|offset| at(&state.bindings, first as usize + offset)?.lend())
        });
        Ok(())
    }
}

fn rgba<T>(values: Option<&[T]>) -> Result<&[T]> {
    values.ok_or_else(|| Fault::invalid("the values are null"))
}

impl ID3D11DeviceContextMethods for Object<Context> {
    fn Map(
        &self,
        resource: Arg<'_, ID3D11Resource>,
        subresource: u32,
        mode: D3D11_MAP,
        flags: u32,
        mapped: Out<'_, D3D11_MAPPED_SUBRESOURCE>,
    ) -> Result<()> {
        mapped.zero_address();
        let resource = self.host().own::<Resource, _>(resource)?;
        resource.check_map(subresource, mode, flags)?;
        ensure!(mapped.is_wanted(), "the output is null");
        self.host().check_present()?;
        mapped.put(self.with_state(|state| match &mut state.sink {
            Sink::Immediate(_) => resource.map(subresource, flags != D3D11_MAP_FLAG_DO_NOT_WAIT),
            Sink::Deferred(recording) => recording.map(resource, mode),
        })?)
    }

    fn Unmap(&self, resource: Arg<'_, ID3D11Resource>, subresource: u32) -> Result<()> {
        let resource = self.host().own::<Resource, _>(resource)?;
        self.with_state(|state| match &mut state.sink {
            Sink::Immediate(_) => resource.unmap(subresource),
            Sink::Deferred(recording) => recording.unmap(resource),
        })
    }

    fn Begin(&self, query: Arg<'_, ID3D11Asynchronous>) -> Result<()> {
        let query = self.host().own::<Query, _>(query)?.share();
        self.submit(move |_| query.begin())
    }

    fn End(&self, query: Arg<'_, ID3D11Asynchronous>) -> Result<()> {
        let query = self.host().own::<Query, _>(query)?.share();
        self.submit(move |_| query.end())
    }

    fn GetData(
        &self,
        query: Arg<'_, ID3D11Asynchronous>,
        data: OutList<'_, u8>,
        size: u32,
        flags: u32,
    ) -> Result<()> {
        if self.is_deferred {
            return Err(Fault::new(DXGI_ERROR_INVALID_CALL, "a deferred context has no results"));
        }
        ensure!(data.len() == size as usize, "the data is null, but has a size");
        ensure!(
            flags <= D3D11_ASYNC_GETDATA_DONOTFLUSH,
            D3D11_MESSAGE_ID_QUERY_GETDATA_INVALID_FLAGS,
            "the flags are unknown"
        );
        self.host().check_present()?;
        self.host().own::<Query, _>(query)?.get_data(&data)
    }

    fn Dispatch(&self, x: u32, y: u32, z: u32) -> Result<()> {
        self.dispatch([x, y, z])
    }

    fn DispatchIndirect(&self, arguments: Arg<'_, ID3D11Buffer>, offset: u32) -> Result<()> {
        self.dispatch_indirect(self.host().own(arguments)?, offset)
    }

    fn CopySubresourceRegion(
        &self,
        target: Arg<'_, ID3D11Resource>,
        target_subresource: u32,
        x: u32,
        y: u32,
        z: u32,
        source: Arg<'_, ID3D11Resource>,
        source_subresource: u32,
        within: Option<&D3D11_BOX>,
    ) -> Result<()> {
        let (target, source) = (self.host().own(target)?, self.host().own(source)?);
        self.copy_region(
            (target, target_subresource, [x, y, z]),
            (source, source_subresource, within),
        )
    }

    fn CopyResource(
        &self,
        target: Arg<'_, ID3D11Resource>,
        source: Arg<'_, ID3D11Resource>,
    ) -> Result<()> {
        let outcome = self.copy_resource(self.host().own(target)?, self.host().own(source)?);
        outcome.map_err(|fault| fault.or_id(D3D11_MESSAGE_ID_COPYRESOURCE_INVALIDSOURCE))
    }

    unsafe fn UpdateSubresource(
        &self,
        target: Arg<'_, ID3D11Resource>,
        subresource: u32,
        within: Option<&D3D11_BOX>,
        pSysMem: *const c_void,
        SysMemPitch: u32,
        SysMemSlicePitch: u32,
    ) -> Result<()> {
        let target = self.host().own::<Resource, _>(target)?;
        let Some(extent) = Context::extent_to_update(target, subresource, within)? else {
            return Ok(());
        };
        let data = D3D11_SUBRESOURCE_DATA { pSysMem, SysMemPitch, SysMemSlicePitch };
        // SAFETY: The caller's data covers the box, for the length of the call.
        self.update(target, extent, unsafe { target.desc.gather(extent, &data) }?)
    }

    fn CopyStructureCount(
        &self,
        target: Arg<'_, ID3D11Buffer>,
        offset: u32,
        view: Arg<'_, ID3D11UnorderedAccessView>,
    ) -> Result<()> {
        self.copy_count(self.host().own(target)?, offset, self.host().own::<View, _>(view)?)
    }

    fn ClearRenderTargetView(
        &self,
        view: Arg<'_, ID3D11RenderTargetView>,
        color: Option<&[f32]>,
    ) -> Result<()> {
        let Some(view) = self.host().own_or_null::<View, _>(view)? else { return Ok(()) };
        self.clear(view, Clear::to_color(view, rgba(color)?, &[])?)
    }

    fn ClearUnorderedAccessViewUint(
        &self,
        view: Arg<'_, ID3D11UnorderedAccessView>,
        values: Option<&[u32]>,
    ) -> Result<()> {
        let view = self.host().own::<View, _>(view)?;
        self.clear(view, Clear::to_bits(view, rgba(values)?)?)
    }

    fn ClearUnorderedAccessViewFloat(
        &self,
        view: Arg<'_, ID3D11UnorderedAccessView>,
        values: Option<&[f32]>,
    ) -> Result<()> {
        let view = self.host().own::<View, _>(view)?;
        self.clear(view, Clear::to_floats(view, rgba(values)?)?)
    }

    fn ResolveSubresource(
        &self,
        target: Arg<'_, ID3D11Resource>,
        target_subresource: u32,
        source: Arg<'_, ID3D11Resource>,
        source_subresource: u32,
        format: DXGI_FORMAT,
    ) -> Result<()> {
        let (target, source) = (self.host().own(target)?, self.host().own(source)?);
        self.resolve((target, target_subresource), (source, source_subresource), format)
    }

    fn GenerateMips(&self, view: Arg<'_, ID3D11ShaderResourceView>) -> Result<()> {
        self.generate_mips(self.host().own::<View, _>(view)?)
    }

    fn ExecuteCommandList(&self, list: Arg<'_, ID3D11CommandList>, restore: BOOL) -> Result<()> {
        self.execute(self.host().own(list)?, restore != 0)
    }

    fn CSSetShaderResources(
        &self,
        first: u32,
        count: u32,
        views: List<'_, ID3D11ShaderResourceView>,
    ) -> Result<()> {
        self.set_srvs(first, count, views)
    }

    fn CSSetUnorderedAccessViews(
        &self,
        first: u32,
        count: u32,
        views: List<'_, ID3D11UnorderedAccessView>,
        initial_counts: Option<&[u32]>,
    ) -> Result<()> {
        self.set_uavs(first, count, views, initial_counts)
    }

    fn CSSetShader(
        &self,
        shader: Arg<'_, ID3D11ComputeShader>,
        _: List<'_, ID3D11ClassInstance>,
        _: u32,
    ) -> Result<()> {
        let shader = self.host().own_or_null(shader)?.map(Object::share);
        self.change_bindings(|bindings| bindings.shader = shader);
        Ok(())
    }

    fn CSSetSamplers(
        &self,
        first: u32,
        count: u32,
        samplers: List<'_, ID3D11SamplerState>,
    ) -> Result<()> {
        self.set_samplers(first, count, samplers)
    }

    fn CSSetConstantBuffers(
        &self,
        first: u32,
        count: u32,
        buffers: List<'_, ID3D11Buffer>,
    ) -> Result<()> {
        self.set_constants(first, count, buffers, None, None)
    }

    fn CSGetShaderResources(
        &self,
        first: u32,
        _: u32,
        views: OutRefs<'_, ID3D11ShaderResourceView>,
    ) -> Result<()> {
        self.get(first, &views, Bindings::srv)
    }

    fn CSGetUnorderedAccessViews(
        &self,
        first: u32,
        _: u32,
        views: OutRefs<'_, ID3D11UnorderedAccessView>,
    ) -> Result<()> {
        self.get(first, &views, Bindings::uav)
    }

    unsafe fn CSGetShader(
        &self,
        shader: OutRef<'_, ID3D11ComputeShader>,
        _: *mut *mut ID3D11ClassInstance,
        instances: Out<'_, u32>,
    ) -> Result<()> {
        instances.zero();
        shader.put(self.with_state(|state| state.bindings.shader.as_ref()?.lend()))
    }

    fn CSGetSamplers(
        &self,
        first: u32,
        _: u32,
        samplers: OutRefs<'_, ID3D11SamplerState>,
    ) -> Result<()> {
        self.get(first, &samplers, |bindings, slot| bindings.samplers.get(slot))
    }

    fn CSGetConstantBuffers(
        &self,
        first: u32,
        _: u32,
        buffers: OutRefs<'_, ID3D11Buffer>,
    ) -> Result<()> {
        self.get(first, &buffers, |bindings, slot| Some(&bindings.constants.get(slot)?.buffer))
    }

    fn ClearState(&self) -> Result<()> {
        // What was bound may end here, and that is better done outside the lock.
        drop(self.with_state(|state| std::mem::take(&mut state.bindings)));
        Ok(())
    }

    fn Flush(&self) -> Result<()> {
        self.with_state(|state| match &mut state.sink {
            Sink::Immediate(executor) => executor.flush(),
            Sink::Deferred(_) => Ok(()),
        })
    }

    fn GetType(&self) -> D3D11_DEVICE_CONTEXT_TYPE {
        if self.is_deferred {
            D3D11_DEVICE_CONTEXT_DEFERRED
        } else {
            D3D11_DEVICE_CONTEXT_IMMEDIATE
        }
    }

    fn GetContextFlags(&self) -> u32 {
        0
    }

    fn FinishCommandList(
        &self,
        restore: BOOL,
        output: OutRef<'_, ID3D11CommandList>,
    ) -> Result<()> {
        let list = self.with_state(|state| {
            let Sink::Deferred(recording) = &mut state.sink else {
                return Err(Fault::new(
                    DXGI_ERROR_INVALID_CALL,
                    "the immediate context makes no command lists",
                ));
            };
            if restore == 0 {
                state.bindings = Arc::default();
            }
            Ok(Object::new(recording.finish(self.host())))
        })?;
        output.set(list.lend());
        Ok(())
    }
}

/// The flags of a copy, and discarding, are promises that allow a driver to do less. None is needed.
impl ID3D11DeviceContext1Methods for Object<Context> {
    fn CopySubresourceRegion1(
        &self,
        target: Arg<'_, ID3D11Resource>,
        target_subresource: u32,
        x: u32,
        y: u32,
        z: u32,
        source: Arg<'_, ID3D11Resource>,
        source_subresource: u32,
        within: Option<&D3D11_BOX>,
        _: u32,
    ) -> Result<()> {
        self.CopySubresourceRegion(
            target,
            target_subresource,
            x,
            y,
            z,
            source,
            source_subresource,
            within,
        )
    }

    unsafe fn UpdateSubresource1(
        &self,
        target: Arg<'_, ID3D11Resource>,
        subresource: u32,
        within: Option<&D3D11_BOX>,
        data: *const c_void,
        row_pitch: u32,
        depth_pitch: u32,
        _: u32,
    ) -> Result<()> {
        // SAFETY: The caller makes the same promise.
        unsafe { self.UpdateSubresource(target, subresource, within, data, row_pitch, depth_pitch) }
    }

    fn DiscardResource(&self, _: Arg<'_, ID3D11Resource>) -> Result<()> {
        Ok(())
    }

    fn DiscardView(&self, _: Arg<'_, ID3D11View>) -> Result<()> {
        Ok(())
    }

    fn DiscardView1(&self, _: Arg<'_, ID3D11View>, _: Option<&[RECT]>, _: u32) -> Result<()> {
        Ok(())
    }

    fn CSSetConstantBuffers1(
        &self,
        first: u32,
        count: u32,
        buffers: List<'_, ID3D11Buffer>,
        first_rows: Option<&[u32]>,
        row_counts: Option<&[u32]>,
    ) -> Result<()> {
        self.set_constants(first, count, buffers, first_rows, row_counts)
    }

    fn CSGetConstantBuffers1(
        &self,
        first: u32,
        count: u32,
        buffers: OutRefs<'_, ID3D11Buffer>,
        first_rows: OutList<'_, u32>,
        row_counts: OutList<'_, u32>,
    ) -> Result<()> {
        self.with_state(|state| {
            let window = |offset| state.bindings.constants.get(first as usize + offset);
            first_rows.fill(|offset| window(offset).map_or(0, |it| it.rows.start));
            row_counts.fill(|offset| window(offset).map_or(WINDOW_ROWS, |it| it.rows.len() as u32));
        });
        self.CSGetConstantBuffers(first, count, buffers)
    }

    fn SwapDeviceContextState(
        &self,
        next: Arg<'_, ID3DDeviceContextState>,
        previous: OutRef<'_, ID3DDeviceContextState>,
    ) -> Result<()> {
        let Some(next) = self.host().own_or_null::<SavedState, _>(next)? else { return Ok(()) };
        if self.is_deferred {
            refuse!("only the immediate context can swap its state");
        }
        let saved = self.with_state(|state| {
            let saved = state
                .saved_in
                .replace(next.share())
                .unwrap_or_else(|| Object::new(SavedState::new(self.host())));
            *lock(&saved.bindings) = std::mem::take(&mut state.bindings);
            state.bindings = std::mem::take(&mut *lock(&next.bindings));
            saved
        });
        previous.set(saved.lend());
        Ok(())
    }

    fn ClearView(
        &self,
        view: Arg<'_, ID3D11View>,
        color: Option<&[f32]>,
        rects: Option<&[RECT]>,
        _: u32,
    ) -> Result<()> {
        let view = self.host().own::<View, _>(view)?;
        self.clear(view, Clear::to_color(view, rgba(color)?, rects.unwrap_or_default())?)
    }
}

/// Direct3D's answers when no capture tool is attached.
impl ID3DUserDefinedAnnotationMethods for Object<Context> {
    fn BeginEvent(&self, _: Option<&[WCHAR]>) -> i32 {
        -1
    }

    fn EndEvent(&self) -> i32 {
        -1
    }

    fn SetMarker(&self, _: Option<&[WCHAR]>) -> Result<()> {
        Ok(())
    }

    fn GetStatus(&self) -> BOOL {
        0
    }
}
