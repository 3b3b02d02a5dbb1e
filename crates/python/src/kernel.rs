//! Kernels, and running them.

use std::path::PathBuf;
use std::sync::Arc;

use groupshared as gs;
use groupshared::reflect::{Access, ResourceKind};
use groupshared_files as files;
use groupshared_files::data::{Dimension, Target};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smallvec::SmallVec;

use crate::arguments::{self, Object, as_path, axes, entries};
use crate::array::Array;
use crate::bindings::{Bindings, Late, Variables};
use crate::buffer::{Buffer, Filling, Holds};
use crate::call::OnDevice;
use crate::canvas::{Canvas, Surface};
use crate::device::Device;
use crate::error::{Error, Result, refuse};
use crate::memory::ndarray;
use crate::program::Program;
use crate::texture::{Recipe, Texture};
use crate::transfer::{Resource, Stage, Trip, bring_back};
use crate::{from_package, lock, records};

/// An entry point compiled for one device, perhaps with some of its variables bound.
///
/// Any number of threads may run it at once.
#[pyclass(frozen, module = "groupshared")]
pub struct Kernel {
    variables: Arc<OnDevice<Variables>>,
    bindings: OnDevice<Bindings>,
    /// What `bind` has been given, in order.
    given: Vec<(String, Arc<Py<PyAny>>)>,
    /// Its reflection, warnings and exports.
    #[pyo3(get)]
    program: Py<Program>,
    /// The device that runs it.
    #[pyo3(get)]
    device: Py<Device>,
}

/// What becomes of the arrays that a shader can write.
#[derive(Clone, Copy, PartialEq)]
enum Arrays {
    Updated,
    Left,
}

enum Grid<'a> {
    Threads([u32; 3]),
    Groups([u32; 3]),
    Indirect(&'a gs::Buffer),
}

impl Grid<'_> {
    fn dispatch(&self, pass: &gs::Pass<'_>) -> Result<()> {
        Ok(match *self {
            Self::Threads(threads) => pass.dispatch_threads(threads),
            Self::Groups(groups) => pass.dispatch(groups),
            Self::Indirect(arguments) => pass.dispatch_indirect(arguments),
        }?)
    }
}

/// What is bound for the length of one dispatch.
#[derive(Default)]
struct Guests<'a, 'py> {
    arrays: SmallVec<[(&'a Late, Array<'py>, Stage); 2]>,
    files: Vec<(&'a str, PathBuf, &'a Target)>,
    canvases: Vec<(&'a str, &'a Arc<Surface>)>,
}

impl<'a, 'py: 'a> Guests<'a, 'py> {
    fn add(&mut self, py: Python<'py>, variables: &'a Variables, late: &'a Late) -> Result<()> {
        let (value, (resource, variable)) = (late.value.bind(py), variables.get(late.index));
        if let Ok(canvas) = value.cast_exact::<Canvas>() {
            self.canvases.push((&late.name, canvas.get().surface()?));
            return Ok(());
        }
        let (target, is_written) = (variables.target(late.index)?, resource.is_writable());
        if !value.get_type().is(ndarray(py)?)
            && let Some(path) = as_path(value)?
        {
            if is_written {
                refuse!(
                    "the shader can write it, so load the file with `kernel.buffer` or `kernel.texture`"
                );
            }
            self.files.push((&late.name, path, target));
            return Ok(());
        }
        let is_rival =
            |other: &&Late| other.value.is(value) && variables.get(other.index).0.is_writable();
        if is_written && let Some(other) = self.arrays.iter().map(|it| it.0).find(is_rival) {
            refuse!("the shader can also write this array as `{}`", other.name);
        }
        let mut array = if is_written { Array::writable(value)? } else { Array::new(value)? };
        let spare = lock(&variable.spare).take();
        let spare = spare.filter(|stage| stage.suits(&array));
        let stage = spare.map_or_else(|| Stage::new(&array, target, is_written), Ok)?;
        array.gather()?;
        self.arrays.push((late, array, stage));
        Ok(())
    }
}

