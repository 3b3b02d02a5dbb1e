//! Takes an array to the device for one dispatch, and brings it back if the shader can write it.

use std::borrow::Cow;

use groupshared as gs;
use groupshared_files::data::{ArrayFit, Conversion, Element, Extent, Structure, Target};
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::array::{Array, Shape};
use crate::error::Result;
use crate::memory::Bytes;

/// A larger resource is not kept for the next dispatch.
const MOST_KEPT_BYTES: usize = 64 << 20;

/// What arrays of one dtype and shape go through. A variable keeps its last, so that a loop neither
/// plans nor allocates anew.
pub struct Stage {
    dtype: Py<PyAny>,
    /// What the dtype held, if that is a record.
    record: Option<Element>,
    shape: Shape,
    is_raw: bool,
    fit: ArrayFit,
    /// Present if the shader can write the resource.
    back: Option<Conversion>,
    resource: Option<Resource>,
}

pub enum Resource {
    Buffer(gs::Buffer),
    Texture(gs::Texture),
}

impl Resource {
    pub fn zeroed(device: &gs::Device, extent: Extent, element: &Element) -> Result<Self> {
        Ok(match element.format {
            Some(format) if !extent.is_buffer() => {
                Self::Texture(device.texture(&extent.texture_desc(format))?)
            }
            format => {
                let buffer = device.zeroed_buffer(extent.count() * element.size)?;
                Self::Buffer(
                    format.map_or_else(|| buffer.clone(), |format| buffer.with_format(format)),
                )
            }
        })
    }

    pub fn bind(&self, pass: &mut gs::Pass<'_>, name: &str) -> Result<()> {
        Ok(match self {
            Self::Buffer(buffer) => pass.try_bind(name, buffer),
            Self::Texture(texture) => pass.try_bind(name, texture),
        }?)
    }
}

impl Stage {
    pub fn new(array: &Array<'_>, target: &Target, is_written: bool) -> Result<Self> {
        let fit = array.fit(target)?;
        Ok(Self {
            dtype: array.dtype.clone().unbind(),
            record: Some(array.item()?).filter(|item| item.structure != Structure::Scalar),
            shape: array.shape.clone(),
            is_raw: array.is_raw,
            back: is_written.then(|| fit.backwards()).transpose()?,
            fit,
            resource: None,
        })
    }

    pub fn suits(&self, array: &Array<'_>) -> bool {
        // The names of a record's fields can change in place.
        let is_same_dtype = || match &self.record {
            Some(record) => array.item().is_ok_and(|item| item == *record),
            None => array.dtype.is(&self.dtype),
        };
        self.shape == array.shape && self.is_raw == array.is_raw && is_same_dtype()
    }

    pub fn is_worth_keeping(&self) -> bool {
        self.fit.extent.count() * self.fit.element().size <= MOST_KEPT_BYTES
    }

    /// Fills the resource with an array's items, and binds it.
    pub fn send(&mut self, pass: &mut gs::Pass<'_>, name: &str, items: &[u8]) -> Result<()> {
        let resource = match self.resource.take() {
            Some(resource) => resource,
            None => Resource::zeroed(pass.kernel().device(), self.fit.extent, self.fit.element())?,
        };
        let (resource, stored) =
            (self.resource.insert(resource), self.fit.forwards.convert(items)?);
        match resource {
            Resource::Buffer(buffer) => buffer.write(&stored)?,
            Resource::Texture(texture) => texture.write(&stored)?,
        }
        resource.bind(pass, name)
    }

    /// Starts the way back, if there is one.
    pub fn start_return(&self) -> Result<Option<Return<'_>>> {
        let Some((back, resource)) = self.back.as_ref().zip(self.resource.as_ref()) else {
            return Ok(None);
        };
        let stored = match resource {
            Resource::Buffer(buffer) => match buffer.host_bytes() {
                // SAFETY: only this stage has the buffer, and on the host its dispatch is over.
                Some(bytes) => Stored::InPlace(unsafe { bytes.as_ref() }),
                None => Stored::Pending(buffer.read_async()?),
            },
            Resource::Texture(texture) => Stored::Pending(texture.read_async()?),
        };
        Ok(Some(Return { back, stored }))
    }
}

pub struct Return<'a> {
    back: &'a Conversion,
    stored: Stored<'a>,
}

enum Stored<'a> {
    InPlace(&'a [u8]),
    Pending(gs::Pending<Vec<u8>>),
}

impl<'a> Return<'a> {
    /// The array's new items.
    pub fn wait(self) -> Result<Cow<'a, [u8]>> {
        Ok(match self.stored {
            Stored::InPlace(stored) => self.back.convert(stored)?,
            Stored::Pending(stored) if self.back.is_identity() => stored.wait()?.into(),
            Stored::Pending(stored) => self.back.convert(&stored.wait()?)?.into_owned().into(),
        })
    }
}

/// One array's part in a dispatch, in a form that needs no GIL.
pub struct Trip<'a> {
    pub name: &'a str,
    pub stage: &'a mut Stage,
    pub items: Bytes<'a>,
    /// Whether `items` are the array's own rather than a copy.
    pub is_in_place: bool,
}

/// Updates the arrays that it can, and returns the new items of the others by position. After an
/// error, none has changed.
pub fn bring_back(trips: &[Trip<'_>]) -> Result<Vec<(usize, Vec<u8>)>> {
    let mut returns = SmallVec::<[_; 4]>::new();
    for (position, trip) in trips.iter().enumerate() {
        returns.extend(trip.stage.start_return()?.map(|it| (position, it)));
    }
    let mut arrivals = SmallVec::<[_; 4]>::new();
    for (position, it) in returns {
        // A conversion leaves zeros in the gaps of records, where other fields may lie.
        let is_whole = it.back.is_identity() || trips[position].stage.record.is_none();
        let items =
            it.wait().map_err(|error| error.during("update the array of", trips[position].name))?;
        arrivals.push((position, items, is_whole));
    }
    let mut rest = Vec::new();
    for (position, items, is_whole) in arrivals {
        match &trips[position] {
            trip if trip.is_in_place && is_whole => trip.items.overwrite(&items),
            _ => rest.push((position, items.into_owned())),
        }
    }
    Ok(rest)
}
