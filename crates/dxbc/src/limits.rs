//! How large a blob may be. Each limit is Direct3D's, or far above what real shaders need.

/// The size of a blob, debug information included.
pub const BLOB_BYTES: usize = 64 << 20;
/// The size of its declarations and instructions.
pub const CODE_BYTES: usize = 4 << 20;
/// Registers in the indices of registers.
pub const INDEX_DEPTH: u32 = 4;
/// A name, or the format of a message.
pub const TEXT_BYTES: usize = 1024;
/// Structs inside one another.
pub const TYPE_DEPTH: u32 = 64;
/// The scalars of one type, however they overlap.
pub const TYPE_SCALARS: u64 = 1 << 20;
/// The bytes of names, types and default values, counted each time that they are referred to.
pub const REFLECTION_BYTES: usize = 64 << 20;
/// The registers of a range whose resources are bound one by one. A longer one takes a table.
pub const RANGE: u32 = 1024;
/// The registers of all ranges.
pub const RESOURCES: usize = 1 << 16;
/// Blocks and calls inside one another.
pub const INLINED_DEPTH: u32 = 256;
/// Steps of translation, with every call inlined: about eight for each component of an instruction.
pub const WORK: u64 = 4_000_000;
/// Steps of following registers through branches: one for each component at each branch.
pub const FLOW_WORK: usize = 1 << 25;

// Direct3D's own limits.
pub const GROUP_SIZE: [u32; 3] = [1024, 1024, 64];
pub const GROUP_THREADS: u32 = 1024;
pub const GROUPSHARED_BYTES: u64 = 32768;
/// Of each kind: plain ones, and the rows of indexable ones.
pub const TEMPORARIES: u32 = 4096;
pub const CONSTANT_ROWS: u32 = 4096;
pub const STRUCTURE_STRIDE: u32 = 2048;
pub const CALL_DEPTH: usize = 32;