impl Kernel {
    pub fn load(device: &Bound<'_, Device>, program: &Bound<'_, Program>) -> Result<Self> {
        let (on_device, inner) = (&device.get().inner, &program.get().inner);
        let pass = on_device.work(device.py(), |device| Ok(device.load(inner)?.pass()))?;
        Ok(Self {
            variables: Arc::new(on_device.beside(Variables::new(inner))),
            bindings: on_device.beside(Bindings { pass, late: Vec::new() }),
            given: Vec::new(),
            program: program.clone().unbind(),
            device: device.clone().unbind(),
        })
    }

    /// Its own bindings, with those of a call over them. `each` sees those.
    fn bindings_with<'py>(
        &self,
        mapping: Option<&Object<'py>>,
        keywords: Option<&Bound<'py, PyDict>>,
        mut each: impl FnMut(&str, &Object<'py>),
    ) -> Result<Bindings> {
        let (variables, mut bindings) = (self.variables.get()?, self.bindings.get()?.clone());
        let mut add = |name: &str, value: &Object<'py>| {
            each(name, value);
            bindings.add(variables, name, value)
        };
        for (name, value) in mapping.map(entries).transpose()?.unwrap_or_default() {
            add(&name, &value)?;
        }
        for (name, value) in keywords.into_iter().flatten() {
            add(name.extract()?, &value)?;
        }
        Ok(bindings)
    }

    /// Gives `act` the pass with everything bound.
    fn with_pass<T: Send>(
        &self,
        py: Python<'_>,
        Bindings { pass, late }: Bindings,
        arrays_are: Arrays,
        act: impl FnOnce(&gs::Pass<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        if late.is_empty() {
            return self.bindings.work(py, |_| act(&pass));
        }
        let (variables, mut guests) = (self.variables.get()?, Guests::default());
        for late in &late {
            guests.add(py, variables, late).map_err(|error| error.during("bind", &late.name))?;
        }
        let Guests { mut arrays, files, canvases } = guests;
        let trips = arrays.iter_mut().map(|(late, array, stage)| Trip {
            name: &late.name,
            stage,
            items: array.items(),
            is_in_place: array.in_place().is_some(),
        });
        let mut trips: SmallVec<[_; 2]> = trips.collect();
        let (outcome, rest) = self.bindings.work(py, move |_| {
            let mut pass = pass;
            for Trip { name, stage, items, .. } in &mut trips {
                stage
                    .send(&mut pass, name, items.get())
                    .map_err(|error| error.during("bind", name))?;
            }
            for (name, path, target) in files {
                load(pass.kernel().device(), &path, target)?.bind(&mut pass, name)?;
            }
            let outcome = Surface::lend(&canvases, pass, act)?;
            Ok((
                outcome,
                if arrays_are == Arrays::Updated { bring_back(&trips)? } else { Vec::new() },
            ))
        })?;
        for (position, items) in rest {
            arrays[position].1.assign(items)?;
        }
        for (late, _, stage) in arrays.into_iter().filter(|it| it.2.is_worth_keeping()) {
            // Dropped after the lock, since that may run Python code.
            let _older = lock(&variables.get(late.index).1.spare).replace(stage);
        }
        Ok(outcome)
    }

    /// The groups of a dispatch that is only looked at.
    fn groups(
        &self,
        threads: Option<&Object<'_>>,
        groups: Option<&Object<'_>>,
    ) -> Result<[u32; 3]> {
        match (threads, groups) {
            (Some(threads), None) => {
                let (threads, size) =
                    (axes(threads, "threads", 1)?, self.program.get().inner.group_size());
                Ok([0, 1, 2].map(|axis| threads[axis].div_ceil(size[axis])))
            }
            (None, Some(groups)) => axes(groups, "groups", 1),
            _ => refuse!("give one of `threads` and `groups`"),
        }
    }

    /// What contents must become for a buffer or, with `is_texture`, a texture.
    fn target(&self, name: &str, is_texture: bool) -> Result<(&gs::reflect::Resource, Target)> {
        let variables = self.variables.get()?;
        let index = variables.position(name)?;
        let resource = variables.get(index).0;
        match variables.target(index) {
            Ok(target) if (target.dimension() != Dimension::Buffer) == is_texture => {
                Ok((resource, target.clone()))
            }
            _ => Err(Error::about(name, format!("`{name}` is a {}", resource.type_name()))),
        }
    }
}

