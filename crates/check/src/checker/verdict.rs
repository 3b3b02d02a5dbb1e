//! Puts together what the cores have seen of one run.

use std::mem::take;

use groupshared_backend::{Finding, FindingKind};
use groupshared_ir::{Handle, Resource, ResourceKind, StructuredAccess};

use super::asserts::Asserts;
use super::{Checker, Contested, Reads, Task};
use crate::findings::{Example, Findings};

/// What one run has shown.
pub struct Verdict {
    pub findings: Findings,
    pub contested: Contested,
    /// Whether the order in which atomics happened to run may have hidden a race.
    pub rests_on_atomics: bool,
    /// From [`Task::TraceReads`], if any read is unused.
    pub reads: Option<Reads>,
}

impl Verdict {
    pub fn of(mut checkers: Vec<Checker>, ran_to_the_end: bool) -> Self {
        let (first, others) = checkers.split_first_mut().expect("the caller's core takes part");
        others.iter().for_each(|other| first.scene.trail.pool(&other.scene.trail));
        others.iter_mut().for_each(|other| other.scene.trail.pool(&first.scene.trail));
        let mut findings =
            Findings::of_all_cores(checkers.iter_mut().map(Checker::advised_findings).collect());

        let (first, strayed) = (&checkers[0], checkers.iter().map(|it| it.threads_that_strayed));
        let stray = findings.iter_mut().find(|it| it.1.kind == FindingKind::ResourceOutOfRange);
        if let Some((_, finding)) = stray {
            finding.diagnostic.notes.extend(first.scene.too_many_threads(strayed.sum()));
        }
        if let Task::Judge(options, _) = first.task {
            let resources = first.scene.module().resources.handles();
            let outputs = resources.filter(|_| options.unwritten_outputs && ran_to_the_end);
            let unwritten = outputs.filter_map(|resource| first.unwritten(resource));
            let warnings = first.scene.too_many_groups(false).into_iter().chain(unwritten);
            let failed = checkers.iter().flat_map(|it| it.asserts.findings(&it.scene)).collect();
            for finding in Asserts::earliest(&first.scene, failed).into_iter().chain(warnings) {
                findings.add_whole(finding, Example::Mild);
            }
        }

        // Loads of a `globallycoherent` resource mean a hand-off, even if none took place in this order.
        let may_hand_off = first.scene.program.coherent_loads().next().is_some()
            || checkers.iter().any(|it| it.order.has_handed_off());
        let rests_on_atomics = may_hand_off && checkers.iter().any(|it| it.has_heeded);
        let (mut contested, mut traces) = (Contested::default(), Vec::new());
        for checker in checkers {
            contested.extend(checker.contested);
            if let Task::TraceReads(trace) = checker.task {
                traces.push(trace);
            }
        }
        Self { findings, contested, rests_on_atomics, reads: Reads::of(traces) }
    }
}

impl Checker<'_> {
    fn advised_findings(&mut self) -> Findings {
        let mut findings = take(&mut self.reports.findings);
        for (key, finding) in findings.iter_mut() {
            if let Some(missing) = self.missing_barriers.get(key) {
                self.scene.advise(finding, missing);
            }
        }
        findings
    }

    /// An output is a resource that the kernel stores to, and neither reads nor counts into.
    fn unwritten(&self, resource: Handle<Resource>) -> Option<Finding> {
        let footprint = self.scene.program.footprints[resource.index()];
        let cells = self
            .stage
            .view(resource)
            .cells
            .filter(|_| self.resources[resource.index()].alias.is_none())?;
        let per_element = match &self.scene.module().resources[resource].kind {
            _ if footprint.loads || footprint.atomics => return None,
            ResourceKind::Structured { element, access: StructuredAccess::Indexed } => {
                (element.size / footprint.grain) as usize
            }
            ResourceKind::Structured { .. } => return None,
            _ => 1,
        };
        let is_touched = |cell| match &self.resources[resource.index()].history {
            Some(history) if self.is_serial => history.is_touched(cell),
            _ => self.claims.is_claimed(resource, cell),
        };
        let elements = cells / per_element;
        let firsts = (0..elements).map(|element| element * per_element);
        let mut missed = firsts.filter(|&first| !(first..first + per_element).any(is_touched));
        let first = missed.next()?;
        Some(self.scene.unwritten(resource, first, 1 + missed.count(), elements))
    }
}
