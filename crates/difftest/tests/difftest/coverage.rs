//! The programs reach every operation of the lane IR.

use groupshared_difftest::{DeviceName, Features, generate};

/// A start, and each way that it goes on in a listing.
#[rustfmt::skip]
const OPERATIONS: &[(&str, &[&str])] = &[
    ("", &["ThreadIndex", "GroupId(0)", "GroupId(1)", "GroupId(2)", "GroupEnd", "Length(", "Uniform("]),
    ("", &["fence", "block ->", "loop L", "if %", "jump L", "for each slice:", "= any ", " := "]),
    ("= ", &["DivideBy", "RemainderBy", "CountBits", "LeadingZeros", "Select", "LaneXor", "LaneBelow"]),
    ("= ", &["ReadLane", "Ballot", "SameIn", "LikelyConsecutive", "Any "]),
    ("= Int(", &["Add)", "Sub)", "Mul)", "MulHigh)", "And)", "AndNot)", "Or)", "Xor)", "Shl)"]),
    ("= Int(", &["ShrU)", "ShrS)", "MinS)", "MinU)", "MaxS)", "MaxU)"]),
    ("= CompareInt(", &["Equal", "NotEqual", "LessS", "LessEqualS", "LessU", "LessEqualU"]),
    ("= Float(", &["Add)", "Sub)", "Mul)", "Div)", "Min)", "Max)", "MinOrSecond)", "MaxOrSecond)"]),
    ("= Precise(", &["Add", "Sub", "Mul"]),
    ("= FloatUnary(", &["Sqrt", "Rsqrt", "ToInt", "ToUint", "FromInt", "FromUint", "HalfToFloat"]),
    ("= FloatUnary(", &["FloatToHalf)", "FloatToHalfTowardZero"]),
    ("= FloatUnary(Round(", ROUNDINGS),
    ("= Fma { negate_product: false, negate_addend: ", &["false", "true"]),
    ("= Fma { negate_product: true, negate_addend: ", &["false", "true"]),
    ("= CompareFloat(", &["Equal", "NotEqual", "Less)", "NotLess)", "LessEqual", "NotLessEqual"]),
    ("= Double { op: ", &["Add", "Sub", "Mul", "Div", "Fma", "Round", "FromFloat", "ToFloat"]),
    ("load ", &["Byte Buffer", "Half Buffer", "Word Buffer", "Word Shared", "Word Table", "Word Local"]),
    ("store ", &["Byte Buffer", "Half Buffer", "Word Buffer", "Word Shared", "Word Local"]),
    ("atomic ", &["Add", "And", "Or", "Xor", "MinS", "MinU", "MaxS", "MaxU", "Exchange"]),
    ("atomic ", &["CompareExchange", "Add once"]),
];

const ROUNDINGS: &[&str] = &["NearestEven", "Down", "Up", "TowardZero"];

#[test]
fn the_programs_reach_every_lane_operation() {
    let spellings = OPERATIONS
        .iter()
        .flat_map(|(start, ends)| ends.iter().map(move |end| format!("{start}{end}")));
    let mut missing: Vec<_> = spellings.collect();
    let device = crate::cpu_devices().remove(0);
    // Without an instruction for them, these are built from other operations.
    let is_avx512 = device.name == DeviceName::Avx512;
    missing.retain(|operation| match operation.as_str() {
        "= LeadingZeros" => is_avx512,
        "= CountBits" => is_avx512 && is_x86_feature_detected!("avx512vpopcntdq"),
        _ => true,
    });
    // How soon the rarest turns up depends on the processor, so the limit is far above the need.
    for seed in 0..2000 {
        let listing = device.lane_ir(&generate(seed, Features::ALL, 80..=80)).unwrap();
        missing.retain(|operation| !listing.contains(operation));
        if missing.is_empty() {
            return;
        }
    }
    panic!("never reached: {missing:#?}");
}
