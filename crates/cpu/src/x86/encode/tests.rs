//! Checks the encoder and the opcode table against an independent decoder.

use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind};

use super::*;

fn decode(inst: &Inst<Register>) -> Option<Instruction> {
    let mut encoder = Encoder::default();
    encoder.encode(inst);
    let decoded = Decoder::new(64, &encoder.bytes, DecoderOptions::NONE).decode();
    (!decoded.is_invalid() && decoded.len() == encoder.bytes.len()).then_some(decoded)
}

/// The instruction with every choice of operands, as the table does not say which it takes.
fn progressions(
    opcode: Opcode,
    length: u8,
    rm: Rm<Register>,
) -> impl Iterator<Item = Inst<Register>> {
    let [a, b] = [Register(33), Register(34)];
    let plain = Inst::unary(opcode, rm).length(length);
    let operands = [plain.result(a).first(b), plain.result(a), plain.first(b), plain];
    let operands =
        operands.into_iter().flat_map(|inst| [inst, inst.tied(Register(33)).masked(Register(19))]);
    operands.flat_map(|inst| [inst, inst.byte(1), inst.word(0x1234_5678)])
}

/// The decoder's name, where AVX2 and AVX-512 have different ones.
fn mnemonic(decoded: &Instruction) -> String {
    let name = format!("{:?}", decoded.mnemonic()).to_uppercase().replace("RNDSCALE", "ROUND");
    match name.as_str() {
        "VPANDD" | "VPANDND" | "VPORD" | "VPXORD" => name[..name.len() - 1].into(),
        "VINSERTF128" | "VEXTRACTF128" => name.replace("128", "32X4"),
        "PREFETCHT0" => "PREFETCH".into(),
        _ => name,
    }
}

#[test]
fn every_opcode_decodes_to_its_name_and_address() {
    for &(name, opcode) in ALL {
        let mut addresses = vec![Rm::Register(Register(35))];
        for displacement in [0, 1, 2, 4, 8, 16, 32, -64, 64 * 127, 64 * 128, -0x1234_5678] {
            for (base, index) in [(1, 9), (5, 3), (12, 13), (13, 12)] {
                let address = Address::new(Register(base), displacement);
                addresses.extend([address, address.indexed(Register(index), 4)].map(Rm::Memory));
                let may_broadcast = opcode.has(WORDWISE);
                addresses.extend(may_broadcast.then_some(Rm::Broadcast(address)));
            }
        }
        let mut forms = 0;
        for (rm, length) in addresses.into_iter().flat_map(|rm| [16, 32, 64].map(|it| (rm, it))) {
            // The register forms of these opcodes are other instructions.
            if matches!(rm, Rm::Register(_))
                && matches!(opcode, VMOVHPS | VMOVHPS_STORE | PREFETCH | PREFETCHW)
            {
                continue;
            }
            let Some(decoded) = progressions(opcode, length, rm).find_map(|inst| decode(&inst))
            else {
                assert!(!matches!(rm, Rm::Broadcast(_)) || length < 64, "{name} broadcasts");
                continue;
            };
            forms += 1;
            assert_eq!(name.split('_').next(), Some(mnemonic(&decoded).as_str()));
            if let Rm::Memory(address) | Rm::Broadcast(address) = rm {
                assert!(!opcode.has(REGISTER_ONLY), "{name} takes no memory");
                assert_eq!(decoded.memory_displacement32() as i32, address.displacement, "{name}");
                assert_eq!(decoded.memory_base().number(), usize::from(address.base.0), "{name}");
                let index =
                    Some(decoded.memory_index()).filter(|&it| it != iced_x86::Register::None);
                if address.index.is_some() {
                    assert_eq!(index.map(|it| it.number() as u8), address.index.map(|it| it.0));
                    assert_eq!(decoded.memory_index_scale(), 4, "{name}");
                }
                assert_eq!(decoded.is_broadcast(), matches!(rm, Rm::Broadcast(_)), "{name}");
            }
        }
        assert!(forms > 0, "{name} decodes");
    }
}

#[test]
fn every_register_fits_every_field() {
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..2000 {
        let (opcode, first, count) = [(VADDPS, 32, 32), (ANDN, 0, 16)][random.usize(..2)];
        let numbers = [(); 3].map(|()| random.u8(..count));
        let [result, a, b] = numbers.map(|number| Register(first + number));
        let mask = (opcode == VADDPS).then(|| random.u8(..8)).filter(|&mask| mask > 0);
        let inst =
            Inst::binary(opcode, a, b).result(result).masked(mask.map(|it| Register(16 + it)));
        let decoded = decode(&inst.length(16 << random.u8(..3))).unwrap();
        assert!(decoded.op_kinds().all(|kind| kind == OpKind::Register));
        assert_eq!([0, 1, 2].map(|place| decoded.op_register(place).number() as u8), numbers);
        assert_eq!(decoded.op_mask().number() as u8, mask.unwrap_or(0));
        assert_eq!(decoded.zeroing_masking(), mask.is_some());
    }
}
