//! Swap chains. One texture is the back buffer of every frame, since presenting takes a copy.

use std::sync::{Arc, Mutex};

use groupshared as gs;

use super::window::Window;
use crate::abi::*;
use crate::child::DeviceChild;
use crate::com::{Class, Fault, Object, Out, OutRef, Owned, Ref, Reporter, Result, Shared, faces};
use crate::format::Format;
use crate::host::Host;
use crate::lock;
use crate::private_data::{PrivateData, private_data_methods};
use crate::resource::{Desc, Resource};

pub struct SwapChain {
    data: PrivateData,
    host: Arc<Host>,
    factory: Owned<IUnknown>,
    window: Window,
    state: Mutex<State>,
}

struct State {
    desc: DXGI_SWAP_CHAIN_DESC,
    back_buffer: Shared<Resource>,
    presenter: Option<gs::Presenter>,
    presents: u32,
}

faces!(SwapChain: IDXGISwapChain1);

fn invalid_call(text: impl Into<String>) -> Fault {
    Fault::new(DXGI_ERROR_INVALID_CALL, text)
}

fn no_full_screen() -> Fault {
    Fault::ours(DXGI_ERROR_NOT_CURRENTLY_AVAILABLE, "exclusive full screen is not implemented")
}

impl SwapChain {
    pub fn new(
        host: &Arc<Host>,
        factory: Owned<IUnknown>,
        mut desc: DXGI_SWAP_CHAIN_DESC,
    ) -> Result<Self> {
        // SAFETY: The program keeps its window for as long as the swap chain.
        let window = unsafe { Window::new(desc.OutputWindow) }
            .ok_or_else(|| invalid_call("the window is null"))?;
        if desc.Windowed == 0 {
            return Err(no_full_screen());
        }
        let back_buffer = back_buffer(host, window, &mut desc)?;
        let presenter = window
            .is_shown()
            .then(|| gs::Presenter::new(&host.device, window, window.size()))
            .transpose()?;
        let state = Mutex::new(State { desc, back_buffer, presenter, presents: 0 });
        Ok(Self { data: PrivateData::default(), host: host.clone(), factory, window, state })
    }
}

/// Also fills in the size, if that is left to the window.
fn back_buffer(
    host: &Arc<Host>,
    window: Window,
    desc: &mut DXGI_SWAP_CHAIN_DESC,
) -> Result<Shared<Resource>> {
    let is_flipped =
        matches!(desc.SwapEffect, DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL | DXGI_SWAP_EFFECT_FLIP_DISCARD);
    let least = if is_flipped { 2 } else { 1 };
    if !(least..=DXGI_MAX_SWAP_CHAIN_BUFFERS).contains(&desc.BufferCount) {
        return Err(invalid_call(format!("this swap effect takes {least} to 16 buffers")));
    }
    let mode = &mut desc.BufferDesc;
    let format = Format::of(mode.Format)?;
    if !format.suits_swap_chains() {
        return Err(Fault::ours(E_INVALIDARG, format!("{} cannot be presented", format.name)));
    } else if is_flipped && format.is_srgb() {
        return Err(invalid_call("a flip model takes no sRGB format; make its views sRGB instead"));
    }
    for (side, of_window) in [&mut mode.Width, &mut mode.Height].into_iter().zip(window.size()) {
        if *side == 0 {
            *side = if of_window == 0 { 8 } else { of_window };
        }
    }
    let binds = [
        (DXGI_USAGE_SHADER_INPUT, D3D11_BIND_SHADER_RESOURCE),
        (DXGI_USAGE_RENDER_TARGET_OUTPUT, D3D11_BIND_RENDER_TARGET),
        (DXGI_USAGE_UNORDERED_ACCESS, D3D11_BIND_UNORDERED_ACCESS),
    ];
    if desc.SampleDesc.Count > 1 {
        return Err(Fault::ours(
            DXGI_ERROR_INVALID_CALL,
            "multisampled swap chains are not implemented",
        ));
    }
    let texture = Desc::of_2d(&D3D11_TEXTURE2D_DESC {
        Width: mode.Width,
        Height: mode.Height,
        MipLevels: 1,
        ArraySize: 1,
        Format: mode.Format,
        SampleDesc: desc.SampleDesc,
        BindFlags: binds.iter().filter(|it| desc.BufferUsage & it.0 != 0).map(|it| it.1).sum(),
        ..Default::default()
    });
    let texture =
        texture.and_then(|it| Desc { is_back_buffer: true, ..it }.validated(host.level, false));
    let texture = texture.map_err(|fault| Fault { code: DXGI_ERROR_INVALID_CALL, ..fault })?;
    let back_buffer = Resource::new(host, texture, |_| Ok(None))?;
    back_buffer.child().data.set(&WKPDID_D3DDebugObjectName, Some(b"back buffer"))?;
    Ok(Object::new(back_buffer))
}

impl Class for SwapChain {
    fn owner(&self) -> Option<Owned<IUnknown>> {
        self.host.owner()
    }

    fn reporter(&self) -> &dyn Reporter {
        &*self.host
    }
}

