//! HLSL's types, and how each falls apart into the scalars and vectors of the IR.

mod layout;
mod numeric;
mod object;

use std::rc::Rc;

use groupshared_ir::{self as ir, Arena, Handle};
pub use layout::{Packer, Packing, ROW_BYTES};
pub use numeric::{Base, Numeric, Shape};
pub use object::{Feature, Object, StructuredKind, TEXEL_TYPES, Texels, heap_name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::limits;
use crate::syntax::ast::Name;

/// Equal types compare equal. Whether a matrix is `row_major` belongs to its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Numeric(Numeric),
    Enum(Handle<Enum>),
    Array(Handle<Array>),
    Struct(Handle<Struct>),
    Object(Handle<Object>),
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric)
    }
}

impl Type {
    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Array(_) | Self::Struct(_))
    }
}

#[derive(Debug)]
pub struct Enum {
    pub name: String,
    pub base: Base,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Type,
    pub length: u32,
}

#[derive(Debug, Default)]
pub struct Struct {
    pub name: String,
    /// Base structs come first.
    pub fields: Vec<Field>,
    /// The closing brace has been read.
    pub is_complete: bool,
    bulk: Bulk,
    natural: Packer,
    in_rows: Packer,
    /// The bits that are taken in the last field, if that is a bit field.
    bits_taken: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for a base struct.
    pub name: Rc<str>,
    pub ty: Type,
    pub row_major: bool,
    pub precise: bool,
    pub bits: Option<BitRange>,
    pub semantic: Option<Name>,
    /// The position of the field's first leaf among those of the struct.
    pub first_leaf: u32,
    natural_offset: u32,
    offset_in_rows: u32,
}

impl Field {
    pub fn new(name: &str, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            row_major: false,
            precise: false,
            bits: None,
            semantic: None,
            first_leaf: 0,
            natural_offset: 0,
            offset_in_rows: 0,
        }
    }

    pub fn is_base(&self) -> bool {
        self.name.is_empty() && self.bits.is_none()
    }

    /// Whether this is a bit field with no name, which initialisers pass over.
    pub fn is_padding(&self) -> bool {
        self.name.is_empty() && self.bits.is_some()
    }

    /// Whether this is a bit field that lives in the integer of the field before it.
    pub fn shares_storage(&self) -> bool {
        self.bits.is_some_and(|bits| bits.first > 0)
    }

    pub fn offset(&self, packing: Packing) -> u32 {
        match packing {
            Packing::Natural => self.natural_offset,
            Packing::Rows => self.offset_in_rows,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BitRange {
    pub first: u32,
    pub count: u32,
    /// The integer that holds this field and its neighbours.
    pub storage: Base,
}

/// One scalar, vector or resource of a type, with the lengths of the arrays around it.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// What follows a variable's name to reach it: `[].at`.
    pub path: String,
    pub ty: ir::Type,
    pub dimensions: SmallVec<[u32; 2]>,
    pub precise: bool,
}

/// Counts that are kept within [`limits`], so that walking a type is always affordable.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    depth: u32,
    pub parts: u32,
    /// Scalars, resources and empty structs.
    elements: u64,
    pub leaves: u32,
    /// The values in a flat initialiser list.
    pub scalars: u64,
    pub has_arrays: bool,
    pub has_objects: bool,
    pub has_numbers: bool,
}

impl Bulk {
    fn checked(self) -> Result<Self, String> {
        if self.depth > limits::TYPE_DEPTH {
            Err(format!("types may be nested at most {} deep", limits::TYPE_DEPTH))
        } else if self.parts > limits::TYPE_PARTS {
            Err(format!("a struct may have at most {} members in all", limits::TYPE_PARTS))
        } else if self.elements > limits::TYPE_SCALARS {
            Err(format!("a type may hold at most {} scalars", limits::TYPE_SCALARS))
        } else {
            Ok(self)
        }
    }
}

#[derive(Default)]
pub struct Types {
    pub enums: Arena<Enum>,
    pub arrays: Arena<Array>,
    pub structs: Arena<Struct>,
    pub objects: Arena<Object>,
    array_handles: FxHashMap<Array, Handle<Array>>,
    object_handles: FxHashMap<Object, Handle<Object>>,
    leaves: FxHashMap<Type, Rc<[Leaf]>>,
}

