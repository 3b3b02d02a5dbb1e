//! Makes random programs whose results are exactly defined.
//!
//! - **Floats** only hold small multiples of a power of two, on which a few sums and one product
//!   are exact however they are fused or reordered. They are never seen as bits, so the sign of a
//!   zero does not matter.
//! - **No races:** a thread writes only elements that it owns. Memory that others read is written
//!   only in a phase between two barriers. Contended atomics commute.
//! - **Barriers** stand only where control flow depends on values that a whole group shares.
//! - Every thread folds what it computes into a hash, `acc`, which it stores when it ends.

mod control;
mod derivative;
mod expression;
mod index;
mod memory;
mod resources;
mod samples;
mod statement;
mod table;
mod texture;
mod wave;

use std::ops::RangeInclusive;

use fastrand::Rng;
use groupshared_hlsl::Dialect;
use groupshared_ir::{Scalar, Type};

use self::memory::Phase;
use self::resources::Resources;
use crate::{Case, Feature, Features, marked};

/// What FXC lacks of HLSL 2021, and a `dot` that it does not fold wrongly when it overflows.
const FOR_FXC: &str = "#define select(c, a, b) ((c) ? (a) : (b))
#define and(a, b) ((a) && (b))
#define or(a, b) ((a) || (b))
uint Weigh(uint2 v) { return v.x * 3 + v.y * 5; }
uint Weigh(uint3 v) { return Weigh(v.xy) + v.z * 7; }
uint Weigh(uint4 v) { return Weigh(v.xyz) + v.w * 11; }
";

pub fn generate(seed: u64, features: Features, statements: RangeInclusive<u32>) -> Case {
    let mut rng = Rng::with_seed(seed);
    // A program with few features uses each often enough for them to meet.
    let share = rng.u32(40..=100);
    let features = features.filter(|_| rng.u32(..100) < share);
    let grid = Grid::new(&mut rng);
    let mut generator = Generator {
        statements_left: rng.u32(statements),
        resources: Resources::default(),
        scope: Vec::new(),
        functions: Vec::new(),
        flow: Flow::default(),
        footprint: Footprint::default(),
        names: 0,
        rng,
        features,
        grid,
    };
    let text = generator.program();
    let dialect = generator.pick(&[Dialect::Fxc, Dialect::Fxc, Dialect::Hlsl2021]);
    Case {
        text,
        dialect: if features.has(Feature::Extensions) { dialect } else { Dialect::Fxc },
        groups: grid.groups,
        wave_size: generator.pick(&[4, 8, 16, 32, 32, 32, 64, 128]),
        inputs: generator.resources.inputs,
    }
}

struct Generator {
    rng: Rng,
    features: Features,
    grid: Grid,
    resources: Resources,
    scope: Vec<Variable>,
    functions: Vec<Function>,
    flow: Flow,
    /// Of the function being written.
    footprint: Footprint,
    statements_left: u32,
    names: u32,
}

#[derive(Clone, Copy)]
struct Grid {
    size: [u32; 3],
    groups: [u32; 3],
}

impl Grid {
    fn new(rng: &mut Rng) -> Self {
        let size = match rng.u32(..17) {
            16 if rng.u32(..4) == 0 => [32, 1 << rng.u32(3..=5), 1],
            0..3 => [64, 1, 1],
            3..6 => [8, 8, 1],
            6 => [4, 4, 4],
            7 => [16, 1 << rng.u32(..4), 1],
            8..10 => [1 << rng.u32(..9), 1, 1],
            10..12 => [rng.u32(1..100), 1, 1],
            12..14 => [rng.u32(1..20), rng.u32(2..7), 1],
            _ => [rng.u32(1..9), rng.u32(1..5), rng.u32(2..5)],
        };
        let mut grid = Self { size, groups: [1; 3] };
        for axis in [0, 1, 2, 0] {
            if grid.threads() <= 96 && rng.bool() {
                grid.groups[axis] += 1;
            }
        }
        // Small groups may be run several at a time.
        if grid.threads() <= 48 {
            grid.groups[0] *= rng.u32(1..=192 / grid.threads()).min(13);
        }
        grid
    }

