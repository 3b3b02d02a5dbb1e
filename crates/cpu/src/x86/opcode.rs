//! The instructions that the code generator uses, as data for the encoder.

use crate::machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Opcode {
    pub scheme: Scheme,
    pub prefix: Prefix,
    pub map: Map,
    pub byte: u8,
    pub layout: Layout,
    pub tuple: Tuple,
    flags: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scheme {
    Legacy,
    /// VEX on general or mask registers, where the length bit is part of the opcode.
    Fixed {
        long: bool,
    },
    Vex,
    /// VEX where that can express the operands, else EVEX.
    Avx,
    Evex,
}

/// Numbered as VEX encodes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prefix {
    Np,
    P66,
    Pf3,
    Pf2,
}

/// Numbered as VEX encodes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Map {
    One,
    M0f,
    M38,
    M3a,
}

/// Which field of the encoding holds which operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// The result is in `reg` and the first operand in `vvvv`. With no result, it is in `reg`.
    ToReg,
    /// The first operand is in `reg`, and the result, if any, in `rm`.
    ToRm,
    /// `reg` continues the opcode. The result is in `vvvv` or, without VEX, in `rm`.
    Digit(u8),
}

/// The size of a memory operand, by which EVEX scales a short displacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tuple {
    /// The vector's size divided by this.
    Part(u8),
    Bytes(u8),
}

/// The W bit.
pub(super) const WIDE: u16 = 1;
/// The W bit, under EVEX only.
pub(super) const EVEX_WIDE: u16 = 1 << 1;
/// `rm` may change places with the first operand or, if there is none, the tied one.
pub(super) const COMMUTES: u16 = 1 << 2;
/// Under EVEX, `rm` may be one word in memory, and a write mask has a bit for each word.
pub(super) const WORDWISE: u16 = 1 << 3;
/// The three operands may stand in any order, given the right one of three opcodes.
pub(super) const FUSED: u16 = 1 << 4;
/// `rm` cannot be memory.
pub(super) const REGISTER_ONLY: u16 = 1 << 5;
pub(super) const LOCK: u16 = 1 << 6;
/// Needs a REX prefix to name the low byte of any register.
pub(super) const BYTE_REGISTER: u16 = 1 << 7;
/// Setting bit 1 of the opcode gives a form with a one-byte immediate.
pub(super) const SHORT_FORM: u16 = 1 << 8;
/// Writes memory although it has a result.
pub(super) const EXCHANGES: u16 = 1 << 9;

impl Opcode {
    pub const fn with(mut self, flags: u16) -> Self {
        self.flags |= flags;
        self
    }

    pub const fn with_if(self, condition: bool, flags: u16) -> Self {
        if condition { self.with(flags) } else { self }
    }

    pub const fn has(self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    /// Another member of a family of opcodes.
    pub const fn plus(mut self, offset: u8) -> Self {
        self.byte += offset;
        self
    }

    const fn digit(mut self, digit: u8) -> Self {
        self.layout = Layout::Digit(digit);
        self
    }

    const fn reversed(mut self) -> Self {
        self.layout = Layout::ToRm;
        self
    }

    const fn bytes(mut self, bytes: u8) -> Self {
        self.tuple = Tuple::Bytes(bytes);
        self
    }

    const fn part(mut self, divisor: u8) -> Self {
        self.tuple = Tuple::Part(divisor);
        self
    }
}

impl machine::Opcode for Opcode {
    fn commutes(self) -> bool {
        self.has(COMMUTES)
    }

    fn rotates(self) -> bool {
        self.has(FUSED)
    }

    /// From the 231 form of a fused multiply-add to the 132 or the 213 form.
    fn with_tied_from(self, place: usize) -> Self {
        Self { byte: self.byte - [0, 0x20, 0x10][place], ..self }
    }

    fn reads_homes(self) -> bool {
        !self.has(REGISTER_ONLY)
    }

    fn is_copy(self) -> bool {
        matches!(self, VMOVAPS | KMOVW)
    }

    fn exchanges(self) -> bool {
        self.has(EXCHANGES)
    }

