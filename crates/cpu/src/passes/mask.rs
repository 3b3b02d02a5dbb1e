//! Replaces divergent control flow with masks, so that every branch left is real.
//!
//! Lanes that jump to a divergent label are set aside: their arguments are blended into the label's
//! parameters, and they are active again once the block ends. Code runs on meanwhile, even with no
//! lane active, except that a loop is never entered or repeated without one.
//!
//! Before: the kernel is one thread's work, and no access has a mask. After: it is a new kernel, of
//! one slice. Every `If` is uniform, no label is divergent, and `Active` is gone. Each store and
//! atomic has the active lanes as its mask, and local arrays are interleaved by lane.

use super::divergence::Facts;
use crate::build::Built;
use crate::lane::*;

/// The cost from which code is branched round when no lane is active.
const SKIP_COST: u32 = 10;

/// How a group is cut into slices.
#[derive(Clone, Copy)]
pub(crate) struct Slicing {
    pub width: u32,
    pub count: u32,
    /// Whether slices take turns, so that each needs its own arrays.
    pub has_barriers: bool,
    /// The constant true, for an access that needs no mask.
    pub unmasked: Value,
}

pub(crate) fn apply_masks(built: &Built, facts: &Facts, width: u32) -> (Kernel, Slicing) {
    let (source, threads) = (&built.kernel, built.geometry.threads());
    let has_barriers = source.has_barrier(&source.body);
    let count = threads.div_ceil(width);
    let mut b = Builder::new(built.fuses, width * count);
    let slicing = Slicing { width, count, has_barriers, unmasked: b.bool(true) };

    let index = b.intern(Op::ThreadIndex, &[], Kind::Int);
    let all = b.compare_with(IntCondition::LessU, index, threads);
    let mask = b.var(Kind::Bool);
    b.set(mask, all);
    let end = b.begin_block(has_barriers);
    let mut masker = Masker {
        source,
        facts,
        slicing,
        local_words: built.local_words,
        b,
        values: vec![None; source.values.len()],
        targets: source.labels.iter().map(|_| None).collect(),
        all,
        mask,
        may_be_empty: false,
        skip_to: end,
        depth: 0,
        shallowest_exit: usize::MAX,
    };
    masker.closed_region(&source.body, has_barriers);
    masker.b.end_block(end);
    (masker.b.finish(), slicing)
}

struct Masker<'a> {
    source: &'a Kernel,
    facts: &'a Facts,
    slicing: Slicing,
    local_words: u32,
    b: Builder,
    values: Vec<Option<Value>>,
    /// For each open block of the source.
    targets: Vec<Option<Target>>,
    /// The lanes that hold a thread. No slice is without one.
    all: Value,
    /// The active lanes.
    mask: Var,
    /// Whether no lane may be active: in the slice or, in collective code, in the group.
    may_be_empty: bool,
    /// The nearest place where lanes may become active again.
    skip_to: Label,
    /// How many blocks of the source are open.
    depth: usize,
    /// The depth of the outermost label for which the current construct set lanes aside.
    shallowest_exit: usize,
}

struct Target {
    /// One for each parameter.
    vars: Vec<Var>,
    way: Way,
}

enum Way {
    Branch(Label),
    SetAside {
        arrived: Var,
        /// What each var started as, if that is an argument. Lanes that pass it need no blend.
        initial: Vec<Option<Value>>,
        /// Whether no lane can have arrived yet, so that there is nothing to blend with.
        is_untouched: bool,
        depth: usize,
    },
}

