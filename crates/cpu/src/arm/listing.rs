//! Machine code as text.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::InstDecoder;

use crate::code::MachineCode;

pub(crate) fn disassemble(code: &MachineCode) -> String {
    let line = |(index, word): (usize, &[u8])| {
        let decoded = InstDecoder::default().decode(&mut U8Reader::new(word));
        format!(
            "{:6x}  {}\n",
            4 * index,
            decoded.map_or_else(|it| it.to_string(), |it| it.to_string())
        )
    };
    code.bytes[..code.instruction_bytes].chunks(4).enumerate().map(line).collect()
}
