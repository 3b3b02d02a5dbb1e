//! Writes a kernel in order, numbering values and turning mutable vars into SSA form.

use rustc_hash::FxHashMap;

use super::*;

/// A mutable variable, which exists only while building, and only until the end of the construct
/// in which it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Var(pub u32);

/// The cost up to which both arms of an `if` are simply computed and one result selected.
const SELECT_COST: u32 = 10;
/// How many nodes back an access looks for one to join.
const MERGE_DISTANCE: usize = 96;

type Key = (Op, Values, Kind);

pub(crate) struct Builder {
    pub kernel: Kernel,
    /// Whether [`Self::multiply_add`] rounds once.
    pub(super) fuses: bool,
    /// The lanes in a group, padding included.
    lanes_per_group: u32,
    region: Region,
    scopes: Vec<Scope>,
    is_reachable: bool,
    numbered: FxHashMap<Key, Value>,
    /// Whether each value can be used at this point.
    is_visible: Vec<bool>,
    /// Whether each is the same in all lanes, as far as shows without knowing where lanes part.
    is_uniform: Vec<bool>,
    /// The visible values that will stop being so, oldest first.
    defined: Vec<Value>,
    vars: Vec<VarState>,
    /// The first assignment to a var in each construct, with what it replaced.
    trail: Vec<(Var, VarState)>,
}

#[derive(Clone, Copy)]
struct VarState {
    value: Value,
    kind: Kind,
    /// How many constructs were open when it was made. Their ends need not merge it.
    depth: usize,
    /// The length of the trail with the var's latest entry.
    trailed: usize,
}

/// A construct that is still open.
struct Scope {
    outer: Region,
    label: Option<Label>,
    trail: usize,
    defined: usize,
    /// For each jump to a block, the vars that had changed since its start, sorted.
    arrivals: Vec<Vec<(Var, Value)>>,
    /// For a loop, the vars that its parameters stand for.
    carried: Vec<Var>,
}

