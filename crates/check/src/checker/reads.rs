//! Finds out which reads matter.
//!
//! A read races with nothing unless its value decides a branch or an address, reaches a resource, or
//! goes from groupshared memory back to it. That is known only afterwards, so it takes runs of their
//! own. One finds the *contested* cells: those where a read is part of a race. The next poisons each
//! read of such a cell, and notes which poison is used. A last one leaves the others out. The runs
//! take the same course, so a read is known by its place among its group's reads of contested cells.

use std::sync::Arc;

use groupshared_ir::{Handle, Resource};
use rustc_hash::FxHashMap;

use super::{Poison, Subject};

/// A bit for each cell.
#[derive(Default)]
pub struct Contested {
    /// By variable, up to its last word that is needed.
    variables: Vec<Vec<u64>>,
    /// A resource may be huge, so only the words that are needed exist.
    resources: FxHashMap<(Handle<Resource>, usize), u64>,
}

impl Contested {
    #[inline]
    pub fn insert(&mut self, subject: Subject, cell: usize) {
        *match subject {
            Subject::Variable(variable) => self.word_of_variable(variable.index(), cell / 64),
            Subject::Resource(resource) => self.resources.entry((resource, cell / 64)).or_default(),
        } |= 1 << (cell % 64);
    }

    #[inline]
    fn word_of_variable(&mut self, variable: usize, word: usize) -> &mut u64 {
        if self.variables.get(variable).is_none_or(|words| words.len() <= word) {
            self.grow(variable, word);
        }
        &mut self.variables[variable][word]
    }

    #[cold]
    fn grow(&mut self, variable: usize, word: usize) {
        self.variables.resize_with(self.variables.len().max(variable + 1), Vec::new);
        self.variables[variable].resize(word + 1, 0);
    }

    pub fn extend(&mut self, other: Self) {
        for (variable, words) in other.variables.into_iter().enumerate() {
            for (word, bits) in words.into_iter().enumerate() {
                *self.word_of_variable(variable, word) |= bits;
            }
        }
        for (at, bits) in other.resources {
            *self.resources.entry(at).or_default() |= bits;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.variables.is_empty() && self.resources.is_empty()
    }

    #[inline]
    fn contains(&self, subject: Subject, cell: usize) -> bool {
        let word = match subject {
            Subject::Variable(it) => {
                self.variables.get(it.index()).and_then(|it| it.get(cell / 64))
            }
            Subject::Resource(resource) => self.resources.get(&(resource, cell / 64)),
        };
        word.is_some_and(|bits| bits >> (cell % 64) & 1 == 1)
    }
}

/// For each group that leaves some read unused, a bit for each of its reads that says if it is used.
type Uses = FxHashMap<u64, Arc<[u64]>>;

/// Which reads of contested cells are used.
#[derive(Clone)]
pub struct Reads {
    contested: Arc<Contested>,
    uses: Arc<Uses>,
    /// Those of the running group, and how many it has made.
    used: Option<Arc<[u64]>>,
    count: usize,
}

impl Reads {
    /// From the traces of every core. Nothing if every read was used.
    pub fn of(traces: Vec<ReadTrace>) -> Option<Self> {
        let (contested, mut uses) = (Arc::clone(&traces.first()?.contested), Uses::default());
        for mut trace in traces {
            trace.end_group();
            uses.extend(trace.uses);
        }
        (!uses.is_empty()).then(|| Self { contested, uses: Arc::new(uses), used: None, count: 0 })
    }

    pub fn start_group(&mut self, group: u64) {
        (self.used, self.count) = (self.uses.get(&group).cloned(), 0);
    }

