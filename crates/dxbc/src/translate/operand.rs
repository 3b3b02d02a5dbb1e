//! Reads and writes operands.

use groupshared_ir::{
    Address, BinaryOp, Builtin, Expression, Place, RegisterClass, Resource, ResourceArray, Scalar,
    Space, StatementKind, Type, UnaryOp, Value, Variable,
};

use super::declarations::MemoryName;
use super::{Lanes, Translator};
use crate::fault::Result;
use crate::limits;
use crate::opcode::Kind;
use crate::program::{File, Index, Operand, components_of};

/// The stretches of consecutive components in a mask: the first of each, and how many.
fn runs(mut mask: u8) -> impl Iterator<Item = (u8, u8)> {
    std::iter::from_fn(move || {
        let first = (mask != 0).then(|| mask.trailing_zeros() as u8)?;
        let count = (mask >> first).trailing_ones() as u8;
        mask &= u8::MAX << (first + count);
        Some((first, count))
    })
}

/// What `fetch` gives for the components that the lanes of `mask` select, by lane.
pub fn swizzled(
    operand: &Operand,
    mask: u8,
    fetch: impl FnOnce(u8) -> Result<Lanes>,
) -> Result<Lanes> {
    let pattern = operand.swizzle();
    let words = fetch(components_of(mask).fold(0, |wanted, lane| wanted | 1 << pattern[lane]))?;
    Ok(std::array::from_fn(|lane| {
        words[usize::from(pattern[lane])].filter(|_| mask >> lane & 1 != 0)
    }))
}

impl<'a> Translator<'a> {
    /// The lanes of `mask`, as `uint`s and without modifiers.
    pub(super) fn words(&mut self, operand: &Operand, mask: u8) -> Result<Lanes> {
        if let File::Immediate(words) | File::ImmediateDoubles(words) = operand.file {
            return Ok(std::array::from_fn(|lane| {
                (mask >> lane & 1 != 0).then(|| self.code.uint(words[lane]))
            }));
        }
        swizzled(operand, mask, |wanted| match operand.file {
            File::Temporary => {
                let mut words = Lanes::default();
                for component in components_of(wanted) {
                    let place = self.temporary(operand.number(), component)?;
                    words[component] = Some(self.code.load(place));
                }
                Ok(words)
            }
            File::Input(builtin) => {
                let components = if builtin == Builtin::GroupIndex { 1 } else { 3 };
                let ty = Type::new(Scalar::U32, components);
                let id = self.code.emit(ty, Expression::Builtin(builtin));
                Ok([0, 1, 2, 3].map(|axis| {
                    (wanted >> axis & 1 != 0)
                        .then(|| self.code.extract(id, axis.min(components - 1)))
                }))
            }
            _ => self.row(operand).map(|row| self.load_words(row, wanted)),
        })
    }

    /// The lanes of `mask`, as scalars of a kind of 32 bits and with their modifiers.
    pub(super) fn read(&mut self, operand: &Operand, kind: Kind, mask: u8) -> Result<Lanes> {
        let words = self.words(operand, mask)?;
        Ok(words.map(|word| word.map(|word| self.interpret(word, operand, kind))))
    }

    pub(super) fn scalar(&mut self, operand: &Operand, kind: Kind) -> Result<Value> {
        self.vector(operand, kind, 1)
    }

    /// The first lanes, as one value.
    pub(super) fn vector(&mut self, operand: &Operand, kind: Kind, count: u8) -> Result<Value> {
        let lanes = self.read(operand, kind, (1 << count) - 1)?;
        Ok(self.code.compose(&lanes.into_iter().flatten().collect::<Vec<_>>()))
    }

    /// The first or the second double of an operand.
    pub(super) fn double(&mut self, operand: &Operand, which: usize) -> Result<Value> {
        let words = self.words(operand, 3 << (2 * which))?;
        let [low, high] = [0, 1].map(|half| {
            self.code.convert(words[2 * which + half].expect("it was asked for"), Scalar::U64)
        });
        let high = self.code.binary_bits(BinaryOp::ShiftLeft, high, 32);
        let bits = self.code.binary(BinaryOp::Or, low, high);
        Ok(self.interpret(bits, operand, Kind::Double))
    }

