//! A parsed file, and the ways to compile it.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, mem};

use groupshared_ir::{self as ir, Diagnostic, Handle, SourceMap, Span, ValidModule};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::intrinsics::Intrinsics;
use crate::limits;
use crate::link::link;
use crate::lower::{Debugging, EntryPoint, Lowered, Lowerer, RoutineId};
use crate::shipping::{Objections, Reached};
use crate::syntax::{self, Again, Names, ast};
use crate::unity::{Coverage, Kernel, Macros, Pragmas, Variant};
use crate::{Dialect, Options, Source};

/// A source file with its includes, preprocessed and parsed.
pub struct Unit {
    source: Source,
    options: Options,
    pragmas: Pragmas,
    /// The `#pragma kernel` lines or, failing those, the functions with `[numthreads]`.
    kernels: Vec<Kernel>,
    /// Their names, each once.
    entry_points: Vec<String>,
    /// The reading with no macros from pragmas, which the spans of `kernels` belong to.
    plain: Tree,
}

/// One reading of a unit's file.
struct Tree {
    items: Vec<ast::Item>,
    depth: u32,
    names: Names,
    sources: Arc<SourceMap>,
    /// Errors too, if they may be for want of a variant's macros.
    diagnostics: Vec<Diagnostic>,
    objections: Objections,
}

#[derive(Clone, Debug)]
pub struct Compiled {
    pub module: ValidModule,
    /// To be rendered with the module's sources.
    pub warnings: Vec<Diagnostic>,
}

/// Ordinary functions, lowered for other code to call.
///
/// The parameters of each are its `in` and `inout` ones, split into scalars and vectors. Its
/// results are the returned value and then the `out` and `inout` parameters, split likewise.
#[derive(Clone, Debug)]
pub struct Library {
    /// Its entry point only initialises the statics.
    pub module: ValidModule,
    /// In the order in which they were asked for.
    pub functions: Vec<Handle<ir::Function>>,
}

/// At least one error, among any warnings. It displays as all of them.
#[derive(Clone)]
pub struct Failure {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Arc<SourceMap>,
}

