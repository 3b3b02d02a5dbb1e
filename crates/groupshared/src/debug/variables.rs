//! What a stopped group holds, by the names and types of the source.

use std::ops::Range;

use groupshared_backend::HostBinding;
use groupshared_check::Stepper;
use groupshared_ir::{
    Bits, Composition, Field, Handle, Layout, Meaning, Part, Resource, ResourceKind, Scalar, Shape,
    SourceType, Symbol, Type,
};

use super::numbers::Numbers;
use super::{Debugger, Symbols};
use crate::shader::describe;
use crate::{Error, Result};

/// A list of [variables](Debugger::variables).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The parameters and locals that a frame's line can see. For bytecode, the registers.
    Locals,
    /// The static variables and constants outside any function.
    Statics,
    /// The members of the constant buffers.
    Constants,
    /// Groupshared memory.
    Groupshared,
    /// Buffers, textures and samplers. One that is written may lack the work of other groups.
    Resources,
    /// The thread's system values, such as `SV_GroupIndex`.
    Thread,
}

/// A variable, a part of one or the value of an expression, as it is at one stop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Such as `hit`, or for a part `normal` or `[3]`.
    pub name: String,
    /// As HLSL spells it.
    pub type_name: String,
    /// Such as `0.25`, `(1, 0, 0)` or `{t = 2, id = 7}`, and cut if it is long. A scalar that was never
    /// written is `?`.
    pub value: String,
    /// How many [parts](Debugger::parts) it has.
    pub part_count: u64,
    /// Its parts have numbers, and may be very many.
    pub is_indexed: bool,
    node: Node,
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Numbers(Numbers),
    /// An array or a struct, from its first part on. `element` counts through the arrays around it.
    Parts {
        first: Part,
        ty: Handle<SourceType>,
        element: usize,
        lane: usize,
    },
    /// An array or a struct in a buffer.
    Bytes {
        resource: Handle<Resource>,
        start: u64,
        layout: Layout,
    },
    /// For a texture, with its last coordinates chosen already.
    Resource {
        resource: Handle<Resource>,
        chosen: Vec<u32>,
    },
}

/// A [`Variable`] that is not yet put into words.
#[derive(Clone)]
pub(super) struct Named {
    pub name: String,
    pub type_name: String,
    pub node: Node,
}

impl Named {
    pub fn numbers(name: impl Into<String>, numbers: Numbers) -> Self {
        Self { name: name.into(), type_name: numbers.type_name(), node: Node::Numbers(numbers) }
    }

    pub fn shown(self, contents: &Contents) -> Variable {
        const LONGEST: usize = 100;
        let Self { name, type_name, node } = self;
        let (value, (part_count, is_indexed)) =
            (contents.summary(&node, LONGEST), contents.part_count(&node));
        Variable { name, type_name, value, part_count, is_indexed, node }
    }
}

impl Debugger<'_> {
    /// Those of one scope, as a thread has them in one of its frames.
    pub fn variables(&self, thread: [u32; 3], frame: usize, scope: Scope) -> Result<Vec<Variable>> {
        let all = self.contents.scope(scope, self.viewpoint(thread, frame)?);
        Ok(all.into_iter().map(|named| named.shown(&self.contents)).collect())
    }

    /// The members, elements, rows or components at those of some positions that it has.
    pub fn parts(&self, variable: &Variable, positions: Range<u64>) -> Vec<Variable> {
        let parts = positions.map_while(|position| self.contents.part(&variable.node, position));
        parts.map(|part| part.shown(&self.contents)).collect()
    }

    pub(super) fn viewpoint(&self, thread: [u32; 3], frame: usize) -> Result<Viewpoint> {
        let lane = self.lane_of(thread)?;
        let place = self.places[lane].stack().nth(frame);
        let place =
            place.ok_or_else(|| Error::Invalid(format!("the thread has no frame {frame}")))?;
        Ok(Viewpoint { lane, step: place.step })
    }
}

/// Who is looking, and from which line.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    pub lane: usize,
    pub step: Option<Handle<Symbol>>,
}

pub(super) struct Contents<'a> {
    pub symbols: &'a Symbols<'a>,
    pub stepper: Stepper<'a>,
}

