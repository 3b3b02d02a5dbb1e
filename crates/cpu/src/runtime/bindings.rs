//! Refuses the bindings with which a kernel could leave its memory.
//!
//! The public API has refused them already, and in better words. But a backend's methods are safe
//! to call, so what memory safety rests on is checked again here.

use groupshared_backend::{Error, HostBinding, HostTexture, Result, TextureKind};
use groupshared_ir::Module;

pub(super) fn check_bindings(module: &Module, bindings: &[HostBinding]) -> Result<()> {
    let (resources, count) = (module.resources.as_slice(), bindings.len());
    if resources.len() != count {
        let wanted = resources.len();
        return Err(Error::Internal(format!("{count} bindings for {wanted} resources")));
    }
    // Code may read a read-only word twice: once to check an index, and once to use it.
    let bound =
        |writable| resources.iter().zip(bindings).filter(move |it| it.0.is_writable() == writable);
    for (written, target) in bound(true) {
        if let Some((read, _)) = bound(false).find(|(_, source)| changes(target, source)) {
            let (written, read) = (&written.name, &read.name);
            return Err(Error::Internal(format!("`{written}` can change the read-only `{read}`")));
        }
    }
    Ok(())
}

fn changes(target: &HostBinding, source: &HostBinding) -> bool {
    use HostBinding::{Buffer, Texture};
    let memory = |binding: &HostBinding| match binding {
        Buffer(view) => Some(view.memory),
        Texture(view) => Some(view.memory),
        HostBinding::Null | HostBinding::Sampler(_) | HostBinding::Table(_) => None,
    };
    let Some(read) = memory(source) else { return false };
    match (target, source) {
        (Buffer(view), _) if view.counter == Some(read) => true,
        _ if memory(target) != Some(read) => false,
        (Buffer(a), Buffer(b)) => overlap([a.offset, a.size], [b.offset, b.size]),
        (Texture(a), Texture(b)) => !are_apart(a, b),
        _ => true,
    }
}

fn are_apart(a: &HostTexture, b: &HostTexture) -> bool {
    let desc = a.layout.desc;
    let fits = |view: &HostTexture| view.format.texel_size() == desc.format.texel_size();
    let mips = |view: &HostTexture| [view.first_mip, view.mips].map(|it| it as usize);
    let slices = |view: &HostTexture| [view.first_slice, view.slices].map(|it| it as usize);
    let share_slices = desc.kind == TextureKind::D3 || overlap(slices(a), slices(b));
    fits(a) && fits(b) && !(share_slices && overlap(mips(a), mips(b)))
}

/// Of two ranges, each as its start and length.
fn overlap([a, a_length]: [usize; 2], [b, b_length]: [usize; 2]) -> bool {
    a < b.saturating_add(b_length) && b < a.saturating_add(a_length)
}
