//! Device contexts.
//!
//! A call is checked at once, and then becomes a command: a closure, which the immediate context
//! runs and a deferred one keeps. Each call holds a lock, so even a program that breaks Direct3D's
//! rule of one thread at a time corrupts nothing.

mod bindings;
mod commands;
mod executor;
mod gate;
mod interface;
mod pass;
mod recording;
mod resolve;
mod slots;

use std::sync::{Arc, Mutex};

use bindings::Bindings;
use executor::Executor;
pub use gate::{Gate, HasGate};
use recording::Recording;

use crate::abi::*;
use crate::child::{Child, DeviceChild};
use crate::com::{Interface, Object, Result, Shared, faces};
use crate::host::Host;
use crate::lock;

pub struct Context {
    child: Child,
    is_deferred: bool,
    gate: Gate,
    state: Mutex<State>,
}

struct State {
    /// Recorded dispatches share it, until it changes.
    bindings: Arc<Bindings>,
    /// Where the bindings go when they are swapped out.
    saved_in: Option<Shared<SavedState>>,
    sink: Sink,
}

enum Sink {
    Immediate(Executor),
    Deferred(Recording),
}

/// `ID3DDeviceContextState`
pub struct SavedState {
    child: Child,
    bindings: Mutex<Arc<Bindings>>,
}

faces!(Context: ID3D11DeviceContext1, ID3DUserDefinedAnnotation, ID3D11Multithread);
faces!(SavedState: ID3DDeviceContextState);

impl Context {
    pub fn immediate(host: &Arc<Host>) -> Self {
        Self::new(Child::unlisted(host, "context"), Sink::Immediate(Executor::new(host)))
    }

    pub fn deferred(host: &Arc<Host>) -> Self {
        Self::new(Child::new(host, "deferred context"), Sink::Deferred(Recording::default()))
    }

    fn new(child: Child, sink: Sink) -> Self {
        let is_deferred = matches!(sink, Sink::Deferred(_));
        let state = Mutex::new(State { bindings: Arc::default(), saved_in: None, sink });
        Self { child, is_deferred, gate: Gate::default(), state }
    }

    fn host(&self) -> &Arc<Host> {
        &self.child.host
    }

    fn with_state<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        let _passage = self.gate.pass();
        action(&mut lock(&self.state))
    }

    fn change_bindings<T>(&self, change: impl FnOnce(&mut Bindings) -> T) -> T {
        self.with_state(|state| change(Arc::make_mut(&mut state.bindings)))
    }

    fn submit(
        &self,
        command: impl Fn(&mut Executor) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        self.with_state(|state| state.sink.submit(command))
    }
}

impl Sink {
    fn submit(
        &mut self,
        command: impl Fn(&mut Executor) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        match self {
            Self::Immediate(executor) => return command(executor),
            Self::Deferred(recording) => recording.commands.push(Box::new(command)),
        }
        Ok(())
    }
}

impl DeviceChild for Context {
    fn child(&self) -> &Child {
        &self.child
    }

    fn is(&self, iid: &GUID) -> bool {
        !(self.is_deferred && *iid == ID3D11Multithread::LINEAGE[0])
    }
}

impl HasGate for Context {
    fn gate(&self) -> &Gate {
        &self.gate
    }
}

impl SavedState {
    pub fn new(host: &Arc<Host>) -> Self {
        Self { child: Child::unlisted(host, "context state"), bindings: Mutex::default() }
    }
}

impl DeviceChild for SavedState {
    fn child(&self) -> &Child {
        &self.child
    }
}

impl ID3DDeviceContextStateMethods for Object<SavedState> {}
