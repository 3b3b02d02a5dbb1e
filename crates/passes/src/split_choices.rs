//! Turns each access through an array of resources into a switch over the classes of its elements.
//!
//! A device says which resources one piece of its code can serve, by giving them the same class.
//! Before, an [`Element`](Expression::Element) may pick any resource of its array, or none.
//! Afterwards every array has two or more elements, all of one class, and is indexed only within
//! its range. Where each resource is a class of its own, no array is left.

use std::hash::Hash;
use std::mem;
use std::rc::Rc;

use groupshared_ir::{
    BinaryOp, Builder, Case, Expression, Handle, Module, Place, Resource, ResourceArray,
    StatementKind, Type, Value, Variable, rewrite,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::fold;

/// The most cases, in all, that a module may come to.
const MOST_CASES: usize = 1 << 18;

#[derive(Debug, thiserror::Error)]
#[error("the shader chooses among resources in more than {MOST_CASES} ways, over all its accesses")]
pub struct TooManyChoices;

/// After a failure the module is of no use.
pub fn split_choices<C: Eq + Hash>(
    module: &mut Module,
    class_of: impl Fn(Handle<Resource>) -> C,
) -> Result<(), TooManyChoices> {
    if module.resource_arrays.is_empty() {
        return Ok(());
    }
    let mut code = Builder::new(fold);
    code.variables = mem::take(&mut module.variables);
    let arrays = mem::take(&mut module.resource_arrays).into_iter();
    let partitions = arrays.map(|array| Partition::of(array, &class_of, &mut code)).collect();
    let mut splitter = Splitter { code, partitions, picks: FxHashMap::default(), cases: 0 };
    for function in module.functions.as_mut_slice() {
        splitter.picks.clear();
        rewrite(&mut splitter, function, Splitter::statement);
    }
    (module.variables, module.resource_arrays) =
        (splitter.code.variables, splitter.code.resource_arrays);
    if splitter.cases > MOST_CASES { Err(TooManyChoices) } else { Ok(()) }
}

/// The elements of one array, by class.
struct Partition {
    length: u32,
    classes: Vec<Class>,
    /// By index, the number of its class and its place within that. Absent where that is the index
    /// itself, or there is only one.
    class_table: Option<Handle<Variable>>,
    place_table: Option<Handle<Variable>>,
}

enum Class {
    One(Handle<Resource>),
    Several(Handle<ResourceArray>),
}

impl Partition {
    fn of<C: Eq + Hash>(
        array: ResourceArray,
        class_of: impl Fn(Handle<Resource>) -> C,
        code: &mut Builder,
    ) -> Rc<Self> {
        let (mut numbers, mut members) = (FxHashMap::default(), Vec::<Vec<_>>::new());
        let (classes, places): (Vec<u32>, Vec<u32>) = (array.elements.iter())
            .map(|&element| {
                let number = *numbers.entry(class_of(element)).or_insert_with(|| {
                    members.push(Vec::new());
                    members.len() - 1
                });
                members[number].push(element);
                (number as u32, members[number].len() as u32 - 1)
            })
            .unzip();
        let needs_tables = 1 < members.len() && members.len() < classes.len();
        let length = classes.len() as u32;
        let [class_table, place_table] = [classes, places]
            .map(|it| needs_tables.then(|| code.variables.push(Variable::table(it))));
        let classes = members.into_iter().map(|elements| match elements[..] {
            [sole] => Class::One(sole),
            _ => Class::Several(
                code.resource_arrays.push(ResourceArray { name: array.name.clone(), elements }),
            ),
        });
        Rc::new(Self { length, classes: classes.collect(), class_table, place_table })
    }
}

struct Splitter {
    code: Builder,
    partitions: Vec<Rc<Partition>>,
    /// The array of each value that was an element, and is now its index.
    picks: FxHashMap<Value, Rc<Partition>>,
    cases: usize,
}

impl AsMut<Builder> for Splitter {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.code
    }
}

impl Splitter {
    fn statement(&mut self, kind: StatementKind) {
        let mut resources = SmallVec::<[Value; 2]>::new();
        let StatementKind::Let(value) = kind else {
            kind.for_each_resource(|resource| resources.push(resource));
            if !resources.iter().any(|resource| self.picks.contains_key(resource)) {
                return self.code.push(kind);
            }
            return self.for_each_choice(&resources, &[], &mut |code, chosen| {
                let mut store = kind.clone();
                store.for_each_resource_mut(|resource| *resource = chosen[0]);
                code.push(store);
            });
        };
        let definition = &mut self.code.draft.values[value];
        definition.expression.for_each_resource(|resource| resources.push(resource));
        if let Expression::Element { array, index } = definition.expression {
            definition.ty = Type::U32;
            definition.expression = Expression::Swizzle { value: index, pattern: [0; 4] };
            self.picks.insert(value, self.partitions[array.index()].clone());
        } else if resources.iter().any(|resource| self.picks.contains_key(resource)) {
            let carrier = self.carry(value, &resources);
            self.code.draft.values[value].expression = Expression::Load(carrier);
        }
        self.code.push(kind);
    }

    /// Computes a value in each case, and returns where it is left.
    fn carry(&mut self, value: Value, resources: &[Value]) -> Place {
        let definition = self.code.draft.values[value].clone();
        let (carrier, zero) =
            (self.code.temporary(definition.ty), self.code.uniform_bits(definition.ty, 0));
        self.code.store(carrier.clone(), zero);
        self.for_each_choice(resources, &[], &mut |code, chosen| {
            let result = code.emit(definition.ty, definition.expression.with_resources(chosen));
            code.store(carrier.clone(), result);
        });
        carrier
    }

    /// Emits an access for each combination of classes that the resources may have.
    fn for_each_choice(
        &mut self,
        resources: &[Value],
        chosen: &[Value],
        access: &mut dyn FnMut(&mut Builder, &[Value]),
    ) {
        let Some((&index, others)) = resources.split_first() else {
            return access(&mut self.code, chosen);
        };
        let Some(partition) = self.picks.get(&index).cloned() else {
            return self.for_each_choice(others, &[chosen, &[index]].concat(), access);
        };
        self.cases += partition.classes.len();
        if self.cases > MOST_CASES {
            return;
        }
        let enclosing = self.code.open();
        let [class, place] = [partition.class_table, partition.place_table]
            .map(|table| table.map_or(index, |table| self.code.look_up(table, index)));
        let mut cases = Vec::new();
        for (number, class) in (0..).zip(&partition.classes) {
            let outer = self.code.open();
            let resource = match *class {
                Class::One(resource) => self.code.binding(resource),
                Class::Several(array) => {
                    self.code.emit(Type::RESOURCE, Expression::Element { array, index: place })
                }
            };
            self.for_each_choice(others, &[chosen, &[resource]].concat(), access);
            let body = self.code.close(outer);
            cases.push(Case {
                values: vec![number],
                is_default: false,
                body,
                falls_through: false,
            });
        }
        match &mut cases[..] {
            [sole] => self.code.append(mem::take(&mut sole.body)),
            _ => self.code.push(StatementKind::Switch { selector: class, cases }),
        }
        let accept = self.code.close(enclosing);
        let condition = self.code.binary_bits(BinaryOp::Less, index, partition.length.into());
        self.code.push(StatementKind::If { condition, accept, reject: Vec::new() });
    }
}
