//! Showing textures in a window.

mod look;

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

pub use look::{Look, Overlay, Placement};

use crate::error::ensure;
use crate::{
    Buffer, Device, Encoding, Error, Format, Kernel, Null, Result, Shader, SharedTexture, Texture,
};

/// What graphics APIs ask of the rows of a buffer that is copied to a texture.
const ROW_ALIGNMENT: u32 = 256;

trait Window: HasDisplayHandle + HasWindowHandle + Send + Sync {}

impl<W: HasDisplayHandle + HasWindowHandle + Send + Sync> Window for W {}

/// Shows the textures of one device in one window. This needs the cargo feature `present`.
///
/// From a GPU the pixels reach the window with no read-back. From `cpu` and `check` they go to the
/// window system directly, so no graphics driver is needed.
///
/// ```no_run
/// # use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
/// # fn show(
/// #     device: groupshared::Device,
/// #     texture: groupshared::Texture,
/// #     window: std::sync::Arc<impl HasDisplayHandle + HasWindowHandle + Send + Sync + 'static>,
/// # ) -> groupshared::Result<()> {
/// let mut presenter = groupshared::Presenter::new(&device, window, [800, 600])?;
/// // For each frame, after the dispatches that draw it:
/// presenter.present(&texture, None)?;
/// # Ok(()) }
/// ```
pub struct Presenter {
    device: Device,
    surface: Surface,
    size: [u32; 2],
    pixels: Buffer<u32>,
    /// Compiled when first needed, for textures of floats, `uint`s and `int`s.
    kernels: [Option<Kernel>; 3],
}

enum Surface {
    Software(softbuffer::Surface<Arc<dyn Window>, Arc<dyn Window>>),
    #[cfg(feature = "gpu")]
    Gpu(groupshared_gpu::Surface),
}

impl Presenter {
    /// `window` is one of `raw-window-handle` 0.6, such as an `Arc<winit::window::Window>`, and
    /// `size` is its size in physical pixels. A window can have one presenter at a time.
    pub fn new(
        device: &Device,
        window: impl HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
        size: [u32; 2],
    ) -> Result<Self> {
        let surface = Surface::new(device, Arc::new(window))?;
        let pixels = device.zeroed_buffer(0)?;
        Ok(Self { device: device.clone(), surface, size, pixels, kernels: Default::default() })
    }

