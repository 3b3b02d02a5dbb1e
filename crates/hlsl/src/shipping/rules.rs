//! What is accepted here and refused by FXC 10.0.26100 or DXC 1.9.
//!
//! Each rule has its message, and for each compiler that refuses it the [`Scope`](super::Scope) and
//! the error. `before` names the first profile that accepts it, `since` and `up_to` the versions of
//! HLSL that refuse it, and `needs` says that a shader which does it is meant for DXC.

use super::Rule;
use super::rule::Scope::{Called, File, Run};
use crate::Dialect::{Hlsl2016, Hlsl2017, Hlsl2018, Hlsl2021};
use crate::Profile::*;

macro_rules! rules {
    ($($name:ident $message:literal $(.$part:ident($($argument:expr),*))*;)*) => {
        $(pub static $name: Rule = Rule::new($message)$(.$part($($argument),*))*;)*
    };
}

// What only DXC has.
rules! {
    TEMPLATE "templates need HLSL 2021"
        .fxc(File, "X3000").dxc(File, "'template' is a reserved keyword").up_to(Hlsl2018)
        .needs(Hlsl2021);
    OPERATOR "overloaded operators need HLSL 2021"
        .fxc(File, "X3000").dxc(File, "'operator' is a reserved keyword").up_to(Hlsl2018)
        .needs(Hlsl2021);
    BIT_FIELD "bit fields need HLSL 2021"
        .fxc(File, "X3000").dxc(File, "bitfields are not supported").up_to(Hlsl2018)
        .needs(Hlsl2021);
    WIDE_INTEGER "64-bit integers need shader model 6" .fxc(File, "X3000").needs(Hlsl2018);
    TYPED_LOAD "a type between `<` and `>` needs HLSL 2018 here"
        .fxc(File, "X3018").dxc(File, "Explicit template arguments on intrinsic").up_to(Hlsl2017)
        .needs(Hlsl2018);
    INTRINSIC_6_0 "`{}` needs shader model 6" .fxc(File, "X3004").needs(Hlsl2018);
    INTRINSIC_6_4 "`{}` needs shader model 6.4"
        .fxc(File, "X3004").dxc(Run, "not valid in shader model").before(Cs6_4).needs(Hlsl2018);
    INTRINSIC_6_5 "`{}` needs shader model 6.5"
        .fxc(File, "X3004").dxc(Run, "not valid in shader model").before(Cs6_5).needs(Hlsl2018);
    INTRINSIC_6_6 "`{}` needs shader model 6.6"
        .fxc(File, "X3004").dxc(Run, "not valid in shader model").before(Cs6_6).needs(Hlsl2018);
    METHOD_6_0 "`{}` needs shader model 6" .fxc(File, "X3088").needs(Hlsl2018);
    INTRINSIC_6_8 "`{}` needs shader model 6.8"
        .fxc(File, "X3004").dxc(Called, "requires shader model 6.8").before(Cs6_8).needs(Hlsl2018);
    HEAP "`{}` needs shader model 6.6"
        .fxc(File, "X3004").dxc(File, "undeclared identifier").before(Cs6_6).needs(Hlsl2018);
    DERIVATIVE "this takes a derivative, which needs shader model 6.6"
        .fxc(Run, "X4532").dxc(Run, "Derivatives in CS/MS/AS").before(Cs6_6).needs(Hlsl2018)
        .note("`SampleLevel` and `SampleGrad` need none");
    COMPARED_DETAIL "`{}` with a comparison sampler needs shader model 6.8"
        .fxc(File, "X3013").dxc(Called, "requires shader model 6.8").before(Cs6_8).needs(Hlsl2018);
    METHOD_6_7 "`{}` needs shader model 6.7"
        .fxc(File, "X3088").dxc(Run, "not valid in shader model").before(Cs6_7).needs(Hlsl2018);
    METHOD_6_8 "`{}` needs shader model 6.8"
        .fxc(File, "X3088").dxc(Run, "not valid in shader model").before(Cs6_8).needs(Hlsl2018);
    WIDE_ATOMIC "64-bit atomic operations need shader model 6.6"
        .dxc(File, "should only be used in 'Shader Model 6.6+'").before(Cs6_6);
    WAVE_SIZE "`WaveSize` needs shader model 6.6"
        .dxc(File, "requires shader model 6.6").before(Cs6_6);
    WAVE_SIZE_RANGE "a range of wave sizes needs shader model 6.8"
        .dxc(File, "WaveSize only takes multiple arguments").before(Cs6_8);
    WRITABLE_MULTISAMPLED "writable multisampled textures need shader model 6"
        .fxc(File, "X3000").needs(Hlsl2018);
    ENUM "enums need HLSL 2017"
        .fxc(File, "X3000").dxc(File, "enum is unsupported").up_to(Hlsl2016);
    DXC_SYNTAX "only DXC knows {}" .fxc(File, "X3000");
    DXC_NAME "only DXC knows `{}`" .fxc(File, "X3004");
    VARIADIC_MACRO "only DXC knows macros with `...`" .fxc(File, "X1500").unless_unity();
    DXC_CONDITION "only DXC knows `{}` in an `#if`" .fxc(File, "X1500").unless_unity();
    WARNING_DIRECTIVE "#warning {}" .fxc(File, "X1504").unless_unity();
    DXC_MACRO "only DXC knows `{}`" .fxc(File, "X3004").unless_unity();
}

