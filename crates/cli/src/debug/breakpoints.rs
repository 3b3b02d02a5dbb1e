//! The files that a job's shaders come from, and the breakpoints in them.

use std::collections::BTreeSet;
use std::path::Path;

use dapts::{
    OutputEventCategory, SetBreakpointsArguments, SetBreakpointsResponse, Source, SourceArguments,
    SourceResponse,
};
use groupshared::Shader;
use groupshared::debug::{Debugger, Position};
use groupshared_files::FileIdentity;
use groupshared_jobs::Programs;

use super::wire::Wire;

/// A breakpoint on a line with no code moves down, but not so far as into another function.
const FURTHEST_MOVE: u32 = 5;

pub struct Breakpoints {
    /// What the editor calls the first line and the first column.
    pub origin: [u32; 2],
    /// Absent before the launch.
    files: Option<Vec<File>>,
    list: Vec<Breakpoint>,
    count: u64,
}

struct File {
    /// As positions spell it.
    name: String,
    identity: FileIdentity,
    /// Those at which a thread can stop.
    lines: BTreeSet<u32>,
    /// Of bytecode.
    listing: Option<String>,
}

struct Breakpoint {
    id: u64,
    file: FileIdentity,
    asked: u32,
    /// Absent if no code is near.
    line: Option<u32>,
    condition: Option<String>,
}

impl Default for Breakpoints {
    fn default() -> Self {
        Self { origin: [1, 1], files: None, list: Vec::new(), count: 0 }
    }
}

impl Breakpoints {
    /// Gives those that were set too early to be placed, and turn out to be elsewhere.
    pub fn load(&mut self, programs: &Programs) -> Vec<dapts::Breakpoint> {
        let mut files = Vec::<File>::new();
        for Position { file: name, line, .. } in programs.iter().flat_map(|it| it.stopping_places())
        {
            let position = files.iter().position(|file| file.name == name).unwrap_or_else(|| {
                let shader = Shader::from_file(name).ok();
                let listing = shader.and_then(|it| Some(it.disassemble().ok()??.to_owned()));
                let (identity, lines) = (FileIdentity::of(Path::new(name)), BTreeSet::new());
                files.push(File { name: name.into(), identity, lines, listing });
                files.len() - 1
            });
            files[position].lines.insert(line);
        }
        self.files = Some(files);
        let early = std::mem::take(&mut self.list).into_iter();
        self.list =
            early.map(|it| Breakpoint { line: self.place(&it.file, it.asked), ..it }).collect();
        self.list
            .iter()
            .filter(|it| it.line != Some(it.asked))
            .map(|it| self.describe(it))
            .collect()
    }

    fn files(&self) -> &[File] {
        self.files.as_deref().unwrap_or_default()
    }

    fn place(&self, identity: &FileIdentity, asked: u32) -> Option<u32> {
        let Some(files) = &self.files else { return Some(asked) };
        let files = files.iter().filter(|file| file.identity == *identity);
        files
            .flat_map(|file| file.lines.range(asked..=asked.saturating_add(FURTHEST_MOVE)))
            .min()
            .copied()
    }

    fn describe(&self, breakpoint: &Breakpoint) -> dapts::Breakpoint {
        dapts::Breakpoint {
            id: Some(breakpoint.id),
            verified: breakpoint.line.is_some(),
            line: Some(self.for_editor([breakpoint.line.unwrap_or(breakpoint.asked), 1])[0]),
            message: breakpoint
                .line
                .is_none()
                .then(|| "no entry point of the job has code here".into()),
            ..Default::default()
        }
    }

    /// A line and a column.
    pub fn for_editor(&self, place: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| place[axis].saturating_sub(1) + self.origin[axis])
    }

    /// Replaces those of one file.
    pub fn set(
        &mut self,
        arguments: SetBreakpointsArguments,
    ) -> Result<SetBreakpointsResponse, String> {
        let listed = arguments.source.source_reference.and_then(|it| self.referred_to(it));
        let path = arguments.source.path.map(|path| FileIdentity::of(Path::new(&path)));
        let file = listed.map(|it| it.identity.clone()).or(path).ok_or("the source has no path")?;
        self.list.retain(|breakpoint| breakpoint.file != file);
        let kept = self.list.len();
        for wanted in arguments.breakpoints.into_iter().flatten() {
            let asked = wanted.line.saturating_add(1 - self.origin[0]);
            let (line, condition) =
                (self.place(&file, asked), wanted.condition.filter(|it| !it.trim().is_empty()));
            self.count += 1;
            self.list.push(Breakpoint {
                id: self.count,
                file: file.clone(),
                asked,
                line,
                condition,
            });
        }
        Ok(SetBreakpointsResponse {
            breakpoints: self.list[kept..].iter().map(|it| self.describe(it)).collect(),
        })
    }

    /// The ids of those that stop the followed thread at a line. One whose condition is faulty does.
    pub fn hit(&self, debugger: &Debugger, at: Position, wire: &mut Wire) -> Vec<u64> {
        let is_in_file = |it: &&Breakpoint| {
            self.files().iter().any(|file| file.name == at.file && file.identity == it.file)
        };
        let here = self.list.iter().filter(|it| it.line == Some(at.line)).filter(is_in_file);
        let holds = |breakpoint: &&Breakpoint| {
            let Some(condition) = &breakpoint.condition else { return true };
            debugger.holds(debugger.thread(), condition).unwrap_or_else(|why| {
                let complaint = format_args!("error: in the condition `{condition}`: {why}");
                wire.output(OutputEventCategory::Stderr, &complaint);
                true
            })
        };
        here.filter(holds).map(|breakpoint| breakpoint.id).collect()
    }

    /// The editor asks us for a listing, and opens any other file itself.
    pub fn source(&self, name: &str) -> Source {
        let listed =
            self.files().iter().position(|file| file.name == name && file.listing.is_some());
        let path = std::path::absolute(name).unwrap_or_else(|_| name.into());
        Source {
            name: path.file_name().map(|name| name.to_string_lossy().into()),
            path: Some(path.to_string_lossy().into()),
            source_reference: listed.map(|position| position as u32 + 1),
            ..Default::default()
        }
    }

    pub fn listing(&self, arguments: SourceArguments) -> Result<SourceResponse, String> {
        let reference = arguments
            .source
            .and_then(|it| it.source_reference)
            .unwrap_or(arguments.source_reference);
        let content = self.referred_to(reference).and_then(|file| file.listing.clone());
        Ok(SourceResponse { content: content.ok_or("there is no such listing")?, mime_type: None })
    }

    fn referred_to(&self, reference: u32) -> Option<&File> {
        self.files().get((reference as usize).checked_sub(1)?)
    }
}
