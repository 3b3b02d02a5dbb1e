//! Movement between lanes.

use super::Selector;
use crate::arm::Inst;
use crate::arm::opcode::*;
use crate::machine::Value;
use crate::vector::{BYTE_STEP, FIRST_BYTES};

/// The instructions of two operands, each with the lanes that it takes of them laid end to end.
const SHUFFLES: [(Opcode, [u32; 4]); 11] = [
    (ZIP1, [0, 4, 1, 5]),
    (ZIP2, [2, 6, 3, 7]),
    (UZP1, [0, 2, 4, 6]),
    (UZP2, [1, 3, 5, 7]),
    (TRN1, [0, 4, 2, 6]),
    (TRN2, [1, 5, 3, 7]),
    (ZIP1.on_pairs(), [0, 1, 4, 5]),
    (ZIP2.on_pairs(), [2, 3, 6, 7]),
    (EXT.with(4, 11), [1, 2, 3, 4]),
    (EXT.with(8, 11), [2, 3, 4, 5]),
    (EXT.with(12, 11), [3, 4, 5, 6]),
];

impl Selector<'_> {
    pub(super) fn splat(&mut self, scalar: Value) -> Value {
        self.unary(DUP_GENERAL.at(2, 0), scalar)
    }

    pub(super) fn extract(&mut self, vector: Value, lane: u32) -> Value {
        self.code.general(Inst::new(W_UMOV.at(2, lane)).first(vector))
    }

    pub(super) fn extract_pair(&mut self, vector: Value, pair: u32) -> Value {
        self.code.general(Inst::new(X_UMOV.at(3, pair)).first(vector))
    }

    pub(super) fn shuffle(&mut self, a: Value, b: Value, pattern: [u32; 4]) -> Value {
        let picks = pattern.map(|from| ([a, b][from as usize / 4], from % 4));
        let is = |x, y, lanes: [u32; 4]| {
            picks == lanes.map(|from| ([x, y][from as usize / 4], from % 4))
        };
        for (x, y) in [(a, a), (b, b), (a, b), (b, a)] {
            if is(x, y, [0, 1, 2, 3]) {
                return x;
            } else if is(x, y, [picks[0].1; 4]) {
                return self.unary(DUP.at(2, picks[0].1), x);
            } else if is(x, y, [1, 0, 3, 2]) {
                return self.unary(REV64, x);
            } else if let Some(&(opcode, _)) = SHUFFLES.iter().find(|it| is(x, y, it.1)) {
                return self.binary(opcode, x, y);
            }
        }
        for kept in [a, b] {
            let mut moved = (0..4).filter(|&lane| picks[lane as usize] != (kept, lane));
            if let (Some(lane), None) = (moved.next(), moved.next()) {
                let (source, from) = picks[lane as usize];
                let opcode = INS.at(2, lane).with(4 * from, 11);
                return self.code.vector(Inst::new(opcode).first(source).tied(kept));
            }
        }
        // A table of two vectors would need neighbouring registers.
        let (first, other) = if picks[0].0 == a { (a, b) } else { (b, a) };
        let [of_first, of_other] = [first, other].map(|table| {
            self.code.lanes(|lane| match picks[lane as usize] {
                (source, from) if source == table => FIRST_BYTES + from * BYTE_STEP,
                _ => u32::MAX,
            })
        });
        let so_far = self.binary(TBL, first, of_first);
        if picks.iter().all(|pick| pick.0 == first) {
            return so_far;
        }
        self.code.vector(Inst::binary(TBX, other, of_other).tied(so_far))
    }

    pub(super) fn permute(&mut self, a: Value, lanes: Value) -> Value {
        let lanes = self.with_constant(AND, lanes, 3);
        let starts = self.with_constant(MUL, lanes, BYTE_STEP);
        let bytes = self.with_constant(ADD, starts, FIRST_BYTES);
        self.binary(TBL, a, bytes)
    }

    /// Words that nothing uses cost nothing.
    pub(super) fn transpose(&mut self, [a, b, c, d]: [Value; 4]) -> [Value; 4] {
        let [low, high] = [ZIP1, ZIP2].map(|zip| {
            let (upper, lower) = (self.binary(zip, a, b), self.binary(zip, c, d));
            [ZIP1, ZIP2].map(|zip| self.binary(zip.on_pairs(), upper, lower))
        });
        [low[0], low[1], high[0], high[1]]
    }
}