// What DXC has dropped.
rules! {
    FXC_TYPE_NAME "only FXC knows the type `{}`" .dxc(File, "unknown type name");
    ARRAY_LENGTH "`.Length` of an array ended with HLSL 2016"
        .dxc(File, "Length is only allowed for HLSL 2016").since(Hlsl2017);
    RESOURCE_LENGTH "only FXC knows `.Length` of a resource" .dxc(File, "no member named 'Length'");
    FLOAT_LENGTH "the length of an array is a float" .dxc(File, "size of array has non-integer type");
    COMPUTED_LENGTH "the length of an array is taken from a vector or an array"
        .dxc(File, "variable length arrays are not supported");
    FLOAT_LABEL "the label of a case is a float" .dxc(File, "is not allowed in a converted constant");
    VECTOR_LOGIC "in HLSL 2021, `{}` takes a scalar" .dxc(File, "must be scalar").since(Hlsl2021)
        .note("`and`, `or` and `select` work on vectors");
    OUTLIVED_LOOP "in HLSL 2021, `{}` ends with its loop"
        .dxc(File, "use of undeclared identifier").since(Hlsl2021);
    NESTED_NAMESPACE "one `namespace` opens two" .dxc(File, "nested namespace definition");
    ENTRY_UNIFORM "the parameter `{}` of the entry point has no semantic"
        .dxc(File, "Semantic must be defined for all parameters");
    PRINTF "`{}` is for debugging" .dxc(Called, "identifier");
}

// Grammar.
rules! {
    FOREIGN_SYNTAX "HLSL does not have {}" .fxc(File, "X3000").dxc(File, "a syntax error");
    KEYWORD "`{}` is a keyword" .fxc(File, "X3000").dxc(File, "a syntax error");
    FXC_KEYWORD "`{}` is a keyword to FXC" .fxc(File, "X3000");
    DXC_KEYWORD "`{}` is a keyword to DXC" .dxc(File, "a syntax error");
    ASSERT "HLSL does not have `assert`"
        .fxc(File, "X3004").dxc(File, "use of undeclared identifier")
        .note("put it under an `#if` that the build which ships leaves out");
    FORBIDDEN_OPERATOR "`{}` cannot be overloaded here" .dxc(File, "is not allowed");
    MEMBER_TYPEDEF "a `typedef` cannot be a member"
        .fxc(File, "X3000").dxc(File, "nested typedefs are not supported");
    SEVERAL_BASES "a struct can inherit from only one struct"
        .fxc(File, "X3095").dxc(File, "multiple concrete base types");
    ELEMENT_TYPE "`{}` needs exactly one element type" .fxc(File, "X3000").dxc(File, "template");
}