impl Contents<'_> {
    pub fn scope(&self, scope: Scope, Viewpoint { lane, step }: Viewpoint) -> Vec<Named> {
        let module = self.symbols.module;
        let resources =
            module.resources.iter().filter(|(_, it)| it.name != groupshared_ir::Log::RESOURCE);
        let (mut constants, mut others) = (Vec::new(), Vec::new());
        match scope {
            Scope::Locals => {
                let locals = step.into_iter().flat_map(|step| self.symbols.locals(step));
                return locals.map(|symbol| self.symbol(symbol, lane)).collect();
            }
            Scope::Statics | Scope::Groupshared => {
                let globals = self.symbols.all().filter(|(handle, symbol)| {
                    symbol.scope.is_none()
                        && self.symbols.is_groupshared(*handle) == (scope == Scope::Groupshared)
                });
                return globals.map(|(symbol, _)| self.symbol(symbol, lane)).collect();
            }
            Scope::Thread => return self.system_values(lane),
            Scope::Constants | Scope::Resources => {}
        }
        for (resource, declared) in resources {
            match &declared.kind {
                ResourceKind::Constants { layout, .. } if declared.table.is_none() => {
                    let whole = Node::Bytes { resource, start: 0, layout: layout.clone() };
                    constants.extend((0..).map_while(|position| self.part(&whole, position)));
                }
                _ => others.push(Named {
                    name: declared.name.clone(),
                    type_name: describe::resource(declared, true).type_name(),
                    node: Node::Resource { resource, chosen: Vec::new() },
                }),
            }
        }
        if scope == Scope::Constants { constants } else { others }
    }

    fn system_values(&self, lane: usize) -> Vec<Named> {
        let (id, module) = (self.stepper.thread(lane), self.symbols.module);
        let values = [
            ("SV_DispatchThreadID", 3, id.in_dispatch(module.group_size)),
            ("SV_GroupID", 3, id.group),
            ("SV_GroupThreadID", 3, id.thread),
            ("SV_GroupIndex", 1, [module.thread_in_lane(lane as u32); 3]),
        ];
        let named = |(name, count, [x, y, z]): (_, _, [u32; 3])| {
            Named::numbers(
                name,
                Numbers::vector(Type::U32.with_components(count), [x, y, z, 0].map(Bits::from)),
            )
        };
        values.into_iter().map(named).collect()
    }

    pub fn symbol(&self, symbol: Handle<Symbol>, lane: usize) -> Named {
        let Symbol { name, ty, meaning, .. } = &self.symbols.module.debug.symbols[symbol];
        let first =
            if let Meaning::Alias(part) = *meaning { part } else { Part { symbol, index: 0 } };
        self.parts_from(name.clone(), first, *ty, 0, lane)
    }

    fn parts_from(
        &self,
        name: String,
        first: Part,
        ty: Handle<SourceType>,
        element: usize,
        lane: usize,
    ) -> Named {
        let info = &self.symbols.module.debug;
        let SourceType { name: type_name, composition } = &info.types[ty];
        let numbers = |row: Type, rows: u8, is_matrix| {
            let width = usize::from(row.components);
            let scalar = |position: usize| {
                let part = Part { index: first.index + (position / width) as u32, ..first };
                match &info.symbols[part.symbol].meaning {
                    Meaning::Constant(rows) => {
                        Some(rows.get(part.index as usize)?[position % width])
                    }
                    _ => self.stepper.scalar(
                        self.symbols.variable(part)?,
                        element * width + position % width,
                        lane,
                    ),
                }
            };
            let scalars = (0..width * usize::from(rows)).map(scalar).collect();
            Node::Numbers(Numbers {
                row,
                is_matrix,
                is_untyped: type_name == SourceType::UNTYPED,
                scalars,
            })
        };
        let node = match *composition {
            Composition::Whole(vector) => numbers(vector, 1, false),
            Composition::Matrix { row, rows } => numbers(row, rows, true),
            Composition::Array { .. } | Composition::Struct(_) => {
                Node::Parts { first, ty, element, lane }
            }
        };
        Named { name, type_name: type_name.clone(), node }
    }

    fn field(&self, field: &Field, first: Part, element: usize, lane: usize) -> Named {
        let name = if field.name.is_empty() { BASE } else { &field.name };
        let first = Part { index: first.index + field.first_part, ..first };
        let mut member = self.parts_from(name.into(), first, field.ty, element, lane);
        if let (Some(bits), Node::Numbers(Numbers { row, scalars, .. })) =
            (&field.bits, &mut member.node)
        {
            let (above, around) = (64 - bits.end, 64 - bits.len() as u32);
            scalars[0] = scalars[0].map(|word| match row.scalar.is_signed() {
                true => row.scalar.wrap(((word << above) as i64 >> around) as Bits),
                false => word << above >> around,
            });
        }
        member
    }

    pub fn bytes(
        &self,
        name: String,
        resource: Handle<Resource>,
        start: u64,
        layout: &Layout,
    ) -> Named {
        let numbers = |row, is_matrix| {
            let mut scalars = Vec::new();
            layout.for_each_scalar(0, &mut |offset, scalar| {
                scalars.push(
                    self.stepper
                        .buffer_scalar(resource, start + u64::from(offset), scalar)
                        .or(Some(0)),
                );
            });
            Node::Numbers(Numbers { row, is_matrix, is_untyped: false, scalars })
        };
        let node = match layout.shape {
            Shape::Vector(vector) => numbers(vector, false),
            Shape::Matrix { scalar, columns, .. } => numbers(Type::new(scalar, columns), true),
            Shape::Array { .. } | Shape::Struct { .. } => {
                Node::Bytes { resource, start, layout: layout.clone() }
            }
        };
        Named { name, type_name: describe::layout(layout).to_string(), node }
    }

    /// Also whether they have numbers.
    pub fn part_count(&self, node: &Node) -> (u64, bool) {
        match node {
            Node::Numbers(numbers) => match numbers.scalars.len() {
                1 if numbers.is_untyped => (READINGS.len() as u64, false),
                1 => (0, false),
                _ => (numbers.len() as u64, false),
            },
            &Node::Parts { ty, .. } => match &self.symbols.module.debug.types[ty].composition {
                Composition::Array { length, .. } => ((*length).into(), true),
                Composition::Struct(fields) => (fields.len() as u64, false),
                _ => (0, false),
            },
            Node::Bytes { layout, .. } => match &layout.shape {
                Shape::Array { length, .. } => ((*length).into(), true),
                Shape::Struct { members, .. } => (members.len() as u64, false),
                _ => (0, false),
            },
            Node::Resource { resource, chosen } => {
                (self.extent(*resource).into_iter().nth_back(chosen.len()).unwrap_or(0), true)
            }
        }
    }

    /// The length on each axis of an index.
    pub fn extent(&self, resource: Handle<Resource>) -> Vec<u64> {
        let bytes = match self.stepper.binding(resource) {
            HostBinding::Buffer(buffer) => buffer.size as u64,
            _ => 0,
        };
        let declared = &self.symbols.module.resources[resource];
        match &declared.kind {
            _ if declared.table.is_some() => Vec::new(),
            ResourceKind::Raw => vec![bytes / 4],
            ResourceKind::Structured { element, .. } => vec![bytes / u64::from(element.size)],
            ResourceKind::Texels { dimension, .. } => {
                let size = self.stepper.texture_size(resource, 0).into_iter();
                size.take(dimension.coordinates().into()).map(u64::from).collect()
            }
            ResourceKind::Constants { .. } | ResourceKind::Sampler { .. } => Vec::new(),
        }
    }

    pub fn part(&self, node: &Node, position: u64) -> Option<Named> {
        (position < self.part_count(node).0).then_some(())?;
        let (index, subscript) = (position as usize, format!("[{position}]"));
        Some(match *node {
            Node::Numbers(ref word) if word.scalars.len() == 1 => {
                Named::numbers(READINGS[index].name(), word.seen_as(READINGS[index]))
            }
            Node::Numbers(ref matrix) if matrix.is_matrix => {
                Named::numbers(subscript, matrix.part(index))
            }
            Node::Numbers(ref vector) => Named::numbers(&"xyzw"[index..=index], vector.part(index)),
            Node::Parts { first, ty, element: outer, lane } => {
                match self.symbols.module.debug.types[ty].composition {
                    Composition::Array { element, length } => self.parts_from(
                        subscript,
                        first,
                        element,
                        outer * length as usize + index,
                        lane,
                    ),
                    Composition::Struct(ref fields) => {
                        self.field(&fields[index], first, outer, lane)
                    }
                    _ => return None,
                }
            }
            Node::Bytes { resource, start, ref layout } => match &layout.shape {
                Shape::Array { element, stride, .. } => {
                    self.bytes(subscript, resource, start + position * u64::from(*stride), element)
                }
                Shape::Struct { members, .. } => {
                    let member = &members[index];
                    self.bytes(
                        member.name.clone(),
                        resource,
                        start + u64::from(member.offset),
                        &member.layout,
                    )
                }
                _ => return None,
            },
            Node::Resource { resource, ref chosen } => self.element(resource, chosen, position)?,
        })
    }

    fn element(&self, resource: Handle<Resource>, chosen: &[u32], position: u64) -> Option<Named> {
        match &self.symbols.module.resources[resource].kind {
            ResourceKind::Structured { element, .. } => Some(self.bytes(
                format!("[{position}]"),
                resource,
                position * u64::from(element.size),
                element,
            )),
            ResourceKind::Raw => {
                let word = Layout { size: 4, shape: Shape::Vector(Type::U32) };
                Some(self.bytes(format!("[byte {}]", 4 * position), resource, 4 * position, &word))
            }
            _ => {
                let chosen = [&[position as u32], chosen].concat();
                let open = &["x", "y"][..self.extent(resource).len() - chosen.len()];
                let axes =
                    open.iter().map(ToString::to_string).chain(chosen.iter().map(u32::to_string));
                let name = format!("[{}]", axes.collect::<Vec<_>>().join(", "));
                match open {
                    [] => Some(Named::numbers(name, self.texel(resource, &chosen, 0)?)),
                    _ => Some(Named {
                        name,
                        type_name: String::new(),
                        node: Node::Resource { resource, chosen },
                    }),
                }
            }
        }
    }

    pub fn texel(
        &self,
        resource: Handle<Resource>,
        coordinate: &[u32],
        mip: u32,
    ) -> Option<Numbers> {
        let coordinate = std::array::from_fn(|axis| coordinate.get(axis).copied().unwrap_or(0));
        self.stepper.texel(resource, coordinate, mip).map(|(ty, bits)| Numbers::vector(ty, bits))
    }

    /// It stops listing parts once it is `room` long.
    fn summary(&self, node: &Node, room: usize) -> String {
        match node {
            Node::Numbers(numbers) => return numbers.to_string(),
            Node::Resource { resource, chosen } if chosen.is_empty() => {
                return self.binding(*resource);
            }
            _ => {}
        }
        let (mut text, is_indexed) = (String::from("{"), self.part_count(node).1);
        for (position, part) in (0..).map_while(|position| self.part(node, position)).enumerate() {
            text += if position > 0 { ", " } else { "" };
            if text.len() > room {
                return text + "…}";
            }
            if !is_indexed {
                text = text + &part.name + " = ";
            }
            text += &self.summary(&part.node, room.saturating_sub(text.len()));
        }
        text + "}"
    }

    fn binding(&self, resource: Handle<Resource>) -> String {
        let extent: Vec<_> = self.extent(resource).iter().map(u64::to_string).collect();
        let (extent, kind) = (extent.join("x"), &self.symbols.module.resources[resource].kind);
        match (self.stepper.binding(resource), kind) {
            (HostBinding::Null, _) => "null".into(),
            (HostBinding::Table(_), _) => "table".into(),
            (HostBinding::Sampler(it), _) => {
                format!("{:?}, {:?}", it.min_filter, it.address[0]).to_lowercase()
            }
            (HostBinding::Texture(it), _) if it.mips > 1 => {
                format!("{extent} {}, {} mips", it.format, it.mips)
            }
            (HostBinding::Texture(it), _) => format!("{extent} {}", it.format),
            (HostBinding::Buffer(it), ResourceKind::Raw) => format!("{} bytes", it.size),
            (HostBinding::Buffer(_), _) => match self.stepper.counter(resource) {
                Some(count) => format!("{extent} elements, counter {count}"),
                None => format!("{extent} elements"),
            },
        }
    }
}

/// The name of the member that is a struct's base.
pub(super) const BASE: &str = "(base)";
/// What a word of bytecode may be.
const READINGS: [Scalar; 3] = [Scalar::F32, Scalar::I32, Scalar::U32];