    fn interpret(&mut self, bits: Value, operand: &Operand, kind: Kind) -> Value {
        let is_modified = operand.negate || operand.absolute;
        let (scalar, modified_as) = match kind {
            Kind::Float => (Scalar::F32, Scalar::F32),
            Kind::Double => (Scalar::F64, Scalar::F64),
            Kind::Signed => (Scalar::I32, Scalar::I32),
            Kind::Unsigned if operand.absolute => (Scalar::U32, Scalar::I32),
            Kind::Bits if is_modified => (Scalar::U32, Scalar::F32),
            Kind::Unsigned | Kind::Bits | Kind::Reference => (Scalar::U32, Scalar::U32),
        };
        let mut value = self.code.bitcast(bits, modified_as);
        for (op, applies) in [(UnaryOp::Abs, operand.absolute), (UnaryOp::Negate, operand.negate)] {
            value = if applies { self.code.unary(op, value) } else { value };
        }
        self.code.bitcast(value, scalar)
    }

    /// Stores the lanes that the operand's mask holds. Each is a 32-bit scalar, or a bool, of which
    /// a register holds all ones or zero.
    pub(super) fn write(&mut self, operand: &Operand, lanes: Lanes) -> Result {
        let mask = operand.mask();
        let words: Lanes = std::array::from_fn(|lane| {
            lanes[lane].filter(|_| mask >> lane & 1 != 0).map(|value| self.as_word(value))
        });
        match operand.file {
            File::Null => {}
            File::Temporary => {
                for (component, word) in words.into_iter().enumerate() {
                    let Some(word) = word else { continue };
                    let place = self.temporary(operand.number(), component)?;
                    self.code.store(place, word);
                }
            }
            File::Indexable => self.row(operand).map(|row| self.store_words(row, words))?,
            _ => return Err(fault!(self.offset, "only a temporary register can take a result")),
        }
        Ok(())
    }

    fn as_word(&mut self, value: Value) -> Value {
        if self.code.type_of(value) != Type::BOOL {
            return self.code.bitcast(value, Scalar::U32);
        }
        let [ones, zero] = [u32::MAX, 0].map(|bits| self.code.uint(bits));
        self.code.select(value, ones, zero)
    }

    fn temporary(&mut self, number: u32, component: usize) -> Result<Place> {
        ensure!(number < self.storage.temporaries, self.offset, "r{number} is not declared");
        let variable = self.temporaries.entry((number, component)).or_insert_with(|| {
            let name = format!("r{number}.{}", ['x', 'y', 'z', 'w'][component]);
            let variable = Variable::temporary(Type::U32, Vec::new(), Space::Local, self.code.span);
            self.code.variables.push(Variable { name, ..variable })
        });
        Ok((*variable).into())
    }

    fn index(&mut self, index: &Index) -> Result<Value> {
        let Some(register) = &index.register else { return Ok(self.code.uint(index.constant)) };
        let relative = self.scalar(register, Kind::Unsigned)?;
        Ok(self.code.binary_bits(BinaryOp::Add, relative, index.constant.into()))
    }

    /// Where the four words of an indexed register are.
    fn row(&mut self, operand: &Operand) -> Result<Address> {
        let (name, index) = match (operand.file, operand.indices.last()) {
            (File::Indexable, Some(row)) => (MemoryName::Indexable(operand.number()), row),
            (File::ImmediateConstants, Some(row)) => (MemoryName::ImmediateConstants, row),
            (File::Resource(RegisterClass::Constants), Some(row)) => {
                let (resource, row) = (self.resource(operand)?.0, self.index(row)?);
                return Ok(self.constant_row(resource, row));
            }
            _ => return Err(fault!(self.offset, "an operand has no value, where one is needed")),
        };
        let resource = self.code.binding(self.storage.find(name, self.offset)?.0);
        let element = Some(self.index(index)?);
        Ok(Address { resource, element, offset: None, constant: 0, alignment: 16 })
    }

    pub(super) fn constant_row(&mut self, resource: Value, row: Value) -> Address {
        // The first row that no view has, so that the offset cannot wrap round to one that it has.
        let row = self.code.binary_bits(BinaryOp::Min, row, limits::CONSTANT_ROWS.into());
        let offset = self.code.binary_bits(BinaryOp::Multiply, row, 16);
        let (offset, constant) = match self.code.constant_of(offset) {
            Some([constant, ..]) => (None, constant as u32),
            None => (Some(offset), 0),
        };
        Address { resource, element: None, offset, constant, alignment: 16 }
    }

