//! Runs a case on one device, and reads back all that it could have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use groupshared_backend::{
    Backend, Binding, Buffer, BufferView, Command, Groups, Kernel, KernelOptions, Region, Result,
    Source, Table, TableView, Texture, TextureDesc, TextureView,
};
use groupshared_check::CheckBackend;
use groupshared_ir::{Resource, ResourceKind, StructuredAccess, ValidModule};

use crate::case::{Case, Input};

/// A name, and words in an order that does not depend on the schedule.
pub type Output = (String, Vec<u32>);

#[derive(Clone)]
enum Created {
    Nothing,
    Buffer { buffer: Buffer, counter: Option<Buffer> },
    Texture(Texture),
    Table(Table, Vec<Created>),
}

/// By name. Those of a heap are one.
type Made<'a> = BTreeMap<&'a str, (&'a Input, Created)>;

pub fn run(
    device: &dyn Backend,
    case: &Case,
    module: &ValidModule,
    wave_size: u32,
) -> Result<(Kernel, Vec<Output>)> {
    let options = KernelOptions { wave_size: Some(wave_size) };
    let kernel = &device.create_kernel(module.clone(), &options)?;
    let (resources, mut made) = (module.resources.as_slice(), Made::new());
    // An alias comes after what it names.
    for (name, input) in &case.inputs {
        let is_aliased = |(_, table): &(_, Input)| {
            matches!(table, Input::Table(entries)
            if entries.iter().any(|it| matches!(it.1, Input::Alias(other) if other == name)))
        };
        if resources.iter().any(|it| it.name == *name) || case.inputs.iter().any(is_aliased) {
            made.insert(name, (input, create(device, input, &made)?));
        }
    }
    let bound =
        resources.iter().map(|it| made.get(&*it.name).expect("every resource has an input"));
    let bindings: &Vec<_> = &bound.map(|(input, created)| bind(input, created)).collect();
    device.submit(Command::Dispatch { kernel, bindings, groups: Groups::Direct(case.groups) })?;

    let mut outputs = Vec::new();
    for resource in resources.iter().filter(|it| it.is_writable()) {
        let (input, created) = &made[&*resource.name];
        read(device, resource, resource.name.clone(), input, created, &mut outputs)?;
    }
    Ok((Arc::clone(kernel), outputs))
}

/// The results on `check`, or why they are not defined.
pub fn run_checked(
    checker: &CheckBackend,
    case: &Case,
    module: &ValidModule,
    wave_size: u32,
) -> Result<Vec<Output>, String> {
    let outputs = run(checker, case, module, wave_size);
    match checker.take_findings().iter().find(|finding| finding.kind.is_error()) {
        Some(finding) => Err(finding.diagnostic.render(&finding.sources)),
        None => outputs.map(|(_, outputs)| outputs).map_err(|error| error.to_string()),
    }
}

fn create(device: &dyn Backend, input: &Input, made: &Made<'_>) -> Result<Created> {
    let filled = |bytes: &[u8]| {
        let buffer = device.create_buffer(bytes.len() as u64)?;
        device.submit(Command::WriteBuffer { buffer: &buffer, offset: 0, bytes })?;
        Ok(buffer)
    };
    Ok(match input {
        Input::Constants(_) | Input::Sampler(_) => Created::Nothing,
        Input::Buffer { bytes, counter, .. } => Created::Buffer {
            buffer: filled(bytes)?,
            counter: counter.map(|count| filled(&count.to_le_bytes())).transpose()?,
        },
        Input::Texture(desc, mips) => {
            let texture = device.create_texture(desc)?;
            for (mip, bytes) in (0..).zip(mips) {
                let region = whole(desc, mip);
                device.submit(Command::WriteTexture { texture: &texture, region, bytes })?;
            }
            Created::Texture(texture)
        }
        Input::Alias(name) => made[name].1.clone(),
        Input::Table(entries) => {
            let (table, mut all) = (device.create_table(), Vec::new());
            for &(index, ref entry) in entries {
                let created = create(device, entry, made)?;
                let entry = if let Input::Alias(name) = entry { made[name].0 } else { entry };
                let (binding, is_read_only) = (bind(entry, &created), false);
                device.submit(Command::WriteTable {
                    table: &table,
                    index,
                    binding,
                    is_read_only,
                })?;
                all.push(created);
            }
            Created::Table(table, all)
        }
    })
}

fn whole(desc: &TextureDesc, mip: u32) -> Region {
    Region { mip, origin: [0; 3], size: desc.mip_size(mip) }
}

fn bind<'a>(input: &'a Input, created: &'a Created) -> Binding<'a> {
    match (input, created) {
        (Input::Constants(bytes), _) => Binding::Constants(bytes),
        (Input::Sampler(sampler), _) => Binding::Sampler(sampler),
        (Input::Buffer { bytes, format, .. }, Created::Buffer { buffer, counter }) => {
            let (size, format, counter) = (bytes.len() as u64, *format, counter.as_ref());
            Binding::Buffer(BufferView { buffer, offset: 0, size, format, counter })
        }
        (&Input::Texture(TextureDesc { format, mips, size, .. }, _), Created::Texture(texture)) => {
            let (first_mip, first_slice, slices) = (0, 0, size[2]);
            Binding::Texture(TextureView { texture, format, first_mip, mips, first_slice, slices })
        }
        (_, Created::Table(table, _)) => Binding::Table(TableView { table, first: 0 }),
        _ => Binding::Null,
    }
}

fn read(
    device: &dyn Backend,
    resource: &Resource,
    name: String,
    input: &Input,
    created: &Created,
    outputs: &mut Vec<Output>,
) -> Result<()> {
    let words = |source| Ok(bytemuck::pod_collect_to_vec::<u8, u32>(&device.read(source)?.wait()?));
    match (input, created) {
        (Input::Texture(desc, _), Created::Texture(texture)) => {
            outputs.push((name, words(Source::Texture(texture, whole(desc, 0)))?));
        }
        (Input::Buffer { bytes, .. }, Created::Buffer { buffer, counter }) => {
            let mut contents = words(Source::Buffer(buffer, 0..bytes.len() as u64))?;
            if let Some(counter) = counter {
                let count = words(Source::Buffer(counter, 0..4))?;
                if matches!(
                    resource.kind,
                    ResourceKind::Structured { access: StructuredAccess::Append, .. }
                ) {
                    // Records come in any order, which also decides those that an overflow drops.
                    contents.truncate(if count[0] as usize > contents.len() {
                        0
                    } else {
                        usize::MAX
                    });
                    contents.sort_unstable();
                }
                outputs.push((format!("{name}'s counter"), count));
            }
            outputs.push((name, contents));
        }
        (Input::Table(entries), Created::Table(_, all)) => {
            for ((index, entry), created) in entries.iter().zip(all) {
                read(device, resource, format!("{name}[{index}]"), entry, created, outputs)?;
            }
        }
        _ => {}
    }
    Ok(())
}
