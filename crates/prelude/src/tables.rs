//! Turns each access through a table into a look-up in its [directory](crate::Directory), and a
//! branch for each class of descriptor that the table holds.
//!
//! Afterwards a [`Descriptor`](Expression::Descriptor) is of a [`Member`], and its index is the offset
//! of a record: in every lane, one of that class or the one for no descriptor.
//!
//! A class is one treatment if the code stays small that way. Otherwise it is a whole family, and its
//! routines read the rest from the record.

use std::mem;

use groupshared_backend::{Roles, unit_of};
use groupshared_ir::{
    Address, Arena, BinaryOp, Block, Builder, Expression, Handle, LoopHint, Module, RegisterClass,
    Resource, ResourceKind, Scalar, StatementKind, Type, Value, WaveOp, rewrite, walk,
};
use groupshared_passes::fold;
use smallvec::SmallVec;

use crate::traits::{ONE_MIP, Traits};
use crate::{Key, TableKey, Treatment, parameters};

/// The copies of sampling routines that a kernel may come to, unless each sample has only a few.
const MOST_COPIES: usize = 96;
const FEW_COPIES: usize = 4;

/// The descriptors of one class in a table, as a resource of the expanded module.
#[derive(Clone, Copy)]
pub struct Member {
    pub resource: Handle<Resource>,
    /// The resource that the shader declares.
    pub table: Handle<Resource>,
    pub directory: Handle<Resource>,
    /// That of one of them. The others are of the same family.
    pub treatment: Treatment,
    pub(crate) traits: Traits,
}

impl Member {
    /// The one of a module's members that a resource is. They are its last resources, in order.
    pub fn among(members: &[Self], resource: Handle<Resource>) -> Option<&Self> {
        members.get(resource.index().checked_sub(members.first()?.resource.index())?)
    }
}

#[derive(Clone, Copy)]
struct Class {
    treatment: Treatment,
    traits: Traits,
    /// A record is of the class if its traits have `wanted` under `mask`.
    mask: u64,
    wanted: u64,
}

/// One resource of an access.
enum Operand {
    Plain(Value),
    Found { table: Handle<Resource>, record: Value, head: Value, suits: Value, classes: Vec<Class> },
}

/// The parameters are the last of the module's resources. Directories and members come after them.
pub(crate) fn expand(module: &mut Module, key: &Key) -> Vec<Member> {
    let parameters = Handle::new(module.resources.len() - 1);
    let allowance = FEW_COPIES.max(MOST_COPIES / count_samples(module).max(1));
    let shares = key.shares(module).map(|share| share.start as u32).collect();
    for _ in 0..key.directory_count() {
        module.resources.push(parameters::hidden("$Descriptors", ResourceKind::Raw));
    }
    let mut code = Builder::new(fold);
    code.variables = mem::take(&mut module.variables);
    code.resource_arrays = mem::take(&mut module.resource_arrays);
    let (resources, members) = (mem::take(&mut module.resources), Vec::new());
    let mut pass = Pass { code, key, resources, members, parameters, shares, allowance };
    for function in module.functions.as_mut_slice() {
        let is_old =
            |&it: &Value| matches!(function.values[it].expression, Expression::Descriptor { .. });
        let old: Vec<_> = function.values.handles().filter(is_old).collect();
        if !old.is_empty() {
            rewrite(&mut pass, function, Pass::statement);
        }
        for unused in old {
            function.values[unused].ty = Type::U32;
            function.values[unused].expression = Expression::Constant([0; 4]);
        }
    }
    (module.variables, module.resource_arrays) = (pass.code.variables, pass.code.resource_arrays);
    module.resources = pass.resources;
    pass.members
}

