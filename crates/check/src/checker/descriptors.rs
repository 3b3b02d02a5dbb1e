//! Warns of descriptors that are not there or do not suit, and of indices that vary unannounced.

use groupshared_backend::{Descriptor, FindingKind, HostBinding, Roles, TextureKind};
use groupshared_ir::{Diagnostic, Handle, Resource, Table};

use super::Checker;
use super::explain::signed;

impl Checker<'_> {
    /// `needed` is what the access asks besides what the declaration does.
    pub fn bad_descriptor(
        &mut self,
        table: Handle<Resource>,
        index: u32,
        needed: Roles,
        lane: usize,
    ) {
        let (declared, found) = (self.stage.declared(table), self.stage.descriptor(table, index));
        self.report_here(FindingKind::BadDescriptor, |scene| {
            let element = element_name(declared, index);
            let (message, help) = match found {
                Some(found) => {
                    let why = found.roles.shortfall(needed | Roles::needed_by(declared));
                    let message = format!("`{element}` holds {}, but {why}", describe(found));
                    (message, "check the index, and what was put there")
                }
                None if declared.table.as_ref().is_some_and(|it| index >= it.reach()) => {
                    (format!("`{element}` is out of range"), "test the index first")
                }
                None => (format!("`{element}` is empty"), "bind something there, or test the index first"),
            };
            let thread = scene.thread(lane);
            let diagnostic = Diagnostic::warning(scene.trail.here.span, message)
                .with_caption(format!("{thread} uses it here"))
                .with_note("note: here it reads zeros and drops writes, but Direct3D 12 leaves that undefined")
                .with_note(format!("help: {help}"));
            scene.finding(FindingKind::BadDescriptor, diagnostic, &[scene.trail.here.path], Some(element), vec![thread])
        });
    }

    /// Two lanes of one wave, each with its index.
    pub fn non_uniform_index(&mut self, table: Handle<Resource>, picks: [(usize, u32); 2]) {
        let declared = self.stage.declared(table);
        self.report_here(FindingKind::NonUniformIndex, |scene| {
            let [a, b] = picks.map(|(lane, _)| scene.thread(lane));
            let [first, second] = picks.map(|(_, index)| element_name(declared, index));
            let message = format!("the index into `{}` differs within a wave", declared.name);
            let diagnostic = Diagnostic::warning(scene.trail.here.span, message)
                .with_caption(format!("{a} uses `{first}`, and {b} uses `{second}`"))
                .with_note(
                    "note: here each gets its own, but many GPUs give the whole wave the first",
                )
                .with_note("help: put the index in `NonUniformResourceIndex(...)`");
            scene.finding(
                FindingKind::NonUniformIndex,
                diagnostic,
                &[scene.trail.here.path],
                Some(second),
                vec![a, b],
            )
        });
    }
}

pub fn element_name(table: &Resource, index: u32) -> String {
    match &table.table {
        Some(shape) if index < Table::MOST_DESCRIPTORS => {
            table.name.clone() + &shape.subscripts(index)
        }
        _ => format!("{}[{}]", table.name, signed(index)),
    }
}

fn describe(descriptor: &Descriptor) -> String {
    match descriptor.binding {
        HostBinding::Buffer(view) => match view.format {
            Some(format) => format!("a buffer of {format}"),
            None => format!("a buffer of {} bytes", view.size),
        },
        HostBinding::Texture(view) => {
            let (kind, format) = (view.layout.desc.kind, view.format);
            let shape = match kind {
                TextureKind::D1 => "1D",
                TextureKind::D2 => "2D",
                TextureKind::D3 => "3D",
                TextureKind::Multisampled(_) => "multisampled",
            };
            match view.slices {
                slices @ 2.. if kind != TextureKind::D3 => {
                    format!("{slices} {shape} slices of {format}")
                }
                _ => format!("a {shape} texture of {format}"),
            }
        }
        _ => "a sampler".into(),
    }
}
