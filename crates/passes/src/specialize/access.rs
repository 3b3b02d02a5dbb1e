//! Emits accesses with resources in the place of their numbers.
//!
//! One operand cannot choose between a binding and a descriptor, or between the descriptors of two
//! tables. Such an access is made once for each home, in a branch.

use groupshared_ir::{Block, Builder, Expression, StatementKind, Type, Value};
use smallvec::SmallVec;

use super::resources::{Numbers, Resources};
use super::{Source, Specializer};

type Operands = SmallVec<[Value; 2]>;

impl<S: Source> Specializer<S> {
    pub(super) fn push_resolved(&mut self, numbers: &Numbers, kind: StatementKind) {
        let mut operands = Operands::new();
        kind.for_each_resource(|number| operands.push(number));
        if operands.is_empty() {
            return self.code.push(kind);
        }
        self.for_each_home(numbers, &operands, &[], &mut |code, resources| {
            let mut store = kind.clone();
            store.for_each_resource_mut(|number| *number = resources[0]);
            code.push(store);
        });
    }

    pub(super) fn emit_resolved(
        &mut self,
        numbers: &Numbers,
        ty: Type,
        access: Expression,
    ) -> Value {
        let mut operands = Operands::new();
        access.for_each_resource(|number| operands.push(number));
        if operands.is_empty() {
            return self.code.emit(ty, access);
        }
        let is_mixed = |&number: &Value| numbers.choices_of(&self.code, number).homes().len() > 1;
        let carrier = operands.iter().any(is_mixed).then(|| {
            let (carrier, zero) = (self.code.temporary(ty), self.code.uniform_bits(ty, 0));
            self.code.store(carrier.clone(), zero);
            carrier
        });
        let mut result = None;
        self.for_each_home(numbers, &operands, &[], &mut |code, resources| {
            let value = code.emit(ty, access.with_resources(resources));
            result = Some(value);
            carrier.iter().for_each(|carrier| code.store(carrier.clone(), value));
        });
        carrier.map(|it| self.code.load(it)).or(result).expect("the access has been made")
    }

    fn for_each_home(
        &mut self,
        numbers: &Numbers,
        operands: &[Value],
        resolved: &[Value],
        access: &mut dyn FnMut(&mut Builder, &[Value]),
    ) {
        let Some((&number, others)) = operands.split_first() else {
            return access(&mut self.code, resolved);
        };
        let mut homes = numbers.choices_of(&self.code, number).homes();
        homes.resize(homes.len().max(1), 0);
        self.steps += homes.len() as u64 - 1;
        for &home in &homes {
            let enclosing = (homes.len() > 1).then(|| self.code.open());
            let before = self.code.work;
            let resource = self.resources.resolve(&mut self.code, numbers, number, home);
            self.steps += self.code.work - before;
            let resolved: Operands = resolved.iter().copied().chain([resource]).collect();
            self.for_each_home(numbers, others, &resolved, access);
            if let Some(enclosing) = enclosing {
                let accept = self.code.close(enclosing);
                let condition = Resources::has_home(&mut self.code, number, home);
                self.code.push(StatementKind::If { condition, accept, reject: Block::new() });
            }
        }
    }
}
