//! One description for every kind of view, and Direct3D's rules for it.

use std::ops::Range;

use crate::abi::*;
use crate::com::{Result, ensure, refuse};
use crate::format::Format;
use crate::resource::Desc;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    ShaderResource,
    UnorderedAccess,
    RenderTarget,
}

/// The three kinds of view number their dimensions alike, and start their unions alike.
#[derive(Clone, Copy)]
pub struct ViewDesc {
    pub format: DXGI_FORMAT,
    pub dimension: D3D_SRV_DIMENSION,
    /// The union. Only the words that the dimension has may be looked at.
    pub words: [u32; 4],
}

/// What a view sees of its resource.
pub enum Window {
    Buffer {
        bytes: Range<usize>,
        elements: Elements,
    },
    /// For a 3D texture, `slices` are of its depth.
    Texture {
        mips: Range<u32>,
        slices: Range<u32>,
        format: &'static Format,
    },
}

#[derive(Clone, Copy)]
pub enum Elements {
    Typed(&'static Format),
    Raw,
    /// `counter` is the flag for appending or for counting, or zero.
    Structured {
        stride: u32,
        counter: u32,
    },
}

/// Asks for all that is left.
const REST: u32 = u32::MAX;

impl ViewDesc {
    pub fn new(format: DXGI_FORMAT, dimension: u32, union: &[u32]) -> Self {
        Self {
            format,
            dimension,
            words: std::array::from_fn(|at| union.get(at).copied().unwrap_or(0)),
        }
    }

    /// What a null description stands for.
    pub fn of_whole(role: Role, resource: &Desc) -> Result<Self> {
        let is_read = role == Role::ShaderResource;
        let is_cube = is_read && resource.has(D3D11_RESOURCE_MISC_TEXTURECUBE);
        let dimension = match (resource.dimension, resource.slices) {
            (D3D11_RESOURCE_DIMENSION_BUFFER, _) => {
                ensure!(
                    resource.stride != 0,
                    "a view of a buffer that is not structured needs a description"
                );
                let count = resource.size[0] / resource.stride;
                return Ok(Self::new(DXGI_FORMAT_UNKNOWN, D3D_SRV_DIMENSION_BUFFER, &[0, count]));
            }
            (D3D11_RESOURCE_DIMENSION_TEXTURE1D, 1) => D3D_SRV_DIMENSION_TEXTURE1D,
            (D3D11_RESOURCE_DIMENSION_TEXTURE1D, _) => D3D_SRV_DIMENSION_TEXTURE1DARRAY,
            (D3D11_RESOURCE_DIMENSION_TEXTURE3D, _) => D3D_SRV_DIMENSION_TEXTURE3D,
            (_, 1) if resource.is_multisampled() => D3D_SRV_DIMENSION_TEXTURE2DMS,
            _ if resource.is_multisampled() => {
                return Ok(Self::new(
                    DXGI_FORMAT_UNKNOWN,
                    D3D_SRV_DIMENSION_TEXTURE2DMSARRAY,
                    &[0, REST],
                ));
            }
            (_, 1) => D3D_SRV_DIMENSION_TEXTURE2D,
            (_, 6..12) if is_cube => D3D_SRV_DIMENSION_TEXTURECUBE,
            _ if is_cube => D3D_SRV_DIMENSION_TEXTURECUBEARRAY,
            _ => D3D_SRV_DIMENSION_TEXTURE2DARRAY,
        };
        let union: &[u32] = if is_read { &[0, REST, 0, REST] } else { &[0, 0, REST] };
        Ok(Self::new(DXGI_FORMAT_UNKNOWN, dimension, union))
    }

