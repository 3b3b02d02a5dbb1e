//! Between records as they lie in memory, and one vector for each of their words.

use crate::vector::{Builder, Reg};

/// Word `word` of each record, from the vectors that hold one record for each lane.
pub(super) fn field(b: &mut Builder, memory: &[Reg], word: u32) -> Reg {
    let (lanes, words) = (b.lanes, memory.len() as u32);
    if words.is_multiple_of(2) {
        // Fields share these steps, so a whole record takes `n log n` shuffles.
        let pairs =
            memory.chunks(2).map(|pair| b.shuffle(pair[0], pair[1], |lane| 2 * lane + word % 2));
        let half: Vec<Reg> = pairs.collect();
        return field(b, &half, word / 2);
    }
    collect(b, memory, |lane| {
        let place = lane * words + word;
        (place / lanes, place % lanes)
    })
}

/// The reverse: the vectors to store, given one for each word of the records.
pub(super) fn records(b: &mut Builder, fields: &[Reg]) -> Vec<Reg> {
    let (lanes, words) = (b.lanes, fields.len() as u32);
    if !words.is_multiple_of(2) {
        let vector = |number| {
            collect(b, fields, |lane| {
                let place = number * lanes + lane;
                (place % words, place / words)
            })
        };
        return (0..words).map(vector).collect();
    }
    let [even, odd] = [0, 1].map(|parity| {
        let half: Vec<Reg> = fields[parity..].iter().step_by(2).copied().collect();
        records(b, &half)
    });
    let zip = |(&even, &odd)| {
        [0, lanes / 2].map(|first| b.shuffle(even, odd, |lane| first + lane / 2 + lane % 2 * lanes))
    };
    even.iter().zip(&odd).flat_map(zip).collect()
}

/// Takes each lane from the vector and lane that `source` names.
fn collect(b: &mut Builder, vectors: &[Reg], source: impl Fn(u32) -> (u32, u32)) -> Reg {
    let lanes = b.lanes;
    let mut so_far = vectors[0];
    for (number, &vector) in (0..).zip(vectors).skip(1) {
        so_far = b.shuffle(so_far, vector, |lane| match source(lane) {
            (wanted, place) if wanted == number => lanes + place,
            (0, place) if number == 1 => place,
            _ => lane,
        });
    }
    so_far
}
