//! Linking many entry points from one check of a file.

use super::Lowerer;
use super::report::Report;

/// What linking an entry point changes, apart from the routines that it lowers and leaves behind.
pub struct Checkpoint {
    report: Report,
    work: u64,
    resources: usize,
    has_log: bool,
    heaps: usize,
}

impl Lowerer<'_> {
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.has_told_of_routine = false;
        Checkpoint {
            report: self.report.clone(),
            work: self.code.work,
            resources: self.resources.len(),
            has_log: self.log_handle.is_some(),
            heaps: self.heaps.len(),
        }
    }

    /// `None` if the next entry point could then fare differently than with a new lowerer.
    pub fn rewind(mut self, to: Checkpoint) -> Option<Self> {
        // Those of an entry point's `uniform` parameters.
        self.resources.truncate(to.resources);
        (self.report, self.code.work) = (to.report, to.work);
        let has_same_resources =
            (self.log_handle.is_some(), self.heaps.len()) == (to.has_log, to.heaps);
        (!self.has_told_of_routine && has_same_resources).then_some(self)
    }
}
