//! Runs random vector IR through every code generator, and compares it with an interpreter.
//!
//! `GROUPSHARED_SEEDS` sets how many programs each instruction set gets.

mod accesses;
mod faults;
mod generate;
mod interpret;

use std::collections::HashSet;

use self::generate::{ARGUMENT_BYTES, Generator, SCRATCH_BYTES};
use crate::Isa;
use crate::code::{Details, Settings};
use crate::runtime::{Executable, FloatMode, Memory};
use crate::vector::{Class, FloatUnaryOp, Function, Op, Size};
use crate::verify::{Output, verify};

fn available() -> impl Iterator<Item = Isa> {
    Isa::ALL.into_iter().filter(|isa| isa.is_available())
}

/// `memory` holds the arguments and then the scratch memory, which run between guard pages.
fn run(function: &Function, settings: Settings, memory: &[u8]) -> (Vec<u8>, Details) {
    let mut details = Details::default();
    let code = crate::pipeline::generate(function, settings, Some(&mut details));
    #[cfg(target_arch = "x86_64")]
    if settings.is_baseline {
        require_sse_4_2(&code.bytes[..code.instruction_bytes]);
    }
    let executable = Executable::new(&code.bytes, "test").unwrap();
    let frame = code.frame_bytes as usize;
    let [mut arguments, mut scratch] =
        [ARGUMENT_BYTES, frame + SCRATCH_BYTES].map(|size| Memory::zeroed(size, true).unwrap());
    arguments.copy_from_slice(&memory[..ARGUMENT_BYTES]);
    scratch[..frame].fill(0xa5);
    scratch[frame..].copy_from_slice(&memory[ARGUMENT_BYTES..]);
    {
        // SAFETY: only the kernel runs in this mode.
        let _mode = unsafe { FloatMode::set(settings.flushes) };
        // SAFETY: the code is for this processor, and the generator keeps it within these bytes.
        unsafe { executable.call(arguments.pointer(0, 0), scratch.pointer(frame, 0)) };
    }
    ([&arguments[..], &scratch[frame..]].concat(), details)
}

#[cfg(target_arch = "x86_64")]
fn require_sse_4_2(code: &[u8]) {
    use iced_x86::CpuidFeature::*;
    let old = [INTEL8086, INTEL186, INTEL386, INTEL486, X64, CMOV, MULTIBYTENOP, POPCNT];
    let vectors = [SSE, SSE2, SSE3, SSSE3, SSE4_1, SSE4_2];
    for inst in iced_x86::Decoder::new(64, code, iced_x86::DecoderOptions::NONE) {
        let needs = inst.cpuid_features();
        let is_there = needs.iter().all(|it| old.contains(it) || vectors.contains(it));
        assert!(is_there && !inst.is_invalid(), "{inst} needs {needs:?}");
    }
}

#[test]
fn random_programs_match_the_interpreter() {
    let seeds = std::env::var("GROUPSHARED_SEEDS").map_or(150, |count| count.parse().unwrap());
    let baseline = (!crate::isa::is_baseline()).then_some((Isa::Portable, true));
    for (isa, is_baseline) in
        available().map(|isa| (isa, crate::isa::is_baseline())).chain(baseline)
    {
        let (mut kinds, mut spilling, target) = (HashSet::new(), 0, isa.target_for(is_baseline));
        for seed in 0..seeds {
            let mut generator = Generator::new(target, seed);
            let (memory, mut function) = (generator.memory(), generator.program());
            verify("generate", Output::Final(&mut function, target)).unwrap();
            let mut expected = memory.clone();
            interpret::run(&function, target, &mut expected, &mut kinds);
            let settings =
                Settings { isa, flushes: true, has_quick_gathers: seed % 3 == 0, is_baseline };
            let (actual, details) = run(&function, settings, &memory);
            spilling += u64::from(details.spilled_values > 0);
            if let Some(at) = (0..memory.len()).find(|&at| actual[at] != expected[at]) {
                let [actual, expected] = [actual, expected].map(|it| it[at & !3..][..4].to_vec());
                panic!(
                    "{function:?}\n{}\n{settings:?}, seed {seed}: {actual:x?} at {at}, not {expected:x?}",
                    details.listing
                );
            }
        }
        let kinds_of_operation = 28 + usize::from(target.has_fma);
        assert_eq!(kinds.len(), kinds_of_operation, "{isa} runs every kind of operation");
        assert!(spilling > seeds / 3, "{isa} runs short of registers");
    }
}

#[test]
fn reciprocal_roots_are_as_precise_as_promised() {
    let mut random = fastrand::Rng::with_seed(0);
    let exact = (-63..64).map(|power| 4f64.powi(power) as f32);
    let mut inputs: Vec<_> = exact.chain([0.0, -0.0, f32::INFINITY, -1.0, f32::NAN]).collect();
    let exact = inputs.len();
    inputs.resize_with(ARGUMENT_BYTES / 4, || f32::from_bits(random.u32(1 << 23..255 << 23)));
    let mut memory: Vec<_> = inputs.iter().flat_map(|x| x.to_le_bytes()).collect();
    memory.resize(ARGUMENT_BYTES + SCRATCH_BYTES, 0);
    for (isa, flushes) in available().flat_map(|isa| [(isa, true), (isa, false)]) {
        let mut generator = Generator::new(isa.target(), 0);
        let (pointer, size) = (generator.arguments, Size::Word);
        for displacement in (0..ARGUMENT_BYTES as i32).step_by(isa.target().lanes as usize * 4) {
            let load = Op::Load { displacement, size, pointers: 1 };
            let x = generator.emit(load, &[pointer], Class::Vector);
            let root = generator.emit(Op::FloatUnary(FloatUnaryOp::Rsqrt), &[x], Class::Vector);
            generator.effect(Op::Store { displacement, size, pointers: 1 }, &[pointer, root]);
        }
        let (results, _) = run(&generator.function, Settings::for_host(isa, flushes), &memory);
        for (index, (&x, &result)) in inputs.iter().zip(results.as_chunks().0).enumerate() {
            let (actual, expected) =
                (f64::from(f32::from_le_bytes(result)), f64::from(x).sqrt().recip());
            let is_close = index >= exact && (actual / expected - 1.0).abs() <= 0.5f64.powi(22);
            let is_same = actual == expected || (actual.is_nan() && expected.is_nan());
            assert!(is_same || is_close, "{isa}: {x} gives {actual}, not {expected}");
        }
    }
}

#[test]
fn the_float_mode_is_set_and_put_back() {
    let halve_least =
        || std::hint::black_box(std::hint::black_box(f32::MIN_POSITIVE) / 2.0).to_bits();
    for isa in available() {
        let mut generator = Generator::new(isa.target(), 0);
        let operands =
            [f32::MIN_POSITIVE, 0.5].map(|x| generator.constant(Class::Vector, x.to_bits()));
        let half = generator.emit(Op::Float(crate::vector::FloatOp::Mul), &operands, Class::Vector);
        let store = Op::Store { displacement: 0, size: Size::Word, pointers: 1 };
        generator.effect(store, &[generator.arguments, half]);
        for (flushes, expected) in [(false, 1u32 << 22), (true, 0)] {
            let (memory, _) = run(
                &generator.function,
                Settings::for_host(isa, flushes),
                &[1; ARGUMENT_BYTES + SCRATCH_BYTES],
            );
            assert_eq!(memory[..4], expected.to_le_bytes());
            assert_eq!(halve_least(), 1 << 22);
        }
    }
}
