//! Reductions and scans over runs of lanes, as a logarithmic number of shuffles.

use super::*;

impl Builder {
    /// The lane's place in its run of `width` lanes.
    pub fn lane_in(&mut self, width: u32) -> Value {
        let index = self.intern(Op::ThreadIndex, &[], Kind::Int);
        self.int_with(IntOp::And, index, width - 1)
    }

    /// What a word is in one of the active lanes, given to every lane of the slice.
    pub fn read_active_lane(&mut self, word: Value) -> Value {
        if self.is_uniform(word) {
            return word;
        }
        let active = self.intern(Op::Active, &[], Kind::Bool);
        let last = (0..4).fold(self.constant(0), |earlier, part| {
            let bits = self.intern(Op::Ballot { word: part }, &[active], Kind::Int);
            let zeros = self.intern(Op::LeadingZeros, &[bits], Kind::Int);
            let lane = self.subtract_from(32 * part + 31, zeros);
            let is_empty = self.compare_with(IntCondition::Equal, bits, 0);
            self.select(is_empty, earlier, lane)
        });
        self.intern(Op::ReadLane, &[word, last], Kind::Int)
    }

    pub fn move_words(&mut self, op: Op, words: &[Value]) -> Values {
        let moved = words.iter().map(|&word| match self.kernel.constant(word) {
            Some(_) => word,
            None => self.intern(op, &[word], self.kernel[word].kind),
        });
        moved.collect()
    }

    /// Combines a value of any number of words over each run, and gives every lane the result.
    pub fn reduce(
        &mut self,
        width: u32,
        words: &[Value],
        mut combine: impl FnMut(&mut Self, &[Value], &[Value]) -> Values,
    ) -> Values {
        let mut words = Values::from_slice(words);
        // Widest first: those steps only pair up registers, which then share the remaining ones.
        for step in (0..width.ilog2()).rev() {
            let partner = self.move_words(Op::LaneXor(1 << step), &words);
            words = combine(self, &words, &partner);
        }
        self.move_words(Op::SameIn(width), &words)
    }

    /// Combines the lanes of its run that come before each lane.
    pub fn exclusive_scan(
        &mut self,
        width: u32,
        words: &[Value],
        identity: &[Value],
        mut combine: impl FnMut(&mut Self, &[Value], &[Value]) -> Values,
    ) -> Values {
        let mut words = self.shift_up(width, 1, words, identity);
        for step in 0..width.ilog2() {
            let earlier = self.shift_up(width, 1 << step, &words, identity);
            words = combine(self, &earlier, &words);
        }
        words
    }

    fn shift_up(&mut self, width: u32, distance: u32, words: &[Value], fill: &[Value]) -> Values {
        let lane = self.lane_in(width);
        let is_first = self.compare_with(IntCondition::LessU, lane, distance);
        let moved = self.move_words(Op::LaneBelow(distance), words);
        moved.iter().zip(fill).map(|(&moved, &fill)| self.select(is_first, fill, moved)).collect()
    }
}