impl Types {
    /// Fails with the limit that the array would exceed.
    pub fn array(&mut self, element: Type, length: u32) -> Result<Type, String> {
        let array = Array { element, length };
        self.array_bulk(array).checked()?;
        let handle = self.array_handles.entry(array).or_insert_with(|| self.arrays.push(array));
        Ok(Type::Array(*handle))
    }

    pub fn object(&mut self, object: Object) -> Type {
        let handle = self.object_handles.entry(object).or_insert_with(|| self.objects.push(object));
        Type::Object(*handle)
    }

    pub fn new_struct(&mut self, name: String) -> Handle<Struct> {
        self.structs.push(Struct { name, ..Struct::default() })
    }

    /// Places a field after the others. `width` makes it a bit field of an integer or enum type.
    pub fn add_field(
        &mut self,
        owner: Handle<Struct>,
        mut field: Field,
        width: Option<u32>,
    ) -> Result<(), String> {
        let (inner, record) = (self.bulk(field.ty), &self.structs[owner]);
        let (mut natural, mut in_rows, outer) = (record.natural, record.in_rows, record.bulk);
        let base = self.numeric(field.ty).map_or(Base::Uint, |numeric| numeric.base);
        let neighbour = record.fields.last().zip(record.bits_taken).and_then(|(last, taken)| {
            let storage = last.bits?.storage;
            let size = storage.scalar().size();
            (size == base.scalar().size() && taken + width? <= 8 * size)
                .then_some((last, taken, storage))
        });
        let (first, storage) = neighbour.map_or((0, base), |(_, taken, storage)| (taken, storage));
        field.bits = width.map(|count| BitRange { first, count, storage });
        (field.first_leaf, field.natural_offset, field.offset_in_rows) = match neighbour {
            Some((last, ..)) => (last.first_leaf, last.natural_offset, last.offset_in_rows),
            None => (
                outer.leaves,
                natural.place(self, field.ty, field.row_major, Packing::Natural),
                in_rows.place(self, field.ty, field.row_major, Packing::Rows),
            ),
        };
        let bulk = Bulk {
            depth: outer.depth.max(inner.depth + 1),
            parts: outer.parts + inner.parts + 1,
            elements: outer.elements + inner.elements.max(1),
            leaves: outer.leaves + if neighbour.is_some() { 0 } else { inner.leaves },
            scalars: outer.scalars + if field.is_padding() { 0 } else { inner.scalars },
            has_arrays: outer.has_arrays | inner.has_arrays,
            has_objects: outer.has_objects | inner.has_objects,
            has_numbers: outer.has_numbers | inner.has_numbers,
        }
        .checked()?;
        let record = &mut self.structs[owner];
        (record.bulk, record.natural, record.in_rows) = (bulk, natural, in_rows);
        record.bits_taken = width.map(|count| first + count);
        record.fields.push(field);
        Ok(())
    }

    /// Makes the next bit field start an integer of its own.
    pub fn end_bit_fields(&mut self, owner: Handle<Struct>) {
        self.structs[owner].bits_taken = None;
    }

    /// A numeric type itself, or the integer behind an enum.
    pub fn numeric(&self, ty: Type) -> Option<Numeric> {
        match ty {
            Type::Numeric(numeric) => Some(numeric),
            Type::Enum(handle) => Some(Numeric::scalar(self.enums[handle].base)),
            _ => None,
        }
    }

    pub fn as_object(&self, ty: Type) -> Option<Object> {
        match ty {
            Type::Object(handle) => Some(self.objects[handle]),
            _ => None,
        }
    }

