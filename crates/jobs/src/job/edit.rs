//! Changing a job. Each change replaces what the job says about that name, and mistakes in names
//! show when it runs.

use groupshared_files as files;

use super::node::{Node, Value};
use super::*;
use crate::error::fail;

impl Job {
    /// Chooses the entry point for the passes that name none.
    pub fn set_entry(&mut self, name: &str) {
        self.code.entry = Some(name.into());
    }

    /// Replaces a constant, and the members of it, wherever the job sets them.
    pub fn set_constant(&mut self, name: &str, scalars: impl IntoIterator<Item = Number>) {
        for dispatch in self.dispatches_mut() {
            dispatch.constants.retain(|constant| !is_within(&constant.name.text, name));
            // An argument that is computed from the constant follows it anyway.
            dispatch
                .arguments
                .retain(|it| it.name.text != name || it.value.names().contains(&name));
        }
        self.tune(name, scalars);
    }

    /// Sets a constant as an entry of `[constants]` does: a pass that sets it itself still wins.
    pub fn tune(&mut self, name: &str, scalars: impl IntoIterator<Item = Number>) {
        self.constants.retain(|constant| !is_within(&constant.name.text, name));
        self.constants.push(Constant { name: name.into(), value: Formula::numbers(scalars) });
    }

    /// Fills a resource from a file, which also gives its size unless it holds raw bytes.
    pub fn set_file(&mut self, name: &str, path: impl Into<PathBuf>) {
        let (path, storage) = (path.into(), self.storage(name));
        storage.size = storage.size.take().filter(|_| files::extension(&path) == "bin");
        storage.source = Some(SourceKind::File(path).into());
    }

    /// Chooses a layer or an array of the file that fills a resource.
    pub fn set_layer(&mut self, name: &str, layer: &str) -> Result<()> {
        match &mut self.storage(name).source {
            Some(source @ Source { kind: SourceKind::File(_), .. }) => {
                source.layer = Some(layer.into());
                Ok(())
            }
            _ => fail!(LayerWithoutFile { name: name.into() }),
        }
    }

    /// Fills a resource with every scalar in order. They give a buffer its size, and a texture
    /// [needs one](Self::set_size) afterwards.
    pub fn set_values(&mut self, name: &str, scalars: impl IntoIterator<Item = Number>) {
        let node = |value| Node { place: Place::default(), value };
        let list = scalars.into_iter().map(|number| node(Value::Number(number))).collect();
        let storage = self.storage(name);
        storage.size = None;
        storage.source = Some(SourceKind::Values(node(Value::List(list))).into());
    }

    /// Makes a resource of zeros, with so many elements or with texels along each axis.
    pub fn set_zeros(&mut self, name: &str, size: &[u32]) {
        self.storage(name).source = None;
        self.set_size(name, size);
    }

    /// Sets the size of a resource, and keeps its contents.
    pub fn set_size(&mut self, name: &str, size: &[u32]) {
        let storage = self.storage(name);
        (storage.size, storage.fit_window) = (Some(Formula::integers(size.to_vec())), false);
    }

    /// Chooses the format of a texture or typed buffer.
    pub fn set_format(&mut self, name: &str, format: Format) {
        self.resource(name).format = Some(format);
    }

    /// Sets the first value of a hidden counter.
    pub fn set_counter(&mut self, name: &str, count: u32) {
        self.resource(name).counter = Some(Formula::integers([count]));
    }

    /// Sets the state of a sampler.
    pub fn set_sampler(&mut self, name: &str, sampler: Sampler) {
        self.samplers.retain(|(other, _)| other.text != name);
        self.samplers.push((name.into(), sampler));
    }

    /// Makes the job's one dispatch, or a new one, run so many groups.
    pub fn set_groups(&mut self, counts: &[u32]) -> Result<()> {
        self.set_grid(Grid::Groups(Formula::integers(counts.to_vec())))
    }

    /// Makes the job's one dispatch, or a new one, run so many threads, rounded up to groups.
    pub fn set_threads(&mut self, counts: &[u32]) -> Result<()> {
        self.set_grid(Grid::Threads(Formula::integers(counts.to_vec())))
    }

    pub(crate) fn set_grid(&mut self, grid: Grid) -> Result<()> {
        match &mut self.dispatches_mut()[..] {
            [] => self.passes.push(Action::Dispatch(grid.into()).into()),
            [only] => only.grid = grid,
            several => fail!(SeveralDispatches { count: several.len() }),
        }
        Ok(())
    }

    fn resource(&mut self, name: &str) -> &mut Resource {
        let index = self.resources.iter().position(|resource| resource.name.text == name);
        let index = index.unwrap_or_else(|| {
            self.resources.push(Resource { name: name.into(), ..Resource::default() });
            self.resources.len() - 1
        });
        &mut self.resources[index]
    }

    /// Makes the resource one that has its own memory, if it is not.
    pub(crate) fn storage(&mut self, name: &str) -> &mut Storage {
        let origin = &mut self.resource(name).origin;
        if !matches!(origin, Origin::Own(_)) {
            *origin = Origin::default();
        }
        let Origin::Own(storage) = origin else { unreachable!("it was just replaced") };
        storage
    }

    fn dispatches_mut(&mut self) -> Vec<&mut Dispatch> {
        let mut pending: Vec<_> = self.setup.iter_mut().chain(&mut self.passes).collect();
        let mut dispatches = Vec::new();
        while let Some(pass) = pending.pop() {
            match &mut pass.action {
                Action::Dispatch(dispatch) => dispatches.push(dispatch),
                Action::Nested(passes) => pending.extend(passes),
                _ => {}
            }
        }
        dispatches
    }
}