    /// Asked of every read, in order.
    #[inline]
    pub fn is_next_unused(&mut self, subject: Subject, cell: usize) -> bool {
        let Some(used) = &self.used else { return false };
        self.contested.contains(subject, cell) && {
            let read = self.count;
            self.count += 1;
            used[read / 64] >> (read % 64) & 1 == 0
        }
    }
}

/// Follows the reads of contested cells. Poison is the number of a node, with the epoch as its detail.
#[derive(Clone, Default)]
pub struct ReadTrace {
    contested: Arc<Contested>,
    uses: Uses,
    group: u64,
    /// A bit for each read of the running group, and how many it has made.
    used: Vec<u64>,
    count: usize,
    nodes: Vec<Node>,
    /// The poison of earlier epochs is settled, and counts as none.
    epoch: u32,
}

#[derive(Clone, Copy)]
enum Node {
    Read { place: usize, is_shared: bool },
    Both { parts: [u32; 2], is_shared: bool },
    Used,
}

/// Past this many in one group, all that has been read so far counts as used.
const NODES_KEPT: usize = 1 << 22;

impl ReadTrace {
    pub fn new(contested: Contested) -> Self {
        Self { contested: Arc::new(contested), ..Self::default() }
    }

    /// No value outlives its group but by reaching a resource.
    pub fn start_group(&mut self, group: u64) {
        self.end_group();
        self.group = group;
        self.start_epoch();
    }

    fn end_group(&mut self) {
        let used: usize = self.used.iter().map(|bits| bits.count_ones() as usize).sum();
        if used < std::mem::take(&mut self.count) {
            self.uses.insert(self.group, self.used[..].into());
        }
        self.used.clear();
    }

    fn start_epoch(&mut self) {
        self.nodes.clear();
        self.epoch = self.epoch.wrapping_add(1);
    }

    pub fn read(&mut self, subject: Subject, cell: usize) -> Poison {
        if !self.contested.contains(subject, cell) {
            return Poison::NONE;
        }
        let read = self.count;
        self.count += 1;
        if read.is_multiple_of(64) {
            self.used.push(0);
        }
        self.push(Node::Read { place: read, is_shared: matches!(subject, Subject::Variable(_)) })
    }

    pub fn merge(&mut self, a: Poison, b: Poison) -> Poison {
        match (self.is_pending(a), self.is_pending(b)) {
            (true, true) if a != b => {
                let is_shared = self.is_shared(a) || self.is_shared(b);
                self.push(Node::Both { parts: [a.source, b.source], is_shared })
            }
            (true, _) => a,
            (false, true) => b,
            (false, false) => Poison::NONE,
        }
    }

    pub fn mark_used(&mut self, poison: Poison) {
        if self.is_pending(poison) {
            self.mark(vec![poison.source]);
        }
    }

    /// A value is stored in groupshared memory. If it is only staged there from resources, as a tile
    /// is, it keeps its poison and may yet go unused.
    pub fn mark_shared(&mut self, poison: Poison) {
        if self.is_pending(poison) && self.is_shared(poison) {
            self.mark(vec![poison.source]);
        }
    }

    fn is_pending(&self, Poison { source, detail }: Poison) -> bool {
        source != 0
            && detail == self.epoch
            && !matches!(self.nodes[source as usize - 1], Node::Used)
    }

    /// Whether some read behind pending poison is of groupshared memory.
    fn is_shared(&self, poison: Poison) -> bool {
        let node = self.nodes[poison.source as usize - 1];
        matches!(node, Node::Read { is_shared: true, .. } | Node::Both { is_shared: true, .. })
    }

    fn mark(&mut self, mut pending: Vec<u32>) {
        while let Some(number) = pending.pop() {
            match std::mem::replace(&mut self.nodes[number as usize - 1], Node::Used) {
                Node::Read { place, .. } => self.used[place / 64] |= 1 << (place % 64),
                Node::Both { parts, .. } => pending.extend(parts),
                Node::Used => {}
            }
        }
    }

    fn push(&mut self, node: Node) -> Poison {
        self.nodes.push(node);
        let poison = Poison { source: self.nodes.len() as u32, detail: self.epoch };
        if self.nodes.len() == NODES_KEPT {
            self.mark((1..=poison.source).collect());
            self.start_epoch();
        }
        poison
    }
}