impl IDXGIObjectMethods for Object<SwapChain> {
    private_data_methods!(this => this.data);

    fn GetParent(&self, iid: &GUID, parent: OutRef<'_, IUnknown>) -> Result<()> {
        parent.put_queried(&self.factory, iid)
    }
}

impl IDXGIDeviceSubObjectMethods for Object<SwapChain> {
    fn GetDevice(&self, iid: &GUID, device: OutRef<'_, IUnknown>) -> Result<()> {
        device.put_queried(&self.host.owner().ok_or(Fault::quiet(E_FAIL))?, iid)
    }
}

impl IDXGISwapChainMethods for Object<SwapChain> {
    fn Present(&self, sync_interval: u32, flags: u32) -> Result<()> {
        if sync_interval > 4 {
            return Err(invalid_call("the sync interval goes from 0 to 4"));
        }
        self.host.check_present()?;
        if flags & DXGI_PRESENT_TEST != 0 {
            return Ok(());
        }
        let State { back_buffer, presenter, presents, .. } = &mut *lock(&self.state);
        if let Some(presenter) = presenter {
            presenter.resize(self.window.size());
            presenter.present(&back_buffer.texture(back_buffer.desc.format)?, None)?;
        }
        *presents = presents.wrapping_add(1);
        Ok(self.host.device.flush()?)
    }

    fn GetBuffer(&self, index: u32, iid: &GUID, buffer: OutRef<'_, IUnknown>) -> Result<()> {
        if index > 0 {
            return Err(Fault::ours(DXGI_ERROR_INVALID_CALL, "only buffer 0 can be had"));
        }
        buffer.put_queried(&*lock(&self.state).back_buffer, iid)
    }

    fn SetFullscreenState(&self, fullscreen: BOOL, _: Option<Ref<'_, IDXGIOutput>>) -> Result<()> {
        if fullscreen == 0 { Ok(()) } else { Err(no_full_screen()) }
    }

    fn GetFullscreenState(
        &self,
        fullscreen: Out<'_, BOOL>,
        _: OutRef<'_, IDXGIOutput>,
    ) -> Result<()> {
        fullscreen.zero();
        Ok(())
    }

    fn GetDesc(&self, desc: Out<'_, DXGI_SWAP_CHAIN_DESC>) -> Result<()> {
        desc.put(lock(&self.state).desc)
    }

    fn ResizeBuffers(
        &self,
        count: u32,
        Width: u32,
        Height: u32,
        format: DXGI_FORMAT,
        Flags: u32,
    ) -> Result<()> {
        let mut state = lock(&self.state);
        if state.back_buffer.is_held_by_others() {
            return Err(invalid_call("the back buffer, or a view of it, is still held or bound"));
        }
        let old = state.desc;
        let Format = if format == DXGI_FORMAT_UNKNOWN { old.BufferDesc.Format } else { format };
        let mut desc = DXGI_SWAP_CHAIN_DESC {
            BufferDesc: DXGI_MODE_DESC { Width, Height, Format, ..old.BufferDesc },
            BufferCount: if count == 0 { old.BufferCount } else { count },
            Flags,
            ..old
        };
        state.back_buffer = back_buffer(&self.host, self.window, &mut desc)?;
        state.desc = desc;
        Ok(())
    }

    fn GetLastPresentCount(&self, count: Out<'_, u32>) -> Result<()> {
        count.put(lock(&self.state).presents)
    }
}

impl IDXGISwapChain1Methods for Object<SwapChain> {
    fn GetDesc1(&self, desc: Out<'_, DXGI_SWAP_CHAIN_DESC1>) -> Result<()> {
        let DXGI_SWAP_CHAIN_DESC {
            BufferDesc,
            SampleDesc,
            BufferUsage,
            BufferCount,
            SwapEffect,
            Flags,
            ..
        } = lock(&self.state).desc;
        let DXGI_MODE_DESC { Width, Height, Format, .. } = BufferDesc;
        desc.put(DXGI_SWAP_CHAIN_DESC1 {
            Width,
            Height,
            Format,
            SampleDesc,
            BufferUsage,
            BufferCount,
            SwapEffect,
            Flags,
            Scaling: DXGI_SCALING_ASPECT_RATIO_STRETCH,
            AlphaMode: DXGI_ALPHA_MODE_IGNORE,
            Stereo: 0,
        })
    }

    fn GetFullscreenDesc(&self, desc: Out<'_, DXGI_SWAP_CHAIN_FULLSCREEN_DESC>) -> Result<()> {
        desc.put(DXGI_SWAP_CHAIN_FULLSCREEN_DESC { Windowed: 1, ..Default::default() })
    }

    fn GetHwnd(&self, window: Out<'_, HWND>) -> Result<()> {
        window.put(lock(&self.state).desc.OutputWindow)
    }

    /// The parameters tell what has changed. All of the buffer is shown anyway.
    fn Present1(
        &self,
        sync_interval: u32,
        flags: u32,
        _: Option<&DXGI_PRESENT_PARAMETERS>,
    ) -> Result<()> {
        self.Present(sync_interval, flags)
    }
}
