//! Checks the syntax tree and turns it into IR, in one walk.
//!
//! Declarations are read first, in order. Each function then becomes one or more *routines*, which
//! are lowered when asked for, so that the depth of calls never becomes depth of recursion here.
//! A routine may use what no device supports, or what only a pixel shader may: that leaves a
//! refusal in its code, which becomes an error only if [`link`](crate::link) reaches it.

mod access;
mod builtins;
mod call;
mod cast_place;
mod checkpoint;
mod convert;
mod cost;
mod entity;
mod entry;
mod expression;
mod function;
mod global;
mod initializer;
mod invoke;
mod log;
mod memory;
mod operand;
mod operator;
mod record;
mod report;
mod resource;
mod routine;
mod scope;
mod statement;
mod symbols;
mod table;
mod template;
mod type_name;
mod vet_declaration;
mod vet_expression;
mod vet_statement;

use std::mem;

pub use builtins::{Builtins, Method};
use entity::{FunctionId, ScopeId};
pub use entry::EntryPoint;
use function::Function;
pub use function::RoutineId;
use groupshared_ir::{self as ir, Block, Builder, Diagnostic, Handle, Span, Variable};
pub use operand::{BufferPlace, Location, Operand, TexelPlace, Typed};
use report::Report;
pub use report::{Lowered, Stop};
pub use resource::DeclaredResource;
use routine::Routine;
use rustc_hash::{FxHashMap, FxHashSet};
use scope::Scopes;
pub use symbols::Debugging;
use template::Template;

use crate::syntax::{Names, Symbol, ast};
use crate::types::{Type, Types};
use crate::{Dialect, Options};

pub struct Lowerer<'a> {
    pub names: &'a Names,
    sources: &'a ir::SourceMap,
    builtins: &'static dyn Builtins,
    pub dialect: Dialect,
    pub profile: Option<crate::Profile>,
    pub has_16bit_types: bool,
    /// `-Zpr`, whatever a pragma says.
    pub row_major: bool,
    /// Every value is `precise`.
    pub ieee_strict: bool,
    pub debugging: Debugging,
    pub types: Types,
    pub code: Builder,
    /// Every declared resource. Until linking, bindings are positions in this.
    pub resources: Vec<DeclaredResource>,
    pub messages: Vec<ir::Message>,
    /// The calls of quad intrinsics.
    pub quad_calls: FxHashSet<Span>,
    /// The literals that FXC makes negative, although they have no sign.
    wrapped_literals: FxHashSet<Span>,
    /// The handle of the buffer that `printf` writes to, once there is one.
    log_handle: Option<ir::Bits>,
    /// The resource for each type that is taken from a heap, and for whether that is coherent.
    heaps: FxHashMap<Type, ir::Bits>,
    /// Those that are written anywhere with `globallycoherent`.
    coherent_types: FxHashSet<Type>,
    report: Report,
    scopes: Scopes,
    /// The scope that holds the members of each struct and enum.
    member_scopes: FxHashMap<Type, ScopeId>,
    functions: Vec<Function<'a>>,
    /// The free functions of each name, wherever they are declared.
    free_functions: FxHashMap<Symbol, Vec<FunctionId>>,
    templates: Vec<Template<'a>>,
    /// The template and arguments from which each struct was made.
    origins: FxHashMap<Type, template::Origin>,
    routines: Vec<Routine>,
    /// What the parts of variables refer to, until linking.
    symbols: Vec<symbols::Declared>,
    /// By variable.
    facts: Vec<VariableFacts>,
    /// The constant buffer of the loose globals, once there is one.
    loose_globals: Option<resource::Constants>,
    /// Where the members that have a stated place end, in each constant buffer that also has
    /// others. The key is the buffer's position among the resources.
    stated_ends: FxHashMap<usize, u32>,
    /// The variables of each static in a function, and the flag that says it has been initialised.
    local_statics: FxHashMap<global::LocalStatic, (Handle<Variable>, Handle<Variable>)>,
    frame: Frame,
    /// A routine has given diagnostics since the last checkpoint. It would not give them again.
    has_told_of_routine: bool,
    blocks_opened: u32,
    expansion_depth: u32,
    depth: u32,
}

/// What is known of how one IR variable is used.
#[derive(Clone, Copy, Default)]
pub struct VariableFacts {
    precise: bool,
    /// The block that declares a local.
    declared_in: Option<u32>,
    stores: u8,
    /// Written to since it was declared or, for a parameter, received.
    is_changed: bool,
    /// The constant table that the declaration copied into it.
    table: Option<Handle<Variable>>,
    /// The routine that gives a static its first value.
    pub initializer: Option<RoutineId>,
}

impl VariableFacts {
    const MANY: u8 = 2;

    /// Whether the only store is of the whole variable, in the block that declares it. Every later
    /// load then yields the stored value.
    pub fn is_set_once(&self) -> bool {
        self.stores == 1
    }

