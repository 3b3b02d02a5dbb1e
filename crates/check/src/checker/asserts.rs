//! The calls that led to a failed `assert`. The failure itself is in the log, as on any device.

use std::collections::BTreeMap;

use groupshared_backend::{Finding, FindingKind, ThreadId};
use groupshared_ir::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::scene::Scene;
use super::trail::Path;

/// For each statement that writes the log, the thread whose record comes first there.
#[derive(Default)]
pub struct Asserts(BTreeMap<Span, (ThreadId, Path)>);

impl Asserts {
    /// A lane of the running statement writes the log.
    pub fn note(&mut self, scene: &Scene, lane: usize) {
        let (here, thread) = (scene.trail.here, scene.thread(lane));
        let first = self.0.entry(here.span).or_insert((thread, here.path));
        if rank(scene, thread) < rank(scene, first.0) {
            *first = (thread, here.path);
        }
    }

    /// Of the findings of every core, keeps for each statement the one that comes first.
    pub fn earliest(scene: &Scene, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.sort_by_key(|it| (it.diagnostic.span(), rank(scene, it.threads[0])));
        findings.dedup_by_key(|it| it.diagnostic.span());
        findings
    }

    pub fn findings(&self, scene: &Scene) -> Vec<Finding> {
        let messages = scene.module().messages.iter().filter(|_| !self.0.is_empty());
        let asserts: FxHashSet<_> = messages.filter(|m| m.is_failure).map(|m| m.span).collect();
        let failed = self.0.iter().filter(|(span, _)| asserts.contains(span));
        let finding = |(&span, &(thread, path))| {
            let diagnostic = Diagnostic::error(span, "assertion failed");
            scene.finding(FindingKind::AssertFailed, diagnostic, &[path], None, vec![thread])
        };
        failed.map(finding).collect()
    }
}

/// The log is sorted by `SV_DispatchThreadID`, z first.
fn rank(scene: &Scene, id: ThreadId) -> [u64; 3] {
    let size = scene.module().group_size.map(u64::from);
    [2, 1, 0].map(|axis| u64::from(id.group[axis]) * size[axis] + u64::from(id.thread[axis]))
}
