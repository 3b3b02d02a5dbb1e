//! `groupshared reflect`

use groupshared::reflect::{Access, Layout, Member, Resource, ResourceKind, Shape, Table};
use groupshared::{Coverage, Program, Shader};
use serde_json::{Value, json};

use super::{open_shader, report_warnings};
use crate::Status;
use crate::args::Reflect;
use crate::error::Result;
use crate::terminal::say;
use groupshared::Number;
use groupshared_files::data::Element;

pub fn reflect(flags: &Reflect) -> Result<Status> {
    let shader = open_shader(&flags.file, &flags.shader)?;
    let programs = match (&flags.shader.entry, shader.entry_points()?) {
        (None, entries) if entries.len() > 1 => every_program(&shader)?,
        (entry, _) => vec![shader.compile(entry.as_deref())?],
    };
    report_warnings(programs.iter().flat_map(Program::warnings), &flags.shader)?;
    if flags.json {
        let entries: Value = programs.iter().map(program_json).collect();
        say!("{:#}", json!({ "file": flags.file.to_string_lossy(), "entry_points": entries }));
    } else {
        say!("{}", programs.iter().map(program_table).collect::<Vec<_>>().join("\n\n"));
    }
    Ok(Status::SUCCESS)
}

fn every_program(shader: &Shader) -> Result<Vec<Program>> {
    let variants = shader.variants(Coverage::Defaults)?;
    let mut outcomes = Vec::new();
    shader
        .compile_each(&variants, |position, compiled| outcomes.push((position, compiled.ok())))?;
    outcomes.sort_by_key(|(position, _)| *position);
    // Compiled alone, one that fails names its variant.
    let alone = |position: usize| shader.compile(variants[position].entry_point());
    let programs = outcomes.into_iter().map(|(at, program)| program.map_or_else(|| alone(at), Ok));
    Ok(programs.collect::<Result<_, _>>()?)
}

/// In the order of their registers.
fn resources(program: &Program) -> Vec<&Resource> {
    let mut all: Vec<_> = program.resources().iter().collect();
    all.sort_by_key(|Resource { register, .. }| ("btus".find(register.class), *register));
    all
}

/// The members of a struct, or of the structs in an array.
fn members(layout: &Layout) -> &[Member] {
    match &layout.shape {
        Shape::Struct { members, .. } => members,
        Shape::Array { element, .. } => members(element),
        _ => &[],
    }
}

/// Bytes between the elements of an array, or the stored vectors of a matrix.
fn stride(layout: &Layout) -> Option<u32> {
    match layout.shape {
        Shape::Array { stride, .. } | Shape::Matrix { stride, .. } => Some(stride),
        _ => None,
    }
}

/// The scalars of a constant's initialiser, unless they are all zero.
fn default_of(member: &Member, defaults: &[u8]) -> Option<Vec<Number>> {
    let bytes = defaults.get(member.offset as usize..)?.get(..member.layout.size as usize)?;
    let numbers: Vec<_> = Element::of(&member.layout)
        .components
        .iter()
        .map(|component| component.read(bytes))
        .collect();
    numbers.iter().any(|number| number.to_f64() != 0.0).then_some(numbers)
}

