//! A table as kernels read it. Writing a descriptor does all the work, so a dispatch has none.

use std::mem::offset_of;
use std::sync::atomic::AtomicU32;

use groupshared_backend::{Descriptor, HostBinding, Roles, Tally};
use groupshared_ir::Resource;
use groupshared_prelude::{Directory, Treatment};

use super::arguments::zeros;
use super::memory::Memory;
use crate::abi::Argument;

/// What a record points to in the place of a counter that it lacks. Code steps none such.
static NO_COUNTER: AtomicU32 = AtomicU32::new(0);

pub struct Table {
    /// Each record's [`Argument`] points into memory that its descriptor keeps alive.
    directory: Directory,
    list: u32,
    length: u32,
    classes: Tally<(Roles, Treatment)>,
}

impl Default for Table {
    fn default() -> Self {
        let directory = Directory::new(own_words(zeros(), NO_COUNTER.as_ptr().cast(), 0));
        Self { directory, list: 0, length: 0, classes: Tally::default() }
    }
}

impl Table {
    pub(super) fn write(
        &mut self,
        index: u32,
        [old, new]: [Option<&Descriptor>; 2],
        memories: &[&Memory],
    ) {
        let class = |it: &Descriptor| (it.roles, Treatment::emulating_view(&it.binding));
        if let Some(old) = old {
            self.directory.remove_record(self.directory.get(self.list, index), &old.binding);
            self.directory.set(self.list, index, 0);
            self.classes.remove(&class(old));
        }
        let Some(new) = new else { return };
        let (roles, treatment) = class(new);
        let own = argument_of(&new.binding, memories);
        let record = self.directory.add_record(&new.binding, roles, treatment, own);
        self.reach(index);
        self.directory.set(self.list, index, record);
        self.classes.add((roles, treatment));
    }

    /// Moves to a longer list, if this one lacks an index.
    fn reach(&mut self, index: u32) {
        if index >= self.length {
            let length = (index + 1).next_power_of_two().max(64);
            let list = self.directory.add_list(length);
            (0..self.length)
                .for_each(|at| self.directory.set(list, at, self.directory.get(self.list, at)));
            (self.list, self.length) = (list, length);
        }
    }

    /// The offset and length of the list from an index on.
    pub(super) fn list_from(&self, first: u32) -> [u32; 2] {
        Directory::list_from([self.list, self.length], first)
    }

    /// Those of the descriptors that may suit a declaration.
    pub(super) fn treatments(&self, declared: &Resource) -> impl Iterator<Item = Treatment> {
        let needed = Roles::needed_by(declared);
        self.classes
            .iter()
            .filter(move |(class, _)| class.0.covers(needed))
            .map(|(class, _)| class.1)
    }

    pub(super) fn argument(&self) -> Argument {
        let words = self.directory.words();
        let (data, length) = (words.as_ptr().cast_mut().cast(), size_of_val(words) as u32);
        Argument { data, counter: std::ptr::null_mut(), length }
    }
}

fn argument_of(binding: &HostBinding, memories: &[&Memory]) -> [u32; 8] {
    let (offset, size, counter, unit) = match binding {
        HostBinding::Buffer(view) => {
            (view.offset, view.size, view.counter, view.format.map_or(1, |it| it.texel_size()))
        }
        HostBinding::Texture(_) => (0, memories[0].size(), None, 1),
        _ => (0, 0, None, 1),
    };
    let data = if size < unit as usize { zeros() } else { memories[0].pointer(offset, size) };
    let counter = counter.map_or(NO_COUNTER.as_ptr().cast(), |it| memories[it].pointer(0, 4));
    // Code takes offsets for signed words.
    own_words(data, counter, size.min(i32::MAX as usize) as u32)
}

fn own_words(data: *mut u8, counter: *mut u8, length: u32) -> [u32; 8] {
    let mut words = [0; 8];
    for (offset, pointer) in
        [(offset_of!(Argument, data), data), (offset_of!(Argument, counter), counter)]
    {
        let address = pointer.expose_provenance() as u64;
        words[offset / 4..][..2].copy_from_slice(&[address as u32, (address >> 32) as u32]);
    }
    words[offset_of!(Argument, length) / 4] = length;
    words
}
