//! Orders moves that are meant to happen at once.

use rustc_hash::FxHashMap;

use super::mir::{Bank, Constant, Register, frame};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Register(Register),
    /// A displacement from the scratch pointer.
    Frame(i32),
    Constant(Constant),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub bank: Bank,
    pub from: Place,
    pub to: Place,
}

/// Moves that have the effect of the given ones, none of them from memory to memory.
///
/// `spare` gives the registers of a bank that may be overwritten.
pub(super) fn sequence(
    moves: Vec<Transfer>,
    spare: impl Fn(Bank) -> u64,
    accumulator: Register,
) -> Vec<Transfer> {
    let mut spare_vectors = Register::each(spare(Bank::Vector));
    let copier = spare_vectors.next();
    let cycle_holder = |bank| {
        let register = match bank {
            Bank::Vector => Register::each(spare(bank)).nth(1),
            _ => Register::each(spare(bank)).next(),
        };
        register.map_or(Place::Frame(frame::CYCLE), Place::Register)
    };
    through_registers(order(moves, cycle_holder), copier, accumulator)
}

/// Runs each move once nothing still has to read what it overwrites.
fn order(mut moves: Vec<Transfer>, cycle_holder: impl Fn(Bank) -> Place) -> Vec<Transfer> {
    moves.retain(|transfer| transfer.from != transfer.to);
    if moves.len() < 2 {
        return moves;
    }
    let writers: FxHashMap<_, _> = moves.iter().enumerate().map(|(at, it)| (it.to, at)).collect();
    let sources: Vec<_> = moves.iter().map(|it| writers.get(&it.from).copied()).collect();
    let mut readers = vec![0; moves.len()];
    sources.iter().flatten().for_each(|&source| readers[source] += 1);
    let (mut ordered, mut done) = (Vec::with_capacity(moves.len()), vec![false; moves.len()]);
    for start in 0..moves.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|&at| readers[at] == 0 && !done[at]) {
            ordered.push(moves[at]);
            done[at] = true;
            next = sources[at].inspect(|&source| readers[source] -= 1);
        }
    }
    // Only cycles are left.
    for start in 0..moves.len() {
        if !done[start] {
            let (first, holder) = (moves[start], cycle_holder(moves[start].bank));
            ordered.push(Transfer { to: holder, ..first });
            done[start] = true;
            let mut next = sources[start];
            while let Some(at) = next.filter(|&at| !done[at]) {
                ordered.push(moves[at]);
                (done[at], next) = (true, sources[at]);
            }
            ordered.push(Transfer { from: holder, ..first });
        }
    }
    ordered
}

/// Splits the moves that have no register at either end. Without a spare vector register to do so,
/// one is borrowed.
fn through_registers(
    moves: Vec<Transfer>,
    spare_vector: Option<Register>,
    accumulator: Register,
) -> Vec<Transfer> {
    let vector = Place::Register(spare_vector.unwrap_or(Register::FIRST_VECTOR));
    let borrow = Transfer { bank: Bank::Vector, from: vector, to: Place::Frame(frame::BORROWED) };
    let give_back = Transfer { from: borrow.to, to: borrow.from, ..borrow };
    let (mut split, mut is_borrowed) = (Vec::with_capacity(moves.len()), false);
    for transfer @ Transfer { bank, from, to } in moves {
        if matches!(from, Place::Register(_)) || matches!(to, Place::Register(_)) {
            if is_borrowed && (from == vector || to == vector) {
                split.push(give_back);
                is_borrowed = false;
            }
            split.push(transfer);
            continue;
        }
        let (bank, via) = match bank {
            Bank::Vector => (bank, vector),
            _ => (Bank::General, Place::Register(accumulator)),
        };
        if bank == Bank::Vector && spare_vector.is_none() && !is_borrowed {
            split.push(borrow);
            is_borrowed = true;
        }
        split.extend([Transfer { bank, from, to: via }, Transfer { bank, from: via, to }]);
    }
    split.extend(is_borrowed.then_some(give_back));
    split
}