impl Builder {
    pub fn new(fuses: bool, lanes_per_group: u32) -> Self {
        Self {
            kernel: Kernel::default(),
            fuses,
            lanes_per_group,
            region: Region::new(),
            scopes: Vec::new(),
            is_reachable: true,
            numbered: FxHashMap::default(),
            is_visible: Vec::new(),
            is_uniform: Vec::new(),
            defined: Vec::new(),
            vars: Vec::new(),
            trail: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Kernel {
        self.kernel.body = self.region;
        self.kernel
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.is_uniform[value.index()]
    }

    fn define(&mut self, op: Op, operands: Values, kind: Kind, bounds: Interval) -> Value {
        let value = Value(self.kernel.values.len() as u32);
        let follows = op.is_pure() && op != Op::ThreadIndex;
        self.is_uniform.push(follows && operands.iter().all(|&it| self.is_uniform(it)));
        self.kernel.values.push(Definition { op, operands, kind, bounds });
        self.is_visible.push(true);
        if !op.is_ambient() {
            self.defined.push(value);
        }
        value
    }

    /// An operation exactly as given, or an earlier value that is the same.
    pub fn intern(&mut self, op: Op, operands: &[Value], kind: Kind) -> Value {
        let key = (op, Values::from_slice(operands), kind);
        if let Some(&value) = self.numbered.get(&key)
            && self.is_visible[value.index()]
        {
            return value;
        }
        let bounds = match op {
            Op::ThreadIndex => Interval::up_to(self.lanes_per_group - 1),
            _ => op.bounds(|i| self.kernel[operands[i]].bounds),
        };
        let value = self.define(op, key.1.clone(), kind, bounds);
        if op.is_pure() {
            self.numbered.insert(key, value);
        }
        if !op.is_ambient() {
            self.region.push(Node::Let(value));
        }
        value
    }

    pub fn push(&mut self, node: Node) {
        self.region.push(node);
    }

    /// A value for an access to set.
    pub fn loaded(&mut self, kind: Kind, size: Size) -> Value {
        let bounds = Interval::up_to(u32::MAX >> (32 - 8 * size as u32));
        self.define(Op::Loaded, Values::new(), kind, bounds)
    }

    /// The position of a recent load or store that one more at `location` can join.
    fn joinable(&self, location: Location, mask: Value, is_store: bool) -> Option<usize> {
        for (position, node) in self.region.iter().enumerate().rev().take(MERGE_DISTANCE) {
            let earlier = match node {
                Node::Let(_) => continue,
                Node::Access(earlier) => earlier,
                _ => return None,
            };
            let (was_load, was_store) = match earlier.action {
                Action::Load(_) => (true, false),
                Action::Store(_) => (false, true),
                Action::Atomic(_) => (false, false),
            };
            let is_alike = if is_store { was_store } else { was_load };
            if is_alike && earlier.location == location && earlier.mask == mask {
                return Some(position);
            }
            if (is_store || !was_load) && earlier.location.memory.may_overlap(location.memory) {
                return None;
            }
        }
        None
    }

    /// Loads an item for each offset, guard and kind. Loads of one element become one access, so
    /// that the element can be fetched whole.
    pub fn load(
        &mut self,
        location: Location,
        mask: Value,
        wanted: &[(u32, Value, Kind)],
    ) -> Values {
        let earlier = self.joinable(location, mask, false).and_then(|position| {
            let Node::Access(access) = &self.region[position] else { return None };
            let Action::Load(items) = &access.action else { return None };
            // A new guard would be defined too late for the earlier access.
            let known = |guard| items.iter().any(|item| item.guard == guard);
            wanted.iter().all(|&(_, guard, _)| known(guard)).then(|| (position, items.clone()))
        });
        let (position, mut items) = earlier.map_or((None, Items::new()), |(p, i)| (Some(p), i));
        let mut results = Values::new();
        for &(offset, guard, kind) in wanted {
            let place =
                items.binary_search_by_key(&offset, |item| item.offset).unwrap_or_else(|at| {
                    items.insert(
                        at,
                        Item { offset, guard, value: self.loaded(kind, location.size) },
                    );
                    at
                });
            results.push(items[place].value);
            self.is_uniform[items[place].value.index()] = location.memory != Memory::Local
                && [location.index, mask, guard].iter().all(|&it| self.is_uniform(it));
        }
        let node = Node::Access(Box::new(Access { location, mask, action: Action::Load(items) }));
        match position {
            Some(position) => self.region[position] = node,
            None => self.region.push(node),
        }
        results
    }

    /// Stores items. An earlier store to the same element is put off until this one.
    pub fn store(&mut self, location: Location, mask: Value, mut items: Items) {
        // Two elements' addresses can wrap to the same one, and then only their guards differ.
        let is_same_element = |node: &Node| {
            let Node::Access(earlier) = node else { return false };
            let Action::Store(earlier) = &earlier.action else { return false };
            earlier.iter().all(|a| items.iter().all(|b| a.offset != b.offset || a.guard == b.guard))
        };
        if let Some(position) = self.joinable(location, mask, true)
            && is_same_element(&self.region[position])
            && let Node::Access(earlier) = self.region.remove(position)
            && let Action::Store(earlier) = earlier.action
        {
            items.extend(earlier);
        }
        items.sort_by_key(|item| item.offset);
        items.dedup_by_key(|item| item.offset);
        self.push(Node::Access(Box::new(Access { location, mask, action: Action::Store(items) })));
    }

    /// A var that holds zero.
    pub fn var(&mut self, kind: Kind) -> Var {
        let zero = self.zero(kind);
        self.vars.push(VarState { value: zero, kind, depth: self.scopes.len(), trailed: 0 });
        Var(self.vars.len() as u32 - 1)
    }

    pub fn get(&self, var: Var) -> Value {
        self.vars[var.0 as usize].value
    }

    pub fn set(&mut self, var: Var, value: Value) {
        let state = &mut self.vars[var.0 as usize];
        let innermost = self.scopes.last().filter(|_| state.depth < self.scopes.len());
        if state.value != value && innermost.is_some_and(|it| state.trailed <= it.trail) {
            self.trail.push((var, *state));
            state.trailed = self.trail.len();
        }
        state.value = value;
    }

    fn open(&mut self, label: Option<Label>, carried: Vec<Var>) {
        self.scopes.push(Scope {
            outer: std::mem::take(&mut self.region),
            label,
            trail: self.trail.len(),
            defined: self.defined.len(),
            arrivals: Vec::new(),
            carried,
        });
    }

    /// Ends the innermost construct, and gives its body.
    fn close(&mut self) -> (Scope, Region) {
        let mut scope = self.scopes.pop().expect("an open construct");
        let body = std::mem::replace(&mut self.region, std::mem::take(&mut scope.outer));
        (scope, body)
    }

    fn restore_vars(&mut self, scope: &Scope) {
        for (var, old) in self.trail.drain(scope.trail..).rev() {
            self.vars[var.0 as usize] = old;
        }
    }

    /// Lets a construct's assignments stand, as if the one round it had made them.
    fn keep_vars(&mut self, scope: &Scope) {
        for (var, old) in self.trail.split_off(scope.trail) {
            let new = std::mem::replace(&mut self.vars[var.0 as usize], old).value;
            self.set(var, new);
        }
    }

    fn hide_values(&mut self, scope: &Scope) {
        for value in self.defined.drain(scope.defined..) {
            self.is_visible[value.index()] = false;
        }
    }

    fn label(&mut self, is_loop: bool, is_collective: bool) -> Label {
        self.kernel.labels.push(Destination { is_loop, is_collective, ..Destination::default() });
        Label(self.kernel.labels.len() as u32 - 1)
    }

    fn edge(&mut self, label: Label, arguments: Vec<Value>) -> Edge {
        let edge = Edge(self.kernel.edges.len() as u32);
        self.kernel.edges.push(Jump { label, arguments });
        self.kernel.labels[label.index()].edges.push(edge);
        edge
    }

    /// A barrier, which makes every open construct collective.
    pub fn barrier(&mut self) {
        for label in self.scopes.iter().filter_map(|scope| scope.label) {
            self.kernel.labels[label.index()].is_collective = true;
        }
        self.push(Node::Barrier);
    }

    pub fn begin_block(&mut self, is_collective: bool) -> Label {
        let label = self.label(false, is_collective);
        self.open(Some(label), Vec::new());
        label
    }

    /// Jumps to the end of an open block, unless this point is never reached.
    pub fn jump(&mut self, label: Label) {
        if !std::mem::take(&mut self.is_reachable) {
            return;
        }
        let depth = self.scopes.iter().rposition(|scope| scope.label == Some(label));
        let depth = depth.expect("a jump to an open block");
        let scope = &mut self.scopes[depth];
        let changed = self.trail[scope.trail..].iter().filter(|(_, old)| old.depth <= depth);
        let mut arrival: Vec<_> =
            changed.map(|&(s, _)| (s, self.vars[s.0 as usize].value)).collect();
        arrival.sort_unstable();
        arrival.dedup();
        scope.arrivals.push(arrival);
        let edge = self.edge(label, Vec::new());
        self.push(Node::Jump(edge));
    }

    /// Whether the one jump to the innermost block is the last node so far.
    pub fn is_left_only_at_its_end(&self, label: Label) -> bool {
        let edges = &self.kernel[label].edges[..];
        matches!((edges, self.region.last()), ([only], Some(Node::Jump(last))) if only == last)
    }

    pub fn end_block(&mut self, label: Label) {
        self.jump(label);
        let falls_out = self.is_left_only_at_its_end(label);
        let (scope, mut body) = self.close();
        let edges = self.kernel[label].edges.clone();
        self.is_reachable = !edges.is_empty();

        // A block that is only left by its end needs no label.
        if edges.is_empty() || falls_out {
            body.truncate(body.len() - edges.len());
            self.keep_vars(&scope);
            return self.region.append(&mut body);
        }

        self.restore_vars(&scope);
        let condition = self.flatten(&mut body, &edges);
        if condition.is_some() {
            self.region.append(&mut body);
        } else {
            self.hide_values(&scope);
            self.push(Node::Block { label, body });
        }

        let mut changed: Vec<Var> = scope.arrivals.iter().flatten().map(|&(var, _)| var).collect();
        changed.sort_unstable();
        changed.dedup();
        for var in changed {
            let incoming = scope.arrivals.iter().map(|arrival| {
                let found = arrival.binary_search_by_key(&var, |&(var, _)| var);
                found.map_or(self.get(var), |at| arrival[at].1)
            });
            let incoming: Values = incoming.collect();
            let merged = match condition {
                Some(condition) => self.select(condition, incoming[0], incoming[1]),
                None => self.merge(label, &incoming, self.vars[var.0 as usize].kind),
            };
            self.set(var, merged);
        }
    }

    /// The value after a block, given the one on each of its edges.
    fn merge(&mut self, label: Label, incoming: &[Value], kind: Kind) -> Value {
        if self.is_visible[incoming[0].index()] && incoming.iter().all(|&v| v == incoming[0]) {
            return incoming[0];
        }
        // Once masked, lanes that took none of the edges hold zero.
        let bounds = incoming.iter().map(|&value| self.kernel[value].bounds);
        let bounds = bounds.fold(Interval::exactly(0), Interval::join);
        let parameter = self.define(Op::Parameter, Values::new(), kind, bounds);
        let destination = &mut self.kernel.labels[label.index()];
        destination.parameters.push(parameter);
        for (edge, &value) in destination.edges.iter().zip(incoming) {
            self.kernel.edges[edge.index()].arguments.push(value);
        }
        parameter
    }

    /// Lays a cheap `if` and `else` end to end, and gives the condition that selects between them.
    fn flatten(&mut self, body: &mut Region, edges: &[Edge]) -> Option<Value> {
        let [Node::If { condition, body: accept }, reject @ ..] = &body[..] else { return None };
        let mut cost = 0;
        for (arm, expected) in
            [&accept[..], reject].into_iter().zip(<[Edge; 2]>::try_from(edges).ok()?)
        {
            for node in arm {
                match *node {
                    Node::Let(value) if self.kernel[value].op.is_pure() => {
                        cost += self.kernel[value].op.cost();
                    }
                    Node::Jump(edge) if edge == expected => {}
                    _ => return None,
                }
            }
        }
        if cost > SELECT_COST {
            return None;
        }
        let condition = *condition;
        let lets = accept.iter().chain(reject).filter_map(|node| match *node {
            Node::Let(value) => Some(Node::Let(value)),
            _ => None,
        });
        *body = lets.collect();
        Some(condition)
    }

    pub fn begin_if(&mut self) {
        self.open(None, Vec::new());
    }

    /// Ends the body of an `If`, which must have jumped away.
    pub fn end_if(&mut self, condition: Value) {
        debug_assert!(!self.is_reachable);
        let (scope, body) = self.close();
        self.restore_vars(&scope);
        self.hide_values(&scope);
        self.push(Node::If { condition, body });
        self.is_reachable = true;
    }

    pub fn jump_if(&mut self, condition: Value, label: Label) {
        match self.kernel.constant(condition) {
            Some(0) => {}
            Some(_) => self.jump(label),
            None => {
                self.begin_if();
                self.jump(label);
                self.end_if(condition);
            }
        }
    }

    /// Starts a loop whose body may assign the vars in `carried`, and no others that outlive an
    /// iteration.
    pub fn begin_loop(&mut self, carried: Vec<Var>, is_collective: bool) -> Label {
        let label = self.label(true, is_collective);
        let initial = carried.iter().map(|&var| self.get(var)).collect();
        self.edge(label, initial);
        self.open(Some(label), carried.clone());
        for var in carried {
            let kind = self.vars[var.0 as usize].kind;
            let parameter = self.define(Op::Parameter, Values::new(), kind, Interval::ANY);
            self.kernel.labels[label.index()].parameters.push(parameter);
            self.set(var, parameter);
        }
        label
    }

    /// Goes round again. Nothing after a loop is reached but by a jump out of it.
    pub fn end_loop(&mut self, label: Label) {
        let (scope, mut body) = self.close();
        if std::mem::take(&mut self.is_reachable) {
            let arguments = scope.carried.iter().map(|&var| self.get(var)).collect();
            body.push(Node::Jump(self.edge(label, arguments)));
        }
        self.restore_vars(&scope);
        self.hide_values(&scope);
        self.push(Node::Loop { label, entry: self.kernel[label].edges[0], body });
    }

    /// Runs `body` with each index below `count`, which is not zero.
    pub fn repeat(&mut self, count: u32, carried: &[Var], body: impl FnOnce(&mut Self, Value)) {
        let counter = self.var(Kind::Int);
        let exit = self.begin_block(false);
        let again = self.begin_loop([carried, &[counter]].concat(), false);
        let index = self.get(counter);
        body(self, index);
        let next = self.int_with(IntOp::Add, index, 1);
        self.set(counter, next);
        let done = self.compare_with(IntCondition::Equal, next, count);
        self.jump_if(done, exit);
        self.end_loop(again);
        self.end_block(exit);
    }
}
