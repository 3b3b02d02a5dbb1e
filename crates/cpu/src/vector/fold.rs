//! Operations for the builder, folded where lanes are known.

use smallvec::SmallVec;

use super::*;

type Lanes = SmallVec<[u32; 16]>;

impl Builder {
    pub fn constant(&mut self, class: Class, bits: u32) -> Reg {
        self.pure(Op::Constant(bits & self.ones(class)), &[], class)
    }

    pub fn scalar(&mut self, bits: u32) -> Reg {
        self.constant(Class::Scalar, bits)
    }

    fn ones(&self, class: Class) -> u32 {
        if class == Class::Mask { (1 << self.lanes) - 1 } else { u32::MAX }
    }

    pub fn constant_vector(&mut self, lane: impl FnMut(u32) -> u32) -> Reg {
        let words: Lanes = (0..self.lanes).map(lane).collect();
        if words.iter().all(|&word| word == words[0]) {
            return self.constant(Class::Vector, words[0]);
        }
        let pattern = self.pattern(&words);
        self.pure(Op::Lanes(pattern), &[], Class::Vector)
    }

    pub fn constant_mask(&mut self, mut is_on: impl FnMut(u32) -> bool) -> Reg {
        let bits = (0..self.lanes).map(|lane| u32::from(is_on(lane)) << lane).sum();
        self.constant(Class::Mask, bits)
    }

