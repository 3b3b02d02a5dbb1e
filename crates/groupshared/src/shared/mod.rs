//! Textures that the CPU draws into in place.

mod dirty;
mod pixels;
mod pool;
mod upload;

use std::fmt;
use std::sync::{Mutex, PoisonError};

use groupshared_backend::{self as backend, Mapping, MappingKind};

use dirty::DirtySet;
pub use dirty::PixelRect;
pub use pixels::Pixels;
pub use pool::{Frame, FramePool};
use upload::Upload;

use crate::device::named_enum;
use crate::{Device, DeviceKind, Error, Format, Pending, Result, Texture, TextureDesc, lock};

named_enum! {
    /// How the pixels of a [`SharedTexture`] reach a shader.
    SharePath "path" {
        /// `Shared` on unified memory and `Staged` on a discrete card, whose shaders read host
        /// memory slowly; or else the next that the device has.
        Auto "auto",
        /// Shaders read the very memory that the CPU wrote.
        Shared "shared",
        /// The device copies what changed from a mapped buffer into a texture of its own.
        Staged "staged",
        /// What changed goes through a plain texture write. Every device has this.
        Upload "upload",
    }
}

/// What the colour bytes of a [`SharedTexture`] mean. Nothing converts them: a shader reads each
/// byte divided by 255 in either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// sRGB, with its transfer curve.
    Srgb,
    /// sRGB's primaries, in proportion to light.
    LinearSrgb,
}

/// The size, colour space and path of a [`SharedTexture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SharedTextureDesc {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// What the bytes mean.
    pub color_space: ColorSpace,
    /// How they reach a shader.
    pub path: SharePath,
}

impl SharedTextureDesc {
    /// With [`SharePath::Auto`].
    pub const fn new(width: u32, height: u32, color_space: ColorSpace) -> Self {
        Self { width, height, color_space, path: SharePath::Auto }
    }

    /// With this path or none.
    pub const fn with_path(mut self, path: SharePath) -> Self {
        self.path = path;
        self
    }
}

/// A 2D `R8G8B8A8_UNORM` texture that the CPU reads and writes in place.
///
/// Bytes are red, green, blue and alpha in address order, with premultiplied alpha. The first row
/// is the top one. It starts transparent.
///
/// The CPU and the device take turns. [`lock`](Self::lock) borrows it mutably and waits for the
/// device, and a [`Pass`](crate::Pass) that it is bound to borrows it too:
///
/// ```
/// # use groupshared::*;
/// # let device = Device::new(DeviceKind::Check)?;
/// # let source = "RWTexture2D<unorm float4> Image;
/// #     [numthreads(1,1,1)] void main(uint2 at : SV_DispatchThreadID) { Image[at] = Image[at].bgra; }";
/// # let swap_red_and_blue = device.kernel(&Shader::from_source("swap.hlsl", source), "main")?;
/// let mut texture = device.shared_texture(&SharedTextureDesc::new(2, 2, ColorSpace::Srgb))?;
/// texture.lock()?.row_mut(1)[0] = [255, 0, 0, 255];
/// swap_red_and_blue.bind("Image", &texture).dispatch_threads([2, 2, 1])?;
/// assert_eq!(texture.lock()?.row(1)[0], [0, 0, 255, 255]);
/// # Ok::<(), Error>(())
/// ```
///
/// So a shader cannot be started while the CPU draws,
///
/// ```compile_fail,E0502
/// # fn draw(kernel: groupshared::Kernel, mut texture: groupshared::SharedTexture) -> groupshared::Result<()> {
/// let mut pixels = texture.lock()?;
/// kernel.bind("Image", &texture).dispatch([1, 1, 1])?;
/// pixels.bytes_mut().fill(0);
/// # Ok(()) }
/// ```
///
/// not even by a pass that was made earlier,
///
/// ```compile_fail,E0502
/// # fn draw(kernel: groupshared::Kernel, mut texture: groupshared::SharedTexture) -> groupshared::Result<()> {
/// let pass = kernel.bind("Image", &texture).clone();
/// let mut pixels = texture.lock()?;
/// pass.dispatch([1, 1, 1])?;
/// # Ok(()) }
/// ```
///
/// and the bytes cannot outlive the texture.
///
/// ```compile_fail,E0505
/// # fn draw(mut texture: groupshared::SharedTexture) -> groupshared::Result<()> {
/// let mut pixels = texture.lock()?;
/// drop(texture);
/// pixels.bytes_mut().fill(0);
/// # Ok(()) }
/// ```
///
/// Dropping it while a dispatch is in flight is safe: the memory lives until that has finished.
pub struct SharedTexture {
    texture: Texture,
    desc: SharedTextureDesc,
    state: Mutex<State>,
}

struct State {
    mapping: Box<dyn Mapping>,
    turn: Turn,
    /// What the CPU has changed since the device last had it.
    dirty: DirtySet,
    bytes_copied: u64,
}

enum Turn {
    Cpu,
    Device {
        written: bool,
    },
    /// The CPU's, once the fence is ready.
    Returning(Pending<()>),
}

