//! Declarations of what the host supplies: resources, samplers and constant buffers.

use groupshared_ir::{
    self as ir, Bits, Diagnostic, Layout, Member, RegisterClass, ResourceKind, Shape, Space, Span,
    StructuredAccess, Value,
};
use groupshared_passes::MOST_TABLES;

use super::entity::{Entity, Qualified};
use super::{Location, Lowered, Lowerer, Operand};
use crate::shipping::rules;
use crate::syntax::ast::{self, Declarator, Modifiers};
use crate::types::{Object, Packer, Packing, ROW_BYTES, StructuredKind, Type, abridged, heap_name};
use crate::{Dialect, limits};

#[derive(Clone)]
pub struct DeclaredResource {
    /// Unless `has_slot`, the register's index is yet to be assigned.
    pub resource: ir::Resource,
    pub has_slot: bool,
    /// The position of the first element of its array, or else its own.
    pub array_start: usize,
}

/// A constant buffer whose members are being declared.
pub struct Constants {
    position: usize,
    packer: Packer,
    members: Vec<Member>,
    defaults: Vec<u8>,
    /// Where the members with a `packoffset` or `register` end, if there are any.
    stated_end: Option<u32>,
    has_packed_members: bool,
    /// Only here does `register(c0)` state a place.
    is_globals: bool,
}

/// What the resources of one declaration have in common.
struct Declaration {
    registers: Vec<ast::Register>,
    coherent: bool,
    span: Span,
    /// The position of the first.
    start: usize,
    is_plain_array: bool,
}

/// `t3` written as a semantic, which FXC lets stand in the place of `register(t3)`.
fn slot_in_semantic(semantic: &str) -> Option<(char, u32)> {
    let letter = semantic.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter.to_ascii_lowercase(), semantic[1..].parse().ok()?))
}

impl<'a> Lowerer<'a> {
    pub(super) fn declare_constant_buffer(
        &mut self,
        written: &'a ast::ConstantBuffer,
    ) -> Lowered<()> {
        let class = match written.is_texture_buffer {
            true => RegisterClass::ShaderResource,
            false => RegisterClass::Constants,
        };
        let name = written.name.map_or("$Unnamed", |name| self.text(name.symbol));
        let span = written.name.map_or(written.span, |name| name.span);
        let register = self.checked_register(written.register, class, name);
        let mut constants = self.start_constants(name, class, register, span);
        for item in &written.items {
            self.declare_item(item, None, Some(&mut constants));
        }
        self.finish_constants(constants);
        Ok(())
    }

    fn checked_register(
        &mut self,
        register: Option<ast::Register>,
        class: RegisterClass,
        name: &str,
    ) -> Option<ast::Register> {
        if let Some(ast::Register { slot: Some((letter, _)), span, .. }) = register
            && letter != class.letter()
        {
            self.error(
                span,
                format!("`{name}` needs a `{}` register, not `{letter}`", class.letter()),
            );
        }
        register
    }

    pub(super) fn start_constants(
        &mut self,
        name: &str,
        class: RegisterClass,
        register: Option<ast::Register>,
        span: Span,
    ) -> Constants {
        let position = self.resources.len();
        let declaration = Declaration {
            registers: Vec::from_iter(register),
            coherent: false,
            span,
            start: position,
            is_plain_array: true,
        };
        self.add_resource(name.into(), class, ResourceKind::Raw, &declaration);
        let mut packer = Packer::default();
        packer.place_at(0, self.stated_ends.get(&position).copied().unwrap_or(0));
        Constants {
            position,
            packer,
            members: Vec::new(),
            defaults: Vec::new(),
            stated_end: None,
            has_packed_members: false,
            is_globals: name == "$Globals",
        }
    }

    /// Returns the handle. The register is one that no shader would name.
    pub(super) fn declare_log(&mut self, span: Span) -> Bits {
        let declaration = Declaration {
            registers: vec![ast::Register { slot: Some(('u', 0)), space: u32::MAX, span }],
            coherent: false,
            span,
            start: self.resources.len(),
            is_plain_array: true,
        };
        self.add_resource(
            ir::Log::RESOURCE.into(),
            RegisterClass::UnorderedAccess,
            ResourceKind::Raw,
            &declaration,
        )
    }