fn load(device: &gs::Device, path: &std::path::Path, target: &Target) -> Result<Resource> {
    let contents = files::read(path, target)?;
    let resource = Resource::zeroed(device, contents.extent, &contents.element)?;
    match &resource {
        Resource::Buffer(buffer) => contents.write_to_buffer(buffer)?,
        Resource::Texture(texture) => contents.write_to_texture(texture)?,
    }
    Ok(resource)
}

#[pymethods]
impl Kernel {
    /// The threads in a group along each axis, from `[numthreads]`.
    #[getter]
    fn group_size(&self) -> (u32, u32, u32) {
        self.program.get().group_size()
    }

    /// Every resource that the file declares, by name. Loose constants are in `$Globals`.
    #[getter]
    fn resources<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        self.program.get().resources(py)
    }

    /// Runs enough groups for so many `threads`, so many `groups`, or as many as an `indirect` buffer says.
    ///
    /// Counts start with x. Resources and constants go by keyword, or in `bindings` if Python
    /// cannot spell their names. An array is converted by value, and updated if the shader can
    /// write it. With no such array, a GPU is not waited for.
    #[pyo3(signature = (bindings=None, /, *, threads=None, groups=None, indirect=None, **named))]
    fn run<'py>(
        &self,
        py: Python<'py>,
        bindings: Option<&Object<'py>>,
        threads: Option<&Object<'py>>,
        groups: Option<&Object<'py>>,
        indirect: Option<&Buffer>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> Result<()> {
        let grid = match (threads, groups, indirect) {
            (Some(threads), None, None) => Grid::Threads(axes(threads, "threads", 1)?),
            (None, Some(groups), None) => Grid::Groups(axes(groups, "groups", 1)?),
            (None, None, Some(arguments)) => Grid::Indirect(arguments.as_counts(py)?),
            _ => refuse!("give one of `threads`, `groups` and `indirect`"),
        };
        let bindings = self.bindings_with(bindings, named, |_, _| {})?;
        self.with_pass(py, bindings, Arrays::Updated, |pass| grid.dispatch(pass))
    }

    /// The lines that the thread with an `SV_DispatchThreadID` would run, with what they assign.
    ///
    /// It needs the device `check` and a shader that is `debuggable`. Nothing is changed.
    #[pyo3(signature = (thread, bindings=None, /, *, threads=None, groups=None, max_lines=1000, **named))]
    fn trace<'py>(
        &self,
        thread: &Object<'py>,
        bindings: Option<&Object<'py>>,
        threads: Option<&Object<'py>>,
        groups: Option<&Object<'py>>,
        max_lines: usize,
        named: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let (py, thread, groups) =
            (thread.py(), axes(thread, "thread", 0)?, self.groups(threads, groups)?);
        let bindings = self.bindings_with(bindings, named, |_, _| {})?;
        let trace = self.with_pass(py, bindings, Arrays::Left, |pass| {
            Ok(pass.trace(groups, thread, max_lines)?)
        })?;
        Ok(records::trace(py, &trace)?)
    }

    /// What each line would cost a plain GPU, the dearest first. It needs `check`, and changes nothing.
    #[pyo3(signature = (bindings=None, /, *, threads=None, groups=None, **named))]
    fn line_costs<'py>(
        &self,
        py: Python<'py>,
        bindings: Option<&Object<'py>>,
        threads: Option<&Object<'py>>,
        groups: Option<&Object<'py>>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> Result<Vec<Object<'py>>> {
        let (groups, bindings) =
            (self.groups(threads, groups)?, self.bindings_with(bindings, named, |_, _| {})?);
        let costs =
            self.with_pass(py, bindings, Arrays::Left, |pass| Ok(pass.line_costs(groups)?))?;
        Ok(costs.into_iter().map(|cost| records::line_cost(py, cost)).collect::<PyResult<_>>()?)
    }

    /// The same kernel with these variables bound for every `run`, which may still replace them.
    ///
    /// Constants are taken now. An array is taken, and updated, at each run.
    #[pyo3(signature = (bindings=None, /, **named))]
    fn bind<'py>(
        &self,
        py: Python<'py>,
        bindings: Option<&Object<'py>>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> Result<Self> {
        let mut given = self.given.clone();
        let bindings = self.bindings_with(bindings, named, |name, value| {
            given.retain(|(other, _)| other != name);
            given.push((name.into(), Arc::new(value.clone().unbind())));
        })?;
        Ok(Self {
            variables: self.variables.clone(),
            bindings: self.bindings.beside(bindings),
            given,
            program: self.program.clone_ref(py),
            device: self.device.clone_ref(py),
        })
    }

    /// A buffer laid out for a variable, from an array or a file by value, or of so many zero elements.
    ///
    /// It has a counter if the variable needs one, which starts full for a consume buffer.
    #[pyo3(signature = (name, data, *, format=None, layer=None))]
    fn buffer(
        &self,
        name: &str,
        data: &Object<'_>,
        format: Option<&str>,
        layer: Option<String>,
    ) -> Result<Buffer> {
        let (py, (resource, target)) = (data.py(), self.target(name, false)?);
        if target.element().size == 0 {
            return Err(Error::about(name, format!("`{name}` has no members")));
        }
        let (device, target) =
            (self.device.bind(py), Target { format: arguments::format(format)?, layer, ..target });
        let made = Filling::of(data).and_then(|filling| filling.create(device, &target));
        let (inner, element) = made.map_err(|error| error.during("fill", name))?;
        let count = inner.len() / element.size;
        let holds = Holds::declared(py, element)?;
        let buffer = Buffer::new(device, inner, holds);
        match resource.kind {
            ResourceKind::Structured { access: Access::Consume, .. } => {
                buffer.with_counter(py, count as u32)
            }
            ResourceKind::Structured { access, .. } if access != Access::Indexed => {
                buffer.with_counter(py, 0)
            }
            _ => Ok(buffer),
        }
    }

    /// A texture of a variable's dimension and type, from an array or a file, or of zeros with a `size`.
    #[pyo3(signature = (name, data=None, *, size=None, format=None, mips=None, samples=1, layer=None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn texture<'py>(
        this: &Bound<'py, Self>,
        name: &str,
        data: Option<&Object<'py>>,
        size: Option<&Object<'py>>,
        format: Option<&str>,
        mips: Option<&Object<'py>>,
        samples: u32,
        layer: Option<String>,
    ) -> Result<Texture> {
        let (device, (_, target)) =
            (this.get().device.bind(this.py()), this.get().target(name, true)?);
        let recipe =
            Recipe { data, size, format: arguments::format(format)?, mips, samples, layer };
        recipe.create(device, Some(target), None).map_err(|error| error.during("fill", name))
    }

    /// What the `cpu` device made of it: one for each set of formats and samplers that it has run with.
    fn cpu_code<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        let codes = self.bindings.work(py, |bindings| Ok(bindings.pass.kernel().cpu_code()?))?;
        Ok(codes.into_iter().map(|code| records::cpu_code(py, code)).collect::<PyResult<_>>()?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let given =
            PyTuple::new(py, self.given.iter().map(|(name, value)| (name, value.bind(py))))?;
        (from_package(py, "_pickling", "kernel")?, (&self.device, &self.program, given))
            .into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let (name, kind) = (self.program.get().inner.name(), self.device.get().kind());
        format!("<groupshared.Kernel {name} on {kind}>")
    }
}
