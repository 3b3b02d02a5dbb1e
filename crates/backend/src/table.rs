//! Tables of descriptors, for unbounded arrays and descriptor heaps.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use groupshared_ir::{Resource, ResourceKind};

use crate::{
    Binding, HostBinding, HostBuffer, HostTexture, Result, Roles, Texture, TextureLayout, unit_of,
};

/// Descriptors by index, which only the device that made them can downcast. It starts empty.
pub type Table = Arc<dyn Any + Send + Sync>;

/// A view or a sampler that keeps what it refers to.
#[derive(Clone)]
pub struct Descriptor {
    /// Its memories are positions in `objects`.
    pub binding: HostBinding,
    pub roles: Roles,
    /// The buffer or texture, and then any counter.
    pub objects: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Descriptor {
    /// Nothing for a binding that a table cannot hold.
    pub fn new(
        binding: Binding<'_>,
        is_read_only: bool,
        layout_of: impl FnOnce(&Texture) -> Result<TextureLayout>,
    ) -> Result<Option<Self>> {
        let (binding, objects) = match binding {
            Binding::Null | Binding::Constants(_) | Binding::Table(_) => return Ok(None),
            Binding::Buffer(view) => {
                let (offset, size) = (view.offset as usize, view.size as usize);
                let (format, counter) = (view.format, view.counter.map(|_| 1));
                let buffer = HostBuffer { memory: 0, offset, size, format, counter };
                let objects = [view.buffer].into_iter().chain(view.counter).cloned();
                (HostBinding::Buffer(buffer), objects.collect())
            }
            Binding::Texture(view) => {
                let texture = HostTexture::new(view, 0, layout_of(view.texture)?);
                (HostBinding::Texture(texture), vec![view.texture.clone()])
            }
            Binding::Sampler(desc) => (HostBinding::Sampler(*desc), Vec::new()),
        };
        Ok(Some(Self { roles: Roles::of(&binding, is_read_only), binding, objects }))
    }

    /// What a declaration sees, if the descriptor suits it.
    pub fn seen_as(&self, declared: &Resource) -> Option<HostBinding> {
        self.roles.covers(Roles::needed_by(declared)).then_some(())?;
        Some(match self.binding {
            HostBinding::Buffer(view @ HostBuffer { format: None, .. }) => {
                view.size.is_multiple_of(unit_of(declared)).then_some(())?;
                let format = match declared.kind {
                    ResourceKind::Texels { texel, .. } => Some(texel.default_format()),
                    _ => None,
                };
                HostBinding::Buffer(HostBuffer { format, ..view })
            }
            HostBinding::Texture(view) if declared.is_writable() => {
                HostBinding::Texture(HostTexture { mips: 1, ..view })
            }
            other => other,
        })
    }
}

/// How many of each thing there are, in order.
#[derive(Clone)]
pub struct Tally<T>(BTreeMap<T, u32>);

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Ord> Tally<T> {
    pub fn add(&mut self, thing: T) {
        *self.0.entry(thing).or_default() += 1;
    }

    pub fn remove(&mut self, thing: &T) {
        match self.0.get_mut(thing) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(self.0.remove(thing)),
        }
    }

    pub fn has(&self, thing: &T) -> bool {
        self.0.contains_key(thing)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&T, u32)> {
        self.0.iter().map(|(thing, &count)| (thing, count))
    }
}
