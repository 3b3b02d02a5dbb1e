//! The prelude's IR, as the build script stored it. A function is unpacked when first linked.

use std::sync::{LazyLock, OnceLock};

use groupshared_ir::{Function, Handle};

use crate::routine::Routine;
use crate::stored::{Index, Stored};

pub(crate) struct Library {
    pub index: Index,
    code: &'static [u8],
    functions: Vec<OnceLock<Function>>,
}

impl Library {
    pub fn get() -> &'static Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
            let mut bytes: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/prelude.bin"));
            let index = Index::read(&mut bytes);
            Library { functions: vec![OnceLock::new(); index.starts.len()], index, code: bytes }
        });
        &LIBRARY
    }

    pub fn routine(&self, routine: Routine) -> Handle<Function> {
        self.index.routines[routine as usize]
    }

    pub fn function(&self, function: Handle<Function>) -> &Function {
        let mut bytes = &self.code[self.index.starts[function.index()] as usize..];
        self.functions[function.index()].get_or_init(|| Function::read(&mut bytes))
    }
}