    fn per_group(self) -> u32 {
        self.size.iter().product()
    }

    /// Threads along each axis of the dispatch.
    fn extent(self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.size[axis] * self.groups[axis])
    }

    fn threads(self) -> u32 {
        self.extent().iter().product()
    }
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    /// Empty unless it is an array.
    dimensions: Vec<u32>,
    /// The same in every thread of a group.
    is_uniform: bool,
    is_assignable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Type,
    /// Each with its modifier.
    parameters: Vec<(&'static str, Variable)>,
    /// It must be called by the whole group.
    is_collective: bool,
    footprint: Footprint,
}

#[derive(Clone, Copy, Default)]
struct Footprint {
    /// The most statements that one thread may run.
    cost: u32,
    reads_shared: bool,
}

/// What is known of the place where the next statement goes.
#[derive(Clone, Default)]
struct Flow {
    /// The whole group gets here together, or none of it.
    is_uniform: bool,
    breaks: Permit,
    continues: Permit,
    returns: Permit,
    /// Absent in the entry point.
    result: Option<Type>,
    phase: Option<Phase>,
    /// The most times that one call runs it.
    repeats: u32,
    depth: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Permit {
    #[default]
    Never,
    /// Only by the whole group, since a barrier may follow.
    Together,
    Freely,
}

/// One of several ways to make some text, and its weight. It may decline.
type Choice<A> = (u32, fn(&mut Generator, A) -> Option<String>);

impl Generator {
    fn program(&mut self) -> String {
        let mut text = if self.has(Feature::Extensions) { "" } else { FOR_FXC }.to_owned();
        text += &self.declare_resources();
        let ids = [("dt", 3, false), ("gt", 3, false), ("gid", 3, true), ("tid", 1, false)];
        let derived = [("id", 1, false), ("salt", 1, true), ("noise", 1, false)];
        for (name, components, is_uniform) in ids.into_iter().chain(derived) {
            let ty = Type::new(Scalar::U32, components);
            text += &format!("static {ty} {name};\n");
            self.scope.push(Variable {
                is_uniform,
                is_assignable: false,
                ..Variable::new(name, ty)
            });
        }
        text += "static uint group, acc;\n";
        if self.has(Feature::Functions) {
            for _ in 0..self.rng.u32(1..=4) {
                text += &self.function();
            }
        }
        text + &self.entry_point()
    }

    fn entry_point(&mut self) -> String {
        let ([x, y, z], [columns, rows, _]) = (self.grid.size, self.grid.groups);
        let [width, height, depth] = self.grid.extent();
        let id = match self.rng.bool() {
            true => format!("group * {} + tid", self.grid.per_group()),
            false if height * depth == 1 => "dt.x".into(),
            false => format!("(dt.z * {height} + dt.y) * {width} + dt.x"),
        };
        self.footprint = Footprint::default();
        self.flow =
            Flow { is_uniform: true, returns: Permit::Together, repeats: 1, ..Flow::default() };
        let mut body = self.fill_shared();
        // Threads can return one by one only when no barrier is left.
        let together = match self.has(Feature::Barriers) {
            true => self.statements_left * self.rng.u32(5..=10) / 10,
            false => self.statements_left * self.rng.u32(..=10) / 10,
        };
        let first_local = self.scope.len();
        body += &self.statements(together);
        (self.flow.is_uniform, self.flow.returns) = (false, Permit::Freely);
        body += &self.statements(self.statements_left);
        body += &self.fold_locals(first_local);
        format!(
            "[numthreads({x}, {y}, {z})]\n\
             void main(uint3 d : SV_DispatchThreadID, uint3 t : SV_GroupThreadID, \
             uint3 g : SV_GroupID, uint i : SV_GroupIndex) {{\n\
             dt = d; gt = t; gid = g; tid = i;\n\
             group = (g.z * {rows} + g.y) * {columns} + g.x;\n\
             id = {id};\n\
             salt = (words.x + group + 1) * 0x9E3779B9u >> 5;\n\
             noise = (Raw.Load(id * 4) + id) * 0x85EBCA6Bu >> 3;\n\
             {body}Hashes[id] = acc;\n}}\n"
        )
    }

