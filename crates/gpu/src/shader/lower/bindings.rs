//! The global variables that stand for resources, and the ports that they are bound to.

use std::collections::btree_map::Entry;
use std::num::NonZeroU32;

use groupshared_ir::{Handle, Resource, ResourceKind, Scalar, Type};
use naga::{AddressSpace, Expression as E, StorageAccess};

use super::Lowering;
use super::builder::{Expr, Val, naga_scalar};
use crate::shader::interface::{Content, Fit, Port, Route, Shelf, declared_rows};
use crate::shader::output::ALIAS_GROUP;

/// The element type of one declaration of a buffer.
///
/// SPIR-V may declare a binding many times, so there each access picks the lens that suits it.
/// Other languages have one lens for each buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lens {
    Plain(Type),
    Atomic(Scalar),
}

impl Lens {
    pub const WORD: Self = Self::words(1);
    pub const ROW: Self = Self::words(4);

    pub const fn words(count: u8) -> Self {
        Self::Plain(Type::new(Scalar::U32, count))
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Plain(ty) => ty,
            Self::Atomic(scalar) => Type::new(scalar, 1),
        }
    }
}

pub(super) fn buffer_binding(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

impl Lowering<'_> {
    pub(super) fn route(&self, resource: Handle<Resource>) -> Route {
        match (self.member(resource), self.content(resource)) {
            (Some(member), _) => self.member_route(member),
            (_, Content::Directory) => {
                Route::Storage { fit: Fit::Rows, writable: false, texel_bytes: None }
            }
            _ => self.variant.routes.get(resource.index()).copied().unwrap_or(Route::Uniform),
        }
    }

    /// What the port of a resource holds.
    pub(super) fn content(&self, resource: Handle<Resource>) -> Content {
        let is_hidden = resource.index() >= self.variant.routes.len();
        match (self.member(resource), &self.module.resources[resource].kind) {
            (Some(member), _) => Content::Shelf(self.shelf_of(member)),
            (None, ResourceKind::Raw) if is_hidden => Content::Directory,
            _ => Content::Resource(resource.index()),
        }
    }

    fn room(&self, content: Content) -> Option<NonZeroU32> {
        let Content::Shelf(shelf) = content else { return None };
        NonZeroU32::new(self.variant.shelves.rooms[&shelf])
    }

    /// The type of a port's global, given that of one buffer, image or sampler.
    pub(super) fn port_type(
        &mut self,
        content: Content,
        base: naga::Handle<naga::Type>,
    ) -> naga::Handle<naga::Type> {
        let Some(room) = self.room(content) else { return base };
        self.intern(naga::TypeInner::BindingArray { base, size: naga::ArraySize::Constant(room) })
    }

    /// Resources keep their index. Counters come after them, and then our own.
    fn binding_number(&self, content: Content) -> u32 {
        let own = self.module.resources.len() + self.counted.len();
        let number = match content {
            Content::Resource(index) => index,
            Content::Counter(index) => {
                self.module.resources.len() + self.counted.partition_point(|&other| other < index)
            }
            Content::Parameters => own,
            Content::Tables => own + 1,
            Content::Directory => own + 2,
            Content::Alarms => own + 3,
            Content::Shelf(shelf) => own + 4 + self.variant.shelves.rooms.range(..shelf).count(),
        };
        number as u32
    }

    /// Attaches a global to its port. Further globals of a port go in a group of their own, for
    /// the SPIR-V writer to fold back.
    pub(super) fn bind(
        &mut self,
        global: naga::Handle<naga::GlobalVariable>,
        content: Content,
        ty: wgpu::BindingType,
    ) {
        let port =
            Port { binding: self.binding_number(content), content, ty, count: self.room(content) };
        let place = if let Entry::Vacant(entry) = self.ports.entry(port.binding) {
            entry.insert(port).naga_binding()
        } else {
            self.aliases.push(port);
            naga::ResourceBinding { group: ALIAS_GROUP, binding: self.aliases.len() as u32 - 1 }
        };
        self.out.global_variables[global].binding = Some(place);
    }

    /// A pointer to a buffer, as an array of `lens`.
    pub(super) fn buffer(&mut self, content: Content, lens: Lens) -> Expr {
        let global = match self.buffers.get(&(content, lens)) {
            Some(&global) => global,
            None => self.declare_buffer(content, lens),
        };
        self.expr(E::GlobalVariable(global))
    }

    /// The same for a buffer on the shelf, if it has a place there.
    pub(super) fn buffer_at(&mut self, content: Content, place: Option<Val>, lens: Lens) -> Expr {
        let Some(place) = place else { return self.buffer(content, lens) };
        let shelf = self.buffer(Content::Shelf(Shelf::Buffers), lens);
        let base = self.index(shelf, place);
        self.expr(E::AccessIndex { base, index: 0 })
    }

    fn declare_buffer(
        &mut self,
        content: Content,
        lens: Lens,
    ) -> naga::Handle<naga::GlobalVariable> {
        let resources = self.module.resources.as_slice();
        // A count of rows makes it a uniform buffer.
        let (name, rows, writable, coherent) = match content {
            Content::Parameters => ("dispatch".into(), self.variant.parameter_rows(), false, false),
            Content::Tables => ("tables".into(), 0, false, false),
            Content::Directory => ("descriptors".into(), 0, false, false),
            Content::Shelf(_) => {
                let writable = self.variant.shelves.writes_buffers;
                let coherent = resources
                    .iter()
                    .any(|it| it.table.is_some() && it.coherent && it.is_writable());
                ("buffers".into(), 0, writable, writable && coherent)
            }
            Content::Alarms => ("alarms".into(), 0, true, self.target.coherent),
            Content::Counter(index) => {
                (format!("{}_counter", resources[index].name), 0, true, false)
            }
            Content::Resource(index) => {
                let resource = &resources[index];
                match self.route(Handle::new(index)) {
                    Route::Storage { writable, .. } => {
                        (resource.name.clone(), 0, writable, writable && resource.coherent)
                    }
                    _ => (resource.name.clone(), declared_rows(resource), false, false),
                }
            }
        };
        let (space, ty) = if rows > 0 {
            (AddressSpace::Uniform, wgpu::BufferBindingType::Uniform)
        } else {
            let mut access = StorageAccess::LOAD;
            access.set(StorageAccess::STORE, writable);
            let ty = wgpu::BufferBindingType::Storage { read_only: !writable };
            (AddressSpace::Storage { access }, ty)
        };
        let element = match lens {
            Lens::Plain(ty) => self.type_of(ty),
            Lens::Atomic(scalar) => self.intern(naga::TypeInner::Atomic(naga_scalar(scalar))),
        };
        // The name keeps it apart from the arrays of variables, which may have no layout.
        let array =
            naga::Type { name: Some("Buffer".to_owned()), inner: self.array_of(element, rows) };
        let mut array = self.out.types.insert(array, naga::Span::UNDEFINED);
        if let Content::Shelf(_) = content {
            let members = vec![naga::StructMember {
                name: Some("items".into()),
                ty: array,
                binding: None,
                offset: 0,
            }];
            let block = self.intern(naga::TypeInner::Struct { members, span: lens.ty().size() });
            array = self.port_type(content, block);
        }
        let global = self.global(&name, space, array);
        let decorations = &mut self.out.global_variables[global].memory_decorations;
        decorations.set(naga::MemoryDecorations::COHERENT, coherent);
        self.bind(global, content, buffer_binding(ty));
        self.buffers.insert((content, lens), global);
        global
    }

    /// A `uint4` of the dispatch's parameters.
    pub(super) fn parameter_row(&mut self, row: u32) -> Val {
        let base = self.buffer(Content::Parameters, Lens::ROW);
        let pointer = self.expr(E::AccessIndex { base, index: row });
        self.load(Lens::ROW.ty(), pointer)
    }
}
