//! A compact text form of a module, for people to read. Nothing parses it.

use std::fmt::{self, Display, Formatter};

use crate::{
    Address, AtomicOp, AtomicTarget, Bits, Block, Definition, Expression, Function, Handle, Module,
    Place, Resource, ResourceArray, ResourceKind, Sample, SampleMode, Scalar, Space, StatementKind,
    Value, Variable,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel {} {:?}", self.name, self.group_size)?;
        for Resource { name, register, kind, coherent, table, .. } in self.resources.as_slice() {
            let kind = match kind {
                ResourceKind::Constants { layout, .. } => format!("{} constant bytes", layout.size),
                ResourceKind::Raw => "Raw".into(),
                ResourceKind::Structured { element, access } => {
                    format!("{access:?}, stride {}", element.size)
                }
                ResourceKind::Texels { dimension, texel } => {
                    format!("{dimension:?}<{}>", texel.declared)
                }
                ResourceKind::Sampler { comparison: false } => "Sampler".into(),
                ResourceKind::Sampler { comparison: true } => "ComparisonSampler".into(),
            };
            let brackets = if table.is_some() { "[]" } else { "" };
            writeln!(
                f,
                "{register} {name}{brackets}: {kind}{}",
                if *coherent { ", coherent" } else { "" }
            )?;
        }
        for (handle, ResourceArray { name, elements }) in self.resource_arrays.iter() {
            let elements = elements.iter().map(|&element| self.resources[element].name.clone());
            writeln!(f, "array {name}#{}: {}", handle.index(), list(elements))?;
        }
        for (handle, Variable { name, ty, dimensions, space, .. }) in self.variables.iter() {
            let (space, table) = match space {
                Space::Local => ("local", String::new()),
                Space::Static => ("static", String::new()),
                Space::GroupShared => ("groupshared", String::new()),
                Space::Constant(table) => ("const", format!(" = {}", constants(ty.scalar, table))),
            };
            let dimensions: String = dimensions.iter().map(|size| format!("[{size}]")).collect();
            writeln!(f, "{space} {name}#{}: {ty}{dimensions}{table}", handle.index())?;
        }
        for (handle, function) in self.functions.iter() {
            let printer = Printer { module: self, function };
            let parameters = list(function.parameters.iter().map(|&value| printer.typed(value)));
            write!(f, "\nfn {}#{}({parameters})", function.name, handle.index())?;
            if !function.results.is_empty() {
                write!(f, " -> {}", list(function.results.iter().map(ToString::to_string)))?;
            }
            write!(f, " ")?;
            printer.block(f, &function.body, 0)?;
            writeln!(f)?;
        }
        Ok(())
    }
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Printer<'_> {
    fn block(&self, f: &mut Formatter<'_>, block: &Block, indent: usize) -> fmt::Result {
        writeln!(f, "{{")?;
        for statement in block {
            write!(f, "{:1$}", "", indent + 2)?;
            self.statement(f, &statement.kind, indent + 2)?;
            writeln!(f)?;
        }
        write!(f, "{:indent$}}}", "")
    }

    fn statement(&self, f: &mut Formatter<'_>, kind: &StatementKind, indent: usize) -> fmt::Result {
        let second_block = |f: &mut Formatter<'_>, keyword, block: &Block| match block.is_empty() {
            true => Ok(()),
            false => write!(f, " {keyword} ").and_then(|()| self.block(f, block, indent)),
        };
        match kind {
            &StatementKind::Let(value) => {
                let definition = &self.function.values[value];
                let precise = if definition.precise { "precise " } else { "" };
                write!(f, "{} = {precise}{}", self.typed(value), self.expression(definition))
            }
            &StatementKind::Declare(variable) => write!(f, "declare {}", self.variable(variable)),
            StatementKind::Store { place, value } => write!(f, "{} = {value:?}", self.place(place)),
            &StatementKind::Copy { from, to } => {
                write!(f, "{} = copy {}", self.variable(to), self.variable(from))
            }
            StatementKind::BufferStore { address, value } => {
                write!(f, "{} = {value:?}", self.address(address))
            }
            &StatementKind::TexelStore { resource, coordinate, value } => {
                write!(f, "{}[{coordinate:?}] = {value:?}", self.resource(resource))
            }
            StatementKind::Call { function, arguments, results } => {
                if !results.is_empty() {
                    write!(f, "{} = ", list(results.iter().map(|&value| self.typed(value))))?;
                }
                let name = &self.module.functions[*function].name;
                write!(f, "call {name}#{}({})", function.index(), values(arguments))
            }
            StatementKind::Barrier(barrier) => write!(f, "{barrier:?}"),
            StatementKind::If { condition, accept, reject } => {
                write!(f, "if {condition:?} ")?;
                self.block(f, accept, indent)?;
                second_block(f, "else", reject)
            }
            StatementKind::Switch { selector, cases } => {
                write!(f, "switch {selector:?}")?;
                cases.iter().try_for_each(|case| {
                    let labels = case.values.iter().map(ToString::to_string);
                    let labels = list(labels.chain(case.is_default.then(|| "default".into())));
                    write!(f, "\n{:indent$}case {labels} ", "")?;
                    self.block(f, &case.body, indent)?;
                    f.write_str(if case.falls_through { " falls through" } else { "" })
                })
            }
            StatementKind::Loop { body, continuing, hint: _ } => {
                write!(f, "loop ")?;
                self.block(f, body, indent)?;
                second_block(f, "continuing", continuing)
            }
            StatementKind::Break => write!(f, "break"),
            StatementKind::Continue => write!(f, "continue"),
            StatementKind::Return(results) => write!(f, "return ({})", values(results)),
        }
    }

    fn expression(&self, definition: &Definition) -> String {
        let count = usize::from(definition.ty.components);
        match definition.expression {
            Expression::Constant(bits) => constants(definition.ty.scalar, &bits[..count]),
            Expression::Builtin(builtin) => format!("{builtin:?}"),
            Expression::Binding(resource) => self.module.resources[resource].name.clone(),
            Expression::Descriptor { table, index } => format!("{table:?}[{index:?}]"),
            Expression::Element { array, index } => format!("array#{}[{index:?}]", array.index()),
            Expression::Swizzle { value, pattern } => {
                let letters = pattern.iter().take(count);
                let letters = letters.map(|&i| "xyzw".chars().nth(i.into()).unwrap_or('?'));
                format!("{value:?}.{}", letters.collect::<String>())
            }
            Expression::Unary(op, value) => format!("{op:?}({value:?})"),
            Expression::Binary(op, a, b) => format!("{op:?}({a:?}, {b:?})"),
            Expression::Select { condition, accept, reject } => {
                format!("{condition:?} ? {accept:?} : {reject:?}")
            }
            Expression::Load(ref place) => self.place(place),
            Expression::BufferLoad(ref address) => self.address(address),
            Expression::Atomic { op, ref target, value } => self.atomic(op, target, value),
            Expression::Counter { resource, step } => {
                format!("{step:?}({})", self.resource(resource))
            }
            Expression::BufferLength(resource) => format!("Length({})", self.resource(resource)),
            Expression::TexelLoad { resource, coordinate, level } => {
                format!("{}[{coordinate:?}]{}", self.resource(resource), optional("level", level))
            }
            Expression::TextureSize { resource, mip } => {
                format!("Size({}){}", self.resource(resource), optional("mip", mip))
            }
            Expression::Sample(ref sample) => self.sample(sample),
            Expression::Wave(op) => format!("Wave{op:?}"),
            ref plain => format!("{plain:?}"),
        }
    }

    fn atomic(&self, op: AtomicOp, target: &AtomicTarget, value: Value) -> String {
        let target = match *target {
            AtomicTarget::Variable(ref place) => self.place(place),
            AtomicTarget::Buffer(ref address) => self.address(address),
            AtomicTarget::Texel { resource, coordinate } => {
                format!("{}[{coordinate:?}]", self.resource(resource))
            }
        };
        format!("Atomic{op:?}({target}, {value:?})")
    }

    fn sample(&self, sample: &Sample) -> String {
        let Sample { texture, sampler, coordinate, mode, offset, compare } = *sample;
        let mode = match mode {
            SampleMode::Level(level) => format!("level {level:?}"),
            SampleMode::Gradient { x, y, bias, least } => {
                format!(
                    "gradient {x:?} {y:?}{}{}",
                    optional("bias", bias),
                    optional("least", least)
                )
            }
            SampleMode::Detail { x, y } => format!("detail {x:?} {y:?}"),
            SampleMode::Gather { channel } => format!("gather {channel}"),
        };
        let (texture, sampler) = (self.resource(texture), self.resource(sampler));
        let (offset, compare) = (optional("offset", offset), optional("compare", compare));
        format!("Sample({texture}, {sampler}, {coordinate:?}) {mode}{offset}{compare}")
    }

    fn place(&self, place: &Place) -> String {
        let indices = place.indices.iter().map(|index| format!("[{index:?}]"));
        let component = place.component.map(|component| format!(".{component:?}"));
        self.variable(place.variable) + &indices.chain(component).collect::<String>()
    }

    fn address(&self, address: &Address) -> String {
        let element = address.element.map(|index| format!("[{index:?}]")).unwrap_or_default();
        let offset = address.offset.map(|offset| format!("{offset:?} + ")).unwrap_or_default();
        format!("{}{element}@({offset}{})", self.resource(address.resource), address.constant)
    }

    fn typed(&self, value: Value) -> String {
        format!("{value:?}: {}", self.function.values[value].ty)
    }

    fn variable(&self, variable: Handle<Variable>) -> String {
        format!("{}#{}", self.module.variables[variable].name, variable.index())
    }

    fn resource(&self, resource: Value) -> String {
        match self.function.values[resource].expression {
            Expression::Binding(resource) => self.module.resources[resource].name.clone(),
            _ => format!("{resource:?}"),
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn values(values: &[Value]) -> String {
    list(values.iter().map(|value| format!("{value:?}")))
}

fn optional(name: &str, value: Option<Value>) -> String {
    value.map(|value| format!(" {name} {value:?}")).unwrap_or_default()
}

fn constants(scalar: Scalar, constants: &[Bits]) -> String {
    list(constants.iter().map(|&bits| match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::I16 => (bits as i16).to_string(),
        Scalar::I32 => (bits as i32).to_string(),
        Scalar::I64 => (bits as i64).to_string(),
        Scalar::U16 | Scalar::U32 | Scalar::U64 | Scalar::Resource => bits.to_string(),
        Scalar::F16 => format!("{:?}", half::f16::from_bits(bits as u16)),
        Scalar::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
    }))
}