    fn function(&mut self) -> String {
        let is_collective = self.has(Feature::Barriers) && self.one_in(3);
        let (name, result, outer) = (self.name("f"), self.any_type(), self.scope.len());
        let returns = if is_collective { Permit::Together } else { Permit::Freely };
        self.footprint = Footprint::default();
        self.flow = Flow {
            is_uniform: is_collective,
            returns,
            result: Some(result),
            repeats: 1,
            ..Flow::default()
        };

        let (mut parameters, mut body) = (Vec::new(), String::new());
        for _ in 0..self.rng.u32(1..=3) {
            let modifier = self.pick(&["in", "in", "inout", "inout", "out"]);
            let mut parameter = Variable::new(&self.name("p"), self.any_type());
            parameter.is_uniform = is_collective && modifier == "in";
            if modifier == "out" {
                body += &format!("{} = {};\n", parameter.name, self.varying(parameter.ty));
            }
            self.scope.push(parameter.clone());
            parameters.push((modifier, parameter));
        }
        let (first_local, count) =
            (self.scope.len(), self.rng.u32(2..=2 + self.statements_left / 5));
        body += &self.statements(count);
        body += &self.fold_locals(first_local);
        let returned = self.varying(result);
        self.scope.truncate(outer);

        let list: Vec<_> =
            parameters.iter().map(|(m, p)| format!("{m} {} {}", p.ty, p.name)).collect();
        let text = format!("{result} {name}({}) {{\n{body}return {returned};\n}}", list.join(", "));
        self.functions.push(Function {
            name,
            result,
            parameters,
            is_collective,
            footprint: self.footprint,
        });
        marked::statement(&text)
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// For `?` in a [`Choice`].
    fn needs(&self, feature: Feature) -> Option<()> {
        self.has(feature).then_some(())
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    /// Draws until a choice accepts, so one of them must always do so.
    fn choose<A: Copy>(&mut self, argument: A, choices: &[Choice<A>]) -> String {
        loop {
            let mut draw = self.rng.u32(..choices.iter().map(|choice| choice.0).sum::<u32>());
            let drawn = choices.iter().find(|(weight, _)| {
                let is_drawn = draw < *weight;
                draw = draw.wrapping_sub(*weight);
                is_drawn
            });
            if let Some(text) = drawn.and_then(|(_, make)| make(self, argument)) {
                return text;
            }
        }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn any_scalar(&mut self) -> Scalar {
        loop {
            let (scalar, feature) = match self.rng.u32(..18) {
                0..5 => return Scalar::U32,
                5..8 => return Scalar::I32,
                8 => return Scalar::Bool,
                9..12 => (Scalar::F32, Feature::Floats),
                12 => (Scalar::I16, Feature::Int16),
                13 => (Scalar::U16, Feature::Int16),
                14 => (Scalar::F16, Feature::Float16),
                15 => (Scalar::I64, Feature::Int64),
                16 => (Scalar::U64, Feature::Int64),
                _ => (Scalar::F64, Feature::Doubles),
            };
            if self.has(feature) {
                return scalar;
            }
        }
    }

    fn any_type(&mut self) -> Type {
        let is_vector = self.has(Feature::Vectors) && self.one_in(4);
        Type::new(self.any_scalar(), if is_vector { self.rng.u8(2..=4) } else { 1 })
    }

    /// A type that a buffer can hold.
    fn number_type(&mut self) -> Type {
        let ty = self.any_type();
        if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::U32) } else { ty }
    }
}

impl Variable {
    fn new(name: &str, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            dimensions: Vec::new(),
            is_uniform: false,
            is_assignable: true,
        }
    }
}
