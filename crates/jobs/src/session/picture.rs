//! Jobs that draw a picture whose size their host chooses.

use groupshared::reflect::{Dimension, Resource, ResourceKind};

use super::Programs;
use super::variables::{Named, constant_heads};
use crate::Result;
use crate::job::{Formula, Grid, Job, Origin, Storage};

impl Job {
    /// The size that the job spells out for its `fit_window` texture, if it does.
    pub fn fitted_size(&self) -> Option<[u64; 2]> {
        let mut fitted = self.storages().filter(|storage| storage.fit_window);
        fitted.find_map(|storage| {
            storage.size.as_ref()?.counts(&Formula::no_names).ok()?.try_into().ok()
        })
    }

    /// Gives every `fit_window` texture this size, and says whether there is any.
    pub fn fit(&mut self, size: [u32; 2]) -> bool {
        for resource in &mut self.resources {
            if let Origin::Own(storage @ Storage { fit_window: true, .. }) = &mut resource.origin {
                storage.size = Some(Formula::integers(size));
            }
        }
        self.storages().any(|storage| storage.fit_window)
    }

    /// Gives the job [of a lone shader](Self::of_shader) the 2D textures that it writes, and a
    /// thread for each texel. They take the size of an input picture, or else are to be
    /// [fitted](Self::fit).
    pub fn complete_picture(&mut self, programs: &Programs) -> Result<()> {
        let Some(program) = programs.iter().next() else { return Ok(()) };
        let is_flat = |variable: &&Resource| {
            variable.used
                && variable.table.is_none()
                && matches!(variable.kind, ResourceKind::Texture { dimension: Dimension::D2, .. })
        };
        let given = |job: &Job, variable| {
            job.resources
                .iter()
                .map(|r| r.name.text.clone())
                .find(|name| Named::new(program, [name.as_str()]).has(variable))
        };
        let textures = || program.resources().iter().filter(is_flat);
        // A filter's output is as large as its input, unless the shader asks how large it is.
        let inputs: Vec<_> = textures().filter_map(|variable| given(self, variable)).collect();
        let input = inputs.into_iter().find(|name| self.storage(name).source.is_some());
        let input = input.filter(|_| !constant_heads(program).contains("iResolution"));
        for variable in textures().filter(|variable| variable.is_writable()) {
            let name = given(self, variable).unwrap_or_else(|| variable.name.clone());
            let storage = self.storage(&name);
            if storage.size.is_none() && storage.source.is_none() {
                storage.size = input.as_deref().map(Formula::name);
                storage.fit_window = input.is_none();
            }
        }
        if self.passes.is_empty() {
            self.set_grid(Grid::Threads(Formula::name("iResolution")))?;
        }
        Ok(())
    }
}