    /// Checks it, and replaces what it leaves open with what `GetDesc` gives.
    pub fn resolve(&mut self, role: Role, resource: &Desc) -> Result<Window> {
        let (bind, flag) = match role {
            Role::ShaderResource => (D3D11_BIND_SHADER_RESOURCE, "SHADER_RESOURCE"),
            Role::UnorderedAccess => (D3D11_BIND_UNORDERED_ACCESS, "UNORDERED_ACCESS"),
            Role::RenderTarget => (D3D11_BIND_RENDER_TARGET, "RENDER_TARGET"),
        };
        ensure!(resource.binds(bind), "the resource lacks D3D11_BIND_{flag}");
        ensure!(
            self.suits(role, resource),
            "the ViewDimension {} does not suit the resource",
            self.dimension
        );
        if resource.is_buffer() {
            return self.resolve_buffer(role, resource);
        }
        let format = self.resolve_format(role, resource)?;
        let (mips, slices) = self.resolve_subresources(role, resource)?;
        Ok(Window::Texture { mips, slices, format })
    }

    fn suits(&self, role: Role, resource: &Desc) -> bool {
        let is_read = role == Role::ShaderResource;
        resource.dimension
            == match self.dimension {
                D3D_SRV_DIMENSION_BUFFER => D3D11_RESOURCE_DIMENSION_BUFFER,
                D3D_SRV_DIMENSION_BUFFEREX if is_read => D3D11_RESOURCE_DIMENSION_BUFFER,
                D3D_SRV_DIMENSION_TEXTURE1D | D3D_SRV_DIMENSION_TEXTURE1DARRAY => {
                    D3D11_RESOURCE_DIMENSION_TEXTURE1D
                }
                D3D_SRV_DIMENSION_TEXTURE2D | D3D_SRV_DIMENSION_TEXTURE2DARRAY
                    if !resource.is_multisampled() =>
                {
                    D3D11_RESOURCE_DIMENSION_TEXTURE2D
                }
                D3D_SRV_DIMENSION_TEXTURE2DMS | D3D_SRV_DIMENSION_TEXTURE2DMSARRAY
                    if role != Role::UnorderedAccess =>
                {
                    D3D11_RESOURCE_DIMENSION_TEXTURE2D
                }
                D3D_SRV_DIMENSION_TEXTURECUBE | D3D_SRV_DIMENSION_TEXTURECUBEARRAY
                    if is_read && resource.has(D3D11_RESOURCE_MISC_TEXTURECUBE) =>
                {
                    D3D11_RESOURCE_DIMENSION_TEXTURE2D
                }
                D3D_SRV_DIMENSION_TEXTURE3D => D3D11_RESOURCE_DIMENSION_TEXTURE3D,
                _ => return false,
            }
    }

    fn resolve_buffer(&mut self, role: Role, resource: &Desc) -> Result<Window> {
        const COUNTERS: u32 = D3D11_BUFFER_UAV_FLAG_APPEND | D3D11_BUFFER_UAV_FLAG_COUNTER;
        let has_flags =
            role == Role::UnorderedAccess || self.dimension == D3D_SRV_DIMENSION_BUFFEREX;
        let [first, count, flags] =
            [self.words[0], self.words[1], if has_flags { self.words[2] } else { 0 }];
        self.words = [first, count, flags, 0];
        let (elements, size) = match (flags, resource.stride) {
            (D3D11_BUFFER_UAV_FLAG_RAW, _) => {
                ensure!(
                    resource.has(D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS),
                    "the buffer lacks D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS"
                );
                ensure!(
                    self.format == DXGI_FORMAT_R32_TYPELESS,
                    "a raw view is of DXGI_FORMAT_R32_TYPELESS"
                );
                ensure!(
                    first.is_multiple_of(4),
                    "a raw view starts at a multiple of 4 elements, not at {first}"
                );
                (Elements::Raw, 4)
            }
            (0, 0) => {
                let format = Format::of(self.format)?;
                let suits = format.suits_buffers()
                    && (role != Role::UnorderedAccess || format.suits_uavs());
                ensure!(suits, "this view of a buffer cannot be of {}", format.name);
                (Elements::Typed(format), format.unit_bytes)
            }
            (0 | D3D11_BUFFER_UAV_FLAG_APPEND | D3D11_BUFFER_UAV_FLAG_COUNTER, stride @ 1..)
                if flags & COUNTERS == 0 || role == Role::UnorderedAccess =>
            {
                ensure!(
                    self.format == DXGI_FORMAT_UNKNOWN,
                    "a view of a structured buffer is of DXGI_FORMAT_UNKNOWN"
                );
                (Elements::Structured { stride, counter: flags }, stride)
            }
            _ => refuse!("the flags {flags:#x} do not suit the view or its buffer"),
        };
        ensure!(count != REST, "the number of elements must be given");
        let range = part(first, count, resource.size[0] / size, "elements")?;
        Ok(Window::Buffer {
            bytes: (range.start * size) as usize..(range.end * size) as usize,
            elements,
        })
    }

