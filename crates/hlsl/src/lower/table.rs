//! Unbounded arrays of resources, and descriptor heaps.

use groupshared_ir::{self as ir, BinaryOp, Expression, Span, Table, Value};

use super::{Location, Lowered, Lowerer, Operand};
use crate::limits;
use crate::shipping::rules;
use crate::syntax::ast;
use crate::types::{Numeric, Object, Type};

impl<'a> Lowerer<'a> {
    /// The type of a global or a parameter, which is a table if it has too many resources to list.
    pub(super) fn type_or_table(
        &mut self,
        common: Type,
        dimensions: &'a [ast::Dimension],
    ) -> Lowered<Type> {
        let is_resource = self.types.as_object(self.types.innermost(common));
        let (element, length) = match dimensions {
            [first @ ast::Dimension { length: None, .. }, inner @ ..]
                if self.types.bulk(common).has_objects =>
            {
                if !is_resource.is_some_and(Object::is_resource) {
                    let message = "an unbounded array can hold resources, but not structs of them";
                    return Err(self.refuse(first.span, message));
                }
                self.object(&rules::UNBOUNDED_ARRAY, first.span, "");
                (self.array_type(common, inner)?, None)
            }
            _ => match self.array_type(common, dimensions)? {
                ty @ Type::Array(handle)
                    if is_resource.is_some_and(Object::is_resource)
                        && self.types.bulk(ty).scalars > limits::RESOURCE_ARRAY =>
                {
                    (self.types.arrays[handle].element, Some(self.types.arrays[handle].length))
                }
                ty => return Ok(ty),
            },
        };
        Ok(self.types.object(Object::Table { element, length }))
    }

    /// The type of the resources within a type, and their table if they have one.
    pub(super) fn table_shape(&self, ty: Type) -> (Type, Option<Table>) {
        let Some(Object::Table { mut element, length }) = self.types.as_object(ty) else {
            return (self.types.innermost(ty), None);
        };
        let mut inner = Vec::new();
        while let Type::Array(handle) = element {
            inner.push(self.types.arrays[handle].length);
            element = self.types.arrays[handle].element;
        }
        (element, Some(Table::Array { length, inner }))
    }

    /// `table[index]` or `heap[index]`
    pub(super) fn index_table(&mut self, base: &Operand, index: &Operand) -> Lowered<Operand> {
        self.vet_index(index, 1);
        let (index, span) = (self.load_as(index, Numeric::UINT)?.value(), base.span);
        Ok(match self.load_object(base)? {
            (Object::Table { element, .. }, table) => {
                self.descriptors(table, None, index, element, span)
            }
            (heap, _) => {
                let samplers = heap == Object::Heap { samplers: true };
                let ty = self.types.object(Object::HeapEntry { samplers });
                Operand::temporary(ty, Location::Handle(index), span)
            }
        })
    }

    /// The element at `index` of an array of `element`s that starts at the descriptor `first`.
    pub(super) fn descriptors(
        &mut self,
        table: Value,
        first: Option<Value>,
        mut index: Value,
        element: Type,
        span: Span,
    ) -> Operand {
        let count = self.types.bulk(element).scalars;
        if count > 1 || first.is_some() {
            // A wild index must not wrap back into the table.
            let most = u64::from(Table::MOST_DESCRIPTORS).div_ceil(count);
            index = self.code.binary_bits(BinaryOp::Min, index, most);
            index = self.code.binary_bits(BinaryOp::Multiply, index, count);
            index = first.map_or(index, |first| self.code.binary(BinaryOp::Add, first, index));
        }
        let location = match element {
            Type::Array(_) => Location::Descriptors { table, first: index },
            _ => Location::Handle(self.descriptor(table, index)),
        };
        Operand::temporary(element, location, span)
    }

    fn descriptor(&mut self, table: Value, index: Value) -> Value {
        self.code.emit(ir::Type::RESOURCE, Expression::Descriptor { table, index })
    }

    /// An element may pass through any variables and calls on its way to one that is so declared. So
    /// all that a heap gives as this type are coherent.
    pub(super) fn note_coherent(&mut self, ty: Type) {
        if self.types.as_object(ty).is_some_and(Object::is_writable)
            && self.coherent_types.insert(ty)
            && let Some(&number) = self.heaps.get(&ty)
        {
            self.resources[number as usize - 1].resource.coherent = true;
        }
    }

    /// An element of a heap as a resource of a type.
    pub(super) fn typed_entry(&mut self, entry: &Operand, ty: Type) -> Lowered<Operand> {
        let number = match self.heaps.get(&ty) {
            Some(&number) => number,
            None => self.declare_heap(ty, self.coherent_types.contains(&ty), entry.span)?,
        };
        self.heaps.insert(ty, number);
        let (table, index) =
            (self.code.uniform_bits(ir::Type::RESOURCE, number), self.handle(entry));
        Ok(Operand::temporary(ty, Location::Handle(self.descriptor(table, index)), entry.span))
    }
}
