//! The chunk of code: a version, a length, and then declarations and instructions.

use super::cursor::Cursor;
use super::{declaration, operand};
use crate::fault::{Fault, Result};
use crate::limits;
use crate::opcode::Opcode;
use crate::program::{Declaration, Instruction, Program};

const COMPUTE: u32 = 5;

/// The opcode of a block whose length is in its second word, and the classes of them that matter.
const CUSTOM_DATA: u32 = 53;
const IMMEDIATE_CONSTANTS: u32 = 3;
const MESSAGE: u32 = 4;

pub fn read(mut chunk: Cursor) -> Result<Program> {
    let offset = chunk.offset();
    let [version, length] = chunk.words()?;
    let (stage, model) = (version >> 16, (version >> 4 & 15, version & 15));
    if let Some(stage) = other_stage(version) {
        return Err(fault!(
            offset,
            "this is a {stage} shader, and only compute shaders run; compile an entry point that \
             has `[numthreads]` with `fxc /T cs_5_0`"
        ));
    }
    ensure!(stage == COMPUTE, offset, "this is a program of kind {stage}, not a compute shader");
    let is_known = matches!(model, (4 | 5, 0 | 1));
    ensure!(is_known, offset, "cs_{}_{} is none of cs_4_0 to cs_5_1", model.0, model.1);
    let most = limits::CODE_BYTES;
    let is_allowed = (2..=most / 4).contains(&(length as usize));
    ensure!(is_allowed, offset + 4, "the code has {length} words, and may have 2 to {}", most / 4);

    let mut code = chunk.part(4 * (length as usize - 2), "the program")?;
    let mut program = Program { offset, model, declarations: Vec::new(), instructions: Vec::new() };
    while code.remaining() > 0 {
        statement(&mut code, &mut program)?;
    }
    Ok(program)
}

/// The stage that a program's first word names, if it is one of graphics.
pub fn other_stage(version: u32) -> Option<&'static str> {
    ["pixel", "vertex", "geometry", "hull", "domain"].get(version as usize >> 16).copied()
}

fn statement(code: &mut Cursor, program: &mut Program) -> Result {
    let (offset, token) = (code.offset(), code.word()?);
    let number = token & 0x7ff;
    if number == CUSTOM_DATA {
        return custom_data(code, offset, token >> 11, program);
    }
    ensure!(!matches!(number, 120 | 144..=146), offset, "{}", operand::CLASS_LINKAGE);
    let length = (token >> 24 & 0x7f) as usize;
    ensure!(length > 0, offset, "an instruction has no length");
    let mut words = code.part(4 * (length - 1), "an instruction")?;
    let texel_offset = extensions(&mut words, token)?;
    let has_ranges = program.has_ranges();
    match declaration::read(&mut words, token, has_ranges)? {
        Some(declaration) => program.declarations.push((offset, declaration)),
        None => {
            let instruction = instruction(&mut words, offset, token, has_ranges)?;
            program.instructions.push(Instruction { texel_offset, ..instruction });
        }
    }
    Ok(())
}

/// Passes the words that extend an opcode, and returns the texel offset among them. The others only
/// repeat the resource's declaration.
fn extensions(words: &mut Cursor, mut token: u32) -> Result<[i32; 3]> {
    const SAMPLE_CONTROLS: u32 = 1;
    let mut texel_offset = [0; 3];
    while token >> 31 != 0 {
        token = words.word()?;
        if token & 0x3f == SAMPLE_CONTROLS {
            texel_offset = [9, 13, 17].map(|first| (token << (28 - first)) as i32 >> 28);
        }
    }
    Ok(texel_offset)
}

fn bare(opcode: Opcode, offset: usize, token: u32) -> Instruction {
    let (destinations, sources, texel_offset, text) = Default::default();
    Instruction { offset, opcode, destinations, sources, token, texel_offset, text }
}

/// Words after the last operand are ignored, as Direct3D ignores them: FXC leaves some.
fn instruction(
    words: &mut Cursor,
    offset: usize,
    token: u32,
    has_ranges: bool,
) -> Result<Instruction> {
    let number = token & 0x7ff;
    let with_status = Opcode::with_status(number);
    let opcode = with_status.or(Opcode::numbered(number)).ok_or_else(|| foreign(number, offset))?;
    let (destinations, sources) = opcode.signature();
    let mut instruction = bare(opcode, offset, token);
    for _ in 0..destinations.len() + usize::from(with_status.is_some()) {
        instruction.destinations.push(operand::read(words, has_ranges)?);
    }
    for _ in sources {
        instruction.sources.push(operand::read(words, has_ranges)?);
    }
    if with_status == Some(Opcode::SampleD) {
        // The least level of detail.
        instruction.sources.push(operand::read(words, has_ranges)?);
    }
    Ok(instruction)
}

fn foreign(number: u32, offset: usize) -> Fault {
    match number {
        11 | 12 | 69 | 70 | 74 | 108 | 122..=125 | 230 | 231 | 233 => {
            fault!(
                offset,
                "opcode {number} needs derivatives, which a compute shader does not have"
            )
        }
        _ => fault!(offset, "no compute shader has the opcode {number}"),
    }
}

fn custom_data(code: &mut Cursor, offset: usize, class: u32, program: &mut Program) -> Result {
    let length = code.word()? as usize;
    ensure!(length >= 2, offset, "a block of data has {length} words, fewer than its header");
    let mut data = code.part((length - 2).saturating_mul(4), "a block of data")?;
    match class {
        IMMEDIATE_CONSTANTS => {
            let rows = (0..data.remaining().div_ceil(16)).map(|_| data.words());
            let declaration = Declaration::ImmediateConstants(rows.collect::<Result<_>>()?);
            program.declarations.push((offset, declaration));
        }
        MESSAGE => program.instructions.push(message(data, offset, program.has_ranges())?),
        _ => {}
    }
    Ok(())
}

/// What `printf` and `errorf` compile to.
fn message(mut data: Cursor, offset: usize, has_ranges: bool) -> Result<Instruction> {
    const ERROR: u32 = 0x0020_0103;
    let [id, is_format, _, count, length] = data.words()?;
    let mut operands = data.part((length as usize).saturating_mul(4), "a list of operands")?;
    let mut instruction = bare(Opcode::Message, offset, u32::from(id == ERROR) << 11);
    instruction.text = data.text()?;
    if is_format == 0 {
        instruction.text = instruction.text.replace('%', "%%");
        return Ok(instruction);
    }
    for _ in 0..count {
        instruction.sources.push(operand::read(&mut operands, has_ranges)?);
    }
    Ok(instruction)
}