impl Device {
    /// A texture that the CPU can draw into. If the device lacks the path that is asked for,
    /// [`Error::Unsupported`] says why.
    pub fn shared_texture(&self, desc: &SharedTextureDesc) -> Result<SharedTexture> {
        let texture_desc = TextureDesc::d2(desc.width, desc.height, Format::Rgba8Unorm);
        texture_desc.validate(self)?;
        let (path, mapping) = self.map(&texture_desc.to_backend(), desc.path)?;
        Ok(SharedTexture {
            texture: Texture::whole(self, mapping.texture().clone(), texture_desc),
            desc: desc.with_path(path),
            state: Mutex::new(State {
                mapping,
                turn: Turn::Cpu,
                dirty: DirtySet::default(),
                bytes_copied: 0,
            }),
        })
    }

    fn map(
        &self,
        desc: &backend::TextureDesc,
        path: SharePath,
    ) -> Result<(SharePath, Box<dyn Mapping>)> {
        let mapping = match path {
            SharePath::Auto => {
                let is_unified = self.backend().has_unified_memory();
                let best = if is_unified { SharePath::Shared } else { SharePath::Staged };
                return (self.map(desc, best))
                    .or_else(|_| self.map(desc, SharePath::Staged))
                    .or_else(|_| self.map(desc, SharePath::Upload));
            }
            SharePath::Shared => self.backend().create_mapping(desc, MappingKind::Shared),
            SharePath::Staged if self.kind() == DeviceKind::Gpu => {
                self.backend().create_mapping(desc, MappingKind::Staged)
            }
            // To a device in host memory, the heap is a mapped buffer.
            SharePath::Staged | SharePath::Upload => Upload::create(self, desc),
        };
        match mapping {
            Ok(mapping) => Ok((path, mapping)),
            Err(backend::Error::Unsupported(why)) => {
                Err(Error::Unsupported(format!("{} has no {path} path: {why}", self.info())))
            }
            Err(error) => Err(Error::from_backend(error)),
        }
    }
}

impl SharedTexture {
    /// The device that reads it.
    pub fn device(&self) -> &Device {
        self.texture.device()
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.desc.width, self.desc.height]
    }

    /// What the colour bytes mean.
    pub fn color_space(&self) -> ColorSpace {
        self.desc.color_space
    }

    /// How the pixels reach a shader; never [`SharePath::Auto`].
    pub fn path(&self) -> SharePath {
        self.desc.path
    }

    /// Bytes from one row to the next, which the device chose. It may include padding.
    pub fn row_pitch(&self) -> usize {
        lock(&self.state).mapping.row_pitch()
    }

    /// The bytes of pixels copied so far between the CPU's memory and the shaders', both ways.
    /// Changes are copied when the texture is next bound.
    pub fn bytes_copied(&self) -> u64 {
        lock(&self.state).bytes_copied
    }

    /// Borrows the pixels, with whatever shaders wrote to them.
    ///
    /// If the device has had the texture since the last call, this waits for all its earlier
    /// commands. A [`FramePool`] avoids that wait.
    pub fn lock(&mut self) -> Result<Pixels<'_>> {
        self.wait_for_return()?;
        let State { mapping, dirty, .. } =
            self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        let row_pitch = mapping.row_pitch();
        let bytes = mapping.bytes().map_err(Error::from_backend)?;
        Ok(Pixels { bytes, row_pitch, desc: self.desc, dirty })
    }

    /// Queues a copy of the pixels to a texture of the same size with texels of four bytes.
    pub fn copy_to(&self, target: &Texture) -> Result<()> {
        self.hand_to_device(false)?;
        self.texture.copy_to(target)
    }

    /// A command may only use this while `self` is borrowed, and after `hand_to_device`.
    pub(crate) fn texture(&self) -> &Texture {
        &self.texture
    }

    pub(crate) fn hand_to_device(&self, writable: bool) -> Result<()> {
        let state = &mut *lock(&self.state);
        if let Turn::Device { written } = &mut state.turn {
            *written |= writable;
            return Ok(());
        }
        let regions: smallvec::SmallVec<[_; 4]> =
            state.dirty.rects().iter().map(PixelRect::region).collect();
        state.mapping.publish(&regions).map_err(Error::from_backend)?;
        if self.path() != SharePath::Shared {
            state.bytes_copied += 4 * state.dirty.rects().iter().map(PixelRect::area).sum::<u64>();
        }
        state.dirty.clear();
        state.turn = Turn::Device { written: writable };
        Ok(())
    }

    /// Starts the way back to the CPU, and says whether that is complete.
    fn poll_return(&mut self) -> Result<bool> {
        let state = &mut *lock(&self.state);
        if let Turn::Device { written } = state.turn {
            state.mapping.reclaim(written).map_err(Error::from_backend)?;
            state.turn = Turn::Returning(self.device().fence()?);
            if written && self.path() != SharePath::Shared {
                state.bytes_copied += 4 * PixelRect::covering(self.size()).area();
            }
        }
        match &state.turn {
            Turn::Returning(fence) => fence.is_ready(),
            _ => Ok(true),
        }
    }

    fn wait_for_return(&mut self) -> Result<()> {
        self.poll_return()?;
        let turn = &mut lock(&self.state).turn;
        // If the wait fails, the device may still be at work.
        if let Turn::Returning(fence) = std::mem::replace(turn, Turn::Device { written: false }) {
            fence.wait()?;
        }
        *turn = Turn::Cpu;
        Ok(())
    }
}

impl fmt::Debug for SharedTexture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedTexture").field(&self.desc).finish()
    }
}