// Modifiers.
rules! {
    REPEATED_MODIFIER "`{}` is repeated" .fxc(File, "X3048");
    BOTH_MAJORS "a matrix cannot be both `row_major` and `column_major`"
        .fxc(File, "X3048").dxc(File, "attributes are not compatible");
    MISPLACED_MAJOR "only a matrix can be `row_major` or `column_major`"
        .fxc(File, "X3077").dxc(File, "can only be used with a matrix type");
    MISPLACED_NORM "only floats can be `unorm` or `snorm`"
        .fxc(File, "X3085").dxc(File, "can only be used on floating-point");
    MISPLACED_UNSIGNED "only `int` can be `unsigned`" .fxc(File, "X3085");
    MISPLACED_COHERENT "only a writable resource can be `globallycoherent`"
        .fxc(File, "X3679").dxc(File, "'globallycoherent' is not a valid modifier");
    MISPLACED_DIRECTION "{} cannot be `in` or `out`"
        .fxc(File, "X3000").dxc(File, "is only valid on a parameter");
    MISPLACED_STORAGE "{} cannot have a storage class" .fxc(File, "X3000").dxc(File, "a syntax error");
    MISPLACED_UNIFORM "{} cannot be `uniform`" .fxc(File, "X3047").dxc(File, "is not a valid modifier");
    MISPLACED_EXTERN "{} cannot be `extern`" .fxc(File, "X3006").dxc(File, "is not a valid modifier");
    MISPLACED_SHARED "{} cannot be `shared`" .fxc(File, "X3054").dxc(File, "is not a valid modifier");
    MISPLACED_VOLATILE "{} cannot be `volatile`" .fxc(File, "X3008").dxc(File, "is not a valid modifier");
    MISPLACED_CONST "{} cannot be `const`" .fxc(File, "X3035").dxc(File, "is not a valid modifier");
    MISPLACED_GROUPSHARED "{} cannot be `groupshared`"
        .fxc(File, "X3010").dxc(File, "is not a valid modifier");
    MISPLACED_INLINE "{} cannot be `inline`" .fxc(File, "X3055").dxc(File, "can only appear on functions");
    MISPLACED_INTERPOLATION "{} cannot be interpolated" .dxc(File, "is not a valid modifier");
    GROUPSHARED_FUNCTION "a function cannot be `groupshared`" .dxc(File, "is not a valid modifier");
    STATIC_UNIFORM "a `static` global cannot be `uniform` or `extern`"
        .fxc(File, "X3007").dxc(File, "'static'");
    GROUPSHARED_UNIFORM "a `groupshared` variable cannot be `uniform` or `extern`" .fxc(File, "X3010");
    VOLATILE_PARAMETER "a parameter cannot be `volatile`" .dxc(File, "is not a valid modifier");
    UNIFORM_OUTPUT "an `out` parameter cannot be `uniform`" .fxc(File, "X3062").dxc(File, "cannot be used together");
    CONST_OUTPUT "an `out` parameter cannot be `const`" .fxc(File, "X3046");
}

