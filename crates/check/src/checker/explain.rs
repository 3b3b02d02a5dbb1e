//! The words of each finding but a race.

use std::sync::Arc;

use groupshared_backend::{CallSite, Finding, FindingKind, MAX_GROUPS, ThreadId};
use groupshared_ir::{Diagnostic, Handle, Resource, ResourceArray, ResourceKind, Space};

use super::scene::{self, Scene};
use super::trail::{Path, Spot};
use super::{Departure, Origin, Stray, Subject};

impl Scene<'_> {
    /// `paths` go with the first labels of the diagnostic.
    pub fn finding(
        &self,
        kind: FindingKind,
        diagnostic: Diagnostic,
        paths: &[Path],
        element: Option<String>,
        threads: Vec<ThreadId>,
    ) -> Finding {
        let calls = |&path: &Path| {
            let sites = self.trail.calls(path).map(|call| CallSite {
                function: self.module().functions[call.callee].name.clone(),
                span: call.site.span,
            });
            sites.collect()
        };
        Finding {
            kind,
            diagnostic: Diagnostic { severity: kind.into(), ..diagnostic },
            sources: Arc::clone(&self.module().sources),
            kernel: self.module().name.clone(),
            element,
            threads,
            calls: paths.iter().map(calls).collect(),
            hidden_by_lockstep: false,
            count: 1,
        }
    }

    pub fn divergent_barrier(
        &self,
        present: &[usize],
        absent: usize,
        departed_at: Spot,
        departure: Departure,
    ) -> Finding {
        let threads = vec![self.thread(present[0]), self.thread(absent)];
        let (verb, help) = match departure {
            Departure::Branch => ("goes another way", "move the barrier out of the branch"),
            Departure::SwitchExit => ("leaves the switch", "move the barrier out of the switch"),
            Departure::LoopExit => {
                ("leaves the loop", "loop as often in every thread, and guard the work inside")
            }
            Departure::Continue => ("skips it", "guard the work with an `if` instead"),
            Departure::Return => {
                ("returns", "guard the work with an `if`, or return after the last barrier")
            }
        };
        let (arrived, all) = (present.len(), self.module().threads_per_group());
        let diagnostic =
            Diagnostic::error(self.trail.here.span, "only part of the group reaches this barrier")
                .with_caption(format!("{arrived} of {all} threads wait here"))
                .with_label(departed_at.span, format!("{} {verb} here", threads[1]))
                .with_note("note: on a GPU this may hang, or let threads past too early")
                .with_note(format!("help: {help}"));
        let paths = [self.trail.here.path, departed_at.path];
        self.finding(FindingKind::DivergentBarrier, diagnostic, &paths, None, threads)
    }

    /// An undefined access: a read whose value is used at `used_at`, or else a write.
    pub fn undefined(
        &self,
        origin: Origin,
        detail: u32,
        at: Spot,
        used_at: Option<Spot>,
        lane: usize,
    ) -> Finding {
        let thread = self.thread(lane);
        let (element, message, help) = match origin {
            Origin::Unwritten(variable) => {
                let variable = &self.module().variables[variable];
                let element = scene::scalar(variable, detail as usize);
                let (memory, help) = match variable.space {
                    Space::GroupShared => {
                        ("groupshared ", "write it first, and then pass a barrier")
                    }
                    _ => ("", "give it a value on every path to here"),
                };
                let message = format!("{memory}`{element}` is used but was never written");
                (
                    Some(element),
                    message,
                    format!("{help}; on a GPU it holds whatever was left there"),
                )
            }
            Origin::BadIndex { variable, axis } => {
                let variable = &self.module().variables[variable];
                let index = |at| if at == axis { signed(detail) } else { String::new() };
                let mut element = scene::subscripted(variable, index);
                let length = variable.dimensions.get(axis).copied().unwrap_or_else(|| {
                    element += &format!("[{}]", signed(detail));
                    variable.ty.components.into()
                });
                let message = format!("index out of range in `{element}`: the length is {length}");
                (Some(element), message, "test or clamp the index first".into())
            }
            Origin::BadElement(array) => match &self.module().resource_arrays[array] {
                ResourceArray { name, .. } if name.is_empty() => {
                    let message = "a resource variable is used while it holds no resource".into();
                    (None, message, "assign one on every path to here".into())
                }
                ResourceArray { name, elements } => {
                    let element = name.replacen("[]", &format!("[{}]", signed(detail)), 1);
                    let length = elements.len();
                    let message =
                        format!("index out of range in `{element}`: the length is {length}");
                    (Some(element), message, "test or clamp the index first".into())
                }
            },
            Origin::BadOffset(resource) => {
                let name = self.name(resource);
                let message =
                    format!("an index leads outside an element of `{name}`, to its byte {detail}");
                (Some(name), message, "test or clamp the member's index first".into())
            }
            Origin::PartialQuad => {
                let absent = self.thread(detail as usize);
                let message =
                    format!("a derivative is taken without its whole quad: {absent} is not here");
                let help = "take it before any branch or early return, or use `SampleGrad` or `SampleLevel`";
                (None, message, help.into())
            }
            Origin::InactiveLane => {
                let (wanted, size) = (signed(detail), self.program.wave_size);
                let message = match (detail as usize) < size {
                    true => format!("lane {wanted} is read but is not active"),
                    false => format!("lane {wanted} is read but the wave has {size} lanes"),
                };
                let help = "read it where the whole wave runs, before any branch or early return";
                (None, message, help.into())
            }
        };
        let diagnostic = Diagnostic::error(at.span, message).with_note(format!("help: {help}"));
        let mut paths = vec![at.path];
        let diagnostic = match used_at {
            None => diagnostic.with_caption(format!("{thread} writes it here")),
            Some(used) if used.path == at.path && self.line(used.span) == self.line(at.span) => {
                diagnostic.with_caption(format!("{thread} reads it here"))
            }
            Some(used) => {
                paths.push(used.path);
                diagnostic
                    .with_caption("it is read here")
                    .with_label(used.span, format!("{thread} depends on its value here"))
            }
        };
        self.finding(origin.kind(), diagnostic, &paths, element, vec![thread])
    }

    pub fn unaligned(
        &self,
        resource: Handle<Resource>,
        byte: u64,
        alignment: u64,
        lane: usize,
    ) -> Finding {
        let (name, thread) = (self.name(resource), self.thread(lane));
        let message = format!("byte address {byte} in `{name}` is not a multiple of {alignment}");
        let diagnostic = Diagnostic::error(self.trail.here.span, message)
            .with_caption(format!("{thread} uses it here"))
            .with_note("help: addresses count bytes, so multiply an index by the element's size");
        let element = Some(format!("{name}[byte {byte}]"));
        self.finding(
            FindingKind::UnalignedAddress,
            diagnostic,
            &[self.trail.here.path],
            element,
            vec![thread],
        )
    }

    pub fn out_of_range(
        &self,
        kind: FindingKind,
        resource: Handle<Resource>,
        stray: Stray,
        lane: usize,
    ) -> Finding {
        let (name, declared) = (self.name(resource), &self.declared(resource).kind);
        let (bytes, thread) = (self.bound_bytes(resource), self.thread(lane));
        let (index, size) = match (stray, declared) {
            (Stray::Element(index), ResourceKind::Structured { element, .. }) => (
                signed(index as u32),
                format!("it has {} elements", bytes / u64::from(element.size)),
            ),
            (Stray::Byte(byte) | Stray::Element(byte), _) => {
                (format!("byte {byte}"), format!("it has {bytes} bytes"))
            }
            (Stray::Texel { coordinate, mip, size }, _) => {
                let is_multisampled = matches!(declared, ResourceKind::Texels { dimension, .. } if dimension.is_multisampled());
                let size = match (mip, size[0]) {
                    (_, 0) if is_multisampled => format!("it has no sample {mip}"),
                    _ if is_multisampled => {
                        format!("its size is {}", self.axes(resource, size, "x"))
                    }
                    (0, _) => format!("its size is {}", self.axes(resource, size, "x")),
                    (_, 0) => format!("it has no mip {mip}"),
                    _ => format!("the size of mip {mip} is {}", self.axes(resource, size, "x")),
                };
                (self.axes(resource, coordinate, ", "), size)
            }
        };
        let element = format!("{name}[{index}]");
        let (message, note, help) = match kind {
            FindingKind::AppendOverflow => (
                format!("append past the end of `{name}`: {size}"),
                "the record is dropped, but the counter still counts it",
                "make the buffer larger, or reset its counter first",
            ),
            FindingKind::ConsumeUnderflow => (
                format!("consume from `{name}` when it is empty"),
                "the record is zeros, and the counter wraps around",
                "pass the count to the shader, and let the threads beyond it return",
            ),
            _ => (
                format!("`{element}` is out of range: {size}"),
                "Direct3D reads zeros and drops writes, but other APIs need not",
                "test the index against the size first",
            ),
        };
        let diagnostic = Diagnostic::warning(self.trail.here.span, message)
            .with_caption(format!("{thread} does so here"))
            .with_note(format!("note: {note}"))
            .with_note(format!("help: {help}"));
        self.finding(kind, diagnostic, &[self.trail.here.path], Some(element), vec![thread])
    }

    /// A hint for when most threads went out of range.
    pub fn too_many_threads(&self, strayed: u64) -> Option<String> {
        let [x, y, z] = self.groups;
        let (groups, each) =
            (u128::from(x) * u128::from(y) * u128::from(z), self.module().threads_per_group());
        let threads = groups * u128::from(each);
        (u128::from(strayed) * 2 > threads && groups > 1 && each > 1).then(|| {
            format!(
                "help: {strayed} of {threads} threads go out of range. Was a thread count passed as a \
                 group count? This dispatch is {x}x{y}x{z} groups of {each} threads; `--threads` and \
                 `dispatch_threads` count threads"
            )
        })
    }

    /// An indirect dispatch is dropped for it, and a direct one is not.
    pub fn too_many_groups(&self, is_dropped: bool) -> Option<Finding> {
        let (count, axis) =
            self.groups.into_iter().zip(["x", "y", "z"]).find(|&(n, _)| n > MAX_GROUPS)?;
        let excess =
            format!("{count} groups along {axis} are more than Direct3D's limit of {MAX_GROUPS}");
        let (message, note) = match is_dropped {
            true => (
                format!("an indirect dispatch is dropped: {excess}"),
                "no group runs. The arguments count groups, not threads or records",
            ),
            false => (excess, "it runs here, but Direct3D would refuse it"),
        };
        let diagnostic =
            Diagnostic::warning(self.module().functions[self.module().entry].span, message)
                .with_note(format!("note: {note}"))
                .with_note("help: use larger groups, or spread them over two axes");
        Some(self.finding(FindingKind::TooManyGroups, diagnostic, &[], None, Vec::new()))
    }

    pub fn unwritten(
        &self,
        resource: Handle<Resource>,
        cell: usize,
        count: usize,
        of: usize,
    ) -> Finding {
        let Resource { name, span, .. } = &self.module().resources[resource];
        let mut element = self.cell(Subject::Resource(resource), cell);
        // The whole element, not its first member.
        element.truncate(element[name.len()..].find(']').map_or(0, |end| name.len() + end + 1));
        let message = format!("{count} of the {of} elements of `{name}` are never written");
        let diagnostic = Diagnostic::warning(*span, message)
            .with_caption(format!("the first is `{element}`"))
            .with_note(
                "help: round the number of groups up, and check the shader's own range test",
            );
        self.finding(FindingKind::UnwrittenOutput, diagnostic, &[], Some(element), Vec::new())
    }
}

/// An index just under 2^32 was nearly always meant as a small negative one.
pub fn signed(index: u32) -> String {
    if index > 0xffff_0000 { (index as i32).to_string() } else { index.to_string() }
}
