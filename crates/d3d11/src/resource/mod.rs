//! Buffers and textures.
//!
//! | Resource | In host memory | On the device |
//! |---|---|---|
//! | Default or immutable | | Its contents |
//! | Dynamic | Its contents | Its contents, sent at each `Unmap` |
//! | Staging | Its contents. A copy to it is a read-back, which `Map` waits for | |
//! | Block-compressed | Its blocks | Their texels, for each format in which it has been viewed |

mod blocks;
mod constants;
mod desc;
mod extent;
mod map;
mod mirror;
mod transfer;

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use groupshared as gs;

pub use constants::Constants;
pub use desc::Desc;
pub use extent::{Extent, overlap};
pub use mirror::Mirror;

use crate::abi::*;
use crate::child::{Child, DeviceChild};
use crate::com::{Fault, Interface, Object, Out, Result, faces};
use crate::format::Format;
use crate::host::Host;
use crate::lock;

pub struct Resource {
    child: Child,
    pub desc: Desc,
    /// One for each subresource, or none.
    mirrors: Vec<Mutex<Mirror>>,
    storage: Storage,
    eviction_priority: AtomicU32,
}

/// What the device has of a resource.
enum Storage {
    Nothing,
    Buffer(gs::Buffer),
    Constants(Constants),
    Texture(gs::Texture),
    /// Locked before any mirror.
    Decoded(Mutex<Vec<(&'static Format, gs::Texture)>>),
}

faces!(Resource: ID3D11Buffer, ID3D11Texture1D, ID3D11Texture2D, ID3D11Texture3D);

impl Resource {
    /// `desc` has been validated. `contents` gives each subresource tightly packed, or nothing.
    pub fn new<'a>(
        host: &Arc<Host>,
        desc: Desc,
        contents: impl Fn(Extent) -> Result<Option<Cow<'a, [u8]>>>,
    ) -> Result<Self> {
        let wholes = (0..desc.subresources()).map(|subresource| desc.whole(subresource));
        let units: u64 =
            wholes.clone().map(|it| it.size.map(u64::from).iter().product::<u64>()).sum();
        let size = units * u64::from(desc.samples.Count * desc.format.unit_bytes);
        let limit = if desc.is_buffer() { gs::Limit::BufferBytes } else { gs::Limit::TextureBytes };
        let most = host.device.info().limit(limit);
        if size > most {
            return Err(Fault::ours(
                E_OUTOFMEMORY,
                format!("{size} bytes are past the device's {limit} limit of {most}"),
            ));
        }
        let storage = match desc {
            Desc { usage: D3D11_USAGE_STAGING, .. } => Storage::Nothing,
            Desc { bind: D3D11_BIND_CONSTANT_BUFFER, .. } => {
                Storage::Constants(Constants::new(size as usize))
            }
            _ if desc.is_buffer() => Storage::Buffer(host.device.zeroed_buffer(size as usize)?),
            _ if desc.format.is_compressed() => Storage::Decoded(Mutex::default()),
            _ => Storage::Texture(host.device.texture(&desc.for_device(desc.format.stored))?),
        };
        let mirrored =
            if desc.access != 0 || desc.format.is_compressed() { desc.subresources() } else { 0 };
        let resource = Self {
            child: Child::new(host, if desc.is_buffer() { "buffer" } else { "texture" }),
            desc,
            mirrors: (0..mirrored)
                .map(|it| Mirror::new(&desc, it).map(Mutex::new))
                .collect::<Result<_>>()?,
            storage,
            eviction_priority: AtomicU32::new(0),
        };
        for whole in wholes {
            if let Some(packed) = contents(whole)? {
                resource.write(whole, &packed)?;
            }
        }
        Ok(resource)
    }

    pub fn constants(&self) -> Option<&Constants> {
        match &self.storage {
            Storage::Constants(constants) => Some(constants),
            _ => None,
        }
    }

    /// The bytes, on the device.
    pub fn buffer(&self) -> Result<&gs::Buffer> {
        match &self.storage {
            Storage::Buffer(buffer) => Ok(buffer),
            Storage::Constants(constants) => Ok(constants.move_to(&self.child.host.device)?),
            _ => {
                Err(Fault::invalid(format!("{} is no buffer that the device can read", self.child)))
            }
        }
    }

    /// The texels, on the device, as a view in this format sees them.
    pub fn texture(&self, format: &'static Format) -> Result<gs::Texture> {
        match &self.storage {
            Storage::Texture(texture) => Ok(texture.with_format(format.stored)?),
            Storage::Decoded(decoded) => {
                let mut decoded = lock(decoded);
                if let Some((_, texture)) = decoded.iter().find(|it| it.0.id == format.id) {
                    return Ok(texture.clone());
                }
                let texture =
                    self.child.host.device.texture(&self.desc.for_device(format.stored))?;
                for (subresource, mirror) in (0..).zip(&self.mirrors) {
                    let (whole, mut mirror) = (self.desc.whole(subresource), lock(mirror));
                    // `Unmap` will decode it.
                    if !mirror.is_mapped {
                        self.decode(format, &texture, whole, &mirror.read(whole)?)?;
                    }
                }
                decoded.push((format, texture.clone()));
                Ok(texture)
            }
            _ => Err(Fault::invalid(format!(
                "{} is no texture that the device can read",
                self.child
            ))),
        }
    }
}

impl DeviceChild for Resource {
    fn child(&self) -> &Child {
        &self.child
    }

