//! The instructions that the code generator uses. Vector ones work on four words unless they say not.

use crate::machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Opcode {
    /// All of the instruction but its registers and address.
    pub bits: u32,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// The result is in `Rd`, the first operand in `Rn`, `rm` in `Rm`, and the mask in `Ra`.
    Plain,
    Commuting,
    /// `bit`, which becomes `bif` or `bsl` to overwrite another operand.
    Blend,
    /// A load, or a store of the first operand, with the logarithm of its size.
    Move(u8),
    /// An access that takes only a base register.
    Based,
    /// Computes an address.
    Address,
    /// An atomic operation on an address with the first operand.
    Atomic,
    /// Stores the first operand at an address that holds the tied one, and yields what it held.
    CompareAndSwap,
    /// The same, as a loop of exclusive accesses.
    ExclusiveLoop,
}

impl Opcode {
    /// With a value in the field that starts at a bit.
    pub const fn with(self, value: u32, position: u32) -> Self {
        Self { bits: self.bits | value << position, ..self }
    }

    /// On 64-bit general registers, if `wide`.
    pub const fn wide_if(self, wide: bool) -> Self {
        self.with(
            wide as u32,
            if matches!(self.form, Form::Plain | Form::Commuting) { 31 } else { 30 },
        )
    }

    /// On two doubles, or other pairs of words.
    pub const fn on_pairs(self) -> Self {
        self.with(1, 22)
    }

    /// Of `dup`, `ins` and `umov`: names one of the items of `1 << size` bytes.
    pub const fn at(self, size: u32, index: u32) -> Self {
        self.with((2 * index + 1) << size, 16)
    }

    /// Of a bit-field move.
    pub const fn field(self, rotation: u32, last_bit: u32) -> Self {
        self.with(rotation, 16).with(last_bit, 10)
    }
}

impl machine::Opcode for Opcode {
    fn commutes(self) -> bool {
        self.form == Form::Commuting
    }

    fn rotates(self) -> bool {
        self.form == Form::Blend
    }

    fn with_tied_from(self, place: usize) -> Self {
        [BIT, BIF, BSL][place]
    }

    fn reads_homes(self) -> bool {
        false
    }

    fn is_copy(self) -> bool {
        false
    }

    fn exchanges(self) -> bool {
        matches!(self.form, Form::Atomic | Form::CompareAndSwap | Form::ExclusiveLoop)
    }

    fn is_hint(self) -> bool {
        self == PRFM || self == PRFM_STORE
    }
}

/// A load or store of `1 << size` bytes, in a general or a vector register.
pub(super) const fn access(size: u8, is_vector: bool, loads: bool) -> Opcode {
    let operation = (size as u32 >> 2) << 1 | loads as u32;
    let bits = (size as u32 & 3) << 30 | (is_vector as u32) << 26 | operation << 22;
    Opcode { bits, form: Form::Move(size) }
}

macro_rules! opcodes {
    ($($form:expr => { $($name:ident = $bits:literal)* })*) => {
        $($(pub(super) const $name: Opcode = Opcode { bits: $bits, form: $form };)*)*
    };
}

