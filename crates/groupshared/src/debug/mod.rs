//! Following one thread through a shader, and seeing where a shader's time goes.
//!
//! All of it runs on [`DeviceKind::Check`](crate::DeviceKind::Check), and starts from a
//! [`Pass`](crate::Pass):
//!
//! | Method | Gives |
//! |---|---|
//! | [`trace`](crate::Pass::trace) | A [`Trace`]: each line that one thread runs, with its assignments |
//! | [`debug`](crate::Pass::debug) | A [`Debugger`], to step and to look at variables |
//! | [`writer_of`](crate::Pass::writer_of) | The thread that writes a texel |
//! | [`line_costs`](crate::Pass::line_costs) | A [`LineCost`] for each line |
//!
//! ```
//! use groupshared::debug::{Step, Stop};
//! use groupshared::{Device, DeviceKind, Shader};
//!
//! let shader = Shader::from_source("square.hlsl", "RWStructuredBuffer<float> Squares;
//!     [numthreads(8, 1, 1)]
//!     void main(uint i : SV_DispatchThreadID) {
//!         float half_way = i * 0.5;
//!         Squares[i] = half_way * half_way;
//!     }");
//! let device = Device::new(DeviceKind::Check)?;
//! let squares = device.zeroed_buffer::<f32>(16)?;
//! let pass = device.kernel(&shader.debuggable(true), "main")?.bind("Squares", &squares);
//!
//! let trace = pass.trace([2, 1, 1], [11, 0, 0], 100)?;
//! assert_eq!(trace.lines[2].assignments[0].to_string(), "Squares[11] = 30.25");
//!
//! pass.debug([2, 1, 1], [11, 0, 0], |debugger| {
//!     while let Stop::Running = debugger.run(|_, at| at.line == 5)? {}
//!     assert_eq!(debugger.evaluate([11, 0, 0], 0, "half_way + 1")?.value, "6.5");
//!     debugger.aim([11, 0, 0], Step::Over)
//! })??;
//! # Ok::<(), groupshared::Error>(())
//! ```

mod costs;
mod debugger;
mod evaluate;
mod numbers;
mod symbols;
mod trace;
mod variables;

use groupshared_ir::{SourceMap, Span, StatementKind, walk};

pub use costs::LineCost;
pub use debugger::{Debugger, StackFrame, Step, Stop};
pub(crate) use symbols::Symbols;
pub use trace::{Assignment, Trace, TraceLine};
pub use variables::{Scope, Variable};

use crate::error::ensure;
use crate::{Program, Result};

/// A place in the source or, for bytecode, in its [listing](crate::Shader::disassemble).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position<'a> {
    /// The file's path or name.
    pub file: &'a str,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The whole line.
    pub text: &'a str,
}

impl<'a> Position<'a> {
    fn of(span: Span, sources: &'a SourceMap) -> Self {
        let found = sources.location(span).zip(sources.line_text(span));
        found.map_or_else(Self::default, |(at, text)| Self {
            file: at.file,
            line: at.line,
            column: at.column,
            text,
        })
    }

    /// Without its indentation, and cut if it is very long.
    fn short_text(self) -> String {
        const LONGEST: usize = 200;
        let text = self.text.trim();
        let kept = &text[..text.floor_char_boundary(LONGEST)];
        [kept, if kept.len() < text.len() { "…" } else { "" }].concat()
    }
}

impl Program {
    /// Where a [`Debugger`] can stop, in no order. Empty unless it is [debuggable](crate::Shader::debuggable).
    pub fn stopping_places(&self) -> Vec<Position<'_>> {
        let Some((module, _)) = self.debuggable() else { return Vec::new() };
        let (symbols, mut places) = (Symbols::of(module), Vec::new());
        for function in module.functions.as_slice() {
            walk(&function.body, &mut |statement| {
                if matches!(statement.kind, StatementKind::Declare(it) if symbols.step_of(it).is_some())
                {
                    places.push(Position::of(statement.span, &module.sources));
                }
            });
        }
        places
    }

    /// Fails unless a dispatch of so many groups has a thread with this `SV_DispatchThreadID`.
    pub fn require_thread(&self, groups: [u32; 3], thread: [u32; 3]) -> Result<()> {
        let counts =
            [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(self.group_size()[axis]));
        let ([x, y, z], [width, height, depth]) = (thread, counts);
        ensure!(
            (0..3).all(|axis| u64::from(thread[axis]) < counts[axis]),
            "thread ({x}, {y}, {z}) is outside the dispatch of `{}`, which has {width}x{height}x{depth} threads",
            self.name()
        );
        Ok(())
    }
}
