//! Follows resources from their bindings to the accesses that use them.
//!
//! In a copy, a resource travels as its number, a `uint`, with the set of those that it may be. An
//! access to a set of one names that binding. Any other picks from an array, by the source's own
//! index if that is at hand, or else by one worked out from the number. Numbers that no access
//! needed are left for pruning.
//!
//! The number of a descriptor has its *home*, which stands for its table, above its index. The set
//! holds that with an index of zero. All other resources have the home zero.

use std::rc::Rc;

use groupshared_ir::{
    BinaryOp, Bits, Builder, Expression, Handle, Place, Resource, ResourceArray, Space, Table,
    Type, Value, Variable,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const INDEX_BITS: u32 = 20;
/// Larger indices travel as this one, which no table reaches.
const LAST_INDEX: u32 = (1 << INDEX_BITS) - 1;
const _: () = assert!(Table::MOST_DESCRIPTORS <= LAST_INDEX);

/// How many tables a program may index.
pub const MOST_TABLES: usize = (u32::MAX >> INDEX_BITS) as usize;

/// The numbers that a resource may have, in ascending order and without zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Choices(Rc<[u32]>);

impl Choices {
    fn of(numbers: impl IntoIterator<Item = u32>) -> Self {
        let mut numbers: Vec<_> = numbers.into_iter().filter(|&number| number != 0).collect();
        numbers.sort();
        numbers.dedup();
        Self(numbers.into())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// In ascending order.
    pub(super) fn homes(&self) -> SmallVec<[u32; 2]> {
        let plain = self.0.partition_point(|&number| number <= LAST_INDEX);
        self.0[plain.saturating_sub(1)..].iter().map(|number| number >> INDEX_BITS).collect()
    }

    /// Says whether that added any.
    pub(super) fn merge(&mut self, other: &Self) -> bool {
        let before = self.len();
        if before == 0 {
            *self = other.clone();
        } else if self != other {
            *self = Self::of(self.0.iter().chain(&*other.0).copied());
        }
        self.len() > before
    }
}

/// The type that a value has in a copy.
pub(super) fn carried(ty: Type) -> Type {
    if ty == Type::RESOURCE { Type::U32 } else { ty }
}

/// What is known of the numbers in one function that are not constant.
#[derive(Default)]
pub(super) struct Numbers {
    pub choices: FxHashMap<Value, Choices>,
    /// The constant table that one was loaded from, and the index.
    entries: FxHashMap<Value, (Handle<Variable>, Value)>,
    /// The index that a descriptor's number was made of.
    indices: FxHashMap<Value, Value>,
}

impl Numbers {
    pub fn choices_of(&self, code: &Builder, number: Value) -> Choices {
        match code.constant_of(number) {
            Some([number, ..]) if number <= LAST_INDEX.into() => Choices::of([number as u32]),
            Some([number, ..]) => Choices::of([number as u32 & !LAST_INDEX]),
            None => self.choices.get(&number).cloned().unwrap_or_default(),
        }
    }
}

/// What a variable may hold, anywhere in the program.
#[derive(Default)]
struct Contents {
    choices: Choices,
    is_read: bool,
}

#[derive(Default)]
pub(super) struct Resources {
    /// By the source's variable. This and the tables outlast a restart.
    contents: FxHashMap<Handle<Variable>, Contents>,
    /// The number of each home's table, from home 1.
    tables: Vec<u32>,
    /// A variable got another resource after it had been read.
    pub is_stale: bool,
    of_tables: FxHashMap<Handle<Variable>, Option<Handle<ResourceArray>>>,
    /// With the table from number to index, unless the numbers are consecutive.
    of_choices: FxHashMap<Choices, (Handle<ResourceArray>, Option<Handle<Variable>>)>,
}

impl Resources {
    pub fn restarted(mut self) -> Self {
        self.contents.values_mut().for_each(|contents| contents.is_read = false);
        Self { contents: self.contents, tables: self.tables, ..Self::default() }
    }

    pub fn write(&mut self, original: Handle<Variable>, choices: &Choices) {
        let contents = self.contents.entry(original).or_default();
        self.is_stale |= contents.choices.merge(choices) && contents.is_read;
    }

    pub fn read(&mut self, original: Handle<Variable>, copy: &Variable) -> Choices {
        let contents = self.contents.entry(original).or_insert_with(|| match &copy.space {
            Space::Constant(table) => {
                Contents { choices: Choices::of(table.iter().map(|&it| it as u32)), is_read: false }
            }
            _ => Contents::default(),
        });
        contents.is_read = true;
        contents.choices.clone()
    }

    /// Notes that `number` was loaded from a place in the copy of `original`.
    pub fn loaded(
        &mut self,
        code: &Builder,
        numbers: &mut Numbers,
        number: Value,
        original: Handle<Variable>,
    ) {
        let Expression::Load(Place { variable, indices, .. }) = code.expression_of(number) else {
            return;
        };
        numbers.choices.insert(number, self.read(original, &code.variables[*variable]));
        if let [index] = indices[..] {
            numbers.entries.insert(number, (*variable, index));
        }
    }

    /// The number of the descriptor at an index of the table with a number.
    pub fn descriptor(
        &mut self,
        code: &mut Builder,
        numbers: &mut Numbers,
        table: Value,
        index: Value,
    ) -> Value {
        let tables = numbers.choices_of(code, table);
        let (mut first, mut choices) = (None, Vec::new());
        for &candidate in tables.0.iter() {
            let position =
                self.tables.iter().position(|&it| it == candidate).unwrap_or_else(|| {
                    self.tables.push(candidate);
                    self.tables.len() - 1
                });
            let number = (position as u32 + 1) << INDEX_BITS;
            choices.push(number);
            let number = code.uint(number);
            first = Some(first.map_or(number, |other| {
                let is_it = code.binary_bits(BinaryOp::Equal, table, candidate.into());
                code.select(is_it, number, other)
            }));
        }
        let Some(first) = first else { return code.uint(0) };
        let capped = code.binary_bits(BinaryOp::Min, index, LAST_INDEX.into());
        let number = code.binary(BinaryOp::Or, first, capped);
        numbers.choices.insert(number, Choices::of(choices));
        numbers.indices.insert(number, index);
        number
    }

    pub fn has_home(code: &mut Builder, number: Value, home: u32) -> Value {
        let own = code.binary_bits(BinaryOp::ShiftRight, number, INDEX_BITS.into());
        code.binary_bits(BinaryOp::Equal, own, home.into())
    }

    /// The operand for an access where a number has this home. It is a constant zero if the number
    /// can be that of no resource.
    pub fn resolve(
        &mut self,
        code: &mut Builder,
        numbers: &Numbers,
        number: Value,
        home: u32,
    ) -> Value {
        if home > 0 {
            let table = code.uniform_bits(Type::RESOURCE, self.tables[home as usize - 1].into());
            let index = numbers.indices.get(&number).copied();
            let index =
                index.unwrap_or_else(|| code.binary_bits(BinaryOp::And, number, LAST_INDEX.into()));
            return code.emit(Type::RESOURCE, Expression::Descriptor { table, index });
        }
        let mut choices = numbers.choices_of(code, number);
        if choices.0.last() > Some(&LAST_INDEX) {
            choices = Choices::of(choices.0.iter().copied().filter(|&it| it <= LAST_INDEX));
        }
        if choices.len() < 2 {
            return code.uniform_bits(Type::RESOURCE, choices.0.first().map_or(0, |&it| it.into()));
        }
        let entry = numbers.entries.get(&number);
        let declared = entry.and_then(|&(table, index)| Some((self.array_of(code, table)?, index)));
        let (array, index) = declared.unwrap_or_else(|| self.choose(code, choices, number));
        code.emit(Type::RESOURCE, Expression::Element { array, index })
    }

    /// The array that a variable is, if it is a constant table with a resource in every entry.
    fn array_of(
        &mut self,
        code: &mut Builder,
        table: Handle<Variable>,
    ) -> Option<Handle<ResourceArray>> {
        *self.of_tables.entry(table).or_insert_with(|| {
            let Variable { name, space: Space::Constant(numbers), .. } = &code.variables[table]
            else {
                return None;
            };
            let elements =
                numbers.iter().map(|&it| Resource::numbered(it)).collect::<Option<_>>()?;
            Some(code.resource_arrays.push(ResourceArray { name: name.clone(), elements }))
        })
    }

    fn choose(
        &mut self,
        code: &mut Builder,
        choices: Choices,
        number: Value,
    ) -> (Handle<ResourceArray>, Value) {
        let numbers = choices.0.clone();
        let (first, span) = (numbers[0], numbers[numbers.len() - 1] - numbers[0] + 1);
        // A few are told apart by comparing, as a table could be as long as the list of resources.
        let is_few = numbers.len() <= 8;
        let is_run = span as usize == numbers.len();
        let (array, table) = *self.of_choices.entry(choices).or_insert_with(|| {
            let elements = numbers.iter().filter_map(|&it| Resource::numbered(it.into())).collect();
            let index_of = |number| numbers.binary_search(&number).map_or(u32::MAX, |it| it as u32);
            let table = (!is_run && !is_few).then(|| {
                code.variables.push(Variable::table((first..=first + span).map(index_of)))
            });
            code.work += u64::from(table.map_or(0, |_| span)) / 4;
            (code.resource_arrays.push(ResourceArray { name: String::new(), elements }), table)
        });
        let offset = code.binary_bits(BinaryOp::Subtract, number, first.into());
        let index = match table {
            Some(table) => {
                let offset = code.binary_bits(BinaryOp::Min, offset, span.into());
                code.look_up(table, offset)
            }
            None if is_run => offset,
            None => (0..).zip(&*numbers).fold(code.uint(u32::MAX), |other, (index, &candidate)| {
                let is_it = code.binary_bits(BinaryOp::Equal, number, Bits::from(candidate));
                let index = code.uint(index);
                code.select(is_it, index, other)
            }),
        };
        (array, index)
    }
}
