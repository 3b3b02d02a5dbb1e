//! `ID3D11Device1`. With no output, a `Create` method checks its arguments and gives `S_FALSE`.

use super::{Device, choose_level, support};
use crate::abi::*;
use crate::com::{Fault, Interface, Object, Out, OutList, OutRef, Ref, Result, ensure, list};
use crate::context::{Context, SavedState};
use crate::format::Format;
use crate::private_data::private_data_methods;
use crate::query::Query;
use crate::resource::{Desc, Resource};
use crate::sampler::SamplerPlan;
use crate::shader::ComputeShader;
use crate::view::{Role, View, ViewDesc};

fn given<T>(desc: Option<&T>) -> Result<&T> {
    desc.ok_or_else(|| Fault::invalid("the description is null"))
}

impl Device {
    /// # Safety
    /// `data` is null, or has the contents of every subresource.
    unsafe fn create_resource<I: Interface>(
        &self,
        desc: Result<Desc>,
        data: *const D3D11_SUBRESOURCE_DATA,
        output: &OutRef<'_, I>,
    ) -> Result<()> {
        let desc = desc?.validated(self.host.level, !data.is_null())?;
        // SAFETY: As promised.
        let data = unsafe { list(data, desc.subresources() as usize) };
        ensure!(
            data.into_iter().flatten().all(|it| !it.pSysMem.is_null()),
            "the initial data is null"
        );
        self.host.check_present()?;
        output.put_new(|| {
            Resource::new(&self.host, desc, |whole| {
                // SAFETY: As promised.
                data.map(|data| unsafe { desc.gather(whole, &data[whole.subresource as usize]) })
                    .transpose()
            })
        })
    }

    fn create_view<I: Interface>(
        &self,
        role: Role,
        resource: Option<Ref<'_, ID3D11Resource>>,
        desc: Option<ViewDesc>,
        output: &OutRef<'_, I>,
    ) -> Result<()> {
        output.put_new(View::plan(role, self.host.own(resource)?, desc)?)
    }

    fn create_context<I: Interface>(&self, flags: u32, output: &OutRef<'_, I>) -> Result<()> {
        if self.flags & D3D11_CREATE_DEVICE_SINGLETHREADED != 0 {
            return Err(Fault::new(
                DXGI_ERROR_INVALID_CALL,
                "the device is D3D11_CREATE_DEVICE_SINGLETHREADED",
            ));
        }
        ensure!(flags == 0, "there are no flags for a context");
        output.put_new(|| Ok(Context::deferred(&self.host)))
    }
}

macro_rules! create_resource {
    ($method:ident, $desc:ident, $interface:ident, $read:ident, $id:ident) => {
        unsafe fn $method(
            &self,
            desc: Option<&$desc>,
            data: *const D3D11_SUBRESOURCE_DATA,
            output: OutRef<'_, $interface>,
        ) -> Result<()> {
            // SAFETY: The caller makes the same promise.
            unsafe { self.create_resource(given(desc).and_then(Desc::$read), data, &output) }
                .map_err(|fault| fault.or_id($id))
        }
    };
}

macro_rules! create_view {
    ($method:ident, $desc:ident, $interface:ident, $role:ident, $id:ident) => {
        fn $method(
            &self,
            resource: Option<Ref<'_, ID3D11Resource>>,
            desc: Option<&$desc>,
            output: OutRef<'_, $interface>,
        ) -> Result<()> {
            let desc = desc.map(|it| ViewDesc::new(it.Format, it.ViewDimension, &it.Buffer));
            self.create_view(Role::$role, resource, desc, &output).map_err(|fault| fault.or_id($id))
        }
    };
}

impl ID3D11DeviceMethods for Object<Device> {
    create_resource! {
        CreateBuffer, D3D11_BUFFER_DESC, ID3D11Buffer, of_buffer,
        D3D11_MESSAGE_ID_CREATEBUFFER_INVALIDARG_RETURN
    }
    create_resource! {
        CreateTexture1D, D3D11_TEXTURE1D_DESC, ID3D11Texture1D, of_1d,
        D3D11_MESSAGE_ID_CREATETEXTURE1D_INVALIDARG_RETURN
    }
    create_resource! {
        CreateTexture2D, D3D11_TEXTURE2D_DESC, ID3D11Texture2D, of_2d,
        D3D11_MESSAGE_ID_CREATETEXTURE2D_INVALIDARG_RETURN
    }
    create_resource! {
        CreateTexture3D, D3D11_TEXTURE3D_DESC, ID3D11Texture3D, of_3d,
        D3D11_MESSAGE_ID_CREATETEXTURE3D_INVALIDARG_RETURN
    }
    create_view! {
        CreateShaderResourceView, D3D11_SHADER_RESOURCE_VIEW_DESC, ID3D11ShaderResourceView,
        ShaderResource, D3D11_MESSAGE_ID_CREATESHADERRESOURCEVIEW_INVALIDARG_RETURN
    }
    create_view! {
        CreateUnorderedAccessView, D3D11_UNORDERED_ACCESS_VIEW_DESC, ID3D11UnorderedAccessView,
        UnorderedAccess, D3D11_MESSAGE_ID_CREATEUNORDEREDACCESSVIEW_INVALIDARG_RETURN
    }
    create_view! {
        CreateRenderTargetView, D3D11_RENDER_TARGET_VIEW_DESC, ID3D11RenderTargetView,
        RenderTarget, D3D11_MESSAGE_ID_CREATERENDERTARGETVIEW_INVALIDARG_RETURN
    }