fn program_table(program: &Program) -> String {
    fn add_members(
        rows: &mut Vec<[String; 4]>,
        layout: &Layout,
        defaults: &[u8],
        base: u32,
        depth: usize,
    ) {
        for member in members(layout) {
            let offset = base + member.offset;
            let mut notes = format!("offset {offset}, size {}", member.layout.size);
            notes.extend(stride(&member.layout).map(|stride| format!(", stride {stride}")));
            if let Some(numbers) = default_of(member, defaults) {
                let short = |number: &Number| match *number {
                    Number::Float(value) if f64::from(value as f32) == value => {
                        (value as f32).to_string()
                    }
                    other => other.to_string(),
                };
                notes += &format!(
                    ", default {}",
                    numbers.iter().map(short).collect::<Vec<_>>().join(",")
                );
            }
            let name = format!("{}{}", "  ".repeat(depth), member.name);
            rows.push([String::new(), name, member.layout.to_string(), notes]);
            add_members(rows, &member.layout, &[], offset, depth + 1);
        }
    }
    let mut rows = Vec::new();
    for resource in resources(program) {
        let (notes, contents) = match &resource.kind {
            ResourceKind::Constants { layout, defaults, .. } => {
                (format!("size {}", defaults.len()), Some((layout, &defaults[..])))
            }
            ResourceKind::Structured { element, access, .. } => {
                let counter = if *access == Access::Indexed { "" } else { ", counter" };
                (format!("stride {}{counter}", element.size), Some((element, &[][..])))
            }
            ResourceKind::Typed { texel, .. } | ResourceKind::Texture { texel, .. } => {
                (format!("default format {}", texel.default_format()), None)
            }
            _ => (String::new(), None),
        };
        let notes = if resource.used { notes } else { format!("(unused) {notes}") };
        rows.push([
            resource.register.to_string(),
            format!(
                "{}{}",
                resource.name,
                resource.table.as_ref().map(Table::to_string).unwrap_or_default()
            ),
            resource.type_name(),
            notes,
        ]);
        if let Some((layout, defaults)) = contents {
            add_members(&mut rows, layout, defaults, 0, 1);
        }
    }
    let [x, y, z] = program.group_size();
    let mut text = format!(
        "{}: numthreads({x}, {y}, {z}), {} bytes of groupshared memory",
        program.name(),
        program.groupshared_bytes()
    );
    text.extend(
        program
            .wave_sizes()
            .map(|sizes| format!(", waves of {} to {}", sizes.start(), sizes.end())),
    );
    let [a, b, c] = [0, 1, 2].map(|i| rows.iter().map(|row| row[i].len()).max().unwrap_or(0));
    for [register, name, ty, notes] in rows {
        text += format!("\n  {register:a$}  {name:b$}  {ty:c$}  {notes}").trim_end();
    }
    text
}

fn program_json(program: &Program) -> Value {
    json!({
        "name": program.name(),
        "group_size": program.group_size(),
        "groupshared_bytes": program.groupshared_bytes(),
        "wave_sizes": program.wave_sizes().map(|sizes| [*sizes.start(), *sizes.end()]),
        "resources": resources(program).into_iter().map(resource_json).collect::<Value>(),
    })
}

fn resource_json(resource: &Resource) -> Value {
    let register = resource.register;
    let mut value = json!({
        "name": resource.name,
        "type": resource.type_name(),
        "register": format!("{}{}", register.class, register.index),
        "space": register.space,
        "used": resource.used,
        "writable": resource.is_writable(),
    });
    if let Some(table) = &resource.table {
        value["table"] = table.to_string().into();
    }
    if resource.table == Some(Table::Heap) {
        (value["register"], value["space"]) = (Value::Null, Value::Null);
    }
    match &resource.kind {
        ResourceKind::Constants { layout, defaults, .. } => {
            value["size"] = defaults.len().into();
            value["members"] = members_json(layout, defaults);
        }
        ResourceKind::Structured { element, access, .. } => {
            value["stride"] = element.size.into();
            value["counter"] = (*access != Access::Indexed).into();
            value["members"] = members_json(element, &[]);
        }
        ResourceKind::Typed { texel, .. } | ResourceKind::Texture { texel, .. } => {
            value["default_format"] = texel.default_format().name().into();
        }
        _ => {}
    }
    value
}

fn members_json(layout: &Layout, defaults: &[u8]) -> Value {
    let describe = |member: &Member| {
        let Member { name, offset, layout, .. } = member;
        let mut value = json!({ "name": name, "type": layout.to_string(), "offset": offset, "size": layout.size });
        if let Some(stride) = stride(layout) {
            value["stride"] = stride.into();
        }
        if let Some(numbers) = default_of(member, defaults) {
            value["default"] = numbers.into_iter().map(Number::to_f64).collect();
        }
        if !members(layout).is_empty() {
            value["members"] = members_json(layout, &[]);
        }
        value
    };
    members(layout).iter().map(describe).collect()
}