    pub(super) fn finish_constants(&mut self, constants: Constants) {
        if let Some(end) = constants.stated_end.filter(|_| constants.has_packed_members) {
            self.stated_ends.insert(constants.position, end);
        }
        let resource = &mut self.resources[constants.position].resource;
        let shape = Shape::Struct { name: resource.name.clone(), members: constants.members };
        resource.kind =
            constants_kind(Layout { size: constants.packer.end(), shape }, constants.defaults);
        self.code.work += u64::from(constants.packer.end().min(limits::CONSTANT_BUFFER_BYTES)) / 64;
    }

    fn add_resource(
        &mut self,
        name: String,
        class: RegisterClass,
        kind: ResourceKind,
        declaration: &Declaration,
    ) -> Bits {
        let position = self.resources.len();
        let array_start = if declaration.is_plain_array { declaration.start } else { position };
        let is_of_class =
            |written: &&ast::Register| written.slot.is_none_or(|slot| slot.0 == class.letter());
        let written = declaration.registers.iter().rfind(is_of_class);
        let slot = written.and_then(|register| register.slot);
        let earlier = self.resources[declaration.start..]
            .iter()
            .rfind(|earlier| earlier.resource.register.class == class);
        let next = earlier.map(|earlier| earlier.resource.register.index.saturating_add(1));
        let index = slot.map_or(0, |slot| next.unwrap_or(slot.1));
        let register =
            ir::Register { class, space: written.map_or(0, |register| register.space), index };
        let coherent = declaration.coherent && class == RegisterClass::UnorderedAccess;
        let resource =
            ir::Resource { name, register, kind, coherent, table: None, span: declaration.span };
        self.resources.push(DeclaredResource { resource, has_slot: slot.is_some(), array_start });
        self.resources.len() as Bits
    }

    /// A global that is neither static nor groupshared.
    pub(super) fn external(
        &mut self,
        common: Qualified,
        declarator: &'a Declarator,
        modifiers: Modifiers,
        mut constants: Option<&mut Constants>,
    ) -> Lowered<Entity> {
        let name = declarator.name;
        let bulk = self.types.bulk(common.ty);
        let row_major = common.is_row_major(modifiers);
        // FXC starts a row for an array or struct of resources even outside any struct.
        if self.dialect == Dialect::Fxc
            && !bulk.has_numbers
            && (common.ty.is_aggregate() || !declarator.dimensions.is_empty())
            && let Some(constants) = constants.as_deref_mut().or(self.loose_globals.as_mut())
        {
            constants.packer.end_row();
        }
        if !bulk.has_objects {
            return self.in_constants(constants, name.span, |this, constants| {
                this.uniform(constants, common.ty, row_major, declarator)
            });
        }
        let ty = self.type_or_table(common.ty, &declarator.dimensions)?;
        self.require_complete(ty, name.span)?;
        self.require_few(ty, name.span)?;
        let numbers = match bulk.has_numbers {
            true => Some(self.in_constants(constants, name.span, |this, constants| {
                this.uniform(constants, common.ty, row_major, declarator)
            })?),
            false => None,
        };
        let declaration = self.declaration(ty, declarator, modifiers);
        let text = abridged(self.text(name.symbol));
        self.with_initializer(self.frame.scope, |this| {
            if let Type::Object(_) = ty {
                let handle = this.declare_resource(text.into(), ty, &declaration)?;
                return Ok(this
                    .as_constant(&Operand::temporary(ty, Location::Handle(handle), name.span))
                    .unwrap_or(Entity::Invalid));
            }
            let Some(numbers) = numbers else {
                let mut leaves = vec![Vec::new(); this.types.bulk(ty).leaves as usize];
                this.declare_resources(text, ty, &declaration, &mut leaves)?;
                let table = this.assemble(text, ty, &leaves, name.span);
                return Ok(this.as_constant(&table).unwrap_or(Entity::Invalid));
            };
            // A struct of both numbers and resources is pieced together in a static.
            let first = this.allocate(text, ty, Space::Static, name.span);
            let mut leaves = vec![Vec::new(); this.types.bulk(ty).leaves as usize];
            this.declare_resources(text, ty, &declaration, &mut leaves)?;
            this.store_leaves(first, &leaves);
            let numbers = this.entity_operand(numbers, name)?;
            this.copy(&Operand::variable(ty, first, name.span), &numbers)?;
            Ok(Entity::Global { ty, first, is_const: true })
        })
    }

