//! The resources of a module. The declarations decide what each is; reflection adds its name and
//! layout, and without that it is named after its register and holds `uint`s.

use groupshared_ir::{
    Arena, Dimension, Handle, Layout, Log, Member, Normalized, Register, RegisterClass, Resource,
    ResourceKind, Scalar, Shape, StructuredAccess, Table, Texel, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fault::Result;
use crate::limits;
use crate::listing::Listing;
use crate::program::{Channel, Contents, Declaration, Program, Range};
use crate::read::{Binding, Buffer, Reflection, Role};

type Declared = (Range, Vec<Handle<Resource>>);

#[derive(Default)]
pub struct Interface {
    pub resources: Arena<Resource>,
    /// By class and id: the declaration, and the resources in its registers.
    pub ranges: FxHashMap<(RegisterClass, u32), Declared>,
}

/// Reflection, by what the declarations look up.
struct Names<'a> {
    /// In order of register.
    bindings: Vec<(&'a Binding, Option<&'a Buffer>)>,
    /// The bytes of layouts and default values that have been copied.
    spent: usize,
}

impl Interface {
    pub fn new(program: &Program, reflection: &Reflection, listing: &Listing) -> Result<Self> {
        let (mut interface, mut names) = (Self::default(), Names::new(reflection));
        let mut holders = FxHashSet::default();
        for &(offset, ref declaration) in &program.declarations {
            let &Declaration::Range(range) = declaration else { continue };
            check_range(&range, offset)?;
            let (mut elements, table) = (Vec::new(), table_of(&range));
            for index in range.first..=if table.is_some() { range.first } else { range.last } {
                let register = Register { class: range.class, space: range.space, index };
                ensure!(holders.insert(register), offset, "{register} is declared twice");
                let most = limits::RESOURCES;
                ensure!(holders.len() <= most, offset, "there are more than {most} resources");
                let (name, kind) =
                    names.describe(register, range.contents, table.is_some(), offset)?;
                let (coherent, span) = (range.coherent, listing.span_at(offset));
                elements.push(interface.resources.push(Resource {
                    name,
                    register,
                    kind,
                    coherent,
                    table: table.clone(),
                    span,
                }));
            }
            let is_new =
                interface.ranges.insert((range.class, range.id), (range, elements)).is_none();
            ensure!(is_new, offset, "two ranges have the id {}", range.id);
        }
        Ok(interface)
    }
}

fn table_of(range: &Range) -> Option<Table> {
    let length = (range.last != u32::MAX).then(|| range.last - range.first + 1);
    let is_table = length.is_none_or(|length| length > limits::RANGE);
    is_table.then(|| Table::Array { length, inner: Vec::new() })
}

fn check_range(range: &Range, offset: usize) -> Result {
    ensure!(range.first <= range.last, offset, "a range must have a register");
    ensure!(range.space != u32::MAX, offset, "that register space is reserved");
    match range.contents {
        Contents::Constants { rows, .. } => {
            let most = limits::CONSTANT_ROWS;
            ensure!(rows <= most, offset, "a constant buffer may have at most {most} rows");
        }
        Contents::Structured { stride, .. } => {
            let most = limits::STRUCTURE_STRIDE;
            let is_allowed = (4..=most).contains(&stride) && stride.is_multiple_of(4);
            ensure!(is_allowed, offset, "a stride must be a multiple of 4, from 4 to {most}");
        }
        Contents::Texels { dimension, .. } if range.class == RegisterClass::UnorderedAccess => {
            use Dimension::*;
            let is_allowed = matches!(dimension, Buffer | D1 | D1Array | D2 | D2Array | D3);
            ensure!(is_allowed, offset, "a shader cannot write a cube or a multisampled texture");
        }
        _ => {}
    }
    Ok(())
}

/// A name without its indices: the elements of an array share one record of their layout. That of a
/// `TextureBuffer<T>` starts with `$$`.
fn stem(name: &str) -> String {
    name.trim_start_matches("$$").split(['[', ']']).step_by(2).collect()
}