    /// The table that can stand in for the variable, unless code yet to be lowered changes it.
    pub fn unchanged_table(&self) -> Option<Handle<Variable>> {
        self.table.filter(|_| !self.is_changed)
    }
}

/// Where the walk is.
#[derive(Default)]
struct Frame {
    scope: ScopeId,
    /// Later declarations in namespaces are not yet visible.
    horizon: Option<u32>,
    /// Tells apart the blocks that locals are declared and stored in.
    block: u32,
    /// The first block of the routine, which owns the locals.
    first_block: u32,
    this: Option<Operand>,
    exit: Option<routine::Exit>,
    /// The local whose initialiser is being read, and what stands in for it there if it is named.
    unborn: Option<(ast::Name, Type, Option<Operand>)>,
    in_loop: bool,
    /// The innermost switch, unless a loop is further in.
    switch: Option<Span>,
    has_enum_switch: bool,
    /// Some variable has outlived its loop.
    has_leftovers: bool,
    /// Why the current statement was given up, if that is not an error by itself.
    refusal: Option<Diagnostic>,
}

impl<'a> Lowerer<'a> {
    /// Reads the declarations of a file.
    pub fn new(
        items: &'a [ast::Item],
        names: &'a Names,
        sources: &'a ir::SourceMap,
        builtins: &'static dyn Builtins,
        dialect: Dialect,
        options: &Options,
        debugging: Debugging,
    ) -> Self {
        let read = |stated_ends| {
            Self::declared(
                items,
                names,
                sources,
                builtins,
                dialect,
                (options, debugging),
                stated_ends,
            )
        };
        // Constants go after all those with a stated place, even later ones. Code that uses them
        // is lowered on the way, so it takes a second reading.
        let first = read(FxHashMap::default());
        if first.stated_ends.is_empty() { first } else { read(first.stated_ends) }
    }

    fn declared(
        items: &'a [ast::Item],
        names: &'a Names,
        sources: &'a ir::SourceMap,
        builtins: &'static dyn Builtins,
        dialect: Dialect,
        (options, debugging): (&Options, Debugging),
        stated_ends: FxHashMap<usize, u32>,
    ) -> Self {
        let mut lowerer = Self {
            names,
            sources,
            messages: Vec::new(),
            quad_calls: FxHashSet::default(),
            wrapped_literals: FxHashSet::default(),
            log_handle: None,
            heaps: FxHashMap::default(),
            coherent_types: FxHashSet::default(),
            builtins,
            dialect,
            profile: options.profile,
            has_16bit_types: options.enable_16bit_types,
            row_major: options.row_major,
            ieee_strict: options.ieee_strict,
            debugging,
            stated_ends,
            types: Types::default(),
            code: Builder::new(groupshared_passes::fold),
            resources: Vec::new(),
            report: Report::default(),
            scopes: Scopes::default(),
            member_scopes: FxHashMap::default(),
            functions: Vec::new(),
            free_functions: FxHashMap::default(),
            templates: Vec::new(),
            origins: FxHashMap::default(),
            routines: Vec::new(),
            symbols: Vec::new(),
            facts: Vec::new(),
            loose_globals: None,
            local_statics: FxHashMap::default(),
            frame: Frame::default(),
            has_told_of_routine: false,
            blocks_opened: 0,
            expansion_depth: 0,
            depth: 0,
        };
        items.iter().for_each(|item| lowerer.declare_item(item, None, None));
        if let Some(constants) = lowerer.loose_globals.take() {
            lowerer.finish_constants(constants);
        }
        lowerer.index_free_functions();
        lowerer
    }

    pub fn variable_facts(&self, variable: Handle<Variable>) -> VariableFacts {
        self.facts.get(variable.index()).copied().unwrap_or_default()
    }

    /// The statements that `build` emits, as a block of their own.
    pub fn block<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        self.blocks_opened += 1;
        let outer = mem::replace(&mut self.frame.block, self.blocks_opened);
        let enclosing = self.code.open();
        let result = self.at(self.code.span, build);
        self.frame.block = outer;
        (self.code.close(enclosing), result)
    }

    /// Attributes what `build` emits to a place in the source.
    pub fn at<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.code.span, span);
        let result = build(self);
        self.code.span = outer;
        result
    }

    /// Runs `build` on a function of its own, which sees the names of `scope`.
    fn detached<T>(
        &mut self,
        scope: ScopeId,
        horizon: Option<u32>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> (ir::Function, T) {
        self.blocks_opened += 1;
        let block = self.blocks_opened;
        let frame = Frame { scope, horizon, block, first_block: block, ..Frame::default() };
        let outer = (mem::replace(&mut self.frame, frame), mem::take(&mut self.code.draft));
        let result = self.at(self.code.span, build);
        self.flush_refusal();
        self.frame = outer.0;
        let draft = mem::replace(&mut self.code.draft, outer.1);
        (
            ir::Function { values: draft.values, body: draft.block, ..ir::Function::default() },
            result,
        )
    }
}