    fn require_few(&mut self, ty: Type, span: Span) -> Lowered<()> {
        let limit = limits::RESOURCE_ARRAY;
        match self.types.bulk(ty).scalars > limit {
            true => Err(self.refuse(span, format!("structs may hold at most {limit} resources"))),
            false => Ok(()),
        }
    }

    /// Declares a heap as a type sees it, and returns the number. The register is one that no shader
    /// would name.
    pub(super) fn declare_heap(&mut self, ty: Type, coherent: bool, span: Span) -> Lowered<Bits> {
        let class = self.types.as_object(ty).map(Object::register_class);
        let (name, start) =
            (heap_name(class == Some(RegisterClass::Sampler)), self.resources.len());
        let slot = class.map(|class| (class.letter(), 1));
        let registers = vec![ast::Register { slot, space: u32::MAX, span }];
        let declaration = Declaration { registers, coherent, span, start, is_plain_array: true };
        self.declare_resource(name.into(), ty, &declaration)?;
        self.make_table(start, ir::Table::Heap)?;
        Ok(start as Bits + 1)
    }

    fn make_table(&mut self, position: usize, table: ir::Table) -> Lowered<()> {
        self.resources[position].resource.table = Some(table);
        self.code.work += position as u64 / 64;
        if self.resources.iter().filter(|it| it.resource.table.is_some()).count() > MOST_TABLES {
            let message = format!("a file may have at most {MOST_TABLES} unbounded arrays");
            return Err(self.give_up(self.resources[position].resource.span, message));
        }
        Ok(())
    }

    /// Declares a resource that is part of an input of the entry point.
    pub(super) fn input_resource(&mut self, name: &str, ty: Type, span: Span) -> Lowered<Operand> {
        self.require_few(ty, span)?;
        let declaration = Declaration {
            registers: Vec::new(),
            coherent: false,
            span,
            start: self.resources.len(),
            is_plain_array: true,
        };
        let mut leaves = [Vec::new()];
        self.declare_resources(name, ty, &declaration, &mut leaves)?;
        Ok(match ty {
            Type::Object(_) => Operand::temporary(ty, Location::Handle(leaves[0][0]), span),
            _ => self.assemble(name, ty, &leaves, span),
        })
    }

    fn declaration(
        &mut self,
        ty: Type,
        declarator: &Declarator,
        modifiers: Modifiers,
    ) -> Declaration {
        let (name, mut registers) = (declarator.name, declarator.bindings.registers.clone());
        let object = self.types.as_object(self.table_shape(ty).0);
        if let Some(object) = object.filter(|object| !matches!(object, Object::Unsupported(_))) {
            let class = object.register_class();
            let register = self
                .checked_register(registers.pop(), class, self.text(name.symbol))
                .or_else(|| {
                    let semantic = declarator.bindings.semantic?;
                    let slot = slot_in_semantic(self.text(semantic.symbol))
                        .filter(|slot| slot.0 == class.letter());
                    Some(ast::Register { slot, space: 0, span: semantic.span })
                });
            registers = Vec::from_iter(register);
        }
        let coherent = modifiers.has(Modifiers::GLOBALLY_COHERENT);
        Declaration {
            registers,
            coherent,
            span: name.span,
            start: self.resources.len(),
            is_plain_array: object.is_some(),
        }
    }