    /// What is left when every array dimension is taken off.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(handle) = ty {
            ty = self.arrays[handle].element;
        }
        ty
    }

    /// The positions of the base-struct fields that lead from `derived` to `base`.
    pub fn path_to_base(&self, derived: Type, base: Type) -> Option<Vec<usize>> {
        if derived == base {
            return Some(Vec::new());
        }
        let (Type::Struct(handle), Type::Struct(_)) = (derived, base) else { return None };
        let bases = self.structs[handle].fields.iter().take_while(|field| field.is_base());
        bases.enumerate().find_map(|(position, field)| {
            let mut path = self.path_to_base(field.ty, base)?;
            path.insert(0, position);
            Some(path)
        })
    }

    pub fn bulk(&self, ty: Type) -> Bulk {
        let plain = |leaves: u8, scalars: u8| Bulk {
            parts: leaves.saturating_sub(1).into(),
            elements: scalars.into(),
            leaves: leaves.into(),
            scalars: scalars.into(),
            ..Bulk::default()
        };
        match ty {
            Type::Void => Bulk::default(),
            Type::Numeric(ty) => Bulk { has_numbers: true, ..plain(ty.rows(), ty.count()) },
            Type::Enum(_) => Bulk { has_numbers: true, ..plain(1, 1) },
            Type::Object(_) => Bulk { has_objects: true, ..plain(1, 1) },
            Type::Array(handle) => self.array_bulk(self.arrays[handle]),
            Type::Struct(handle) => self.structs[handle].bulk,
        }
    }

    fn array_bulk(&self, Array { element, length }: Array) -> Bulk {
        let inner = self.bulk(element);
        Bulk {
            depth: inner.depth + 1,
            elements: inner.elements.max(1) * u64::from(length),
            scalars: inner.scalars * u64::from(length),
            has_arrays: true,
            ..inner
        }
    }

    /// The types of the first `count` scalars, counting as an initialiser list does.
    pub fn leading_bases(&self, ty: Type, count: usize) -> Vec<Base> {
        let mut bases = Vec::new();
        match ty {
            _ if count == 0 || !self.bulk(ty).has_numbers => {}
            Type::Array(handle) => {
                let Array { element, length } = self.arrays[handle];
                let each = self.leading_bases(element, count);
                bases.extend(each.iter().cycle().take(count.min(each.len() * length as usize)));
            }
            Type::Struct(handle) => {
                for field in self.structs[handle].fields.iter().filter(|field| !field.is_padding())
                {
                    if bases.len() == count {
                        break;
                    }
                    bases.extend(self.leading_bases(field.ty, count - bases.len()));
                }
            }
            _ => {
                if let Some(ty) = self.numeric(ty) {
                    bases.resize(count.min(ty.count().into()), ty.base);
                }
            }
        }
        bases
    }

    /// In the order of declaration. Each row of a matrix is a leaf.
    pub fn leaves(&mut self, ty: Type) -> Rc<[Leaf]> {
        if let Some(known) = self.leaves.get(&ty) {
            return known.clone();
        }
        let plain =
            |ty| Leaf { path: String::new(), ty, dimensions: SmallVec::new(), precise: false };
        let leaves: Rc<[Leaf]> = match ty {
            Type::Void => [].into(),
            Type::Object(handle) => match self.objects[handle] {
                Object::HeapEntry { .. } => [plain(ir::Type::U32)].into(),
                _ => [plain(ir::Type::RESOURCE)].into(),
            },
            Type::Enum(handle) => {
                [plain(ir::Type::new(self.enums[handle].base.scalar(), 1))].into()
            }
            Type::Numeric(ty) if !ty.is_matrix() => [plain(ty.row())].into(),
            Type::Numeric(ty) => (0..ty.rows())
                .map(|row| Leaf { path: format!("[{row}]"), ..plain(ty.row()) })
                .collect(),
            Type::Array(handle) => {
                let Array { element, length } = self.arrays[handle];
                let mut leaves = self.leaves(element).to_vec();
                for leaf in &mut leaves {
                    leaf.path.insert_str(0, "[]");
                    leaf.dimensions.insert(0, length);
                }
                leaves.into()
            }
            Type::Struct(handle) => {
                let mut leaves = Vec::new();
                for field in self.structs[handle].fields.clone() {
                    let dot = if field.is_base() { "" } else { "." };
                    if !field.shares_storage() {
                        leaves.extend(self.leaves(field.ty).iter().map(|leaf| Leaf {
                            path: format!("{dot}{}{}", abridged(&field.name), leaf.path),
                            precise: leaf.precise | field.precise,
                            ..leaf.clone()
                        }));
                    }
                }
                leaves.into()
            }
        };
        self.leaves.insert(ty, leaves.clone());
        leaves
    }

    /// The HLSL spelling.
    pub fn name(&self, ty: Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Numeric(numeric) => numeric.to_string(),
            Type::Enum(handle) => self.enums[handle].name.clone(),
            Type::Struct(handle) => self.structs[handle].name.clone(),
            Type::Object(handle) => self.objects[handle].name(self),
            Type::Array(_) => {
                let (mut name, mut rest) = (self.name(self.innermost(ty)), ty);
                while let Type::Array(handle) = rest {
                    name += &format!("[{}]", self.arrays[handle].length);
                    rest = self.arrays[handle].element;
                }
                name
            }
        }
    }
}

/// Bounds a name that is about to be repeated in many others.
pub fn abridged(name: &str) -> &str {
    &name[..name.floor_char_boundary(128)]
}
