//! What the code of a dispatch depends on, besides its module.

use groupshared_backend::{Dispatch, HostBinding};
use groupshared_ir::{Module, ResourceKind};
use groupshared_prelude::{TableKey, Treatment};

use super::Jit;

#[derive(Clone, PartialEq)]
pub(crate) struct Key {
    pub prelude: groupshared_prelude::Key,
    /// See [`Options::has_aliases`](crate::options::Options::has_aliases).
    pub has_aliases: bool,
}

impl Key {
    /// That of a module whose code does not depend on what is bound.
    pub fn only(module: &Module) -> Option<Self> {
        let treatments = module.resources.as_slice().iter().map(|resource| match resource.kind {
            ResourceKind::Texels { .. } | ResourceKind::Sampler { .. } => None,
            _ => resource.table.is_none().then_some(Treatment::Native),
        });
        let prelude = groupshared_prelude::Key::emulating(treatments.collect::<Option<_>>()?);
        Some(Self { prelude, has_aliases: false })
    }

    /// Each of the dispatch's tables is a directory. A declaration that has none gets one after those.
    pub fn of(module: &Module, dispatch: &Dispatch<'_, Jit>) -> Self {
        let Dispatch { bindings, memories, tables, .. } = dispatch;
        let mut prelude = groupshared_prelude::Key::emulating_all(module, bindings);
        let is_listed = |memory: usize| tables.iter().any(|table| table.holds(&memories[memory]));
        let mut has_aliases = false;
        for (index, (declared, binding)) in
            module.resources.as_slice().iter().zip(*bindings).enumerate()
        {
            let is_shared = match *binding {
                HostBinding::Table(window) if declared.table.is_some() => {
                    let treatments = tables[window.table].own.treatments(declared);
                    prelude.tables.push(TableKey::new(index, window.table, treatments));
                    true
                }
                _ if declared.table.is_some() => {
                    prelude.tables.push(TableKey::new(index, tables.len(), []));
                    false
                }
                HostBinding::Buffer(view) => {
                    is_listed(view.memory) || view.counter.is_some_and(is_listed)
                }
                HostBinding::Texture(view) => is_listed(view.memory),
                _ => false,
            };
            has_aliases |= is_shared && declared.is_writable();
        }
        Self { prelude, has_aliases }
    }
}