    /// Declares each resource within a value of this type, and lists the handles by leaf.
    fn declare_resources(
        &mut self,
        name: &str,
        ty: Type,
        declaration: &Declaration,
        leaves: &mut [Vec<Value>],
    ) -> Lowered<()> {
        match ty {
            Type::Object(_) => {
                leaves[0].push(self.declare_resource(name.into(), ty, declaration)?)
            }
            Type::Array(handle) if self.types.bulk(ty).has_objects => {
                let array = self.types.arrays[handle];
                for index in 0..array.length {
                    self.declare_resources(
                        &format!("{name}[{index}]"),
                        array.element,
                        declaration,
                        leaves,
                    )?;
                }
            }
            Type::Struct(handle) => {
                for field in self.types.structs[handle].fields.clone() {
                    self.check_work()?;
                    let name = if field.is_base() {
                        name.into()
                    } else {
                        format!("{name}.{}", abridged(&field.name))
                    };
                    self.declare_resources(
                        &name,
                        field.ty,
                        declaration,
                        &mut leaves[field.first_leaf as usize..],
                    )?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn declare_resource(
        &mut self,
        name: String,
        ty: Type,
        declaration: &Declaration,
    ) -> Lowered<Value> {
        self.check_work()?;
        if self.resources.len() >= limits::RESOURCES {
            return Err(self.give_up(
                declaration.span,
                format!("a file may declare at most {} resources", limits::RESOURCES),
            ));
        }
        let (ty, table) = self.table_shape(ty);
        let object = self.types.as_object(ty).expect("only objects are resources");
        let kind = match object {
            Object::Texels(texels) => {
                ResourceKind::Texels { dimension: texels.dimension, texel: texels.texel() }
            }
            Object::Structured { element, kind, row_major } => ResourceKind::Structured {
                element: self.layout(element, row_major, Packing::Natural),
                access: match kind {
                    StructuredKind::Read | StructuredKind::ReadWrite => StructuredAccess::Indexed,
                    StructuredKind::Append => StructuredAccess::Append,
                    StructuredKind::Consume => StructuredAccess::Consume,
                },
            },
            Object::Raw { .. } => ResourceKind::Raw,
            Object::Constants { element, .. } => {
                constants_kind(self.layout(element, false, Packing::Rows), Vec::new())
            }
            Object::Sampler { comparison } => ResourceKind::Sampler { comparison },
            _ => return Ok(self.code.uniform_bits(ir::Type::RESOURCE, 0)),
        };
        let handle = self.add_resource(name, object.register_class(), kind, declaration);
        table.map_or(Ok(()), |table| self.make_table(self.resources.len() - 1, table))?;
        Ok(self.code.uniform_bits(ir::Type::RESOURCE, handle))
    }

    fn layout(&mut self, ty: Type, row_major: bool, packing: Packing) -> Layout {
        let layout = self.types.layout(ty, row_major, packing);
        self.code.work += u64::from(
            self.types.bulk(ty).parts + layout.size.min(limits::CONSTANT_BUFFER_BYTES) / 64,
        );
        layout
    }

    /// Works on the enclosing constant buffer or, outside any, on that of the loose globals.
    fn in_constants<T>(
        &mut self,
        constants: Option<&mut Constants>,
        span: Span,
        work: impl FnOnce(&mut Self, &mut Constants) -> T,
    ) -> T {
        if let Some(constants) = constants {
            return work(self, constants);
        }
        let loose = self.loose_globals.take();
        let mut loose = loose.unwrap_or_else(|| {
            self.start_constants("$Globals", RegisterClass::Constants, None, span)
        });
        let result = work(self, &mut loose);
        self.loose_globals = Some(loose);
        result
    }

    /// Adds a member to a constant buffer.
    pub(super) fn uniform(
        &mut self,
        constants: &mut Constants,
        common: Type,
        row_major: bool,
        declarator: &'a Declarator,
    ) -> Lowered<Entity> {
        let (ty, default) = match &declarator.initializer {
            Some(initializer) if !self.types.bulk(common).has_objects => {
                self.default_value(common, declarator, initializer)?
            }
            _ => (self.declared_type(common, declarator)?, Vec::new()),
        };
        let layout = self.layout(ty, row_major, Packing::Rows);
        let name = declarator.name;
        let offset = self.place_uniform(constants, ty, row_major, declarator)?;
        if !default.is_empty() && constants.packer.end() <= limits::CONSTANT_BUFFER_BYTES {
            constants.defaults.resize(constants.packer.end() as usize, 0);
            let mut scalars = default.into_iter();
            layout.for_each_scalar(offset, &mut |at, scalar| {
                let (bytes, size) =
                    (scalars.next().unwrap_or(0).to_le_bytes(), scalar.size() as usize);
                constants.defaults[at as usize..][..size].copy_from_slice(&bytes[..size]);
            });
        }
        constants.members.push(Member { name: self.text(name.symbol).into(), offset, layout });
        Ok(Entity::Uniform { handle: constants.position as Bits + 1, offset, ty, row_major })
    }

    /// The offset of a new member of a constant buffer.
    fn place_uniform(
        &mut self,
        constants: &mut Constants,
        ty: Type,
        row_major: bool,
        declarator: &Declarator,
    ) -> Lowered<u32> {
        let stated = declarator.bindings.pack_offset.or_else(|| {
            let letters = if self.dialect == Dialect::Fxc { "c" } else { "bci" };
            let registers = declarator.bindings.registers.iter().filter(|_| constants.is_globals);
            registers.rev().find_map(|register| {
                let (_, row) = register.slot.filter(|slot| letters.contains(slot.0))?;
                Some(ast::PackOffset { row, component: 0, span: register.span })
            })
        });
        let has_other_kind = match stated {
            Some(_) => constants.has_packed_members && constants.stated_end.is_none(),
            None => constants.stated_end.is_some() && !constants.has_packed_members,
        };
        if has_other_kind && !constants.is_globals {
            self.report_mixed_placing(declarator.name.span);
        }
        let size = self.types.size(ty, row_major, Packing::Rows);
        let Some(ast::PackOffset { row, component, span }) = stated else {
            constants.has_packed_members = true;
            return Ok(match size {
                0 => constants.packer.end(),
                _ => constants.packer.place(&self.types, ty, row_major, Packing::Rows),
            });
        };
        let start = 4 * component;
        let misfits = self.types.opens_row(ty, row_major)
            || start + size > ROW_BYTES
            || start % self.types.alignment(ty) != 0;
        if start > 0 && misfits {
            let name = self.types.name(ty);
            return Err(
                self.error(span, format!("`{name}` cannot start at this component of a row"))
            );
        }
        let offset = row.min(1 << 24) * ROW_BYTES + start;
        let end = offset.saturating_add(size);
        self.code.work += constants.members.len() as u64 / 64;
        let overlaps = |other: &&Member| {
            other.offset < end && offset < other.offset.saturating_add(other.layout.size)
        };
        if let Some(other) = constants.members.iter().find(overlaps) {
            let buffer = self.resources[constants.position].resource.span;
            self.object_by(rules::OVERLAPPING_CONSTANTS.at(span, &other.name), buffer);
        }
        constants.packer.place_at(offset, size);
        constants.stated_end = constants.stated_end.max(Some(end));
        Ok(offset)
    }

    fn report_mixed_placing(&mut self, span: Span) {
        let message = "either all members of a constant buffer have a `packoffset`, or none";
        self.report(match self.dialect {
            Dialect::Fxc => Diagnostic::error(span, message),
            _ => {
                Diagnostic::warning(span, message).with_note("those with none go after the others")
            }
        });
    }

    /// The type of an initialised constant, and the scalars that it has until the host sets it.
    fn default_value(
        &mut self,
        common: Type,
        declarator: &'a Declarator,
        initializer: &'a ast::Expr,
    ) -> Lowered<(Type, Vec<Bits>)> {
        let (_, outcome) = self.block(|this| {
            let value = this.initial_value(common, &declarator.dimensions, initializer)?;
            Ok((value.ty, this.constant_scalars(&value)?))
        });
        let (ty, scalars): (Type, Option<Vec<Bits>>) = outcome?;
        let reason = match scalars {
            Some(scalars) if self.dialect == Dialect::Fxc => return Ok((ty, scalars)),
            Some(_) => {
                "in this dialect, the initialiser of a global that is not `static` is ignored"
            }
            None => {
                self.object(
                    &rules::COMPUTED_DEFAULT,
                    initializer.span,
                    self.text(declarator.name.symbol),
                );
                "this initialiser is ignored, because it is not constant and the global is not `static`"
            }
        };
        let note =
            "such a global is a member of a constant buffer, and is zero until the host sets it";
        self.report(Diagnostic::warning(initializer.span, reason).with_note(note));
        Ok((ty, Vec::new()))
    }
}

fn constants_kind(layout: Layout, mut defaults: Vec<u8>) -> ResourceKind {
    // A buffer past the limit is refused if it is used.
    let size = layout.size.min(limits::CONSTANT_BUFFER_BYTES);
    defaults.resize(size.next_multiple_of(ROW_BYTES) as usize, 0);
    ResourceKind::Constants { layout, defaults }
}
