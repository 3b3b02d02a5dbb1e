//! Wave operations.

use groupshared_ir::{Builtin, Scalar, Type, WaveOp, WaveReduction};
use naga::{
    BinaryOperator as Op, CollectiveOperation, Expression as E, GatherMode, Statement as S,
    SubgroupOperation,
};

use super::Lowering;
use super::builder::{Expr, Val, integer};
use crate::alarm::Alarm;
use crate::shader::interface::WaveSizes;

impl Lowering<'_> {
    pub(super) fn wave(&mut self, op: WaveOp) -> Val {
        match op {
            WaveOp::Ballot(predicate) => {
                let result = self.declare(E::SubgroupBallotResult);
                self.push(S::SubgroupBallot { result, predicate: Some(self.get(predicate).expr) });
                Val { expr: result, ty: Type::U32.with_components(4) }
            }
            WaveOp::Reduce(reduction, value) => {
                self.combine(CollectiveOperation::Reduce, reduction, self.get(value))
            }
            WaveOp::Prefix(reduction, value) => {
                self.combine(CollectiveOperation::ExclusiveScan, reduction, self.get(value))
            }
            WaveOp::ReadFirst(value) | WaveOp::ReadAny(value) => {
                self.read_lane(GatherMode::BroadcastFirst, self.get(value))
            }
            WaveOp::ReadAt { value, lane } => {
                self.read_lane(GatherMode::Shuffle(self.get(lane).expr), self.get(value))
            }
            WaveOp::Derivative { value, is_down, is_fine } => {
                let (along, lane) =
                    (if is_down { 2 } else { 1 }, self.builtin(Builtin::WaveLaneIndex));
                let first = self.op_with(Op::And, lane, if is_fine { !along } else { !3 });
                let lanes = [first, self.op_with(Op::InclusiveOr, first, along)];
                let [from, to] =
                    lanes.map(|it| self.read_lane(GatherMode::Shuffle(it.expr), self.get(value)));
                self.op(Op::Subtract, to, from)
            }
        }
    }

    /// Ends the kernel with an alarm unless its waves have one of these sizes. All the waves of a
    /// dispatch have the same size, so no thread is left waiting at a barrier.
    pub(super) fn require_wave_size(&mut self, size: Val, (least, greatest): WaveSizes) {
        let excess = self.op_with(Op::Subtract, size, least);
        let is_wrong = self.op_with(Op::Greater, excess, greatest - least);
        self.when(Some(is_wrong), |this| {
            let report =
                this.op_with(Op::InclusiveOr, size, Alarm::wanted_waves((least, greatest)));
            let word = this.alarm_word(Alarm::WrongWaveSize);
            this.store(word, report);
            this.push(S::Return { value: None });
        });
    }

    fn wave_result(&mut self, ty: Type) -> Expr {
        let ty = self.type_of(ty);
        self.declare(E::SubgroupOperationResult { ty })
    }

    /// Moves words, which every API can, whatever the type.
    fn read_lane(&mut self, mode: GatherMode, value: Val) -> Val {
        let mut words = self.disassemble(value);
        for word in &mut words {
            let result = self.wave_result(Type::U32);
            self.push(S::SubgroupGather { mode, argument: word.expr, result });
            word.expr = result;
        }
        self.assemble(value.ty, &words)
    }

    fn combine(&mut self, over: CollectiveOperation, reduction: WaveReduction, value: Val) -> Val {
        let scalar = value.ty.scalar;
        let op = match reduction {
            WaveReduction::And if scalar == Scalar::Bool => SubgroupOperation::All,
            WaveReduction::Or if scalar == Scalar::Bool => SubgroupOperation::Any,
            WaveReduction::Sum => SubgroupOperation::Add,
            WaveReduction::Product => SubgroupOperation::Mul,
            WaveReduction::Min => SubgroupOperation::Min,
            WaveReduction::Max => SubgroupOperation::Max,
            WaveReduction::And => SubgroupOperation::And,
            WaveReduction::Or => SubgroupOperation::Or,
            WaveReduction::Xor => SubgroupOperation::Xor,
        };
        let collect = |this: &mut Self, value: Val| {
            let (argument, result) = (value.expr, this.wave_result(value.ty));
            this.push(S::SubgroupCollectiveOperation { op, collective_op: over, argument, result });
            Val { expr: result, ..value }
        };
        let wide = match scalar {
            Scalar::Bool => return self.per_component(value, collect),
            Scalar::F16 => Scalar::F32,
            Scalar::I16 | Scalar::U16 => integer(4, scalar.is_signed()),
            _ => scalar,
        };
        let widened = self.convert(value, wide);
        let combined = collect(self, widened);
        self.convert(combined, scalar)
    }
}
