//! Kernels, and binding and dispatching them.

mod binding;
mod constant;
mod cpu_code;
mod dispatch;
mod kernel;
mod names;
mod probe;
mod tables;

use std::fmt;
use std::marker::PhantomData;
use std::sync::OnceLock;

pub(crate) use binding::Slot;
pub use binding::{Bindable, Null};
use binding::{Bound, Variable};
pub use constant::Constant;
use constant::Target;
pub use cpu_code::CpuCode;
pub use kernel::Kernel;
use names::Named;
use tables::Elements;

use crate::error::ensure;
use crate::reflect::ResourceKind;
use crate::{Error, Result};

/// A kernel with its bindings and constants, ready to dispatch any number of times.
///
/// [`bind`](Self::bind) and [`set`](Self::set) chain, and the first mistake among them is returned
/// by the dispatch. [`try_bind`](Self::try_bind) and [`try_set`](Self::try_set) change a pass in
/// place and report at once. Changes never affect dispatches already made.
///
/// ```
/// # use groupshared::{Device, DeviceKind, Shader};
/// # let device = Device::new(DeviceKind::Check)?;
/// # let source = "RWBuffer<uint> Sum; uint term; [numthreads(1,1,1)] void main() { Sum[0] += term; }";
/// # let kernel = device.kernel(&Shader::from_source("sum.hlsl", source), "main")?;
/// let sum = device.buffer(&[0u32])?;
/// let mut pass = kernel.bind("Sum", &sum);
/// for term in 1..=4 {
///     pass.try_set("term", term)?;
///     pass.dispatch([1, 1, 1])?;
/// }
/// assert_eq!(sum.read()?, [10]);
/// # Ok::<(), groupshared::Error>(())
/// ```
///
/// The lifetime is that of any shared texture that is bound. A pass without one can be `'static`.
#[derive(Clone)]
#[must_use = "a pass does nothing until it is dispatched"]
pub struct Pass<'a> {
    kernel: Kernel,
    /// One for each resource that the kernel uses or, if it is debuggable, declares.
    slots: Vec<Slot>,
    /// One for each range of tables.
    elements: Vec<Elements>,
    mistake: Option<Box<Error>>,
    /// Set once the present bindings are known to be complete and free of hazards.
    validated: OnceLock<()>,
    borrows: PhantomData<&'a ()>,
}

impl<'a> Pass<'a> {
    fn new(kernel: Kernel) -> Self {
        let slots = kernel.0.initial_slots.clone();
        let elements = vec![Elements::default(); kernel.0.ranges.count];
        Self {
            kernel,
            slots,
            elements,
            mistake: None,
            validated: OnceLock::new(),
            borrows: PhantomData,
        }
    }

    /// The kernel that it runs.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Binds a resource to a variable, given by its name (`Input`, `maps[2]`) or its register (`t0`,
    /// `u1, space2`), in place of whatever it had.
    ///
    /// An unbounded array or a heap takes a [`Table`](crate::Table), or else its elements one by one
    /// (`maps[3000]`, `ResourceDescriptorHeap[5]`). Any of them may be left unbound. Arrays whose
    /// registers overlap see what is bound to each other.
    ///
    /// Binding a variable that is declared but that the entry point does not use has no effect.
    pub fn bind(mut self, name: &str, resource: impl Bindable<'a>) -> Self {
        let outcome = self.try_bind(name, resource);
        self.remember(outcome)
    }

    /// [`bind`](Self::bind), in place. After an error the pass is unchanged.
    pub fn try_bind(&mut self, name: &str, resource: impl Bindable<'a>) -> Result<()> {
        self.bind_dyn(name, &resource)
    }

    /// [`try_bind`](Self::try_bind) for the variable at a position in
    /// [`Program::resources`](crate::Program::resources), with no name to look up.
    pub fn try_bind_nth(&mut self, position: usize, resource: impl Bindable<'a>) -> Result<()> {
        let count = self.kernel.resources().len();
        ensure!(position < count, "there is no resource {position}: the shader has {count}");
        if self.kernel.resources()[position].table.is_some() {
            return self.bind_table(position, &resource);
        }
        if let Some(slot) = self.slot_for(position, &resource)? {
            self.slots[position] = slot;
            self.validated.take();
        }
        Ok(())
    }

