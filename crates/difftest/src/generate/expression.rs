//! Expressions of any type.

use groupshared_ir::{Scalar, Type};

use super::{Generator, Variable};
use crate::{Feature, marked};

/// What an expression must be.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub ty: Type,
    pub is_uniform: bool,
    /// The levels of operators that it may have.
    pub depth: u32,
}

impl Wanted {
    pub fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub fn of_scalar(self, scalar: Scalar) -> Self {
        self.of(self.ty.with_scalar(scalar))
    }
}

/// A float holds `n / steps` for a whole `n` from `-reach` to `reach`. Returns both.
pub fn grid(scalar: Scalar) -> (i32, i32) {
    if scalar == Scalar::F16 { (1, 16) } else { (8, 256) }
}

/// Brings an exact float that may be larger or finer back onto its grid.
pub fn settle(text: &str, ty: Type) -> String {
    let whole = format!("{}({text} * {})", ty.with_scalar(Scalar::I32), grid(ty.scalar).0);
    float_from_bits(&whole, ty)
}

fn float_from_bits(integer: &str, ty: Type) -> String {
    let ((steps, reach), int) = (grid(ty.scalar), ty.with_scalar(Scalar::I32));
    let step = format!("{}({:?})", ty.scalar.name(), 1.0 / f64::from(steps));
    format!("({ty}({int}({integer} & {}) - {reach}) * {step})", 2 * reach - 1)
}

impl Generator {
    pub(super) fn varying(&mut self, ty: Type) -> String {
        self.value(ty, false)
    }

    pub(super) fn value(&mut self, ty: Type, is_uniform: bool) -> String {
        let depth = self.pick(&[0, 1, 1, 1, 2, 2]);
        self.expression(Wanted { ty, is_uniform, depth })
    }

    pub(super) fn expression(&mut self, wanted: Wanted) -> String {
        let text = match wanted.depth.checked_sub(1) {
            Some(depth) if !self.one_in(8) => self.operation(Wanted { depth, ..wanted }),
            _ => self.leaf(Wanted { depth: 0, ..wanted }),
        };
        marked::expression(wanted.ty, &text)
    }

    fn leaf(&mut self, wanted: Wanted) -> String {
        self.choose(
            wanted,
            &[
                (14, |g, w| g.variable_value(w, |variable| variable.ty.scalar == w.ty.scalar)),
                (6, |g, w| g.variable_value(w, |_| true)),
                (3, |g, w| Some(g.literal(w.ty))),
                (2, |g, w| Some(g.constant(w))),
            ],
        )
    }

    /// The operands are as `wanted` says.
    fn operation(&mut self, wanted: Wanted) -> String {
        self.choose(
            wanted,
            &[
                (20, |g, w| w.ty.scalar.is_integer().then(|| g.integer_operation(w))),
                (20, |g, w| w.ty.scalar.is_float().then(|| g.float_operation(w))),
                (30, |g, w| (w.ty.scalar == Scalar::Bool).then(|| g.bool_operation(w))),
                (2, |g, w| Some(g.selection(w))),
                (2, |g, w| {
                    let from = g.any_type();
                    let text = g.expression(w.of(from));
                    Some(g.convert(&text, from, w.ty))
                }),
                (4, |g, w| {
                    let parts = (w.ty.components > 1).then_some(0..w.ty.components)?;
                    let parts: Vec<_> =
                        parts.map(|_| g.expression(w.of(w.ty.with_components(1)))).collect();
                    Some(format!("{}({})", w.ty, parts.join(", ")))
                }),
                (3, |g, w| {
                    let text = (!w.is_uniform).then(|| g.shaped())?;
                    Some(g.convert(&text, Type::U32, w.ty))
                }),
                (7, Self::load),
                (2, Self::texture_read),
                (2, Self::table_read),
                (1, Self::sample_read),
                (2, Self::wave_value),
                (1, Self::rounded_float),
                (1, Self::call_value),
            ],
        )
    }

