//! Buffers and views of them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::ptr::NonNull;
use std::sync::Arc;

use groupshared_backend::{self as backend, Command, Source};

use super::{element_size, overlap, subrange};
use crate::error::ensure;
use crate::{Data, Device, Error, Format, Limit, Pending, Result};

/// Elements of type `T` on a device, or a view of some of them.
///
/// One type serves for structured, byte-address, typed, constant and indirect-argument buffers,
/// read-only or writable: the shader's declaration decides. When it is bound, `T` is checked
/// against that declaration; `Buffer<u8>` is plain bytes and suits any.
///
/// Clones and views share the memory, which lives until the last of them and the last command that
/// uses it are gone.
pub struct Buffer<T = u8> {
    pub(crate) view: BufferView,
    element: PhantomData<fn() -> T>,
}

#[derive(Clone)]
pub(crate) struct BufferView {
    pub device: Device,
    pub memory: backend::Buffer,
    pub bytes: Range<u64>,
    pub format: Option<Format>,
    pub counter: Option<backend::Buffer>,
}

impl BufferView {
    pub fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    pub fn shares_memory_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.memory, &other.memory)
    }
}

impl Device {
    /// A buffer that holds a copy of `elements`.
    pub fn buffer<T: Data>(&self, elements: &[T]) -> Result<Buffer<T>> {
        let buffer = self.zeroed_buffer(elements.len())?;
        buffer.write(elements)?;
        Ok(buffer)
    }

    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeroed_buffer<T: Data>(&self, len: usize) -> Result<Buffer<T>> {
        let size = len as u128 * u128::from(element_size::<T>());
        self.info().check_limit(
            Limit::BufferBytes,
            size,
            format_args!("a buffer of {size} bytes"),
        )?;
        let memory = self.backend().create_buffer(size as u64).map_err(Error::from_backend)?;
        Ok(Buffer::whole(self, memory, size as u64))
    }
}

impl<T: Data> Buffer<T> {
    pub(crate) fn whole(device: &Device, memory: backend::Buffer, size: u64) -> Self {
        let device = device.clone();
        Self::of(BufferView { device, memory, bytes: 0..size, format: None, counter: None })
    }

    fn of(view: BufferView) -> Self {
        Self { view, element: PhantomData }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.view.device
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        (self.view.size() / element_size::<T>()) as usize
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.view.bytes.is_empty()
    }

    /// A view of some of the elements, to bind, read, write, copy or clear by themselves. A shader
    /// counts from the start of the view and cannot reach outside it.
    pub fn slice(&self, elements: impl RangeBounds<usize>) -> Result<Self> {
        let Range { start, end } = subrange(elements, self.len() as u64, "elements")?;
        let at = |element| self.view.bytes.start + element * element_size::<T>();
        Ok(Self::of(BufferView { bytes: at(start)..at(end), ..self.view.clone() }))
    }

    /// A view of the same bytes as elements of another type, whose size must divide theirs.
    pub fn cast<U: Data>(&self) -> Result<Buffer<U>> {
        let (size, element) = (self.view.size(), element_size::<U>());
        ensure!(
            size.is_multiple_of(element),
            "{size} bytes are not a whole number of `{}`, which takes {element}",
            U::LAYOUT.name()
        );
        Ok(Buffer::of(self.view.clone()))
    }

    /// A view that a `Buffer<T>` or `RWBuffer<T>` in a shader reads and writes as texels of
    /// `format`. This can be left out if the elements are of the type that the shader declares.
    pub fn with_format(&self, format: Format) -> Self {
        Self::of(BufferView { format: Some(format), ..self.view.clone() })
    }

    /// A view with a new hidden counter, which starts at 0. `Append`, `Consume`,
    /// `IncrementCounter` and `DecrementCounter` need one. Clones and further views share it.
    pub fn with_counter(&self) -> Result<Self> {
        let counter = self.device().backend().create_buffer(4).map_err(Error::from_backend)?;
        Ok(Self::of(BufferView { counter: Some(counter), ..self.view.clone() }))
    }

    /// Waits for earlier commands and returns the counter. It wraps and is never clamped, so it
    /// passes [`len`](Self::len) if the shader appended more than fits.
    pub fn count(&self) -> Result<u32> {
        Ok(self.counter()?.read()?[0])
    }

    /// Sets the counter.
    pub fn set_count(&self, count: u32) -> Result<()> {
        self.counter()?.write(&[count])
    }