impl<'a> Names<'a> {
    fn new(reflection: &'a Reflection) -> Self {
        let mut buffers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for buffer in reflection.buffers.iter().rev() {
            buffers.entry((stem(&buffer.name), buffer.is_constants)).or_default().push(buffer);
        }
        // Constant buffers may share a name, and are then in the order of their bindings.
        let mut with_buffer = |binding: &'a Binding| {
            let named = buffers.get_mut(&(stem(&binding.name), binding.role == Role::Constants));
            (binding, named.and_then(|it| if it.len() > 1 { it.pop() } else { it.last().copied() }))
        };
        let mut bindings: Vec<_> = reflection.bindings.iter().map(&mut with_buffer).collect();
        bindings.sort_by_key(|(binding, _)| binding.register);
        Self { bindings, spent: 0 }
    }

    fn find(&self, register: Register) -> Option<(&'a Binding, Option<&'a Buffer>)> {
        let after = self.bindings.partition_point(|(binding, _)| binding.register <= register);
        let found @ (Binding { register: first, count, .. }, _) =
            self.bindings[after.checked_sub(1)?];
        let is_in_line = (first.class, first.space) == (register.class, register.space);
        (is_in_line && register.index - first.index < *count.max(&1)).then_some(found)
    }

    fn describe(
        &mut self,
        register: Register,
        contents: Contents,
        is_table: bool,
        offset: usize,
    ) -> Result<(String, ResourceKind)> {
        let (binding, buffer) = self.find(register).unzip();
        let name = match binding {
            None => register.to_string(),
            Some(Binding { name, count, .. }) if *count == 1 || is_table => name.clone(),
            Some(array) => format!("{}[{}]", array.name, register.index - array.register.index),
        };
        ensure!(name != Log::RESOURCE, offset, "the name `{name}` is reserved");
        let (role, buffer) = (binding.map(|binding| binding.role), buffer.flatten());
        let kind = match contents {
            Contents::Constants { rows, .. } => constants(register, buffer, rows),
            // Only a `tbuffer` is declared so.
            Contents::Texels {
                dimension: Dimension::Buffer,
                channels: [Channel::Mixed, ..],
                ..
            } if register.class == RegisterClass::ShaderResource => constants(register, buffer, 0),
            Contents::Texels { dimension, channels, .. } => {
                let texel = texel(channels, binding.map(|binding| binding.components));
                ResourceKind::Texels { dimension, texel }
            }
            Contents::Sampler { comparison } => ResourceKind::Sampler { comparison },
            Contents::Raw => ResourceKind::Raw,
            Contents::Structured { stride, has_counter } => ResourceKind::Structured {
                element: element(buffer, stride, offset)?,
                access: match role {
                    Some(Role::Append) => StructuredAccess::Append,
                    Some(Role::Consume) => StructuredAccess::Consume,
                    _ if has_counter && register.class == RegisterClass::UnorderedAccess => {
                        StructuredAccess::Counted
                    }
                    _ => StructuredAccess::Indexed,
                },
            },
        };
        self.spent += name.len() + buffer.map_or(0, |buffer| buffer.weight);
        if let ResourceKind::Constants { defaults, .. } = &kind {
            self.spent += defaults.len();
        }
        let most = limits::REFLECTION_BYTES;
        ensure!(self.spent <= most, offset, "the resources' layouts take over {} MiB", most >> 20);
        Ok((name, kind))
    }
}

fn words(count: u32, components: u8) -> Layout {
    let ty = Type::new(Scalar::U32, components);
    let (element, stride) = (Layout { size: ty.size(), shape: Shape::Vector(ty) }, ty.size());
    Layout {
        size: count * stride,
        shape: Shape::Array { element: element.into(), length: count, stride },
    }
}

/// `rows` are those that the code may read, or zero for any number.
fn constants(register: Register, buffer: Option<&Buffer>, rows: u32) -> ResourceKind {
    let Some(Buffer { name, members, defaults, .. }) = buffer.filter(|it| !it.members.is_empty())
    else {
        let layout = words(if rows == 0 { limits::CONSTANT_ROWS } else { rows }, 4);
        let size = layout.size;
        let members = vec![Member { name: "rows".into(), offset: 0, layout }];
        let shape = Shape::Struct { name: register.to_string(), members };
        let defaults = vec![0; size as usize];
        return ResourceKind::Constants { layout: Layout { size, shape }, defaults };
    };
    let end = members.iter().map(|member| member.offset + member.layout.size).max().unwrap_or(0);
    let shape = match &members[..] {
        // A `ConstantBuffer<T>` is recorded as a buffer that holds one `T` of its own name.
        [
            Member {
                name: only,
                offset: 0,
                layout: Layout { shape: shape @ Shape::Struct { .. }, .. },
            },
        ] if only == name.trim_start_matches("$$") => shape.clone(),
        _ => Shape::Struct { name: name.clone(), members: members.clone() },
    };
    // FXC leaves out a struct that also holds resources, though the code reads its constants.
    let size = if end.div_ceil(16) < rows { 16 * rows } else { end };
    let mut defaults = defaults.clone();
    defaults.resize(size.next_multiple_of(16) as usize, 0);
    ResourceKind::Constants { layout: Layout { size, shape }, defaults }
}

fn element(buffer: Option<&Buffer>, stride: u32, offset: usize) -> Result<Layout> {
    let Some((name, Member { layout, .. })) =
        buffer.and_then(|it| Some((&it.name, it.members.first()?)))
    else {
        return Ok(match stride / 4 {
            count @ ..=4 => {
                Layout { size: stride, shape: Shape::Vector(Type::new(Scalar::U32, count as u8)) }
            }
            count => words(count, 1),
        });
    };
    let size = layout.size;
    let fits = size == stride || size < stride && matches!(layout.shape, Shape::Struct { .. });
    ensure!(fits, offset, "the stride is {stride}, but reflection gives `{name}` one of {size}");
    Ok(Layout { size: stride, shape: layout.shape.clone() })
}

fn texel(channels: [Channel; 4], components: Option<u8>) -> Texel {
    let (scalar, normalized) = match channels[0] {
        Channel::Unorm => (Scalar::F32, Some(Normalized::Unorm)),
        Channel::Snorm => (Scalar::F32, Some(Normalized::Snorm)),
        Channel::Float => (Scalar::F32, None),
        Channel::Sint => (Scalar::I32, None),
        Channel::Double => (Scalar::F64, None),
        Channel::Uint | Channel::Mixed | Channel::Continued | Channel::Unused => {
            (Scalar::U32, None)
        }
    };
    let components = match scalar {
        Scalar::F64 => 1 + u8::from(channels[2] == Channel::Double),
        _ => components.unwrap_or(4),
    };
    Texel { declared: Type::new(scalar, components), normalized }
}