// Declarations.
rules! {
    UNSET_CONST "`{}` is `const`, and has no value" .fxc(File, "X3012");
    HALF_GLOBAL "a global variable cannot be a `half`"
        .fxc(File, "X3650").unless_unity();
    COMPUTED_DEFAULT "the default value of `{}` is not constant" .fxc(File, "X3011");
    LOCAL_SEMANTIC "a local variable cannot have a semantic"
        .fxc(File, "X3043").dxc(File, "semantic is not a valid modifier");
    VOID_SEMANTIC "a `void` function cannot have a semantic" .fxc(File, "X3076");
    LOOSE_PACKOFFSET "`packoffset` is only for the members of a `cbuffer`"
        .fxc(File, "X3091").dxc(File, "packoffset is only allowed in a constant buffer");
    MISSING_DEFAULT "`{}` needs a default value, as the parameter before it has one"
        .fxc(File, "X3044").dxc(File, "missing default argument");
    LATE_DEFAULT "only the first declaration of a function can give default values" .fxc(File, "X3114");
    REPEATED_DEFAULT "`{}` already has a default value" .dxc(File, "redefinition of default argument");
    OUTPUT_DEFAULT "an `out` parameter cannot have a default value" .fxc(File, "X3113");
    HIDDEN_PARAMETER "`{}` is already a parameter" .fxc(File, "X3036").dxc(File, "redefinition of");
    HIDDEN_LOOP_VARIABLE "`{}` is already the variable of this loop"
        .dxc(File, "redefinition of").since(Hlsl2021);
    LEFTOVER_LOOP_VARIABLE "`{}` is still the variable of an earlier loop"
        .fxc(File, "X3003").dxc(File, "redefinition of").up_to(Hlsl2018);
    REPEATED_TYPEDEF "`{}` is already declared" .fxc(File, "X3003");
    STATIC_ENTRY "an entry point cannot be `static`"
        .fxc(File, "X3501").dxc(File, "cannot find entry function");
    FLOAT_GROUP_SIZE "`numthreads` takes integers"
        .fxc(File, "X3084").dxc(File, "must have a valid numthreads attribute");
    INPUT_TYPE "`{}` is not of this type" .fxc(Run, "X4555").dxc(Run, "argument of incompatible type");
    LONG_INPUT "`{}` has only three components" .fxc(Run, "X4555");
    BOOL_INPUT "`{}` is not a `bool`" .fxc(Run, "X4555");
}

// Expressions.
rules! {
    NEEDS_CAST "FXC and DXC need a cast from {}" .fxc(File, "X3017").dxc(File, "no implicit conversion");
    STRUCT_CONVERSION "in HLSL 2021, a cast is needed from {}"
        .dxc(File, "no implicit conversion").since(Hlsl2021);
    ENUM_CONVERSION "a cast is needed from {}" .dxc(File, "no implicit conversion");
    AMBIGUOUS_CALL "{} to FXC and DXC" .fxc(File, "X3067").dxc(File, "is ambiguous");
    RESIZED_OUTPUT "an `out` argument has another size than its parameter" .fxc(File, "X3017");
    TRUNCATED_OUTPUT "an `out` argument is larger than its parameter"
        .dxc(File, "cannot truncate lvalue vector/matrix");
    CALLED_VARIABLE "`{}` is a variable here, not a function"
        .fxc(File, "X3005").dxc(File, "is not a function or function pointer");
    NO_OVERLOAD "no form of `{}` takes these arguments" .fxc(File, "X3013").dxc(File, "no matching");
    NO_FXC_OVERLOAD "no form of `{}` takes these arguments" .fxc(File, "X3013");
    NO_DXC_OVERLOAD "no form of `{}` takes these arguments" .dxc(File, "no matching");
    DOUBLE_DOT "`dot` does not take doubles" .dxc(Run, "intrinsic overload must be valid");
    DOUBLE_REMAINDER "`%` does not take doubles"
        .fxc(Run, "X3684").dxc(File, "modulo cannot be used with doubles");
    NARROW_DIVISION "signed integers of minimum precision cannot be divided"
        .fxc(Run, "X3706").dxc(File, "signed integer division is not supported");
    INDEX_SIZE "this index must have {}" .fxc(File, "X3120").dxc(File, "no viable overloaded operator[]");
    INDEXED_SCALAR "a scalar cannot be indexed"
        .fxc(File, "X3121").dxc(File, "subscripted value is not an array");
    CONSTANT_INDEX "this index is out of range" .dxc(File, "is out of bounds");
    CONSTRUCTOR_COUNT "a constructor needs as many values as `{}` has"
        .fxc(File, "X3014").dxc(File, "elements in vector initialization")
        .note("a cast spreads or truncates");
    CONSTRUCTED_STRUCT "only scalars, vectors and matrices have constructors"
        .fxc(File, "X3037").dxc(File, "constructors only defined for numeric base types");
    CONSTRUCTOR_AS_CAST "only scalars, vectors and matrices have constructors" .fxc(File, "X3037");
    BOOL_ARITHMETIC "arithmetic cannot change a `bool` in place"
        .fxc(File, "X3020").dxc(File, "operator cannot be used with a bool lvalue");
    BOOL_BITS "`&=`, `|=` and `^=` cannot change a `bool`" .fxc(File, "X3020");
    ASSIGNED_COMMA "the result of `,` cannot be assigned to"
        .fxc(File, "X3025").dxc(File, "expression is not assignable");
    CHOSEN_AGGREGATE "`?:` cannot yield a `{}`"
        .fxc(File, "X3020").dxc(File, "conditional operator only supports results with numeric");
    CONDITION_SIZE "the condition of `?:` has another size than its results" .fxc(File, "X3020");
    SHORTENED_MATRIX_CAST "a cast between a matrix and a struct or array drops some scalars"
        .fxc(File, "X3017");
    VOID_CAST "nothing can be cast to `void`" .fxc(File, "X3017");
    RETURNED_VOID "a `void` function cannot return an expression" .fxc(File, "X3079");
}