impl Masker<'_> {
    fn value(&mut self, value: Value) -> Value {
        let Definition { op, kind, .. } = self.source[value];
        if op.is_ambient() {
            return self.b.intern(op, &[], kind);
        }
        self.values[value.index()].expect("a definition before its use")
    }

    /// A region whose end, if code gets there, no lane reaches.
    fn closed_region(&mut self, region: &[Node], in_collective: bool) {
        self.region(region, in_collective);
        self.leave_with_no_lanes();
    }

    fn leave_with_no_lanes(&mut self) {
        if self.b.is_reachable() {
            let none = self.b.bool(false);
            self.b.set(self.mask, none);
            self.b.jump(self.skip_to);
        }
    }

    fn region(&mut self, region: &[Node], in_collective: bool) {
        let mut mask_is_new = true;
        for (position, node) in region.iter().enumerate() {
            if std::mem::take(&mut mask_is_new)
                && !in_collective
                && self.may_be_empty
                && self.cost(&region[position..]) >= SKIP_COST
            {
                self.skip_if_empty(false);
            }
            if !self.b.is_reachable() {
                return;
            }
            match node {
                Node::Let(value) => self.values[value.index()] = Some(self.compute(*value)),
                Node::Access(access) => self.access(access),
                Node::Barrier => self.b.barrier(),
                Node::Fence => self.b.push(Node::Fence),
                Node::Jump(edge) => self.jump(*edge),
                _ => {
                    self.construct(node, in_collective);
                    mask_is_new = true;
                }
            }
        }
    }

    /// Counts only as far as [`SKIP_COST`].
    fn cost(&self, region: &[Node]) -> u32 {
        let mut total = 0;
        for node in region {
            total += match node {
                Node::Let(value) => self.source[*value].op.cost(),
                Node::Access(access) if matches!(access.action, Action::Atomic(_)) => SKIP_COST,
                Node::Access(access) if self.facts[access.location.index].run > 1 => 4,
                Node::Access(_) | Node::Loop { .. } => SKIP_COST,
                _ => self.cost(node.body()),
            };
            if total >= SKIP_COST {
                break;
            }
        }
        total
    }

    fn skip_if_empty(&mut self, in_collective: bool) {
        if std::mem::take(&mut self.may_be_empty) && self.b.is_reachable() {
            let op = if in_collective { Op::AnyInGroup } else { Op::Any };
            let any = self.b.apply(op, &[self.b.get(self.mask)], Kind::Bool);
            let none = self.b.not(any);
            self.b.jump_if(none, self.skip_to);
        }
    }

    fn compute(&mut self, value: Value) -> Value {
        let definition = &self.source[value];
        if definition.op == Op::Active {
            return self.b.get(self.mask);
        }
        let operands: Values =
            definition.operands.iter().map(|&operand| self.value(operand)).collect();
        self.b.apply(definition.op, &operands, definition.kind)
    }

    fn construct(&mut self, node: &Node, in_collective: bool) {
        let is_collective = in_collective && self.facts.is_collective(self.source, node);
        let (mask, may_be_empty, skip_to) =
            (self.b.get(self.mask), self.may_be_empty, self.skip_to);
        let outer_exit = std::mem::replace(&mut self.shallowest_exit, usize::MAX);
        let results = match node {
            Node::Block { label, .. } => &self.source[*label].parameters[..],
            _ => &[],
        };
        let vars = self.vars_for(results);
        // A slice cannot skip out of its own turn.
        let turn = (in_collective && !is_collective).then(|| self.b.begin_block(false));
        if let Some(turn) = turn {
            self.skip_to = turn;
            self.may_be_empty = mask != self.all;
        }

        match node {
            Node::If { condition, body } => {
                let branches = self.facts.branches(*condition, in_collective);
                self.conditional(*condition, body, branches, is_collective);
            }
            Node::Block { label, body } => self.block(*label, body, &vars, is_collective),
            Node::Loop { label, entry, body } => self.repeat(*label, *entry, body, is_collective),
            _ => unreachable!("slices come after masks"),
        }

        turn.into_iter().for_each(|turn| self.b.end_block(turn));
        for (parameter, var) in results.iter().zip(vars) {
            self.values[parameter.index()] = Some(self.b.get(var));
        }
        let lost_lanes = self.shallowest_exit < self.depth;
        if !lost_lanes && self.b.is_reachable() {
            self.b.set(self.mask, mask);
        }
        self.may_be_empty = may_be_empty || lost_lanes;
        self.skip_to = skip_to;
        self.shallowest_exit = self.shallowest_exit.min(outer_exit);
    }

    fn conditional(
        &mut self,
        condition: Value,
        body: &[Node],
        branches: bool,
        is_collective: bool,
    ) {
        let condition = self.value(condition);
        match self.b.kernel.constant(condition) {
            Some(0) => {}
            Some(_) => self.closed_region(body, is_collective),
            None if branches => {
                self.b.begin_if();
                self.closed_region(body, is_collective);
                self.b.end_if(condition);
            }
            None => {
                let mask = self.b.get(self.mask);
                let taken = self.b.and(mask, condition);
                self.b.set(self.mask, taken);
                let end = self.b.begin_block(is_collective);
                (self.skip_to, self.may_be_empty) = (end, true);
                self.closed_region(body, is_collective);
                self.b.end_block(end);
                let rest = self.b.int(IntOp::AndNot, mask, condition);
                self.b.set(self.mask, rest);
            }
        }
    }

    fn vars_for(&mut self, parameters: &[Value]) -> Vec<Var> {
        parameters.iter().map(|&parameter| self.b.var(self.source[parameter].kind)).collect()
    }

    /// Leaves the block's results in `vars`.
    fn block(&mut self, label: Label, body: &[Node], vars: &[Var], is_collective: bool) {
        let is_divergent = self.facts.is_divergent(label);
        let initial =
            if is_divergent { self.start_from_arguments(label, vars) } else { Vec::new() };
        let arrived = self.b.var(Kind::Bool);
        let end = self.b.begin_block(is_collective);
        let way = if is_divergent {
            self.skip_to = end;
            Way::SetAside { arrived, initial, is_untouched: true, depth: self.depth }
        } else {
            Way::Branch(end)
        };
        self.targets[label.index()] = Some(Target { vars: vars.to_vec(), way });
        self.depth += 1;
        self.closed_region(body, is_collective);
        self.depth -= 1;
        self.b.end_block(end);
        if is_divergent && self.b.is_reachable() {
            self.b.set(self.mask, self.b.get(arrived));
        }
        self.targets[label.index()] = None;
    }

    /// Starts each var from an argument that is known before the block, if there is one.
    fn start_from_arguments(&mut self, label: Label, vars: &[Var]) -> Vec<Option<Value>> {
        let source = self.source;
        let start = |(place, &var): (usize, &Var)| {
            let mut arguments =
                source[label].edges.iter().map(|&edge| source[edge].arguments[place]);
            let known = arguments
                .rfind(|&a| source[a].op.is_ambient() || self.values[a.index()].is_some())?;
            let value = self.value(known);
            self.b.set(var, value);
            Some(known)
        };
        vars.iter().enumerate().map(start).collect()
    }

    fn jump(&mut self, edge: Edge) {
        let jump = &self.source[edge];
        let arguments: Vec<Value> =
            jump.arguments.iter().map(|&argument| self.value(argument)).collect();
        let mask = self.b.get(self.mask);
        let Target { vars, way } =
            self.targets[jump.label.index()].as_mut().expect("an open block");
        match way {
            Way::Branch(end) => {
                vars.iter().zip(arguments).for_each(|(&var, argument)| self.b.set(var, argument));
                self.b.jump(*end);
            }
            Way::SetAside { arrived, initial, is_untouched, depth } => {
                for (place, (&var, argument)) in vars.iter().zip(arguments).enumerate() {
                    let blended = match initial[place] {
                        Some(initial) if initial == jump.arguments[place] => continue,
                        None if *is_untouched => argument,
                        _ => self.b.select(mask, argument, self.b.get(var)),
                    };
                    self.b.set(var, blended);
                }
                let so_far = self.b.or(self.b.get(*arrived), mask);
                self.b.set(*arrived, so_far);
                *is_untouched = false;
                self.shallowest_exit = self.shallowest_exit.min(*depth);
                self.leave_with_no_lanes();
            }
        }
    }

    fn repeat(&mut self, label: Label, entry: Edge, body: &[Node], is_collective: bool) {
        self.skip_if_empty(is_collective);
        if !self.b.is_reachable() {
            return;
        }
        let vars = self.vars_for(&self.source[label].parameters);
        self.assign(&vars, entry);

        let mut carried = vars.clone();
        walk(body, &mut |node| {
            if let Node::Jump(edge) = *node
                && let Some(target) = &mut self.targets[self.source[edge].label.index()]
                && let Way::SetAside { arrived, is_untouched, .. } = &mut target.way
            {
                *is_untouched = false;
                carried.extend(target.vars.iter().chain([&*arrived, &self.mask]));
            }
        });
        carried.sort_unstable();
        carried.dedup();

        let again = self.b.begin_loop(carried, is_collective);
        for (parameter, &var) in self.source[label].parameters.iter().zip(&vars) {
            self.values[parameter.index()] = Some(self.b.get(var));
        }
        match body.split_last() {
            Some((&Node::Jump(edge), rest)) if self.source[edge].label == label => {
                self.region(rest, is_collective);
                self.skip_if_empty(is_collective);
                if self.b.is_reachable() {
                    self.assign(&vars, edge);
                }
            }
            _ => self.closed_region(body, is_collective),
        }
        self.b.end_loop(again);
    }

    fn assign(&mut self, vars: &[Var], edge: Edge) {
        for (&var, &argument) in vars.iter().zip(&self.source[edge].arguments) {
            let value = self.value(argument);
            self.b.set(var, value);
        }
    }

    fn access(&mut self, access: &Access) {
        let mut location = Location { index: self.value(access.location.index), ..access.location };
        location.memory.picker().into_iter().for_each(|picker| *picker = self.value(*picker));
        let mut spread = 1;
        if location.memory == Memory::Local {
            spread = self.slicing.width;
            location.index = self.interleaved(location.index);
        }
        let mask = self.b.get(self.mask);
        match &access.action {
            Action::Load(items) => {
                let wanted = items.iter().map(|item| {
                    (item.offset * spread, self.value(item.guard), self.source[item.value].kind)
                });
                let wanted: Vec<_> = wanted.collect();
                // A load that is the same in a run of lanes is done whether or not they are active,
                // as is one from a buffer that no lane can leave.
                let is_flat = self.facts.of_load(access).is_flat();
                let is_safe = wanted.iter().all(|it| self.b.kernel.constant(it.1) == Some(1))
                    && matches!(location.memory, Memory::Buffer { writable: false, .. });
                let mask = if is_flat || is_safe { self.b.bool(true) } else { mask };
                for (item, value) in items.iter().zip(self.b.load(location, mask, &wanted)) {
                    self.values[item.value.index()] = Some(value);
                }
            }
            Action::Store(items) => {
                let items = items.iter().map(|item| Item {
                    offset: item.offset * spread,
                    value: self.value(item.value),
                    guard: self.value(item.guard),
                });
                let items = items.collect();
                self.b.store(location, mask, items);
            }
            Action::Atomic(atomic) => {
                let is_contended =
                    [access.location.index, atomic.guard].iter().all(|&v| self.facts.is_uniform(v));
                let guard = self.value(atomic.guard);
                let operands = atomic.operands.iter().map(|&operand| self.value(operand)).collect();
                let lowered = Atomic { guard, operands, ..atomic.clone() };
                let prior = match atomic.op.arithmetic().filter(|_| is_contended && !atomic.wide) {
                    Some(op) => self.batched_atomic(location, lowered, op),
                    None => self.atomic(location, lowered),
                };
                for (old, new) in atomic.prior.iter().zip(prior) {
                    self.values[old.index()] = Some(new);
                }
            }
        }
    }

    /// Where a word of a thread's arrays lies, when each word of all a slice's lanes is together.
    fn interleaved(&mut self, index: Value) -> Value {
        let width = self.slicing.width;
        let mut first = self.b.lane_in(width);
        if self.slicing.has_barriers {
            let thread = self.b.intern(Op::ThreadIndex, &[], Kind::Int);
            let earlier = self.b.int_with(IntOp::AndNot, thread, width - 1);
            let earlier = self.b.int_with(IntOp::Mul, earlier, self.local_words);
            first = self.b.add(first, earlier);
        }
        let row = self.b.int_with(IntOp::Mul, index, width);
        self.b.add(row, first)
    }

    /// `atomic.prior` still names values of the source.
    fn atomic(&mut self, location: Location, atomic: Atomic) -> Values {
        let prior: Values = atomic
            .prior
            .iter()
            .map(|&old| self.b.loaded(self.source[old].kind, Size::Word))
            .collect();
        let action = Action::Atomic(Atomic { prior: prior.clone(), ..atomic });
        self.b.push(Node::Access(Box::new(Access {
            location,
            mask: self.b.get(self.mask),
            action,
        })));
        prior
    }

    /// Combines the lanes' operands first, so that the slice takes one turn at the memory.
    fn batched_atomic(&mut self, location: Location, atomic: Atomic, op: IntOp) -> Values {
        let (mask, width) = (self.b.get(self.mask), self.slicing.width);
        let combine =
            |b: &mut Builder, x: &[Value], y: &[Value]| [b.int(op, x[0], y[0])][..].into();
        let identity = self.b.constant(op.identity(u32::MAX).expect("an associative operation"));
        let step = self.b.kernel.constant(atomic.operands[0]).filter(|_| op == IntOp::Add);
        let operand = if step.is_some() { self.b.constant(1) } else { atomic.operands[0] };
        let operand = [self.b.select(mask, operand, identity)];

        let mut total = self.b.reduce(width, &operand, combine)[0];
        let mut earlier = self.b.exclusive_scan(width, &operand, &[identity], combine)[0];
        if let Some(step) = step {
            earlier = self.b.intern(Op::LikelyConsecutive, &[earlier], Kind::Int);
            [total, earlier] =
                [total, earlier].map(|count| self.b.int_with(IntOp::Mul, count, step));
        }
        let prior =
            self.atomic(location, Atomic { operands: [total][..].into(), once: true, ..atomic });
        prior.iter().map(|&prior| self.b.int(op, prior, earlier)).collect()
    }
}
