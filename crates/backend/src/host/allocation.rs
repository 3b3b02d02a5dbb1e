//! The memory behind a buffer or texture, and how it is borrowed.
//!
//! A borrower moves the memory out of its allocation and puts it back afterwards. No lock is held
//! in between, so there is no order of locks to get wrong.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result, TextureLayout};

pub(super) struct Allocation<M> {
    memory: Mutex<Option<M>>,
    /// Of the bytes, which stay where they are when the memory is moved.
    address: AtomicPtr<u8>,
    /// Present exactly for a texture.
    layout: Option<TextureLayout>,
    /// How many descriptors refer to it.
    listings: AtomicUsize,
}

impl<M: Send + 'static> Allocation<M> {
    pub fn new(mut memory: M, layout: Option<TextureLayout>) -> Arc<Self>
    where
        M: DerefMut<Target = [u8]>,
    {
        let address = AtomicPtr::new(memory.as_mut_ptr());
        Arc::new(Self {
            memory: Mutex::new(Some(memory)),
            address,
            layout,
            listings: AtomicUsize::new(0),
        })
    }

    pub fn of(resource: &Arc<dyn Any + Send + Sync>) -> Result<Arc<Self>> {
        Arc::clone(resource).downcast().map_err(|_| foreign("resource"))
    }
}

impl<M> Allocation<M> {
    pub fn address(&self) -> Option<NonNull<u8>> {
        NonNull::new(self.address.load(Ordering::Relaxed))
    }

    pub fn layout(&self) -> Result<TextureLayout> {
        self.layout.ok_or_else(|| Error::Internal("a buffer was used as a texture".into()))
    }

    pub fn take(&self) -> Result<M> {
        let lent = || Error::Unavailable("the resource is borrowed for access by the CPU".into());
        lock(&self.memory).take().ok_or_else(lent)
    }

    pub fn put_back(&self, memory: M) {
        *lock(&self.memory) = Some(memory);
    }
}

/// Keeps a resource from being lent to anything but a command. A kernel may reach what a table holds
/// without borrowing it.
pub(super) struct Listing<M>(Arc<Allocation<M>>);

impl<M: Send + 'static> Listing<M> {
    /// A loan that is out stays out, so whoever lists a resource must borrow it once afterwards.
    pub fn of(resource: &Arc<dyn Any + Send + Sync>) -> Result<Self> {
        let allocation = Allocation::of(resource)?;
        allocation.listings.fetch_add(1, Ordering::SeqCst);
        Ok(Self(allocation))
    }

    /// Of the bytes.
    pub fn address(&self) -> usize {
        self.0.address.load(Ordering::Relaxed).addr()
    }
}

impl<M> Drop for Listing<M> {
    fn drop(&mut self) {
        self.0.listings.fetch_sub(1, Ordering::SeqCst);
    }
}

/// The very bytes of a buffer or texture. No command can use the resource until this is dropped.
pub struct Loan<M> {
    allocation: Arc<Allocation<M>>,
    /// Absent only while being dropped.
    memory: Option<M>,
}

impl<M: Send + 'static> Loan<M> {
    pub(super) fn of(resource: &Arc<dyn Any + Send + Sync>) -> Result<Self> {
        let allocation = Allocation::of(resource)?;
        Ok(Self { memory: Some(allocation.take()?), allocation })
    }

    /// For a borrower that is no command.
    pub(super) fn unless_listed(resource: &Arc<dyn Any + Send + Sync>) -> Result<Self> {
        let loan = Self::of(resource)?;
        match loan.allocation.listings.load(Ordering::SeqCst) {
            0 => Ok(loan),
            _ => Err(Error::Unavailable("a resource in a table cannot be borrowed".into())),
        }
    }

    pub(super) fn memory(&self) -> &M {
        self.memory.as_ref().expect("it is not being dropped")
    }

    pub(super) fn memory_mut(&mut self) -> &mut M {
        self.memory.as_mut().expect("it is not being dropped")
    }

    /// Fails for a buffer.
    pub fn layout(&self) -> Result<TextureLayout> {
        self.allocation.layout()
    }
}

impl<M: Deref<Target = [u8]>> Deref for Loan<M> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.memory.as_deref().unwrap_or_default()
    }
}

impl<M: DerefMut<Target = [u8]>> DerefMut for Loan<M> {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.memory.as_deref_mut().unwrap_or_default()
    }
}

impl<M> Drop for Loan<M> {
    fn drop(&mut self) {
        if let Some(memory) = self.memory.take() {
            self.allocation.put_back(memory);
        }
    }
}

/// Ignores poison: whatever a panic left half done is only bytes in a resource.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn foreign(what: &str) -> Error {
    Error::Internal(format!("the {what} belongs to another kind of device"))
}