// A `W` or an `X` in front marks an instruction on general registers.
opcodes! {
    Form::Commuting => {
        W_ADD = 0x0b00_0000  W_MUL = 0x1b00_7c00  X_UMULL = 0x9ba0_7c00
        W_AND = 0x0a00_0000  W_ORR = 0x2a00_0000  W_EOR = 0x4a00_0000
    }
    Form::Plain => {
        W_SUB = 0x4b00_0000  W_BIC = 0x0a20_0000  W_CLZ = 0x5ac0_1000
        W_LSLV = 0x1ac0_2000  W_LSRV = 0x1ac0_2400  W_ASRV = 0x1ac0_2800
        W_UBFM = 0x5300_0000  W_SBFM = 0x1300_0000  X_UBFM = 0xd340_0000
        W_ADD_IMMEDIATE = 0x1100_0000  W_SUB_IMMEDIATE = 0x5100_0000
        W_CMP = 0x6b00_001f  W_CMP_IMMEDIATE = 0x7100_001f  W_CMN_IMMEDIATE = 0x3100_001f
        W_MOVZ = 0x5280_0000  W_MOVK = 0x7280_0000  W_MOVN = 0x1280_0000
        X_ADD_UXTW = 0x8b20_4000  X_ADD_SXTW = 0x8b20_c000  X_SMADDL = 0x9b20_0000
        X_ORR_SHIFTED = 0xaa00_0000  X_CSEL = 0x9a80_0000  X_ADR = 0x1000_0000
        X_STP = 0xa900_0000  X_LDP = 0xa940_0000  W_LDAXR = 0x885f_fc00  W_STLXR = 0x8800_fc00
        B = 0x1400_0000  B_IF = 0x5400_0000  W_CBNZ = 0x3500_0000  RET = 0xd65f_03c0
        DMB_ISH = 0xd503_3bbf  NOP = 0xd503_201f

        ADD = 0x4ea0_8400  SUB = 0x6ea0_8400  MUL = 0x4ea0_9c00  NEG = 0x6ea0_b800
        UMULL = 0x2ea0_c000  UMULL2 = 0x6ea0_c000  UADDW = 0x2ea0_1000  UADDW2 = 0x6ea0_1000
        AND = 0x4e20_1c00  BIC = 0x4e60_1c00  ORR = 0x4ea0_1c00  ORN = 0x4ee0_1c00
        EOR = 0x6e20_1c00  NOT = 0x6e20_5800
        SMIN = 0x4ea0_6c00  UMIN = 0x6ea0_6c00  SMAX = 0x4ea0_6400  UMAX = 0x6ea0_6400
        UMINP = 0x6ea0_ac00  UMAXP = 0x6ea0_a400  ADDV = 0x4eb1_b800
        SHL = 0x4f00_5400  USHR = 0x6f00_0400  SSHR = 0x4f00_0400  USHL = 0x6ea0_4400  SSHL = 0x4ea0_4400
        CMEQ = 0x6ea0_8c00  CMGT = 0x4ea0_3400  CMGE = 0x4ea0_3c00  CMHI = 0x6ea0_3400  CMHS = 0x6ea0_3c00
        CLZ = 0x6ea0_4800  CNT = 0x4e20_5800  UADDLP_BYTES = 0x6e20_2800  UADDLP_HALVES = 0x6e60_2800
        XTN_TO_HALVES = 0x0e61_2800  XTN_TO_BYTES = 0x0e21_2800  SHRN_16 = 0x0f10_8400
        UXTL_BYTES = 0x2f08_a400  UXTL_HALVES = 0x2f10_a400  MOVI_ZERO = 0x6f00_e400

        FADD = 0x4e20_d400  FSUB = 0x4ea0_d400  FMUL = 0x6e20_dc00  FDIV = 0x6e20_fc00
        FMLA = 0x4e20_cc00  FMLS = 0x4ea0_cc00  FNEG = 0x6ea0_f800  FSQRT = 0x6ea1_f800
        FMINNM = 0x4ea0_c400  FMAXNM = 0x4e20_c400
        FCMEQ = 0x4e20_e400  FCMGE = 0x6e20_e400  FCMGT = 0x6ea0_e400  FACGT = 0x6ea0_ec00
        FRINTN = 0x4e21_8800  FRINTM = 0x4e21_9800  FRINTP = 0x4ea1_8800  FRINTZ = 0x4ea1_9800
        FCVTZS = 0x4ea1_b800  FCVTZU = 0x6ea1_b800  SCVTF = 0x4e21_d800  UCVTF = 0x6e21_d800
        FCVTL = 0x0e21_7800  FCVTN = 0x0e21_6800

        ZIP1 = 0x4e80_3800  ZIP2 = 0x4e80_7800  UZP1 = 0x4e80_1800  UZP2 = 0x4e80_5800
        TRN1 = 0x4e80_2800  TRN2 = 0x4e80_6800  EXT = 0x6e00_0000  REV64 = 0x4ea0_0800
        TBL = 0x4e00_0000  TBX = 0x4e00_1000
        DUP = 0x4e00_0400  DUP_GENERAL = 0x4e00_0c00  INS = 0x6e00_0400
        W_UMOV = 0x0e00_3c00  X_UMOV = 0x4e00_3c00
        STP_LOW = 0x6d00_0000  LDP_LOW = 0x6d40_0000
    }
    Form::Blend => { BIT = 0x6ea0_1c00  BIF = 0x6ee0_1c00  BSL = 0x6e60_1c00 }
    Form::Move(3) => { PRFM = 0xc080_0000  PRFM_STORE = 0xc080_0010 }
    Form::Based => { LD1R = 0x4d40_c800 }
    Form::Address => { LEA = 0 }
    Form::Atomic => { W_LDADDAL = 0xb8e0_0000 }
    Form::CompareAndSwap => { W_CASAL = 0x88e0_fc00 }
    Form::ExclusiveLoop => { W_CAS_LOOP = 0 }
}
