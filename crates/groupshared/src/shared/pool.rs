//! Several shared textures in rotation.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use super::{SharedTexture, SharedTextureDesc};
use crate::error::ensure;
use crate::{Device, DeviceKind, Error, Result, lock};

/// [`SharedTexture`]s in rotation, so that the CPU draws one while the device reads others.
///
/// ```
/// # use groupshared::*;
/// # let device = Device::new(DeviceKind::Check)?;
/// # let source = "Texture2D Image; [numthreads(1,1,1)] void main() {}";
/// # let kernel = device.kernel(&Shader::from_source("show.hlsl", source), "main")?;
/// let pool = device.frame_pool(&SharedTextureDesc::new(64, 64, ColorSpace::Srgb), 3)?;
/// for shade in 0..10 {
///     let mut frame = pool.acquire()?;
///     frame.lock()?.bytes_mut().fill(shade);
///     kernel.bind("Image", &frame).dispatch([1, 1, 1])?;
/// }
/// # Ok::<(), Error>(())
/// ```
///
/// A frame holds what it held when it was last dropped, not what the frame before it held; see
/// [`Frame::age`]. Each tracks its own changes. A pass cannot outlive the frame that it uses:
///
/// ```compile_fail,E0505
/// # fn draw(kernel: groupshared::Kernel, pool: groupshared::FramePool) -> groupshared::Result<()> {
/// let frame = pool.acquire()?;
/// let pass = kernel.bind("Image", &frame);
/// drop(frame);
/// pass.dispatch([1, 1, 1])?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct FramePool(Arc<Mutex<Rotation>>);

#[derive(Debug)]
struct Rotation {
    /// In the order in which the device will finish with them, each with the number that it last had.
    returned: VecDeque<(SharedTexture, Option<u64>)>,
    handed_out: u64,
}

/// A [`SharedTexture`] on loan from a [`FramePool`]. Dropping it starts the queued commands, and
/// the pool hands it out again once those have finished.
#[derive(Debug)]
pub struct Frame {
    /// Absent only while being dropped.
    texture: Option<SharedTexture>,
    number: u64,
    age: Option<u64>,
    pool: FramePool,
}

impl Device {
    /// A pool of 1 to 64 shared textures. Three keep both the CPU and a GPU busy.
    pub fn frame_pool(&self, desc: &SharedTextureDesc, frames: usize) -> Result<FramePool> {
        ensure!((1..=64).contains(&frames), "a pool has 1 to 64 frames, not {frames}");
        let returned = (0..frames).map(|_| Ok((self.shared_texture(desc)?, None)));
        let rotation = Rotation { returned: returned.collect::<Result<_>>()?, handed_out: 0 };
        Ok(FramePool(Arc::new(Mutex::new(rotation))))
    }
}

impl FramePool {
    /// The frame that was dropped longest ago, after waiting for the device to finish with it.
    ///
    /// It is an error if the program itself holds every frame, for that wait might never end.
    pub fn acquire(&self) -> Result<Frame> {
        let mut frame = self.take_oldest(&mut lock(&self.0)).ok_or_else(|| {
            Error::Invalid("every frame of the pool is in use; drop one first".to_owned())
        })?;
        frame.wait_for_return()?;
        Ok(frame)
    }

    /// A frame that the device has finished with, if there is one. This never waits.
    pub fn try_acquire(&self) -> Result<Option<Frame>> {
        let mut rotation = lock(&self.0);
        let is_free = rotation.returned.front_mut().map(|(oldest, _)| oldest.poll_return());
        Ok(if is_free.transpose()? == Some(true) { self.take_oldest(&mut rotation) } else { None })
    }

    fn take_oldest(&self, rotation: &mut Rotation) -> Option<Frame> {
        let (texture, last_number) = rotation.returned.pop_front()?;
        let number = rotation.handed_out;
        rotation.handed_out += 1;
        let age = last_number.map(|last| number - last);
        Some(Frame { texture: Some(texture), number, age, pool: self.clone() })
    }
}

impl Frame {
    /// How many frames ago its contents were drawn: 3, in a pool of three that is used in order.
    /// `None` for a frame's first use, when it is transparent.
    ///
    /// To draw only what changes, redraw what has changed in that many frames.
    pub fn age(&self) -> Option<u64> {
        self.age
    }
}

impl Deref for Frame {
    type Target = SharedTexture;

    fn deref(&self) -> &SharedTexture {
        self.texture.as_ref().expect("a frame has its texture until it is dropped")
    }
}

impl DerefMut for Frame {
    fn deref_mut(&mut self) -> &mut SharedTexture {
        self.texture.as_mut().expect("a frame has its texture until it is dropped")
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        if let Some(mut texture) = self.texture.take() {
            // A failure leaves it with the device, so the next `acquire` tries again and reports.
            // Other devices queue nothing, and might wait here for another thread's dispatch.
            if texture.device().kind() == DeviceKind::Gpu {
                texture.poll_return().ok();
            }
            lock(&self.pool.0).returned.push_back((texture, Some(self.number)));
        }
    }
}