    fn CreateComputeShader(
        &self,
        code: Option<&[u8]>,
        _: usize,
        _: Option<Ref<'_, ID3D11ClassLinkage>>,
        output: OutRef<'_, ID3D11ComputeShader>,
    ) -> Result<()> {
        let shader =
            ComputeShader::new(&self.host, code.ok_or(Fault::invalid("the bytecode is null"))?)?;
        output.put_new(|| Ok(shader))
    }

    fn CreateSamplerState(
        &self,
        desc: Option<&D3D11_SAMPLER_DESC>,
        output: OutRef<'_, ID3D11SamplerState>,
    ) -> Result<()> {
        let plan = SamplerPlan::new(*given(desc)?)?;
        if !output.is_wanted() {
            return Err(Fault::quiet(S_FALSE));
        }
        output.put(self.samplers.get(&self.host, plan)?.lend())
    }

    fn CreateQuery(
        &self,
        desc: Option<&D3D11_QUERY_DESC>,
        output: OutRef<'_, ID3D11Query>,
    ) -> Result<()> {
        let desc = given(desc)?;
        Query::check(desc)?;
        output.put_new(|| Ok(Query::new(&self.host, *desc)))
    }

    fn CreateDeferredContext(
        &self,
        flags: u32,
        output: OutRef<'_, ID3D11DeviceContext>,
    ) -> Result<()> {
        self.create_context(flags, &output)
    }

    fn CheckFormatSupport(&self, format: DXGI_FORMAT, flags: Out<'_, u32>) -> Result<()> {
        flags.put(0)?;
        flags.put(support::of_format(&self.host, format)?.0)
    }

    fn CheckMultisampleQualityLevels(
        &self,
        format: DXGI_FORMAT,
        samples: u32,
        levels: Out<'_, u32>,
    ) -> Result<()> {
        ensure!(DXGI_FORMAT_NAMES.iter().any(|named| named.0 == format), "{format} is no format");
        levels
            .put(Format::of(format).map_or(samples == 1, |it| it.suits_samples(samples)).into())?;
        if (1..=32).contains(&samples) { Ok(()) } else { Err(Fault::quiet(E_FAIL)) }
    }

    fn CheckFeatureSupport(
        &self,
        feature: D3D11_FEATURE,
        data: OutList<'_, u8>,
        _: u32,
    ) -> Result<()> {
        support::of_feature(&self.host, feature, &data)
    }

    private_data_methods!(this => this.data);

    fn GetFeatureLevel(&self) -> D3D_FEATURE_LEVEL {
        self.host.level
    }

    fn GetCreationFlags(&self) -> u32 {
        self.flags
    }

    fn GetDeviceRemovedReason(&self) -> Result<()> {
        self.host.check_present()
    }

    fn GetImmediateContext(&self, context: OutRef<'_, ID3D11DeviceContext>) -> Result<()> {
        context.put(self.context.lend())
    }
}

impl ID3D11Device1Methods for Object<Device> {
    fn GetImmediateContext1(&self, context: OutRef<'_, ID3D11DeviceContext1>) -> Result<()> {
        context.put(self.context.lend())
    }

    fn CreateDeferredContext1(
        &self,
        flags: u32,
        output: OutRef<'_, ID3D11DeviceContext1>,
    ) -> Result<()> {
        self.create_context(flags, &output)
    }

    fn CreateDeviceContextState(
        &self,
        _: u32,
        levels: Option<&[D3D_FEATURE_LEVEL]>,
        _: u32,
        _: u32,
        emulated: &GUID,
        level: Out<'_, D3D_FEATURE_LEVEL>,
        output: OutRef<'_, ID3DDeviceContextState>,
    ) -> Result<()> {
        level.zero();
        let levels = levels.unwrap_or_default();
        ensure!(!levels.is_empty(), "no feature levels are given");
        ensure!(ID3D11Device1::LINEAGE.contains(emulated), "only Direct3D 11 can be emulated");
        level.set(choose_level(self.host.device.info(), levels)?);
        output.put_new(|| Ok(SavedState::new(&self.host)))
    }
}