    /// Copies the counter to the first four bytes of `target`, without waiting.
    pub fn copy_count_to<U: Data>(&self, target: &Buffer<U>) -> Result<()> {
        let start = target.view.bytes.start;
        ensure!(start.is_multiple_of(4), "a count goes to a multiple of 4 bytes, not to {start}");
        self.counter()?.copy_to(target)
    }

    /// The counter itself, as a buffer of one element.
    pub fn counter(&self) -> Result<Buffer<u32>> {
        let counter = self.view.counter.clone().ok_or_else(|| {
            Error::Invalid("this view has no counter; make one with `with_counter`".to_owned())
        })?;
        Ok(Buffer::whole(self.device(), counter, 4))
    }

    /// Waits for earlier commands and returns the elements.
    pub fn read(&self) -> Result<Vec<T>> {
        self.read_async()?.wait()
    }

    /// Starts reading the elements as they are after earlier commands. Later ones do not show.
    pub fn read_async(&self) -> Result<Pending<Vec<T>>> {
        if self.is_empty() {
            return Ok(self.device().fence()?.map(|()| Vec::new()));
        }
        let source = Source::Buffer(&self.view.memory, self.view.bytes.clone());
        Ok(Pending::new(self.device().backend().read(source))?.map(T::load_all))
    }

    /// The very bytes that kernels use, on `cpu` and `check`; `None` on `gpu`. It is for sharing
    /// them with another library or language.
    ///
    /// They stay at this address until the last clone and view of the buffer is dropped. Any values
    /// may be read and written there while no command is using the buffer.
    pub fn host_bytes(&self) -> Option<NonNull<[u8]>> {
        let whole = self.device().backend().host_address(&self.view.memory)?;
        let start = NonNull::new(whole.as_ptr().wrapping_add(self.view.bytes.start as usize))?;
        Some(NonNull::slice_from_raw_parts(start, self.view.size() as usize))
    }

    /// Replaces the leading elements. Earlier commands see the old ones.
    pub fn write(&self, elements: &[T]) -> Result<()> {
        let (given, room) = (elements.len(), self.len());
        ensure!(given <= room, "cannot write {given} elements to a buffer of {room}");
        if elements.is_empty() {
            return Ok(());
        }
        self.device().submit(Command::WriteBuffer {
            buffer: &self.view.memory,
            offset: self.view.bytes.start,
            bytes: &T::store_all(elements),
        })
    }

    /// Sets every element to `value`.
    pub fn fill(&self, value: T) -> Result<()> {
        self.repeat(&T::store_all(&[value]))
    }

    /// Repeats `pattern`, for elements whose size is only known at run time. Its length must divide
    /// that of the bytes.
    pub fn fill_bytes(&self, pattern: &[u8]) -> Result<()> {
        let (size, given) = (self.view.size(), pattern.len() as u64);
        ensure!(
            size.is_multiple_of(given),
            "{size} bytes are no whole number of patterns of {given}"
        );
        self.repeat(pattern)
    }

    /// Sets every byte to zero. The counter stays as it is.
    pub fn clear(&self) -> Result<()> {
        self.repeat(&[0])
    }

    fn repeat(&self, pattern: &[u8]) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let (buffer, range) = (&self.view.memory, self.view.bytes.clone());
        self.device().submit(Command::FillBuffer { buffer, range, pattern })
    }

    /// Copies the bytes to the start of `target`, which may be a disjoint view of the same memory.
    pub fn copy_to<U: Data>(&self, target: &Buffer<U>) -> Result<()> {
        let (from, to) = (&self.view, &target.view);
        let (size, room) = (from.size(), to.size());
        ensure!(from.device == to.device, "cannot copy between devices; read, then write");
        ensure!(size <= room, "cannot copy {size} bytes to a buffer of {room}");
        if self.is_empty() {
            return Ok(());
        }
        let offset = to.bytes.start;
        ensure!(
            !(from.shares_memory_with(to) && overlap(&from.bytes, &(offset..offset + size))),
            "the source and target of a copy overlap"
        );
        let range = from.bytes.clone();
        from.device.submit(Command::CopyBuffer {
            from: &from.memory,
            range,
            to: &to.memory,
            offset,
        })
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self { view: self.view.clone(), element: PhantomData }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("bytes", &self.view.bytes)
            .field("format", &self.view.format)
            .field("has_counter", &self.view.counter.is_some())
            .finish()
    }
}