/// Those through tables, once every call is inlined.
fn count_samples(module: &Module) -> usize {
    let mut counts = Vec::<usize>::new();
    for function in module.functions.as_slice() {
        let is_descriptor =
            |it: Value| matches!(function.values[it].expression, Expression::Descriptor { .. });
        let mut count = 0usize;
        walk(&function.body, &mut |statement| match statement.kind {
            StatementKind::Call { function, .. } => {
                count = count.saturating_add(counts[function.index()])
            }
            StatementKind::Let(value) => {
                if let Expression::Sample(sample) = &function.values[value].expression {
                    count +=
                        usize::from(is_descriptor(sample.texture) || is_descriptor(sample.sampler));
                }
            }
            _ => {}
        });
        counts.push(count.min(MOST_COPIES));
    }
    counts[module.entry.index()]
}

struct Pass<'a> {
    code: Builder,
    key: &'a Key,
    resources: Arena<Resource>,
    members: Vec<Member>,
    parameters: Handle<Resource>,
    shares: Vec<u32>,
    /// The most copies of one access.
    allowance: usize,
}

impl AsMut<Builder> for Pass<'_> {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.code
    }
}

impl Pass<'_> {
    fn statement(&mut self, kind: StatementKind) {
        let mut operands = SmallVec::<[Value; 2]>::new();
        match kind {
            StatementKind::Let(value) => {
                self.code.expression_of(value).for_each_resource(|it| operands.push(it))
            }
            _ => kind.for_each_resource(|it| operands.push(it)),
        }
        if operands.iter().all(|&it| self.descriptor(it).is_none()) {
            return self.code.push(kind);
        }
        let StatementKind::Let(value) = kind else {
            return self.in_turns(&operands, |this, indices| {
                let found = this.find_all(&operands, indices, None, Roles(0));
                this.for_each_class(&found, &[], &mut |code, resources| {
                    let mut store = kind.clone();
                    store.for_each_resource_mut(|resource| *resource = resources[0]);
                    code.push(store);
                });
            });
        };
        let (ty, access) = (self.code.type_of(value), self.code.expression_of(value).clone());
        let (carrier, zero) = (self.code.temporary(ty), self.code.uniform_bits(ty, 0));
        self.code.store(carrier.clone(), zero);
        self.in_turns(&operands, |this, indices| {
            let found = this.find_all(
                &operands,
                indices,
                Some(&access),
                Roles::needed_for(&access, ty.scalar),
            );
            let only_reads =
                !matches!(access, Expression::Atomic { .. } | Expression::Counter { .. });
            if only_reads && found.iter().all(|it| it.classes() == 1) {
                // With no branch, reads that stand together share work.
                let (resources, conditions): (Vec<_>, Vec<_>) =
                    found.iter().map(|it| this.pick(it, 0)).unzip();
                let result = this.code.emit(ty, access.with_resources(&resources));
                let select = |result, condition| this.code.select(condition, result, zero);
                let result = conditions.into_iter().flatten().fold(result, select);
                return this.code.store(carrier.clone(), result);
            }
            this.for_each_class(&found, &[], &mut |code, resources| {
                let result = code.emit(ty, access.with_resources(resources));
                code.store(carrier.clone(), result);
            });
        });
        self.code.draft.values[value].expression = Expression::Load(carrier);
        self.code.push(kind);
    }

    fn descriptor(&self, operand: Value) -> Option<(Handle<Resource>, Value)> {
        let &Expression::Descriptor { table, index } = self.code.expression_of(operand) else {
            return None;
        };
        Some((Resource::numbered(self.code.constant_of(table)?[0])?, index))
    }

    /// Gives `access` the index of each operand that has one. If the key asks for it, those are the
    /// same in all lanes: a loop serves the lanes that agree with one of them, until none is left.
    fn in_turns(&mut self, operands: &[Value], access: impl FnOnce(&mut Self, &[Value])) {
        let indices: Vec<_> =
            operands.iter().filter_map(|&it| Some(self.descriptor(it)?.1)).collect();
        if !self.key.takes_turns {
            return access(self, &indices);
        }
        let (around_loop, code) = (self.code.open(), &mut self.code);
        let read = |&index: &Value| code.emit(Type::U32, Expression::Wave(WaveOp::ReadAny(index)));
        let served: Vec<_> = indices.iter().map(read).collect();
        let mut condition = code.uniform_bits(Type::BOOL, 1);
        for (&own, &served) in indices.iter().zip(&served) {
            let is_same = code.binary(BinaryOp::Equal, own, served);
            condition = code.binary(BinaryOp::And, condition, is_same);
        }
        self.when(condition, |this| {
            access(this, &served);
            this.code.push(StatementKind::Break);
        });
        let body = self.code.close(around_loop);
        self.code.push(StatementKind::Loop {
            body,
            continuing: Block::new(),
            hint: LoopHint::Keep,
        });
    }

    fn when(&mut self, condition: Value, build: impl FnOnce(&mut Self)) {
        let enclosing = self.code.open();
        build(self);
        let accept = self.code.close(enclosing);
        self.code.push(StatementKind::If { condition, accept, reject: Block::new() });
    }

    fn table_key(&self, table: Handle<Resource>) -> &TableKey {
        let mut tables = self.key.tables.iter();
        tables.find(|it| it.resource == table.index()).expect("the key has each table")
    }

    fn directory(&self, table: Handle<Resource>) -> Handle<Resource> {
        Handle::new(self.parameters.index() + 1 + self.table_key(table).directory)
    }

    /// `access` is absent for a store.
    fn find_all(
        &mut self,
        operands: &[Value],
        indices: &[Value],
        access: Option<&Expression>,
        needed: Roles,
    ) -> Vec<Operand> {
        let is_sample = matches!(access, Some(Expression::Sample(_)));
        let asks_size =
            matches!(access, Some(Expression::TextureSize { .. } | Expression::BufferLength(_)));
        let (mut indices, mut room) =
            (indices.iter(), if is_sample { self.allowance } else { 2 * FEW_COPIES });
        let find = |&operand: &Value| {
            let Some((table, _)) = self.descriptor(operand) else { return Operand::Plain(operand) };
            let (declared, members) = (&self.resources[table], &self.table_key(table).members);
            let is_exact = |it: &Treatment| {
                !asks_size && (is_sample || !matches!(it, Treatment::NativeTexture { .. }))
            };
            let mut classes = classify(declared, members, is_exact);
            if classes.len() > room {
                classes = classify(declared, members, |_| false);
            }
            room = (room / classes.len().max(1)).max(1);
            let index = *indices.next().expect("each descriptor has an index");
            self.find(table, index, needed, classes)
        };
        operands.iter().map(find).collect()
    }

    fn find(
        &mut self,
        table: Handle<Resource>,
        index: Value,
        needed: Roles,
        classes: Vec<Class>,
    ) -> Operand {
        let (directory, declared) = (self.directory(table), &self.resources[table]);
        let (needed, unit) = (needed | Roles::needed_by(declared), unit_of(declared));
        let code = &mut self.code;
        let window = load(code, self.parameters, None, self.shares[table.index()], 2);
        let [list, length] = [0, 1].map(|component| code.extract(window, component));
        let is_listed = code.binary(BinaryOp::Less, index, length);
        let place = code.binary_bits(BinaryOp::Multiply, index, 4);
        let (place, none) = (code.binary(BinaryOp::Add, list, place), code.uint(0));
        let place = code.select(is_listed, place, none);
        let address = Address {
            resource: code.binding(directory),
            element: None,
            offset: Some(place),
            constant: 0,
            alignment: 4,
        };
        let record = code.emit(Type::U32, Expression::BufferLoad(address));

        let head = load(code, directory, Some(record), 0, 4);
        let mut suits = has_bits(code, head, 0, needed.0, needed.0);
        if unit > 1 {
            let size = code.extract(head, 1);
            let rest = code.binary_bits(BinaryOp::Remainder, size, unit as u64);
            let is_whole = code.binary_bits(BinaryOp::Equal, rest, 0);
            suits = code.binary(BinaryOp::And, suits, is_whole);
        }
        Operand::Found { table, record, head, suits, classes }
    }

    /// An operand as one of its classes, and whether it is of that class, unless it is no descriptor.
    fn pick(&mut self, operand: &Operand, class: usize) -> (Value, Option<Value>) {
        let (table, record, head, mut is_it, classes) = match *operand {
            Operand::Plain(resource) => return (resource, None),
            Operand::Found { table, record, head, suits, ref classes } => {
                (table, record, head, suits, classes)
            }
        };
        let (Class { mask, wanted, .. }, member) =
            (classes[class], self.member(table, classes[class]));
        let code = &mut self.code;
        // What suits the declaration is of some class.
        for (word, shift) in [(2, 0), (3, 32)].into_iter().filter(|_| classes.len() > 1) {
            let matches =
                has_bits(code, head, word, (mask >> shift) as u32, (wanted >> shift) as u32);
            is_it = code.binary(BinaryOp::And, is_it, matches);
        }
        // A device may load through a resource ahead of the branch that guards it.
        let (table, none) = (code.binding(member), code.uint(0));
        let index = code.select(is_it, record, none);
        (code.emit(Type::RESOURCE, Expression::Descriptor { table, index }), Some(is_it))
    }

    fn for_each_class(
        &mut self,
        operands: &[Operand],
        picked: &[Value],
        access: &mut dyn FnMut(&mut Builder, &[Value]),
    ) {
        let Some((operand, others)) = operands.split_first() else {
            return access(&mut self.code, picked);
        };
        for class in 0..operand.classes() {
            let (resource, is_it) = self.pick(operand, class);
            let mut go_on = |this: &mut Self| {
                this.for_each_class(others, &[picked, &[resource]].concat(), access)
            };
            match is_it {
                Some(is_it) => self.when(is_it, go_on),
                None => go_on(self),
            }
        }
    }

    fn member(
        &mut self,
        table: Handle<Resource>,
        Class { treatment, traits, .. }: Class,
    ) -> Handle<Resource> {
        let is_it =
            |it: &&Member| (it.table, it.treatment, it.traits) == (table, treatment, traits);
        if let Some(known) = self.members.iter().find(is_it) {
            return known.resource;
        }
        let mut declared = self.resources[table].clone();
        // Its view may be of any size.
        if let ResourceKind::Constants { .. } = declared.kind {
            (declared.kind, declared.register.class) =
                (ResourceKind::Raw, RegisterClass::ShaderResource);
        }
        let (resource, directory) = (self.resources.push(declared), self.directory(table));
        self.members.push(Member { resource, table, directory, treatment, traits });
        resource
    }
}

