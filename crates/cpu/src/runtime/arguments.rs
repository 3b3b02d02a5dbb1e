//! Lays out the first argument of a kernel.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;

use groupshared_backend::HostBinding;
use groupshared_ir::{Resource, ResourceKind};

use super::kernel::{Specialisation, is_texture, texel_size};
use super::memory::Memory;
use super::table::Table;
use crate::abi::{Argument, Header, TEXTURE_LENGTH, ZERO_BYTES, unit_of};

/// Sixteen bytes, aligned for any scalar.
type Row = u128;

static ZEROS: [Row; ZERO_BYTES.div_ceil(size_of::<Row>())] = [0; _];

pub(super) fn zeros() -> *mut u8 {
    ZEROS.as_ptr().cast::<u8>().cast_mut()
}

/// Storage for the arguments of one dispatch at a time.
#[derive(Default)]
pub(super) struct Arguments {
    /// The header and the entries.
    block: Vec<usize>,
    /// The prelude's parameters, constant buffers that needed padding or could change, and the counters of
    /// bindings that have none.
    rows: Vec<Row>,
}

/// Code, and arguments for it that stay valid for as long as all that they point to is borrowed.
#[derive(Clone, Copy)]
pub(super) struct Filled<'a> {
    code: &'a Specialisation,
    header: *const u8,
    memories: PhantomData<&'a mut ()>,
}

impl<'a> Filled<'a> {
    pub fn code(self) -> &'a Specialisation {
        self.code
    }

    pub fn header(self) -> *const u8 {
        self.header
    }
}

// SAFETY: the header and entries are only read. Kernels race on the resources only as shaders may,
// and no Rust code touches those meanwhile.
unsafe impl Sync for Filled<'_> {}

/// The rows of our own that a binding needs.
fn own_rows(resource: &Resource, binding: &HostBinding, has_aliases: bool) -> usize {
    match (&resource.kind, binding) {
        _ if resource.table.is_some() => 0,
        (ResourceKind::Constants { layout, .. }, HostBinding::Buffer(view))
            if view.size >= read_size(layout.size) && !has_aliases =>
        {
            0
        }
        (ResourceKind::Constants { layout, .. }, _) => {
            read_size(layout.size).div_ceil(size_of::<Row>())
        }
        (_, HostBinding::Buffer(view)) if view.counter.is_some() => 0,
        (ResourceKind::Structured { .. }, _) => 1,
        _ => 0,
    }
}

/// How much of a constant buffer code reads with no check: whole words.
fn read_size(declared: u32) -> usize {
    (declared as usize).next_multiple_of(4)
}

fn bytes_of(rows: &mut [Row]) -> &mut [u8] {
    // SAFETY: the bytes are those of the rows, and any bytes make a valid row.
    unsafe { std::slice::from_raw_parts_mut(rows.as_mut_ptr().cast(), size_of_val(rows)) }
}

impl Arguments {
    /// # Safety
    /// The bindings must have passed [`check_bindings`](super::bindings::check_bindings) for the
    /// code's module, and the code's key must be that of the bindings and the tables.
    pub unsafe fn fill<'a>(
        &'a mut self,
        code: &'a Specialisation,
        bindings: &[HostBinding],
        memories: &'a mut [Memory],
        tables: &[&'a Table],
        cancel: &'a AtomicU32,
    ) -> Filled<'a> {
        let module = &*code.module;
        let bound = || module.resources.as_slice().iter().zip(bindings);
        let parameter_rows = code.parameter_bytes / size_of::<Row>();
        let rows: usize = bound()
            .map(|(resource, binding)| own_rows(resource, binding, code.key.has_aliases))
            .sum();
        self.rows.clear();
        self.rows.resize(parameter_rows + rows, 0);
        let (parameters, mut rows) = self.rows.split_at_mut(parameter_rows);
        let parameters = bytes_of(parameters);
        if !parameters.is_empty() {
            let list = |index: usize| match bindings[index] {
                HostBinding::Table(window) => tables[window.table].list_from(window.first),
                _ => [0; 2],
            };
            code.key.prelude.write_parameters(module, |index| bindings[index], list, parameters);
        }

        let entries = bound().enumerate().map(|(index, (resource, binding))| {
            let own = rows.split_off_mut(..own_rows(resource, binding, code.key.has_aliases));
            let treatment = code.key.prelude.resources[index];
            let unit = unit_of(resource, texel_size(treatment)) as usize;
            let own = bytes_of(own.unwrap_or_default());
            let argument = argument(resource, unit, binding, own, memories);
            let is_short = argument.length < TEXTURE_LENGTH && is_texture(resource, treatment);
            assert!(!is_short, "a texture is bound where the shader has one");
            argument
        });
        let (data, length) = (parameters.as_mut_ptr(), parameters.len() as u32);
        let entries = entries.chain([Argument { data, counter: std::ptr::null_mut(), length }]);
        let entries = entries.chain(tables.iter().map(|table| table.argument()));
        let count = bindings.len() + 1 + tables.len();
        let bytes = size_of::<Header>() + count * size_of::<Argument>();
        self.block.resize(bytes / size_of::<usize>(), 0);
        let header = self.block.as_mut_ptr().cast::<Header>();
        // SAFETY: the block has room for the header and every entry, and both are aligned like pointers.
        unsafe {
            header.write(Header { zeros: zeros(), tables: code.tables.as_ptr(), cancel });
            let first = header.add(1).cast::<Argument>();
            entries.enumerate().for_each(|(index, argument)| first.add(index).write(argument));
        }
        Filled { code, header: header.cast(), memories: PhantomData }
    }
}

fn argument(
    resource: &Resource,
    unit: usize,
    binding: &HostBinding,
    own: &mut [u8],
    memories: &[Memory],
) -> Argument {
    let (mut data, mut counter) = (zeros(), own.as_mut_ptr());
    let mut view_of = |memory: usize, offset, size| {
        if size >= unit {
            data = memories[memory].pointer(offset, size);
        }
        size
    };
    let size = match (&resource.kind, binding) {
        (ResourceKind::Constants { .. }, _) if !own.is_empty() => {
            if let HostBinding::Buffer(view) = binding {
                let size = view.size.min(own.len());
                own[..size].copy_from_slice(&memories[view.memory][view.offset..][..size]);
            }
            data = own.as_mut_ptr();
            own.len()
        }
        (_, HostBinding::Buffer(view)) => {
            if let Some(memory) = view.counter {
                counter = memories[memory].pointer(0, size_of::<u32>());
            }
            view_of(view.memory, view.offset, view.size)
        }
        (_, HostBinding::Texture(view)) => view_of(view.memory, 0, memories[view.memory].size()),
        (_, HostBinding::Null | HostBinding::Sampler(_) | HostBinding::Table(_)) => 0,
    };
    // Code takes offsets for signed words.
    let length = size.min(i32::MAX as usize) / unit;
    Argument { data, counter: counter.cast(), length: length as u32 }
}
