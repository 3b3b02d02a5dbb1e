//! The vector IR as text.

use std::fmt::{self, Display, Formatter};

use super::*;

impl Function {
    fn names(&self, regs: &[Reg]) -> String {
        let name = |reg: &Reg| {
            let letter = match self.classes[reg.index()] {
                Class::Scalar => 's',
                Class::Pointer => 'p',
                Class::Vector => 'v',
                Class::Mask => 'm',
            };
            format!("{letter}{}", reg.0)
        };
        regs.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (number, block) in self.blocks.iter().enumerate() {
            let cold = if block.cold { ", cold" } else { "" };
            writeln!(
                f,
                "b{number}({}): ; depth {}{cold}",
                self.names(&block.parameters),
                block.loop_depth
            )?;
            for Instruction { op, operands, results } in &block.instructions {
                f.write_str("  ")?;
                if !results.is_empty() {
                    write!(f, "{} = ", self.names(results))?;
                }
                match *op {
                    Op::Constant(bits) => write!(f, "{bits:#x}")?,
                    Op::Lanes(pattern) => write!(f, "{:?}", self.patterns[pattern as usize])?,
                    Op::Shuffle(pattern) => {
                        write!(f, "Shuffle({:?})", self.patterns[pattern as usize])?
                    }
                    _ => write!(f, "{op:?}")?,
                }
                writeln!(f, " {}", self.names(operands))?;
            }
            match block.end {
                End::Jump { target, ref arguments } => {
                    writeln!(f, "  jump b{target}({})", self.names(arguments))?
                }
                End::Branch { test, taken, otherwise } => {
                    let test = match test {
                        Test::Compare(condition, a, b) => {
                            format!("{condition:?} {}", self.names(&[a, b]))
                        }
                        Test::Any(mask) => format!("Any {}", self.names(&[mask])),
                    };
                    writeln!(f, "  if {test} then b{taken} else b{otherwise}")?;
                }
                End::Return => writeln!(f, "  return")?,
            }
        }
        Ok(())
    }
}