// Statements.
rules! {
    FALL_THROUGH "this case does not end with `break` or `return`" .fxc(Run, "X3533");
    CONTINUE_IN_SWITCH "`continue` cannot be used in a `switch`" .fxc(Run, "X3708");
    JUMP_PAST_INITIALIZER "a later case jumps past this initialiser"
        .dxc(File, "cannot jump from switch statement").note("put braces round the case");
    REPEATED_ATTRIBUTE "`{}` is repeated" .fxc(Run, "X3524");
    OPPOSED_ATTRIBUTES "{} cannot be used together" .fxc(Run, "X3524").dxc(File, "attributes");
    FAST_UNROLL "`fastopt` and `unroll` cannot be used together"
        .fxc(Run, "X3524").dxc(File, "are not compatible");
    FLATTENED_EFFECT "a branch that writes to memory cannot be flattened" .fxc(Run, "X3705");
    MISSING_RETURN "`{}` may end without returning a value"
        .fxc(Run, "X3507").dxc(File, "end of non-void function");
    PARTIAL_TEXEL "this writes only some components of a texel" .fxc(Run, "X4596");
}

// What follows from the flow of values. These are only ever raised in code that runs.
rules! {
    UNWRITTEN "`{}` is used before it has a value" .fxc(File, "X4000");
    UNWRITTEN_STORE "`{}` is stored before it has a value"
        .dxc(File, "Assignment of undefined values to UAV");
    UNWRITTEN_OPERAND "`{}` is used before it has a value"
        .dxc(File, "Instructions should not read uninitialized value");
    UNWRITTEN_OUTPUT "the `out` parameter `{}` is not completely written" .fxc(File, "X3508");
    RESOURCE_RACE "every thread writes its own value to this one place" .fxc(File, "X3694");
    GROUPSHARED_RACE "every thread writes its own value to this one place" .fxc(File, "X3695");
    BARRIER_IN_BRANCH "only some threads of a group may reach this barrier" .fxc(File, "X3663")
        .note("every thread of a group must reach a barrier that waits, or none");
    BARRIER_AFTER_RETURN "only some threads of a group may reach this barrier" .fxc(File, "X4026")
        .note("every thread of a group must reach a barrier that waits, or none");
    ENDLESS_LOOP "this loop never ends" .fxc(File, "X3696").dxc(File, "Loop must have break");
    OPEN_UNROLL "a loop of unknown length cannot be unrolled"
        .fxc(File, "X3511").dxc(File, "Could not unroll loop")
        .note("`[unroll(n)]` gives it a greatest length");
    INDEXING_UNROLL "a loop of unknown length cannot be unrolled"
        .dxc(File, "Could not unroll loop").note("`[unroll(n)]` gives it a greatest length");
    INDEX_PAST_END "this index is past the end of `{}`" .fxc(File, "X3504");
    ZERO_DIVISOR "this divides an integer by zero" .fxc(File, "X4010");
    CHOSEN_COMPONENT "the component that this writes is chosen at run time" .fxc(File, "X3500");
    CHOSEN_RESOURCE "this resource is chosen at run time"
        .fxc(File, "X3669").dxc(File, "not guaranteed to map to unique global resource");
    INDEXED_RESOURCE "indexing resources at run time needs shader model 5.1"
        .fxc(File, "X3512").before(Cs5_1);
    COMPUTED_OFFSET "this offset is not a constant"
        .fxc(File, "X4566").dxc(File, "must be immediate values").before(Cs6_7);
}

