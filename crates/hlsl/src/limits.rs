//! How large a program may be once it has a meaning. Each is far above what real shaders need.

/// Structs and arrays inside one another.
pub const TYPE_DEPTH: u32 = 64;
/// The members of a struct, with those of the structs inside it.
pub const TYPE_PARTS: u32 = 1 << 14;
/// The scalars in one value of a type.
pub const TYPE_SCALARS: u64 = 1 << 24;
/// The elements of an array of resources.
pub const RESOURCE_ARRAY: u64 = 1024;
/// The resources that a file declares, counting each element of an array.
pub const RESOURCES: usize = 1 << 16;
/// The functions of one name in one scope.
pub const OVERLOADS: usize = 1024;
/// Templates and default arguments that need one another.
pub const EXPANSION_DEPTH: u32 = 64;
/// Declarations, statements, types and expressions inside one another, through any expansions.
pub const EXPANDED_NESTING: u32 = 8192;
/// Blocks and calls inside one another.
pub const INLINED_DEPTH: u32 = 1280;
/// Steps of translation: roughly one for each operation, variable and overload considered.
pub const WORK: u64 = 4_000_000;
/// The operations of an entry point once every call is inlined.
pub const INLINED_SIZE: u64 = 2_000_000;
/// The bytes of local and static arrays in one thread.
pub const THREAD_BYTES: u64 = 256 << 10;
/// The errors, and the warnings, that are reported.
pub const DIAGNOSTICS: usize = 20;

// Direct3D's own limits.
pub const GROUP_SIZE: [u32; 3] = [1024, 1024, 64];
pub const GROUP_THREADS: u32 = 1024;
pub const GROUPSHARED_BYTES: u64 = 32768;
pub const STRUCTURE_STRIDE: u32 = 2048;
pub const CONSTANT_BUFFER_BYTES: u32 = 65536;
