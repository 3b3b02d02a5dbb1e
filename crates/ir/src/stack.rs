//! The stack on which compilers run.

use std::cell::Cell;
use std::{io, panic, thread};

/// Holds the deepest nesting that the front end allows. Only touched pages cost memory.
const STACK_BYTES: usize = 256 << 20;

thread_local!(static IS_DEEP: Cell<bool> = const { Cell::new(false) });

/// Runs `work`, which may recurse as deep as a shader nests, whatever the caller's stack.
/// Fails if no thread can be started.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    if IS_DEEP.get() {
        return Ok(work());
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("shader compiler".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, || {
            IS_DEEP.set(true);
            work()
        })?;
        Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
