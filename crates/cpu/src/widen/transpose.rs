//! Between records as they lie in memory, and one vector for each of their words.
//!
//! Each span of lanes is transposed by itself. The vectors of memory have, in a span, the successive
//! words of that span's records.

use crate::vector::{Builder, Reg};

/// `source` names, for each lane of a span, a lane of the two spans laid end to end.
fn shuffle(b: &mut Builder, span: u32, [x, y]: [Reg; 2], source: impl Fn(u32) -> u32) -> Reg {
    let lanes = b.lanes;
    b.shuffle(x, y, |lane| {
        let from = source(lane % span);
        lane - lane % span + from % span + from / span * lanes
    })
}

/// Word `word` of each record, from the vectors that hold one record for each lane.
pub(super) fn field(b: &mut Builder, span: u32, memory: &[Reg], word: u32) -> Reg {
    let words = memory.len() as u32;
    if words.is_multiple_of(2) {
        // Fields share these steps, so a whole record takes `n log n` shuffles.
        let pairs = memory.as_chunks().0.iter();
        let half: Vec<Reg> =
            pairs.map(|&it| shuffle(b, span, it, |lane| 2 * lane + word % 2)).collect();
        return field(b, span, &half, word / 2);
    }
    collect(b, span, memory, |lane| {
        let place = lane * words + word;
        (place / span, place % span)
    })
}

/// The reverse: the vectors to store, given one for each word of the records.
pub(super) fn records(b: &mut Builder, span: u32, fields: &[Reg]) -> Vec<Reg> {
    let words = fields.len() as u32;
    if !words.is_multiple_of(2) {
        let vector = |number| {
            collect(b, span, fields, |lane| {
                let place = number * span + lane;
                (place % words, place / words)
            })
        };
        return (0..words).map(vector).collect();
    }
    let [even, odd] = [0, 1].map(|parity| {
        let half: Vec<Reg> = fields[parity..].iter().step_by(2).copied().collect();
        records(b, span, &half)
    });
    let zip = |(&even, &odd)| {
        [0, span / 2]
            .map(|first| shuffle(b, span, [even, odd], |lane| first + lane / 2 + lane % 2 * span))
    };
    even.iter().zip(&odd).flat_map(zip).collect()
}

/// Takes each lane from the vector and lane that `source` names.
fn collect(b: &mut Builder, span: u32, vectors: &[Reg], source: impl Fn(u32) -> (u32, u32)) -> Reg {
    let mut so_far = vectors[0];
    for (number, &vector) in (0..).zip(vectors).skip(1) {
        so_far = shuffle(b, span, [so_far, vector], |lane| match source(lane) {
            (wanted, place) if wanted == number => span + place,
            (0, place) if number == 1 => place,
            _ => lane,
        });
    }
    so_far
}
