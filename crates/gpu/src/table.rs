//! Tables of descriptors. No driver sees one until a dispatch has a [stock](crate::record) made of it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use groupshared_backend::{Binding, Descriptor, HostBinding, Result, Roles, Table, Tally};
use groupshared_ir::Format;
use groupshared_prelude::{Emulation, SamplerState};

use crate::buffer::GpuBuffer;
use crate::context::{Context, Identity, lock};
use crate::sampler::HardwareSampler;
use crate::shader::Shelf;
use crate::texture::GpuTexture;

#[derive(Default)]
pub(crate) struct GpuTable(Mutex<Arc<Contents>>);

/// A table at one moment.
#[derive(Default)]
pub(crate) struct Contents {
    pub entries: BTreeMap<u32, Arc<Entry>>,
    pub classes: Tally<Class>,
    /// The identities of the buffers, counters and textures.
    pub held: Tally<u64>,
    identity: OnceLock<Identity>,
}

pub(crate) struct Entry {
    pub descriptor: Descriptor,
    pub class: Class,
    /// They outlive a stock, so that a change to one entry does not cost the views of all.
    pub views: Mutex<Vec<(Shelf, wgpu::TextureView)>>,
}

/// All of a descriptor that code may depend on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class {
    pub roles: Roles,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Form {
    Buffer(Option<Format>),
    Texture { format: Format, one_mip: bool, has_image: bool, has_cubes: bool },
    Sampler(SamplerState, Emulation),
}

impl GpuTable {
    pub fn of(table: &Table) -> &Self {
        table.downcast_ref().expect("the table came from this device")
    }

    pub fn contents(&self) -> Arc<Contents> {
        lock(&self.0).clone()
    }

    pub fn write(
        &self,
        context: &Context,
        index: u32,
        binding: Binding<'_>,
        is_read_only: bool,
    ) -> Result<()> {
        let descriptor =
            Descriptor::new(binding, is_read_only, |it| Ok(GpuTexture::of(it).layout))?;
        let new = descriptor.map(|descriptor| Arc::new(Entry::new(context, descriptor)));
        let mut contents = lock(&self.0);
        let Contents { entries, classes, held, identity } = Arc::make_mut(&mut contents);
        identity.take();
        if let Some(old) = entries.remove(&index) {
            classes.remove(&old.class);
            old.identities().for_each(|id| held.remove(&id));
        }
        if let Some(new) = new {
            classes.add(new.class);
            new.identities().for_each(|id| held.add(id));
            entries.insert(index, new);
        }
        Ok(())
    }
}

impl Contents {
    /// It lasts until the table changes or is dropped.
    pub fn id(&self, context: &Context) -> u64 {
        self.identity.get_or_init(|| context.identity()).id
    }
}

impl Clone for Contents {
    fn clone(&self) -> Self {
        let (entries, classes, held) =
            (self.entries.clone(), self.classes.clone(), self.held.clone());
        Self { entries, classes, held, identity: OnceLock::new() }
    }
}

impl Entry {
    fn new(context: &Context, descriptor: Descriptor) -> Self {
        let form = match descriptor.binding {
            HostBinding::Buffer(view) => Form::Buffer(view.format),
            HostBinding::Texture(view) => Form::Texture {
                format: view.format,
                one_mip: view.mips == 1,
                has_image: GpuTexture::of(&descriptor.objects[0]).image_as(view.format).is_some(),
                has_cubes: view.layout.desc.size[2].is_multiple_of(6),
            },
            HostBinding::Sampler(desc) => {
                let (_, emulation) = HardwareSampler::new(&desc, false, context.features);
                Form::Sampler(SamplerState::of(&desc), emulation)
            }
            HostBinding::Null | HostBinding::Table(_) => unreachable!("a descriptor is neither"),
        };
        Self { class: Class { roles: descriptor.roles, form }, descriptor, views: Mutex::default() }
    }

    fn identities(&self) -> impl Iterator<Item = u64> {
        self.descriptor.objects.iter().map(|object| match self.class.form {
            Form::Texture { .. } => GpuTexture::of(object).identity.id,
            _ => GpuBuffer::of(object).identity.id,
        })
    }
}