    /// Touches no word but those `wanted`, which another thread may be writing.
    pub(super) fn load_words(&mut self, address: Address, wanted: u8) -> Lanes {
        let mut words = Lanes::default();
        for (first, count) in runs(wanted) {
            let address = Address { constant: address.constant + 4 * u32::from(first), ..address };
            let run =
                self.code.emit(Type::new(Scalar::U32, count), Expression::BufferLoad(address));
            (0..count)
                .for_each(|i| words[usize::from(first + i)] = Some(self.code.extract(run, i)));
        }
        words
    }

    pub(super) fn store_words(&mut self, address: Address, words: Lanes) {
        let mask = (0..4).fold(0, |mask, lane| mask | u8::from(words[lane].is_some()) << lane);
        for (first, count) in runs(mask) {
            let address = Address { constant: address.constant + 4 * u32::from(first), ..address };
            let run: Vec<_> =
                words.into_iter().skip(first.into()).take(count.into()).flatten().collect();
            let value = self.code.compose(&run);
            self.code.push(StatementKind::BufferStore { address, value });
        }
    }

    /// The resource that an operand names, and one that is declared as it is.
    pub(super) fn resource(&mut self, operand: &Operand) -> Result<(Value, &'a Resource)> {
        let File::Resource(class) = operand.file else {
            return Err(fault!(self.offset, "an operand is no resource, where one is needed"));
        };
        let (interface, id) = (self.interface, operand.number());
        let (range, elements) = interface
            .ranges
            .get(&(class, id))
            .ok_or_else(|| fault!(self.offset, "{}{id} is not declared", class.letter()))?;
        let register = operand.indices.get(1).filter(|_| self.program.has_ranges());
        let declared = &interface.resources[elements[0]];
        let element = match register {
            Some(Index { constant, register }) if declared.table.is_some() => {
                let mut index = self.code.uint(constant.wrapping_sub(range.first));
                if let Some(relative) = register {
                    let relative = self.scalar(relative, Kind::Unsigned)?;
                    index = self.code.binary(BinaryOp::Add, relative, index);
                }
                if operand.is_nonuniform {
                    index = self.code.unary(UnaryOp::NonUniform, index);
                }
                let descriptor =
                    Expression::Descriptor { table: self.code.binding(elements[0]), index };
                return Ok((self.code.emit(Type::RESOURCE, descriptor), declared));
            }
            None => elements[0],
            Some(&Index { constant, register: None }) => {
                let element = elements.get(constant.wrapping_sub(range.first) as usize);
                *element.ok_or_else(|| {
                    fault!(self.offset, "register {constant} is outside its range")
                })?
            }
            Some(Index { constant, register: Some(relative) }) => {
                let relative = self.scalar(relative, Kind::Unsigned)?;
                let first = constant.wrapping_sub(range.first);
                let index = self.code.binary_bits(BinaryOp::Add, relative, first.into());
                return Ok((self.element(class, id, index)?, declared));
            }
        };
        Ok((self.code.binding(element), &interface.resources[element]))
    }

    fn element(&mut self, class: RegisterClass, id: u32, index: Value) -> Result<Value> {
        let array = match self.arrays.get(&(class, id)) {
            Some(&array) => array,
            None => {
                let elements = self.interface.ranges[&(class, id)].1.clone();
                let [first, ..] = elements[..] else { unreachable!("no range is empty") };
                let first = &self.interface.resources[first];
                let is_alike = |&it| self.interface.resources[it].kind == first.kind;
                let are_alike = elements.iter().all(is_alike);
                ensure!(are_alike, self.offset, "reflection gives the range several types");
                let name = format!("{}[]", first.name.strip_suffix("[0]").unwrap_or(&first.name));
                let array = self.code.resource_arrays.push(ResourceArray { name, elements });
                *self.arrays.entry((class, id)).or_insert(array)
            }
        };
        let element = self.code.emit(Type::RESOURCE, Expression::Element { array, index });
        self.code.work += self.choices(element) / 16;
        Ok(element)
    }

    /// How many resources a value may be.
    pub(super) fn choices(&self, resource: Value) -> u64 {
        match *self.code.expression_of(resource) {
            Expression::Element { array, .. } => {
                self.code.resource_arrays[array].elements.len() as u64
            }
            _ => 1,
        }
    }
}
