//! Movement between lanes.

use super::Selector;
use crate::machine::{Address, Rm, Value};
use crate::vector::{Reg, Size};
use crate::x86::Inst;
use crate::x86::opcode::*;

/// Four two-bit choices as an immediate.
fn selectors(choices: [u32; 4]) -> u8 {
    choices.iter().rev().fold(0, |bits, choice| bits << 2 | (choice & 3) as u8)
}

fn matches(pattern: &[u32], source: impl Fn(u32) -> u32) -> bool {
    pattern.iter().zip(0..).all(|(&from, lane)| from == source(lane))
}

impl Selector<'_> {
    pub(super) fn splat_scalar(&mut self, scalar: Reg) -> Value {
        match (self.word(scalar), self.operand(MOV, scalar)) {
            (Some(word), _) => self.code.splat(word),
            (None, Rm::Memory(address)) => self.load_splat(address),
            (None, _) => self.broadcast(self.value(scalar)),
        }
    }

    /// The low word of a general register in every lane.
    pub(super) fn broadcast(&mut self, scalar: Value) -> Value {
        if self.avx512 {
            return self.unary(VPBROADCASTD_GENERAL, scalar);
        }
        let first = self.code.vector(Inst::unary(VMOVD, scalar).length(16));
        match self.lanes {
            4 => self.permute(first, &[0; 4]),
            _ => self.unary(VBROADCASTSS, first),
        }
    }

    pub(super) fn load_splat(&mut self, address: Address) -> Value {
        if !self.sse {
            return self.unary(VBROADCASTSS, address);
        }
        let first = self.unary(VMOVD, address);
        self.permute(first, &[0; 4])
    }

    pub(super) fn extract(&mut self, vector: Value, lane: u8) -> Value {
        let quad = self.part(vector, 16, lane / 4);
        let inst = match lane % 4 {
            0 => Inst::new(VMOVD_STORE),
            lane => Inst::new(VPEXTRD).byte(lane),
        };
        self.code.general(inst.first(quad).length(16))
    }

    /// A vector that starts with one of the parts, `bytes` long, of another.
    pub(super) fn part(&mut self, vector: Value, bytes: u8, index: u8) -> Value {
        if index == 0 {
            return vector;
        }
        let opcode = if bytes == 16 { VEXTRACTF32X4 } else { VEXTRACTF32X8 };
        self.code.vector(Inst::new(opcode).first(vector).byte(index))
    }

    /// Adds a part to a vector that is being built from its start.
    pub(super) fn append(
        &mut self,
        vector: Option<Value>,
        bytes: u8,
        index: u8,
        part: Rm,
    ) -> Value {
        let opcode = if bytes == 16 { VINSERTF32X4 } else { VINSERTF32X8 };
        match (vector, part) {
            (Some(vector), _) => self.code.vector(Inst::binary(opcode, vector, part).byte(index)),
            (None, Rm::Register(part)) => part,
            (None, _) => self.code.vector(Inst::unary(VMOVUPS, part).length(bytes)),
        }
    }

    /// A vector that starts with the low byte or half of each lane of another.
    pub(super) fn pack(&mut self, vector: Value, size: Size) -> Value {
        if self.avx512 {
            let opcode = if size == Size::Byte { VPMOVDB } else { VPMOVDW };
            return self.code.vector(Inst::new(opcode).first(vector));
        }
        let (bytes, words) = match size {
            Size::Byte => ([0x0c08_0400; 2], [0, 4, 0, 4, 0, 4, 0, 4]),
            _ => ([0x0504_0100, 0x0d0c_0908], [0, 1, 4, 5, 0, 1, 4, 5]),
        };
        let bytes = self.code.lanes(|lane| bytes[lane as usize % 2]);
        let halves = self.binary(VPSHUFB, vector, bytes);
        if self.lanes == 4 { halves } else { self.permute(halves, &words) }
    }

    pub(super) fn shuffle(&mut self, a: Value, b: Value, pattern: &[u32]) -> Value {
        let lanes = self.lanes;
        let within = || -> Vec<u32> { pattern.iter().map(|from| from % lanes).collect() };
        if a == b || pattern.iter().all(|&from| from < lanes) {
            return self.permute(a, &within());
        } else if pattern.iter().all(|&from| from >= lanes) {
            return self.permute(b, &within());
        }
        let exchanged: Vec<_> = pattern.iter().map(|from| from ^ lanes).collect();
        if let Some(inst) = self.match_pair(a, b, pattern).or(self.match_pair(b, a, &exchanged)) {
            return self.code.vector(inst);
        }
        let of_b = pattern.iter().rev().fold(0, |bits, &from| bits << 1 | u32::from(from >= lanes));
        if self.avx512 {
            if matches(&within(), |lane| lane) {
                let mask = self.mask_constant(of_b);
                return self.blend(mask, b, a);
            }
            let indices = self.code.lanes(|lane| pattern[lane as usize]);
            return self.code.vector(Inst::binary(VPERMT2D, indices, b).tied(a));
        }
        if let Some(first @ (0 | 1)) = pattern.first().copied()
            && matches(pattern, |lane| first + 2 * lane)
        {
            let choices = selectors([first, first + 2, first, first + 2]);
            let mixed = self.code.vector(Inst::binary(VSHUFPS, a, b).byte(choices));
            return self.permute(mixed, &[0, 1, 4, 5, 2, 3, 6, 7]);
        }
        // Moves the lanes of each operand into place, leaving the others where they are.
        let [a, b] = [(a, 0), (b, 1)].map(|(source, side)| {
            let place = |(&from, lane)| if from / lanes == side { from % lanes } else { lane };
            self.permute(source, &pattern.iter().zip(0..).map(place).collect::<Vec<_>>())
        });
        self.code.vector(Inst::binary(VBLENDPS, a, b).byte(of_b as u8))
    }

    /// The choices, from 0 to 7, if every quad is made alike from the same quads of the operands.
    fn quad_pattern(&self, pattern: &[u32]) -> Option<[u32; 4]> {
        let first: [u32; 4] = *pattern.first_chunk()?;
        let repeats = first.iter().all(|from| from % self.lanes < 4)
            && matches(pattern, |lane| first[lane as usize % 4] + (lane & !3));
        repeats.then(|| first.map(|from| from % 4 + from / self.lanes * 4))
    }

    /// One instruction without an index vector that shuffles two operands, if there is one.
    fn match_pair(&self, a: Value, b: Value, pattern: &[u32]) -> Option<Inst> {
        match self.quad_pattern(pattern) {
            Some([0, 4, 1, 5]) => return Some(Inst::binary(VUNPCKLPS, a, b)),
            Some([2, 6, 3, 7]) => return Some(Inst::binary(VUNPCKHPS, a, b)),
            Some(quad @ [0..4, 0..4, 4..8, 4..8]) => {
                return Some(Inst::binary(VSHUFPS, a, b).byte(selectors(quad)));
            }
            Some(quad) if matches(&quad, |lane| quad[0] + lane) => {
                return Some(Inst::binary(VPALIGNR, b, a).byte(quad[0] as u8 * 4));
            }
            _ => {}
        }
        if self.avx512 && matches(pattern, |lane| (pattern[0] + lane) % (16 << u32::from(a != b))) {
            return (pattern[0] < 16).then(|| Inst::binary(VALIGND, b, a).byte(pattern[0] as u8));
        }
        let quad = |index: usize| pattern[4 * index] / 4;
        if !matches(pattern, |lane| quad(lane as usize / 4) * 4 + lane % 4) {
            None
        } else if self.avx512 {
            let quads = [0, 1, 2, 3].map(quad);
            (a == b || matches!(quads, [0..4, 0..4, 4..8, 4..8]))
                .then(|| Inst::binary(VSHUFF32X4, a, b).byte(selectors(quads)))
        } else {
            Some(Inst::binary(VPERM2F128, a, b).byte((quad(0) | quad(1) << 4) as u8))
        }
    }

    /// A shuffle of one operand.
    fn permute(&mut self, a: Value, pattern: &[u32]) -> Value {
        let pair = |index: u32| pattern[2 * index as usize] / 2;
        let inst = if matches(pattern, |lane| lane) {
            return a;
        } else if let Some(quad) = self.quad_pattern(pattern) {
            Inst::unary(VPSHUFD, a).byte(selectors(quad))
        } else if matches(pattern, |_| 0) {
            Inst::unary(VBROADCASTSS, a)
        } else if let Some(inst) = self.match_pair(a, a, pattern) {
            inst
        } else if !self.avx512 && matches(pattern, |lane| pair(lane / 2) * 2 + lane % 2) {
            Inst::unary(VPERMQ, a).byte(selectors([0, 1, 2, 3].map(pair)))
        } else {
            let indices = self.code.lanes(|lane| pattern[lane as usize]);
            match matches(pattern, |lane| (lane & !3) + pattern[lane as usize] % 4) {
                true => Inst::binary(VPERMILPS, a, indices),
                false => Inst::binary(VPERMD, indices, a),
            }
        };
        self.code.vector(inst)
    }

    /// Transposes the four-by-four matrix in each quad of four vectors.
    pub(super) fn transpose(&mut self, [a, b, c, d]: [Value; 4]) -> [Value; 4] {
        let mut columns = [a; 4];
        for (unpack, columns) in [VUNPCKLPS, VUNPCKHPS].into_iter().zip(columns.chunks_mut(2)) {
            let (upper, lower) = (self.binary(unpack, a, b), self.binary(unpack, c, d));
            for (column, choices) in columns.iter_mut().zip([[0, 1, 0, 1], [2, 3, 2, 3]]) {
                let inst = Inst::binary(VSHUFPS, upper, lower).byte(selectors(choices));
                *column = self.code.vector(inst);
            }
        }
        columns
    }

    /// The even and the odd words of each quad of two vectors.
    pub(super) fn deinterleave(&mut self, a: Value, b: Value) -> [Value; 2] {
        [[0, 2, 0, 2], [1, 3, 1, 3]]
            .map(|choices| self.code.vector(Inst::binary(VSHUFPS, a, b).byte(selectors(choices))))
    }
}