impl Operand {
    fn classes(&self) -> usize {
        if let Self::Found { classes, .. } = self { classes.len() } else { 1 }
    }
}

/// Gathers treatments into families, except for those that are to have a class each.
fn classify(
    declared: &Resource,
    members: &[Treatment],
    is_exact: impl Fn(&Treatment) -> bool,
) -> Vec<Class> {
    let mut classes = Vec::<Class>::new();
    for &held in members {
        let treatment = held.seen_as(declared);
        let mask = match is_exact(&held) {
            true if declared.is_writable() => !ONE_MIP.mask(),
            true => u64::MAX,
            false => Traits::FAMILY,
        };
        let (traits, wanted) = (Traits::of(treatment), Traits::of(held).bits & mask);
        match classes.iter_mut().find(|class| (class.mask, class.wanted) == (mask, wanted)) {
            Some(class) => class.traits = class.traits.meet(traits),
            None => classes.push(Class { treatment, traits, mask, wanted }),
        }
    }
    classes
}

/// Words of a row of a constant or raw buffer.
pub(crate) fn load(
    code: &mut Builder,
    buffer: Handle<Resource>,
    offset: Option<Value>,
    constant: u32,
    words: u8,
) -> Value {
    let address =
        Address { resource: code.binding(buffer), element: None, offset, constant, alignment: 16 };
    code.emit(Type::new(Scalar::U32, words), Expression::BufferLoad(address))
}

fn has_bits(code: &mut Builder, words: Value, word: u8, mask: u32, wanted: u32) -> Value {
    let word = code.extract(words, word);
    let masked = code.binary_bits(BinaryOp::And, word, mask.into());
    code.binary_bits(BinaryOp::Equal, masked, wanted.into())
}