impl Failure {
    /// An error that is at no place in the source.
    fn nowhere(message: String) -> Self {
        Self {
            diagnostics: vec![Diagnostic::error(Span::default(), message)],
            sources: Arc::default(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> =
            self.diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources)).collect();
        f.write_str(texts.join("\n").trim_end())
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

impl Tree {
    fn read(source: &Source, options: &Options, again: Option<Again>) -> (Self, Pragmas) {
        let syntax::Parsed { items, depth, names, sources, pragmas, diagnostics, objections } =
            syntax::parse(source, options, again);
        (Self { items, depth, names, sources: Arc::new(sources), diagnostics, objections }, pragmas)
    }

    fn require_parsed(&self) -> Result<(), Failure> {
        match self.diagnostics.iter().any(Diagnostic::is_error) {
            true => Err(self.failure(self.diagnostics.clone())),
            false => Ok(()),
        }
    }

    fn failure(&self, diagnostics: Vec<Diagnostic>) -> Failure {
        Failure { diagnostics, sources: self.sources.clone() }
    }

    fn compute_functions(&self) -> Vec<Kernel> {
        let (mut found, mut pending) = (Vec::new(), vec![self.items.iter()]);
        while let Some(items) = pending.last_mut() {
            match items.next() {
                Some(ast::Item::Namespace { items, .. }) => pending.push(items.iter()),
                Some(ast::Item::Function(function)) if self.is_compute_entry(function) => {
                    found.push(Kernel::named(&self.names[function.name.last.name.symbol]))
                }
                Some(_) => {}
                None => drop(pending.pop()),
            }
        }
        found
    }

    /// Mesh, amplification and node shaders have thread groups too.
    fn is_compute_entry(&self, function: &ast::Function) -> bool {
        let find = |name: &str| {
            function
                .attributes
                .iter()
                .find(|attribute| self.names[attribute.name.symbol].eq_ignore_ascii_case(name))
        };
        let stage = find("shader").and_then(|attribute| attribute.arguments.first());
        let is_other_stage = stage.is_some_and(
            |stage| !matches!(&stage.kind, ast::ExprKind::String(name) if name == "compute"),
        );
        find("numthreads").is_some() && find("outputtopology").is_none() && !is_other_stage
    }

    /// Links what `roots` chooses, and takes the lowerer's diagnostics.
    fn translate(
        &self,
        lowerer: &mut Lowerer,
        roots: impl FnOnce(&mut Lowerer) -> Lowered<(EntryPoint, Vec<RoutineId>)>,
    ) -> Result<(Library, Reached, Vec<Diagnostic>), Failure> {
        let roots = roots(lowerer).ok().filter(|_| !lowerer.has_errors());
        let linked = roots
            .and_then(|(entry, exports)| link(lowerer, entry, &exports, self.sources.clone()).ok());
        let diagnostics = [self.diagnostics.clone(), lowerer.take_diagnostics()].concat();
        let Some((module, functions, reached)) = linked.filter(|_| !lowerer.has_errors()) else {
            return Err(self.failure(diagnostics));
        };
        let module = ValidModule::new(module).map_err(|fault| {
            self.failure(vec![Diagnostic::error(fault.span, format!("internal error: {fault}"))])
        })?;
        Ok((Library { module, functions }, reached, diagnostics))
    }
}

impl Unit {
    pub fn parse(source: &Source, options: &Options) -> Result<Self, Failure> {
        let options = &options.settled().map_err(Failure::nowhere)?;
        on_deep_stack(|| {
            let (plain, pragmas) = Tree::read(source, options, None);
            let mut kernels = pragmas.kernels.clone();
            if kernels.is_empty() {
                // Keywords may decide which functions there are.
                let macros = pragmas.default_variant(&Kernel::named(""), &options.defines).macros;
                let again = (!macros.is_empty()).then_some((&pragmas, &macros));
                let default = again.map(|again| Tree::read(source, options, Some(again)).0);
                let tree = default.as_ref().unwrap_or(&plain);
                tree.require_parsed()?;
                kernels = tree.compute_functions();
            } else if pragmas.keyword_sets.is_empty()
                && kernels.iter().all(|k| k.defines.is_empty())
            {
                plain.require_parsed()?;
            }
            let mut seen = FxHashSet::default();
            let names = kernels.iter().map(|kernel| &kernel.name);
            let entry_points = names.filter(|name| seen.insert(*name)).cloned().collect();
            let (source, options) = (source.clone(), options.clone());
            Ok(Self { source, options, pragmas, kernels, entry_points, plain })
        })?
    }

    /// The kernels that `#pragma kernel` names or, failing those, the functions with `[numthreads]`.
    pub fn entry_points(&self) -> Vec<String> {
        self.entry_points.clone()
    }

    /// The source file, and every include that was read from the file system.
    pub fn files(&self) -> Vec<PathBuf> {
        std::iter::once(self.source.path().into())
            .chain(self.plain.sources.files_on_disk().map(PathBuf::from))
            .collect()
    }

    /// In the order of the file's kernels, each one's default first.
    pub fn variants(&self, coverage: Coverage) -> Result<Vec<Variant>, Failure> {
        self.pragmas.variants(&self.kernels, &self.options.defines, coverage).ok_or_else(|| {
            let (file, limit) = (self.source.path().display(), limits::VARIANTS);
            let message = format!("{file} has more variants than the limit of {limit}");
            let note = "to leave out a set of keywords, define one of them";
            self.plain.failure(vec![Diagnostic::error(Span::default(), message).with_note(note)])
        })
    }

    /// Compiles the default variant of one entry point, or of the only one.
    pub fn compile(&self, entry: Option<&str>) -> Result<Compiled, Failure> {
        let variant = self.default_variant(entry)?;
        let mut outcome = None;
        self.compile_each(&[&variant], |_, compiled| outcome = Some(compiled))?;
        outcome.expect("every variant has an outcome").map_err(|mut failure| {
            let errors = failure.diagnostics.iter_mut().filter(|one| one.is_error());
            if !variant.macros.is_empty() {
                errors.for_each(|error| error.notes.push(format!("in {variant}")));
            }
            failure
        })
    }

    /// The same as [`Self::compile`] gives, with [all that a debugger needs](ir::DebugInfo). It may use
    /// more resources, for the sake of variables on which nothing depends.
    pub fn compile_for_debugging(&self, entry: Option<&str>) -> Result<ValidModule, Failure> {
        let variant = self.default_variant(entry)?;
        on_deep_stack(|| {
            let own = self.read_again(&variant.macros);
            let tree = own.as_ref().unwrap_or(&self.plain);
            let compile = |debugging| {
                let mut lowerer = self.lowerer(tree, debugging);
                lowerer.check_all();
                tree.translate(&mut lowerer, |lowerer| {
                    Ok((lowerer.entry_point(&variant.entry, &[], Span::default())?, Vec::new()))
                })
            };
            tree.require_parsed()?;
            // Code that is usually dropped may pass a limit, or use a resource that is not assigned.
            let (library, ..) =
                compile(Debugging::Everything).or_else(|_| compile(Debugging::Steps))?;
            Ok(library.module)
        })?
    }

    fn default_variant(&self, entry: Option<&str>) -> Result<Variant, Failure> {
        let name = match (entry, &self.entry_points[..]) {
            (Some(name), _) => name,
            (None, [sole]) => sole,
            (None, known) => return Err(self.no_sole_entry(known)),
        };
        let unlisted = Kernel::named(name);
        let kernel = self.kernels.iter().find(|kernel| kernel.name == name).unwrap_or(&unlisted);
        Ok(self.pragmas.default_variant(kernel, &self.options.defines))
    }

    /// Gives `each` the position and outcome of every variant. Those with the same macros share
    /// one reading and one check of the file, and so come together.
    pub fn compile_each(
        &self,
        variants: &[&Variant],
        mut each: impl FnMut(usize, Result<Compiled, Failure>) + Send,
    ) -> Result<(), Failure> {
        let mut firsts = FxHashMap::default();
        let mut order: Vec<_> = (variants.iter().enumerate())
            .map(|(position, one)| (*firsts.entry(&one.macros).or_insert(position), position))
            .collect();
        order.sort_unstable();
        on_deep_stack(|| {
            for group in order.chunk_by(|a, b| a.0 == b.0) {
                let own = self.read_again(&variants[group[0].0].macros);
                let tree = own.as_ref().unwrap_or(&self.plain);
                let mut checked = None;
                for &(_, position) in group {
                    each(position, self.compile_in(tree, &mut checked, variants[position]));
                }
            }
        })
    }

    fn read_again(&self, macros: &Macros) -> Option<Tree> {
        let again = (!macros.is_empty()).then_some((&self.pragmas, macros))?;
        Some(Tree::read(&self.source, &self.options, Some(again)).0)
    }

    /// `checked` keeps a lowerer that has checked `tree`, for the next entry point.
    fn compile_in<'t>(
        &self,
        tree: &'t Tree,
        checked: &mut Option<Lowerer<'t>>,
        variant: &Variant,
    ) -> Result<Compiled, Failure> {
        tree.require_parsed()?;
        let mut lowerer = checked.take().unwrap_or_else(|| {
            let mut lowerer = self.lowerer(tree, Debugging::Off);
            lowerer.check_all();
            lowerer
        });
        let checkpoint = lowerer.checkpoint();
        let asked_at = tree.sources.same_place(variant.span, &self.plain.sources);
        let outcome = tree.translate(&mut lowerer, |lowerer| {
            Ok((lowerer.entry_point(&variant.entry, &self.entry_points, asked_at)?, Vec::new()))
        });
        let outcome = outcome.and_then(|(Library { module, .. }, reached, mut warnings)| {
            let stages = [&tree.objections, lowerer.objections()];
            Objections::judge(&stages, &reached, &self.options, &self.pragmas, &mut warnings);
            match warnings.iter().any(Diagnostic::is_error) {
                true => Err(tree.failure(warnings)),
                false => Ok(Compiled { module, warnings }),
            }
        });
        *checked = lowerer.rewind(checkpoint);
        outcome
    }

    fn no_sole_entry(&self, known: &[String]) -> Failure {
        let file = self.source.path().display();
        let error = match known {
            [] => Diagnostic::error(Span::default(), format!("{file} has no compute entry point"))
                .with_note("an entry point is a function with a `[numthreads(X, Y, Z)]` attribute"),
            _ => Diagnostic::error(
                Span::default(),
                format!("{file} has several entry points, so one must be chosen"),
            )
            .with_note(format!("the entry points are: {}", known.join(", "))),
        };
        self.plain.failure(vec![error])
    }

    /// Lowers the named functions, which must have no overloads, and what they call. The others are
    /// not even checked.
    pub fn library(&self, names: &[&str]) -> Result<Library, Failure> {
        let roots = |lowerer: &mut Lowerer| {
            let exports =
                names.iter().map(|name| lowerer.library_routine(name)).collect::<Lowered<_>>()?;
            Ok((lowerer.empty_entry_point(), exports))
        };
        self.plain.require_parsed()?;
        Ok(on_deep_stack(|| {
            self.plain.translate(&mut self.lowerer(&self.plain, Debugging::Off), roots)
        })??
        .0)
    }

    fn lowerer<'t>(&self, tree: &'t Tree, debugging: Debugging) -> Lowerer<'t> {
        let dialect = match self.options.dialect {
            Dialect::Fxc if self.pragmas.wants_dxc && self.options.profile.is_none() => {
                Dialect::Hlsl2018
            }
            chosen => chosen,
        };
        let Tree { items, names, sources, .. } = tree;
        Lowerer::new(items, names, sources, &Intrinsics, dialect, &self.options, debugging)
    }
}

impl Drop for Tree {
    /// Dropping a tree recurses as deep as the tree is.
    fn drop(&mut self) {
        const FITS_ANY_STACK: u32 = 64;
        if self.depth > FITS_ANY_STACK {
            let items = mem::take(&mut self.items);
            let _ = on_deep_stack(|| drop(items));
        }
    }
}

pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Failure> {
    ir::on_deep_stack(work)
        .map_err(|error| Failure::nowhere(format!("cannot start the compiler's thread: {error}")))
}