    fn is_hint(self) -> bool {
        self == PREFETCH || self == PREFETCHW
    }
}

const fn opcode(scheme: Scheme, prefix: Prefix, map: Map, byte: u8) -> Opcode {
    Opcode { scheme, prefix, map, byte, layout: Layout::ToReg, tuple: Tuple::Part(1), flags: 0 }
}

const fn legacy(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    opcode(Scheme::Legacy, prefix, map, byte)
}

const fn plain(byte: u8) -> Opcode {
    legacy(Np, One, byte)
}

const fn fixed(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    opcode(Scheme::Fixed { long: false }, prefix, map, byte)
}

const fn mask_logic(byte: u8) -> Opcode {
    opcode(Scheme::Fixed { long: true }, Np, M0f, byte).with(REGISTER_ONLY)
}

const fn vex(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    opcode(Scheme::Vex, prefix, map, byte)
}

const fn avx(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    opcode(Scheme::Avx, prefix, map, byte)
}

const fn evex(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    opcode(Scheme::Evex, prefix, map, byte)
}

const fn words(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    avx(prefix, map, byte).with(WORDWISE)
}

use Map::*;
use Prefix::*;

/// A name is the mnemonic, followed after an underscore by the form if there are several.
macro_rules! opcodes {
    ($($name:ident = $opcode:expr;)*) => {
        $(pub(super) const $name: Opcode = $opcode;)*
        #[cfg(test)]
        pub(super) const ALL: &[(&str, Opcode)] = &[$((stringify!($name), $name)),*];
    };
}

opcodes! {
    MOV = plain(0x8b);
    MOV_STORE = plain(0x89);
    MOV_STORE_BYTE = plain(0x88).with(BYTE_REGISTER);
    MOV_STORE_HALF = legacy(P66, One, 0x89);
    MOV_IMMEDIATE = plain(0xc7).digit(0);
    MOVZX_BYTE = legacy(Np, M0f, 0xb6);
    MOVZX_HALF = legacy(Np, M0f, 0xb7);
    MOVSXD = plain(0x63).with(WIDE);
    LEA = plain(0x8d).with(WIDE);
    ADD = plain(0x03).with(COMMUTES);
    OR = plain(0x0b).with(COMMUTES);
    AND = plain(0x23).with(COMMUTES);
    SUB = plain(0x2b);
    XOR = plain(0x33).with(COMMUTES);
    CMP = plain(0x3b);
    TEST = plain(0x85);
    IMUL = legacy(Np, M0f, 0xaf).with(COMMUTES);
    ADD_STORE = plain(0x01);
    OR_STORE = plain(0x09);
    AND_STORE = plain(0x21);
    XOR_STORE = plain(0x31);
    PREFETCH = legacy(Np, M0f, 0x18).digit(1);
    PREFETCHW = legacy(Np, M0f, 0x0d).digit(1);
    ADD_IMMEDIATE = plain(0x81).digit(0).with(SHORT_FORM);
    OR_IMMEDIATE = ADD_IMMEDIATE.digit(1);
    AND_IMMEDIATE = ADD_IMMEDIATE.digit(4);
    SUB_IMMEDIATE = ADD_IMMEDIATE.digit(5);
    XOR_IMMEDIATE = ADD_IMMEDIATE.digit(6);
    CMP_IMMEDIATE = ADD_IMMEDIATE.digit(7);
    IMUL_IMMEDIATE = plain(0x69).with(SHORT_FORM);
    SHL = plain(0xc1).digit(4);
    SHR = SHL.digit(5);
    SAR = SHL.digit(7);
    CMOVO = legacy(Np, M0f, 0x40);
    POPCNT = legacy(Pf3, M0f, 0xb8);
    BSF = legacy(Np, M0f, 0xbc);
    BSR = legacy(Np, M0f, 0xbd);
    TZCNT = legacy(Pf3, M0f, 0xbc);
    LZCNT = legacy(Pf3, M0f, 0xbd);
    XADD = legacy(Np, M0f, 0xc1).with(LOCK | EXCHANGES);
    XCHG = plain(0x87).with(EXCHANGES);
    CMPXCHG = legacy(Np, M0f, 0xb1).with(LOCK);
    ANDN = fixed(Np, M38, 0xf2);
    BLSR = fixed(Np, M38, 0xf3).digit(1);
    SHLX = fixed(P66, M38, 0xf7);
    SARX = fixed(Pf3, M38, 0xf7);
    SHRX = fixed(Pf2, M38, 0xf7);

    KMOVW = fixed(Np, M0f, 0x90);
    KMOVW_STORE = fixed(Np, M0f, 0x91);
    KMOVW_TO_GENERAL = fixed(Np, M0f, 0x93).with(REGISTER_ONLY);
    KANDW = mask_logic(0x41);
    KANDNW = mask_logic(0x42);
    KORW = mask_logic(0x45);
    KXORW = mask_logic(0x47);
    KNOTW = fixed(Np, M0f, 0x44).with(REGISTER_ONLY);
    KORTESTW = fixed(Np, M0f, 0x98).with(REGISTER_ONLY);
    KTESTW = fixed(Np, M0f, 0x99).with(REGISTER_ONLY);
    KSHIFTRW = fixed(P66, M3a, 0x30).with(WIDE | REGISTER_ONLY);

    VMOVUPS = avx(Np, M0f, 0x10);
    VMOVUPS_STORE = avx(Np, M0f, 0x11).reversed();
    VMOVAPS = avx(Np, M0f, 0x28);
    VMOVD = avx(P66, M0f, 0x6e).bytes(4);
    VMOVD_STORE = avx(P66, M0f, 0x7e).bytes(4).reversed();
    VMOVQ = avx(Pf3, M0f, 0x7e).bytes(8).with(EVEX_WIDE);
    VMOVQ_STORE = avx(P66, M0f, 0xd6).bytes(8).with(EVEX_WIDE).reversed();
    VMOVHPS = avx(Np, M0f, 0x16).bytes(8);
    VMOVHPS_STORE = avx(Np, M0f, 0x17).bytes(8).reversed();
    VMASKMOVPS = vex(P66, M38, 0x2c);
    VMASKMOVPS_STORE = vex(P66, M38, 0x2e).reversed();
    VBROADCASTSS = avx(P66, M38, 0x18).bytes(4);
    VPBROADCASTD_GENERAL = evex(P66, M38, 0x7c).with(REGISTER_ONLY);
    VPMOVZXBD = avx(P66, M38, 0x31).part(4);
    VPMOVZXWD = avx(P66, M38, 0x33).part(2);
    VPMOVDB = evex(Pf3, M38, 0x31).part(4).reversed();
    VPMOVDW = evex(Pf3, M38, 0x33).part(2).reversed();
    VPINSRB = avx(P66, M3a, 0x20).bytes(1);
    VPINSRW = avx(P66, M0f, 0xc4).bytes(2);
    VPINSRD = avx(P66, M3a, 0x22).bytes(4);
    VPEXTRB = avx(P66, M3a, 0x14).bytes(1).reversed();
    VPEXTRW = avx(P66, M3a, 0x15).bytes(2).reversed();
    VPEXTRD = avx(P66, M3a, 0x16).bytes(4).reversed();
    VINSERTF32X4 = avx(P66, M3a, 0x18).bytes(16);
    VINSERTF32X8 = evex(P66, M3a, 0x1a).bytes(32);
    VEXTRACTF32X4 = avx(P66, M3a, 0x19).bytes(16).reversed();
    VEXTRACTF32X8 = evex(P66, M3a, 0x1b).bytes(32).reversed();
    VPGATHERDD = avx(P66, M38, 0x90).bytes(4);
    VPGATHERDQ = avx(P66, M38, 0x90).bytes(8).with(WIDE);
    VPSCATTERDD = evex(P66, M38, 0xa0).bytes(4).reversed();
    VMOVMSKPS = vex(Np, M0f, 0x50).with(REGISTER_ONLY);
    VTESTPS = vex(P66, M38, 0x0e);
    VPTEST = vex(P66, M38, 0x17);

    VPADDD = words(P66, M0f, 0xfe).with(COMMUTES);
    VPSUBD = words(P66, M0f, 0xfa);
    VPMULLD = words(P66, M38, 0x40).with(COMMUTES);
    VPMULUDQ = avx(P66, M0f, 0xf4).with(EVEX_WIDE | COMMUTES);
    VPAND = words(P66, M0f, 0xdb).with(COMMUTES);
    VPANDN = words(P66, M0f, 0xdf);
    VPOR = words(P66, M0f, 0xeb).with(COMMUTES);
    VPXOR = words(P66, M0f, 0xef).with(COMMUTES);
    VPSLLD = words(P66, M0f, 0x72).digit(6);
    VPSRLD = VPSLLD.digit(2);
    VPSRAD = VPSLLD.digit(4);
    VPSLLD_BY = avx(P66, M0f, 0xf2).bytes(16);
    VPSRLD_BY = avx(P66, M0f, 0xd2).bytes(16);
    VPSRAD_BY = avx(P66, M0f, 0xe2).bytes(16);
    VPSLLVD = words(P66, M38, 0x47);
    VPSRLVD = words(P66, M38, 0x45);
    VPSRAVD = words(P66, M38, 0x46);
    VPMINSD = words(P66, M38, 0x39).with(COMMUTES);
    VPMINUD = words(P66, M38, 0x3b).with(COMMUTES);
    VPMAXSD = words(P66, M38, 0x3d).with(COMMUTES);
    VPMAXUD = words(P66, M38, 0x3f).with(COMMUTES);
    VPOPCNTD = evex(P66, M38, 0x55).with(WORDWISE);
    VPLZCNTD = evex(P66, M38, 0x44).with(WORDWISE);
    VPCMPEQD = vex(P66, M0f, 0x76).with(COMMUTES);
    VPCMPGTD = vex(P66, M0f, 0x66);
    VPCMPD = evex(P66, M3a, 0x1f).with(WORDWISE);
    VPCMPUD = evex(P66, M3a, 0x1e).with(WORDWISE);
    VPTESTMD = evex(P66, M38, 0x27).with(WORDWISE | COMMUTES);
    VPTESTNMD = evex(Pf3, M38, 0x27).with(WORDWISE | COMMUTES);

    VADDPS = words(Np, M0f, 0x58).with(COMMUTES);
    VMULPS = words(Np, M0f, 0x59).with(COMMUTES);
    VSUBPS = words(Np, M0f, 0x5c);
    VDIVPS = words(Np, M0f, 0x5e);
    VMINPS = words(Np, M0f, 0x5d);
    VMAXPS = words(Np, M0f, 0x5f);
    VRANGEPS = evex(P66, M3a, 0x50).with(WORDWISE | COMMUTES);
    VSQRTPS = words(Np, M0f, 0x51);
    VRSQRTPS = vex(Np, M0f, 0x52);
    VRSQRT14PS = evex(P66, M38, 0x4e).with(WORDWISE);
    VROUNDPS = words(P66, M3a, 0x08);
    VFMADD231PS = words(P66, M38, 0xb8).with(FUSED);
    VCMPPS = words(Np, M0f, 0xc2);
    VCVTDQ2PS = words(Np, M0f, 0x5b);
    VCVTUDQ2PS = evex(Pf2, M0f, 0x7a).with(WORDWISE);
    VCVTTPS2DQ = words(Pf3, M0f, 0x5b);
    VCVTTPS2UDQ = evex(Np, M0f, 0x78).with(WORDWISE);
    VCVTPH2PS = avx(P66, M38, 0x13).part(2);
    VCVTPS2PH = avx(P66, M3a, 0x1d).part(2).reversed();
    VADDPD = avx(P66, M0f, 0x58).with(EVEX_WIDE | COMMUTES);
    VMULPD = avx(P66, M0f, 0x59).with(EVEX_WIDE | COMMUTES);
    VSUBPD = avx(P66, M0f, 0x5c).with(EVEX_WIDE);
    VDIVPD = avx(P66, M0f, 0x5e).with(EVEX_WIDE);
    VROUNDPD = avx(P66, M3a, 0x09).with(EVEX_WIDE);
    VFMADD231PD = avx(P66, M38, 0xb8).with(WIDE | FUSED);
    VCVTPS2PD = avx(Np, M0f, 0x5a).part(2);
    VCVTPD2PS = avx(P66, M0f, 0x5a).with(EVEX_WIDE);

    VBLENDVPS = vex(P66, M3a, 0x4a);
    VBLENDMPS = evex(P66, M38, 0x65).with(WORDWISE);
    VBLENDPS = vex(P66, M3a, 0x0c);
    VPSHUFB = avx(P66, M38, 0x00);
    VPSHUFD = words(P66, M0f, 0x70);
    VSHUFPS = words(Np, M0f, 0xc6);
    VUNPCKLPS = words(Np, M0f, 0x14);
    VUNPCKHPS = words(Np, M0f, 0x15);
    VPALIGNR = avx(P66, M3a, 0x0f);
    VALIGND = evex(P66, M3a, 0x03).with(WORDWISE);
    VPERMILPS = words(P66, M38, 0x0c);
    VPERMQ = avx(P66, M3a, 0x00).with(WIDE);
    VPERM2F128 = vex(P66, M3a, 0x06);
    VSHUFF32X4 = evex(P66, M3a, 0x23).with(WORDWISE);
    VPERMD = words(P66, M38, 0x36);
    VPERMT2D = evex(P66, M38, 0x7e).with(WORDWISE);
}