    fn bind_dyn(&mut self, name: &str, resource: &dyn Bindable<'a>) -> Result<()> {
        self.validated.take();
        let (kernel, mut bound) = (&self.kernel.0, smallvec::SmallVec::<[_; 1]>::new());
        let indices = match kernel.names.resources(name)? {
            Named::Resources(indices) => indices,
            Named::Table(position) => return self.bind_table(position, resource),
            // A register stands for a table, and for its first element.
            Named::Element(position, 0) if resource.is_table() && !name.ends_with(']') => {
                return self.bind_table(position, resource);
            }
            Named::Element(position, index) => {
                return self.bind_element(name, position, index, resource);
            }
        };
        for index in indices {
            bound.extend(self.slot_for(index, resource)?.map(|slot| (index, slot)));
        }
        bound.into_iter().for_each(|(index, slot)| self.slots[index] = slot);
        Ok(())
    }

    /// What only a debugger looks at can be no mistake.
    fn slot_for(&self, position: usize, bound: &dyn Bindable<'a>) -> Result<Option<Slot>> {
        let (resource, kernel) = (&self.kernel.resources()[position], &self.kernel);
        let slot =
            (position < self.slots.len()).then(|| bound.to_slot(Variable { resource, kernel }));
        if resource.used { slot.transpose() } else { Ok(slot.and_then(Result::ok)) }
    }

    fn used_slots(&self) -> &[Slot] {
        &self.slots[..self.kernel.0.used_count]
    }

    /// Sets a constant, or a part of one: `radius`, `light.colour`, `weights[2]`, `view[3].x`. The
    /// name of its constant buffer may come first, or stand alone for all of it.
    ///
    /// - Scalars and arrays of them go in the order of an HLSL initialiser, with no padding and with
    ///   matrices row by row. They are converted by value, and one that does not fit is an error.
    /// - A slice may be shorter than an array, and sets its leading elements.
    /// - A struct that derives [`Data`](trait@crate::Data) is checked against the shader's layout
    ///   and copied as it is.
    pub fn set(mut self, path: &str, value: impl Constant) -> Self {
        let outcome = self.try_set(path, value);
        self.remember(outcome)
    }

    /// [`set`](Self::set), in place. After an error the pass is unchanged.
    pub fn try_set(&mut self, path: &str, value: impl Constant) -> Result<()> {
        self.set_dyn(path, &value)
    }

    fn set_dyn(&mut self, path: &str, value: &dyn Constant) -> Result<()> {
        let resources = self.kernel.resources();
        let place = self.kernel.0.names.place(resources, path)?;
        let resource = &resources[place.resource];
        let ResourceKind::Constants { defaults, .. } = &resource.kind else {
            unreachable!("a place is in a constant buffer");
        };
        let write = |bytes: &mut [u8]| {
            value.write_to(Target {
                path,
                part: place.part,
                bytes: &mut bytes[place.offset as usize..],
            })
        };
        match self.slots.get_mut(place.resource) {
            // Unused, but a wrong value is still a mistake.
            None => write(&mut defaults.clone()),
            Some(Slot(Bound::Constants(bytes))) => write(bytes),
            Some(Slot(bound @ Bound::Defaults)) => {
                let mut bytes = defaults.clone();
                write(&mut bytes)?;
                *bound = Bound::Constants(bytes);
                Ok(())
            }
            Some(_) => Err(Error::Constant {
                variable: path.to_owned(),
                reason: format!("its value comes from what is bound to `{}`", resource.name),
            }),
        }
    }

    fn remember(mut self, outcome: Result<()>) -> Self {
        self.mistake = self.mistake.or(outcome.err().map(Box::new));
        self
    }
}

impl fmt::Debug for Pass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pass").field("kernel", &self.kernel).finish_non_exhaustive()
    }
}
