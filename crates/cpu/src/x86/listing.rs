//! Machine code as text.

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

use crate::code::MachineCode;

/// Intel syntax, with the first word of each constant that an instruction reads.
pub(crate) fn disassemble(code: &MachineCode) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    let mut text = String::new();
    for inst in Decoder::new(64, &code.bytes[..code.instruction_bytes], DecoderOptions::NONE) {
        _ = write!(text, "{:6x}  ", inst.ip());
        formatter.format(&inst, &mut text);
        if inst.is_ip_rel_memory_operand()
            && let Some(&word) = code.bytes[inst.ip_rel_memory_address() as usize..].first_chunk()
        {
            _ = write!(
                text,
                "  ; {:#x} = {:?}",
                u32::from_le_bytes(word),
                f32::from_le_bytes(word)
            );
        }
        text.push('\n');
    }
    text
}
