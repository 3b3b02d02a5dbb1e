//! How large a shader may be. Each limit of our own is far above what real shaders need.

// Source text.

/// The depth of the syntax tree: statements, parentheses and the links of a chain of operators.
pub const NESTING: u32 = 4096;
/// Statements within statements. Each `else if` is within the one before.
pub const STATEMENT_NESTING: u32 = 1024;
/// The main file and its includes together. A file counts each time that it is read, which an
/// include guard or `#pragma once` makes one time.
pub const SOURCE_BYTES: usize = 16 << 20;
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` directives carried out, whether or not the file is read again.
pub const INCLUDES: usize = 1 << 14;
pub const NAME_BYTES: usize = 1024;
/// `#pragma kernel` lines.
pub const KERNELS: usize = 1 << 14;
/// In all of a file's `multi_compile` and `shader_feature` lines.
pub const KEYWORDS: usize = 1024;
/// Of one file, where more than the default ones are asked for.
pub const VARIANTS: usize = 1 << 16;
/// Tokens that reach the parser.
pub const TOKENS: usize = 1 << 21;
/// Tokens in directives, and those that macros take and make, on the way or in the end. Each byte
/// that `#` or `##` makes counts as a token, and so do each 16 that a macro repeats.
pub const MACRO_TOKENS: usize = 1 << 22;
/// Uses of macros within the arguments of macros.
pub const MACRO_NESTING: u32 = 256;
/// Reading stops after this many errors, and later warnings are dropped after this many of those.
pub const MESSAGES: usize = 20;

pub(crate) fn source_too_large() -> String {
    format!("the source is larger than the limit of {} MiB", SOURCE_BYTES >> 20)
}

// Programs, once they have a meaning.
/// Structs and arrays inside one another.
pub const TYPE_DEPTH: u32 = 64;
/// The members of a struct, with those of the structs inside it.
pub const TYPE_PARTS: u32 = 1 << 14;
/// The scalars in one value of a type.
pub const TYPE_SCALARS: u64 = 1 << 24;
/// The elements of an array whose resources are bound one by one. A longer one takes a table.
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