    fn is(&self, iid: &GUID) -> bool {
        let lineage = match self.desc.dimension {
            D3D11_RESOURCE_DIMENSION_BUFFER => ID3D11Buffer::LINEAGE,
            D3D11_RESOURCE_DIMENSION_TEXTURE1D => ID3D11Texture1D::LINEAGE,
            D3D11_RESOURCE_DIMENSION_TEXTURE2D => ID3D11Texture2D::LINEAGE,
            _ => ID3D11Texture3D::LINEAGE,
        };
        lineage[0] == *iid
    }
}

impl ID3D11ResourceMethods for Object<Resource> {
    fn GetType(&self, dimension: Out<'_, D3D11_RESOURCE_DIMENSION>) -> Result<()> {
        dimension.put(self.desc.dimension)
    }

    fn SetEvictionPriority(&self, priority: u32) -> Result<()> {
        self.eviction_priority.store(priority, Relaxed);
        Ok(())
    }

    fn GetEvictionPriority(&self) -> u32 {
        self.eviction_priority.load(Relaxed)
    }
}

/// Implements `GetDesc`, given the fields that only this description has.
macro_rules! get_desc {
    ($methods:ident, $desc:ident => $output:ident { $($field:ident: $value:expr),+ }) => {
        impl $methods for Object<Resource> {
            fn GetDesc(&self, output: Out<'_, $output>) -> Result<()> {
                let $desc = &self.desc;
                output.put($output {
                    $($field: $value,)+
                    Usage: $desc.usage,
                    BindFlags: $desc.bind,
                    CPUAccessFlags: $desc.access,
                    MiscFlags: $desc.misc,
                })
            }
        }
    };
}

get_desc!(ID3D11BufferMethods, it => D3D11_BUFFER_DESC { ByteWidth: it.size[0], StructureByteStride: it.stride });
get_desc!(ID3D11Texture1DMethods, it => D3D11_TEXTURE1D_DESC {
    Width: it.size[0], MipLevels: it.mips, ArraySize: it.slices, Format: it.format.id
});
get_desc!(ID3D11Texture2DMethods, it => D3D11_TEXTURE2D_DESC {
    Width: it.size[0], Height: it.size[1], MipLevels: it.mips, ArraySize: it.slices,
    Format: it.format.id, SampleDesc: it.samples
});
get_desc!(ID3D11Texture3DMethods, it => D3D11_TEXTURE3D_DESC {
    Width: it.size[0], Height: it.size[1], Depth: it.size[2], MipLevels: it.mips, Format: it.format.id
});
