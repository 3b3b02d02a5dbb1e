//! The front end for DXBC: the bytecode that FXC makes for the profiles `cs_4_0` to `cs_5_1`.
//!
//! | Stage | |
//! |---|---|
//! | `read` | Bytes to a `Program` and its `Reflection`, with every count and offset checked |
//! | `listing` | The program as text, which is the module's source file |
//! | `interface` | The resources, from the declarations and what reflection says of them |
//! | `translate` | Instructions to IR, literally: each component of a register is a `uint` variable |
//! | `recover` | That IR to what source would have given: values, bools, floats and arrays |
//! | `debug` | For a debugger, in place of most of `recover`: symbols for the registers and memories |
//! | `link` | Runs the last four, and makes the module |
//!
//! A blob is untrusted. Whatever is wrong with one is told with its offset, and `limits` bounds the
//! time and memory that it can take.

#![forbid(unsafe_code)]

/// Fails with a [`Fault`] at an offset unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $offset:expr, $($message:tt)+) => {
        if !$condition {
            return Err(fault!($offset, $($message)+));
        }
    };
}

macro_rules! fault {
    ($offset:expr, $($message:tt)+) => {
        $crate::fault::Fault { offset: $offset, message: format!($($message)+) }
    };
}

mod bytecode;
mod debug;
mod fault;
mod interface;
mod limits;
mod link;
mod listing;
mod opcode;
mod program;
mod read;
mod recover;
mod translate;

pub use bytecode::{Bytecode, Failure};
pub use limits::BLOB_BYTES;
pub use read::{HEADER_BYTES, is_bytecode, is_for_other_stage};