    fn resolve_format(&mut self, role: Role, resource: &Desc) -> Result<&'static Format> {
        let own = resource.format;
        if self.format == DXGI_FORMAT_UNKNOWN {
            self.format = own.id;
        }
        let format = Format::of(self.format)?;
        ensure!(format.is_viewable(), "a view cannot be of {}", format.name);
        // So that a shader can read and write packed texels in place.
        let is_as_words = role == Role::UnorderedAccess
            && own.unit_bytes == 4
            && matches!(
                format.id,
                DXGI_FORMAT_R32_UINT | DXGI_FORMAT_R32_SINT | DXGI_FORMAT_R32_FLOAT
            );
        let is_cast = own.is_typeless() && (format.is_related_to(own) || is_as_words)
            || resource.is_back_buffer && format.is_related_to(own);
        ensure!(
            format.id == own.id || is_cast,
            "a texture of {} cannot be viewed as {}",
            own.name,
            format.name
        );
        ensure!(
            role != Role::UnorderedAccess || format.suits_uavs(),
            "a shader cannot write {}",
            format.name
        );
        Ok(format)
    }

    fn resolve_subresources(
        &mut self,
        role: Role,
        resource: &Desc,
    ) -> Result<(Range<u32>, Range<u32>)> {
        let is_read = role == Role::ShaderResource;
        let is_multisampled = matches!(
            self.dimension,
            D3D_SRV_DIMENSION_TEXTURE2DMS | D3D_SRV_DIMENSION_TEXTURE2DMSARRAY
        );
        let (given, mut resolved) = (self.words, Vec::new());
        let mips = match (is_multisampled, is_read) {
            (true, _) => 0..1,
            (false, true) => part(given[0], given[1], resource.mips, "mips")?,
            (false, false) => part(given[0], 1, resource.mips, "mips")?,
        };
        if !is_multisampled {
            resolved.push(mips.start);
            resolved.extend(is_read.then_some(mips.end - mips.start));
        }
        let (first, count) = (given[resolved.len()], given[resolved.len() + 1]);
        let depth = resource.size_of(mips.start)[2];
        let (slices, together) = match self.dimension {
            D3D_SRV_DIMENSION_TEXTURE1D
            | D3D_SRV_DIMENSION_TEXTURE2D
            | D3D_SRV_DIMENSION_TEXTURE2DMS => (0..1, None),
            D3D_SRV_DIMENSION_TEXTURECUBE => (0..6, None),
            D3D_SRV_DIMENSION_TEXTURE3D if is_read => (0..depth, None),
            D3D_SRV_DIMENSION_TEXTURE3D => (part(first, count, depth, "depth slices")?, Some(1)),
            D3D_SRV_DIMENSION_TEXTURECUBEARRAY => {
                let cubes = part(0, count, resource.slices.saturating_sub(first) / 6, "cubes")?;
                (first..first + 6 * cubes.end, Some(6))
            }
            _ => (part(first, count, resource.slices, "slices")?, Some(1)),
        };
        if let Some(together) = together {
            resolved.extend([slices.start, (slices.end - slices.start) / together]);
        }
        *self = Self::new(self.format, self.dimension, &resolved);
        Ok((mips, slices))
    }
}

fn part(first: u32, count: u32, total: u32, what: &str) -> Result<Range<u32>> {
    let room = total.saturating_sub(first);
    let count = if count == REST { room } else { count };
    ensure!(
        (1..=room).contains(&count),
        "a view cannot have {count} {what} from {first}: there are {total}"
    );
    Ok(first..first + count)
}