    /// Tells it the window's new size in physical pixels.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
    }

    /// Shows a 2D texture as earlier commands leave it: as large as fits, and centred on black.
    ///
    /// Values are shown as they are stored, clamped to the range from 0 to 1, or to 255 for
    /// integers. One channel is grey, and alpha is ignored. The `overlay` lies over the window's
    /// top left corner, pixel for pixel. A window that is hidden or has no area is left alone.
    pub fn present(&mut self, texture: &Texture, overlay: Option<&SharedTexture>) -> Result<()> {
        let overlay = overlay.map(|texture| Overlay { texture, origin: [0, 0] });
        self.present_with(texture, &Look::default(), overlay.as_slice())
    }

    /// [Presents](Self::present) a texture in another way, under at most two overlays. The last is
    /// on top.
    pub fn present_with(
        &mut self,
        texture: &Texture,
        look: &Look,
        overlays: &[Overlay<'_>],
    ) -> Result<()> {
        ensure!(overlays.len() <= 2, "a window has two overlays at most, not {}", overlays.len());
        ensure!(look.channel.is_none_or(|channel| channel < 4), "the channels are 0 to 3");
        let [Some(width), Some(height)] = self.size.map(NonZeroU32::new) else { return Ok(()) };
        let pitch = self.compose(texture, look, overlays)?;
        match &mut self.surface {
            Surface::Software(surface) => {
                let pixels = self.pixels.read()?;
                surface.resize(width, height).map_err(unavailable)?;
                let mut target = surface.buffer_mut().map_err(unavailable)?;
                for (to, from) in
                    target.chunks_mut(width.get() as usize).zip(pixels.chunks(pitch as usize / 4))
                {
                    // `softbuffer` wants no alpha.
                    to.iter_mut().zip(from).for_each(|(to, from)| *to = from & 0x00ff_ffff);
                }
                target.present().map_err(unavailable)?;
                // On X11 the frame stays in the connection's queue until something sends it, which
                // not every event loop does. Asking for the next buffer does.
                surface.buffer_mut().map(drop).map_err(unavailable)
            }
            #[cfg(feature = "gpu")]
            Surface::Gpu(surface) => surface
                .present(&self.pixels.view.memory, self.size, pitch)
                .map_err(Error::from_backend),
        }
    }

    /// Where a position in the window lies in a presented `texture`, in texels. It may be outside.
    pub fn texel_at(&self, texture: &Texture, position: [f64; 2]) -> [f64; 2] {
        self.placement(texture).texel_at(position)
    }

    fn placement(&self, texture: &Texture) -> Placement {
        let [width, height, _] = texture.size();
        Placement::fit([width, height], self.size)
    }

    /// Queues the window's pixels into `self.pixels`, and returns the bytes in a row of them.
    fn compose(&mut self, texture: &Texture, look: &Look, overlays: &[Overlay<'_>]) -> Result<u32> {
        let [width, height] = self.size;
        let words = u64::from(width).next_multiple_of(u64::from(ROW_ALIGNMENT / 4));
        let length = usize::try_from(words * u64::from(height)).unwrap_or(usize::MAX);
        if self.pixels.len() != length {
            self.pixels = self.device.zeroed_buffer(length)?;
        }
        let format = texture.format();
        let (index, texel, scale) = match format.encoding() {
            Encoding::Uint => (1, "uint4", 1.0 / 255.0),
            Encoding::Sint => (2, "int4", 1.0 / 255.0),
            _ => (0, "float4", 1.0_f64),
        };
        let kernel = match &mut self.kernels[index] {
            Some(kernel) => kernel,
            empty => {
                let shader = Shader::from_source("compose.hlsl", include_str!("compose.hlsl"));
                empty.insert(self.device.kernel(&shader.define("TEXEL", texel), None)?)
            }
        }
        .clone();
        let stored = format.name().strip_suffix("_SRGB").and_then(Format::from_name);
        let placement = look.placement.unwrap_or_else(|| self.placement(texture));
        let mut pass = kernel.pass();
        for (index, name) in ["Under", "Over"].into_iter().enumerate() {
            let (bound, rect) = match overlays.get(index) {
                Some(&Overlay { texture, origin: [x, y] }) => {
                    let [width, height] = texture.size();
                    (pass.bind(name, texture), [x, y, width, height])
                }
                None => (pass.bind(name, Null), [0; 4]),
            };
            pass = bound.set(&format!("overlays[{index}]"), rect);
        }
        let lone_channel = look.channel.or((format.channel_bits()[1] == 0).then_some(0));
        // A channel that the format lacks stays dark.
        let is_shown =
            |channel: usize| lone_channel.is_some() || format.channel_bits()[channel] != 0;
        let black = |channel| if is_shown(channel) { look.black as f32 } else { 0.0 };
        let [width_in_texels, height_in_texels, _] = texture.size();
        let pitch = 4 * words as u32;
        pass.bind("Picture", &texture.with_format(stored.unwrap_or(format))?)
            .bind("Pixels", &self.pixels)
            .set("windowSize", self.size)
            .set("rowPitch", pitch)
            .set("pictureSize", [width_in_texels, height_in_texels])
            .set("origin", placement.origin)
            .set("texelsPerPixel", placement.texels_per_pixel)
            .set("black", [0, 1, 2].map(black))
            .set("scale", (scale * look.exposure.exp2()) as f32)
            .set("channel", lone_channel.map_or(-1, i32::from))
            .set("encodesSrgb", look.encodes_srgb)
            .set("marksNonFinite", look.marks_non_finite && index == 0)
            .set("hasGrid", look.has_grid)
            .set("outlined", look.outlined.unwrap_or([u32::MAX; 2]))
            .set("backdrop", look.backdrop as f32)
            .set("isRedFirst", self.surface.is_red_first())
            .dispatch_threads([width, height, 1])?;
        Ok(pitch)
    }
}

impl Surface {
    fn new(device: &Device, window: Arc<dyn Window>) -> Result<Self> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = (device.backend() as &dyn std::any::Any).downcast_ref() {
            return groupshared_gpu::Surface::new(gpu, window)
                .map(Self::Gpu)
                .map_err(Error::from_backend);
        }
        #[cfg(not(feature = "gpu"))]
        let _ = device;
        let context = softbuffer::Context::new(window.clone()).map_err(unavailable)?;
        softbuffer::Surface::new(&context, window).map(Self::Software).map_err(unavailable)
    }

    fn is_red_first(&self) -> bool {
        match self {
            Self::Software(_) => false,
            #[cfg(feature = "gpu")]
            Self::Gpu(surface) => surface.is_red_first(),
        }
    }
}

fn unavailable(cause: softbuffer::SoftBufferError) -> Error {
    Error::Unavailable(format!("cannot draw to the window: {cause}"))
}

impl fmt::Debug for Presenter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Presenter").field("device", &self.device).field("size", &self.size).finish()
    }
}