    pub fn known(&self, reg: Reg) -> Option<u32> {
        match self.definition(reg)?.op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Nothing for a mask that is known to be all on, as accesses take it.
    pub fn unless_full(&self, mask: Reg) -> Option<Reg> {
        (self.known(mask) != Some(self.ones(Class::Mask))).then_some(mask)
    }

    fn known_lanes(&self, reg: Reg) -> Option<Lanes> {
        match self.definition(reg)?.op {
            Op::Constant(word) => Some(Lanes::from_elem(word, self.lanes as usize)),
            Op::Lanes(pattern) => Some(self.function.patterns[pattern as usize][..].into()),
            _ => None,
        }
    }

    pub fn int_with(&mut self, op: IntOp, a: Reg, constant: u32) -> Reg {
        let b = self.constant(self.class(a), constant);
        self.int(op, a, b)
    }

    pub fn int(&mut self, op: IntOp, a: Reg, b: Reg) -> Reg {
        let order = |reg: Reg| (self.known(reg).is_some(), reg);
        let (a, b) = if op.commutes() && order(a) > order(b) { (b, a) } else { (a, b) };
        let class = self.class(a);
        let ones = self.ones(class);
        match (self.known(a), self.known(b)) {
            (Some(a), Some(b)) => return self.constant(class, op.apply(a, b)),
            (_, known @ Some(_)) if known == op.identity(ones) => return a,
            (_, known @ Some(_)) if known == op.absorber(ones) => return b,
            (_, Some(all)) if op == IntOp::AndNot && all == ones => return self.constant(class, 0),
            (_, Some(factor)) if op == IntOp::Mul && factor.is_power_of_two() => {
                return self.int_with(IntOp::Shl, a, factor.ilog2());
            }
            _ if a == b && op.is_idempotent() => return a,
            _ => {}
        }
        if let Some(a) = self.known_lanes(a)
            && let Some(b) = self.known_lanes(b)
        {
            return self.constant_vector(|lane| op.apply(a[lane as usize], b[lane as usize]));
        }
        self.pure(Op::Int(op), &[a, b], class)
    }

    pub fn compare(&mut self, condition: IntCondition, a: Reg, b: Reg) -> Reg {
        match self.known_lanes(a).and_then(|a| Some((a, self.known_lanes(b)?))) {
            Some((a, b)) => {
                self.constant_mask(|lane| condition.holds(a[lane as usize], b[lane as usize]))
            }
            None => self.pure(Op::CompareInt(condition), &[a, b], Class::Mask),
        }
    }

    pub fn compare_with(&mut self, condition: IntCondition, a: Reg, constant: u32) -> Reg {
        let b = self.constant(Class::Vector, constant);
        self.compare(condition, a, b)
    }

    pub fn select(&mut self, mask: Reg, a: Reg, b: Reg) -> Reg {
        let lanes = self.lanes;
        match self.known(mask) {
            _ if a == b => a,
            Some(bits) => {
                self.shuffle(a, b, |lane| if bits >> lane & 1 == 1 { lane } else { lanes + lane })
            }
            None => self.pure(Op::Select, &[mask, a, b], Class::Vector),
        }
    }

    pub fn select_scalar(
        &mut self,
        condition: IntCondition,
        compared: [Reg; 2],
        a: Reg,
        b: Reg,
    ) -> Reg {
        let [x, y] = compared;
        match (self.known(x), self.known(y)) {
            (Some(x), Some(y)) if condition.holds(x, y) => a,
            (Some(_), Some(_)) => b,
            _ => self.pure(Op::SelectScalar(condition), &[x, y, a, b], self.class(a)),
        }
    }

    pub fn splat(&mut self, scalar: Reg) -> Reg {
        match self.known(scalar) {
            Some(bits) => self.constant(Class::Vector, bits),
            None => self.pure(Op::Splat, &[scalar], Class::Vector),
        }
    }

    pub fn extract(&mut self, vector: Reg, lane: u32) -> Reg {
        match (self.known_lanes(vector), self.definition(vector)) {
            (Some(lanes), _) => self.scalar(lanes[lane as usize]),
            (_, Some(Instruction { op: Op::Splat, operands, .. })) => operands[0],
            _ => self.pure(Op::Extract { lane: lane as u8 }, &[vector], Class::Scalar),
        }
    }

    pub fn mask_bits(&mut self, mask: Reg) -> Reg {
        match self.known(mask) {
            Some(bits) => self.scalar(bits),
            None => self.pure(Op::MaskBits, &[mask], Class::Scalar),
        }
    }

    /// `source` names, for each lane, a lane of the two vectors laid end to end.
    pub fn shuffle(&mut self, a: Reg, b: Reg, source: impl FnMut(u32) -> u32) -> Reg {
        let lanes = self.lanes;
        let mut pattern: Lanes = (0..lanes).map(source).collect();
        let pick = |pair: [Reg; 2], source: u32| (pair[(source / lanes) as usize], source % lanes);
        let picks = || pattern.iter().map(|&source| pick([a, b], source));

        // One shuffle often undoes another, as when a double is packed and unpacked.
        let traced = picks().map(|(reg, lane)| match self.definition(reg) {
            Some(Instruction { op: Op::Shuffle(inner), operands, .. }) => pick(
                [operands[0], operands[1]],
                self.function.patterns[*inner as usize][lane as usize],
            ),
            _ => (reg, lane),
        });
        if let Some(unchanged) = whole_register(picks()).or_else(|| whole_register(traced)) {
            return unchanged;
        }
        if let (Some(mut words), Some(more)) = (self.known_lanes(a), self.known_lanes(b)) {
            words.extend(more);
            return self.constant_vector(|lane| words[pattern[lane as usize] as usize]);
        }
        let first = pick([a, b], pattern[0]).0;
        let is_single = picks().all(|(reg, _)| reg == first);
        if is_single {
            pattern.iter_mut().for_each(|source| *source %= lanes);
        }
        let op = Op::Shuffle(self.pattern(&pattern));
        self.pure(op, &if is_single { [first; 2] } else { [a, b] }, Class::Vector)
    }

    /// For each lane, the word that `index` names among vectors laid end to end.
    pub fn look_up(&mut self, vectors: &[Reg], index: Reg) -> Reg {
        let lanes = self.lanes;
        let known = self.known_lanes(index);
        let mut found = None;
        for (number, &vector) in (0..).zip(vectors) {
            let word = match &known {
                Some(known) => self.shuffle(vector, vector, |lane| known[lane as usize] % lanes),
                None => self.pure(Op::Permute, &[vector, index], Class::Vector),
            };
            found = Some(found.map_or(word, |earlier| {
                let is_earlier = self.compare_with(IntCondition::LessS, index, number * lanes);
                self.select(is_earlier, earlier, word)
            }));
        }
        found.expect("a vector")
    }

    pub fn offset(&mut self, pointer: Reg, index: Reg, scale: u32) -> Reg {
        if self.known(index) == Some(0) {
            return pointer;
        }
        self.pure(Op::Offset { scale }, &[pointer, index], Class::Pointer)
    }

    pub fn offset_by(&mut self, pointer: Reg, bytes: i32) -> Reg {
        let bytes = self.scalar(bytes as u32);
        self.offset(pointer, bytes, 1)
    }

    /// The unsigned quotient of a scalar or vector that is at most `most`, by multiplying.
    pub fn divide_by(&mut self, a: Reg, most: u32, divisor: u32) -> Reg {
        let reciprocal = |shift: u32| (1u128 << shift).div_ceil(divisor.into());
        let is_exact = |&shift: &u32| {
            let excess = reciprocal(shift) * u128::from(divisor) - (1 << shift);
            excess * u128::from(most) < 1 << shift
        };
        let shift = (0..=64).find(is_exact).expect("33 bits of reciprocal are enough");
        if shift < 32 && reciprocal(shift) * u128::from(most) < 1 << 32 {
            let product = self.int_with(IntOp::Mul, a, reciprocal(shift) as u32);
            return self.int_with(IntOp::ShrU, product, shift);
        }
        let shift = shift.max(32);
        let high = self.int_with(IntOp::MulHigh, a, reciprocal(shift) as u32);
        if reciprocal(shift) < 1 << 32 {
            return self.int_with(IntOp::ShrU, high, shift - 32);
        }
        // The 33rd bit adds `a`, which is done as an average so that it cannot overflow.
        let gap = self.int(IntOp::Sub, a, high);
        let half = self.int_with(IntOp::ShrU, gap, 1);
        let mean = self.int(IntOp::Add, half, high);
        self.int_with(IntOp::ShrU, mean, shift - 33)
    }
}

/// The register whose lanes these are, if they are all of one and in order.
fn whole_register(picks: impl Iterator<Item = (Reg, u32)>) -> Option<Reg> {
    let mut picks = picks.peekable();
    let first = picks.peek()?.0;
    picks.zip(0..).all(|(pick, lane)| pick == (first, lane)).then_some(first)
}