// Resources and limits.
rules! {
    OVERLAPPING_CONSTANTS "this overlaps `{}`, which FXC refuses" .fxc(Run, "X4019");
    OVERLAPPING_REGISTERS "{}" .fxc(File, "X4500").dxc(File, "overlaps with resource");
    OVERLAPPING_RANGES "{}" .fxc(File, "X4610").dxc(File, "overlaps with resource");
    OVERLAPPING_TABLES "{}" .fxc(File, "X4610").dxc(File, "more than one unbounded resource");
    SECOND_TABLE "{}" .fxc(File, "X4609").dxc(File, "more than one unbounded resource");
    UNBOUNDED_ARRAY "unbounded arrays need shader model 5.1" .fxc(File, "X3074").before(Cs5_1);
    REGISTER_SPACE "register spaces need shader model 5.1" .fxc(File, "X3721").before(Cs5_1);
    SPACE_ALONE "a register space needs a register" .fxc(File, "X3530");
    BUFFER_TEMPLATE "`{}` needs shader model 5.1" .fxc(File, "X3000").before(Cs5_1);
    NON_UNIFORM_INDEX "`{}` needs shader model 5.1" .fxc(Called, "X3535").before(Cs5_1);
    HIGH_REGISTER "{} is past the last register" .fxc(File, "X4509").before(Cs5_1);
    HIGH_CONSTANTS "{} is past the last register" .fxc(File, "X4567").before(Cs5_1);
    TEMPORARIES "local arrays take more than 4096 registers" .fxc(File, "X4505");
    UNREAD_GROUPSHARED "with what is never read, there are over 32768 bytes of groupshared memory"
        .dxc(File, "Total Thread Group Shared Memory storage");
}

// Shader model 4.
rules! {
    SM4_THREADS "a group may have at most 768 threads" .fxc(File, "X3655").before(Cs5_0);
    SM4_UAV "the only writable resource is `u0`" .fxc(File, "X4509").before(Cs5_0);
    SM4_TYPED_UAV "only structured and byte-address buffers can be written"
        .fxc(File, "X3666").before(Cs5_0);
    SM4_ATOMIC "atomic operations and counters need shader model 5" .fxc(File, "X3660").before(Cs5_0);
    SM4_DOUBLE "doubles need shader model 5" .fxc(File, "X3651").before(Cs5_0);
    SM4_OPERATION "{} needs shader model 5" .fxc(File, "X4532").before(Cs5_0);
    SM4_INTRINSIC "`{}` needs shader model 5" .fxc(Called, "X3535").before(Cs5_0);
    SM4_GATHER "`Gather` needs shader model 4.1" .fxc(File, "X4532").before(Cs4_1);
    SM4_CUBE_ARRAY "cube arrays need shader model 4.1" .fxc(File, "X4539").before(Cs4_1);
    SM4_GROUPSHARED_COUNT "there can be only one groupshared variable" .fxc(File, "X4587").before(Cs5_0);
    SM4_GROUPSHARED_LENGTH "groupshared memory must be an array with one element for each thread"
        .fxc(File, "X4588").before(Cs5_0);
    SM4_GROUPSHARED_SIZE "each thread may have at most {} bytes of groupshared memory"
        .fxc(File, "X4590").before(Cs5_0);
    SM4_GROUPSHARED_STORE "a thread can only write the element that `SV_GroupIndex` names"
        .fxc(File, "X3668").before(Cs5_0);
}