    /// Fills each `$` of a pattern with an operand.
    pub(super) fn fill(&mut self, pattern: &str, operands: Wanted) -> String {
        let mut pieces = pattern.split('$');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| text + &self.expression(operands) + piece)
    }

    pub(super) fn fill_any(&mut self, patterns: &[&str], operands: Wanted) -> String {
        let pattern = self.pick(patterns);
        self.fill(pattern, operands)
    }

    fn integer_operation(&mut self, wanted: Wanted) -> String {
        self.choose(
            wanted,
            &[
                (10, |g, w| Some(g.fill_any(&["($ + $)", "($ - $)", "($ * $)", "($ ^ $)"], w))),
                (5, |g, w| Some(g.fill_any(&["($ & $)", "($ | $)", "($ << $)", "($ >> $)"], w))),
                (3, |g, w| {
                    // FXC folds the negative of a large `uint` to 0x80000000.
                    let minus = if g.has(Feature::Extensions) { "(-$)" } else { "(~$ + 1)" };
                    Some(g.fill_any(&["min($, $)", "max($, $)", "(~$)", minus, "mad($, $, $)"], w))
                }),
                (1, |g, w| w.ty.scalar.is_signed().then(|| g.fill("abs($)", w))),
                (6, |g, w| {
                    let (op, by) = (g.pick(&["+", "-", "*", "&", "<<", ">>"]), g.rng.u32(1..34));
                    Some(g.fill(&format!("($ {op} {}({by}))", w.ty.scalar.name()), w))
                }),
                (3, |g, w| {
                    g.needs(Feature::Division)?;
                    // A divisor that the front end can tell is zero would be an error.
                    let by = match g.rng.bool() {
                        true => g.variable_value(w, |variable| variable.is_assignable)?,
                        false => {
                            let by = g.pick(&[2, 3, 7, 8, 10, 641, 32767, -1, -4, -5]);
                            format!("{}({by})", w.ty.scalar.name())
                        }
                    };
                    let op = g.pick(&["/", "%"]);
                    Some(g.fill(&format!("($ {op} {by})"), w))
                }),
                (2, |g, w| {
                    let name = g.pick(&["countbits", "reversebits", "firstbithigh", "firstbitlow"]);
                    (w.ty.scalar.size() >= 4).then(|| g.fill(&format!("{}({name}($))", w.ty), w))
                }),
            ],
        )
    }

    fn float_operation(&mut self, wanted: Wanted) -> String {
        const ON_THE_GRID: &[&str] = &[
            "min($, $)",
            "max($, $)",
            "(-$)",
            "abs($)",
            "saturate($)",
            "floor($)",
            "ceil($)",
            "trunc($)",
            "round($)",
            "frac($)",
            "step($, $)",
        ];
        const EXACT: &[&str] = &[
            "($ + $)",
            "($ - $)",
            "($ * $)",
            "($ * $ + $)",
            "($ - $ * $)",
            "(-$ * $ - $)",
            "($ * $ - $)",
            "($ * $ + $ * $)",
            "mad($, $, $)",
            "mad(-$, $, -$)",
        ];
        let ty = wanted.ty;
        // FXC folds `round(0.5)` to 1, though its instruction gives 0.
        let rounding = if self.has(Feature::Extensions) { "round(" } else { "ceil(" };
        match self.rng.u32(..8) {
            0..3 => {
                let pattern = self.pick(ON_THE_GRID).replace("round(", rounding);
                format!("{ty}({})", self.fill(&pattern, wanted))
            }
            3 if ty.components == 1 && ty.scalar != Scalar::F64 && self.has(Feature::Vectors) => {
                let vector = ty.with_components(self.rng.u8(2..=4));
                settle(&self.fill("dot($, $)", wanted.of(vector)), ty)
            }
            4 if ty.scalar == Scalar::F64 => settle(&self.fill("fma($, $, $)", wanted), ty),
            _ => settle(&self.fill_any(EXACT, wanted), ty),
        }
    }

    /// Float operations that round, in uses whose results are still defined.
    fn rounded_float(&mut self, wanted: Wanted) -> Option<String> {
        const EDGES: &[&str] = &[
            "uint(asfloat($))",
            "uint(int(asfloat($)))",
            "asuint(float($))",
            "asuint(float(int($)))",
            "f32tof16(asfloat($ & 0xC7FFFFFF))",
            "asuint(f16tof32($ & 0xFFFFFBFF))",
            "uint(asfloat($) < asfloat($))",
            "uint(!(asfloat($) >= asfloat($ | 0x7F000000)))",
            "uint(!(asfloat($) < asfloat($ | 0x7F000000)))",
            "uint(asfloat($) != asfloat($))",
            "uint(isnan(asfloat($ | 0x7F000000)))",
            "uint(saturate(asfloat($ | 0x3F000000)) * 256)",
            "uint(max(asfloat($ | 0x7FC00000), float($ & 255)))",
        ];
        const WHOLE: &[&str] = &[
            "uint(round(float($ & 255) / float($ & 14 | 1)))",
            "uint(round(sqrt(float($ & 1023))))",
            "uint(round(64 * rsqrt(float(1 << ($ & 6)))))",
            "uint(round(exp2(float($ & 7))))",
            "uint(round(log2(float(1u << $))))",
            "uint(round(pow(float(($ & 3) + 1), float($ & 3))))",
            "uint(round(2 + sin(float($ & 7) * 1.5707963) + cos(float($ & 7) * 3.1415927)))",
            "uint(float($ & 255) % float(1 << ($ & 3)) + 0.5)",
        ];
        let (feature, patterns) = self.pick(&[
            (Feature::FloatEdges, EDGES),
            (Feature::Transcendentals, WHOLE),
            (Feature::Precise, &["Unfused($, $, $)"]),
            (
                Feature::Doubles,
                &["uint(double($) / double(1u << $))", "asuint(float(double($) * 3))"],
            ),
        ]);
        self.needs(feature)?;
        let text = self.fill_any(patterns, wanted.of(Type::U32));
        Some(self.convert(&text, Type::U32, wanted.ty))
    }

    fn bool_operation(&mut self, wanted: Wanted) -> String {
        let is_scalar = wanted.ty.components == 1;
        match self.rng.u32(..8) {
            0 if is_scalar => self.fill_any(&["($ && $)", "($ || $)"], wanted),
            0 | 1 => {
                self.fill_any(&["and($, $)", "or($, $)", "(!$)", "($ != $)", "($ == $)"], wanted)
            }
            2 if is_scalar && self.has(Feature::Vectors) => {
                let vector = Type::new(Scalar::Bool, self.rng.u8(2..=4));
                self.fill_any(&["any($)", "all($)"], wanted.of(vector))
            }
            3 if is_scalar && !wanted.is_uniform => {
                let (per_group, width) = (self.grid.per_group(), self.grid.extent()[0]);
                let (id, limit) = self.pick(&[("tid", per_group), ("dt.x", width), ("gt.y", 4)]);
                format!("({id} {} {})", self.pick(&["<", "<", ">=", "=="]), self.rng.u32(..=limit))
            }
            _ => {
                let scalar = self.number_type().scalar;
                let patterns =
                    ["($ < $)", "($ <= $)", "($ > $)", "($ >= $)", "($ != $)", "($ == $)"];
                self.fill_any(&patterns, wanted.of_scalar(scalar))
            }
        }
    }

    fn selection(&mut self, wanted: Wanted) -> String {
        let condition = self.expression(wanted.of_scalar(Scalar::Bool));
        let (accept, reject) = (self.expression(wanted), self.expression(wanted));
        match wanted.ty.components {
            1 => format!("({condition} ? {accept} : {reject})"),
            _ => format!("select({condition}, {accept}, {reject})"),
        }
    }

    fn variable_value(
        &mut self,
        wanted: Wanted,
        suits: impl Fn(&Variable) -> bool,
    ) -> Option<String> {
        let variable = self.variable(|v| suits(v) && (v.is_uniform || !wanted.is_uniform))?;
        let element = self.element(&variable, wanted.is_uniform);
        Some(self.convert(&element, variable.ty, wanted.ty))
    }

    /// Favours the latest, so that values build on each other.
    pub(super) fn variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let suitable: Vec<_> = self.scope.iter().filter(|variable| suits(variable)).collect();
        let last = suitable.len().checked_sub(1)?;
        Some(suitable[self.rng.usize(..=last).max(self.rng.usize(..=last))].clone())
    }

    /// The variable itself, or an element if it is an array.
    pub(super) fn element(&mut self, variable: &Variable, is_uniform: bool) -> String {
        let indices = variable
            .dimensions
            .iter()
            .map(|&length| format!("[{}]", self.below(length, is_uniform)));
        variable.name.clone() + &indices.collect::<String>()
    }

    /// A `uint` less than a limit.
    pub(super) fn below(&mut self, limit: u32, is_uniform: bool) -> String {
        let is_uniform = is_uniform || self.one_in(4);
        let wanted = Wanted { ty: Type::U32, is_uniform, depth: 0 };
        match self.variable_value(wanted, |variable| variable.dimensions.is_empty()) {
            Some(value) if !self.one_in(5) => {
                format!("({} % {limit}u)", marked::expression(Type::U32, &value))
            }
            _ => format!("{}u", self.rng.u32(..limit)),
        }
    }

    pub(super) fn literal(&mut self, ty: Type) -> String {
        let scalars = (0..ty.components).map(|_| match ty.scalar {
            Scalar::Bool => self.rng.bool().to_string(),
            float if float.is_float() => format!("{:?}", self.float_value(float)),
            Scalar::I64 | Scalar::U64 if self.rng.bool() => {
                format!("{:#x}ull", u64::from(self.word()) << 32 | u64::from(self.word()))
            }
            Scalar::I16 | Scalar::U16 => format!("{:#x}u", self.word() as u16),
            // FXC may fold a result that overflows to 0x80000000.
            Scalar::U32 if !self.has(Feature::Extensions) => {
                format!("{}u", self.rng.u32(..1 << 16))
            }
            Scalar::I32 if !self.has(Feature::Extensions) => self.rng.i32(-99..100).to_string(),
            _ => format!("{:#x}u", self.word()),
        });
        format!("{ty}({})", scalars.collect::<Vec<_>>().join(", "))
    }

    pub(super) fn float_value(&mut self, scalar: Scalar) -> f64 {
        let (steps, reach) = grid(scalar);
        f64::from(self.rng.i32(-reach..=reach)) / f64::from(steps)
    }

    /// Small, extreme or anything.
    pub(super) fn word(&mut self) -> u32 {
        match self.rng.u32(..8) {
            0..3 => self.rng.u32(..16),
            3 => self.pick(&[u32::MAX, 1 << 31, (1 << 31) - 1, 1 << 30, 1 << 16, 0xffff, 0]),
            _ => self.rng.u32(..),
        }
    }

    /// A conversion that keeps floats on their grid, and keeps as much information as it can.
    pub(super) fn convert(&mut self, text: &str, from: Type, to: Type) -> String {
        let mut text = text.to_owned();
        if from.components != to.components || (from.components > 1 && self.one_in(3)) {
            let letters = (0..to.components)
                .map(|_| self.pick(&['x', 'y', 'z', 'w'][..from.components.into()]));
            text = format!("({text}).{}", letters.collect::<String>());
        }
        if from.scalar == to.scalar {
            return text;
        }
        if from.scalar.is_float() && to.scalar.is_float() && to.scalar != Scalar::F16 {
            return format!("{to}({text})");
        }
        if from.scalar.is_float() {
            text = format!("{}({text} * {})", to.with_scalar(Scalar::I32), grid(from.scalar).0);
        }
        match to.scalar {
            _ if from.scalar == Scalar::Bool => format!("{to}({text})"),
            Scalar::Bool => format!("(({text} & {}) != 0)", self.pick(&[1, 2, 3, 4])),
            float if float.is_float() => float_from_bits(&text, to),
            _ if from.scalar.size() == 8 && from.scalar.is_integer() && to.scalar.size() < 8 => {
                format!("{to}({text} >> {})", self.pick(&[0, 16, 32]))
            }
            _ => format!("{to}({text})"),
        }
    }
}
