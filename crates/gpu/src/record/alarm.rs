//! Finds out when an old lavapipe has ended a loop early, which would otherwise go unnoticed.

use std::collections::VecDeque;
use std::sync::Arc;

use groupshared_backend::{Buffer, Error, Result};

use super::{Download, Recorder};
use crate::buffer::GpuBuffer;

#[derive(Default)]
pub(super) struct Alarm {
    /// One word, which a shader sets.
    flag: Option<Buffer>,
    /// Whether a dispatch of the open batch can set it.
    armed: bool,
    /// The word as each batch left it.
    readings: VecDeque<(u64, Arc<Download>)>,
    /// It was set, and nobody has been told.
    raised: bool,
}

impl Recorder {
    pub(super) fn arm_alarm(&mut self) -> Result<Buffer> {
        let flag =
            self.alarm.flag.take().map_or_else(|| GpuBuffer::create(&self.context, 4), Ok)?;
        self.alarm.armed = true;
        Ok(self.alarm.flag.insert(flag).clone())
    }

    /// Ends a batch.
    pub(super) fn read_alarm(&mut self) -> Result<()> {
        if std::mem::take(&mut self.alarm.armed)
            && let Some(flag) = self.alarm.flag.clone()
        {
            let (reading, _) = self.read_buffer(&flag, 0..4)?;
            self.fill_buffer(&flag, 0..4, &[0])?;
            self.alarm.readings.push_back((self.batch, reading));
        }
        Ok(())
    }

    /// The batches up to this one have finished.
    pub(super) fn collect_alarms(&mut self, finished: u64) -> Result<()> {
        while let Some((_, reading)) = self.alarm.readings.pop_front_if(|it| it.0 <= finished) {
            self.alarm.raised |= reading.read(|bytes| bytes[0] != 0)?;
        }
        Ok(())
    }

    pub fn report_alarm(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.alarm.raised) {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "the driver ({}) stops the loops of a thread after 65535 iterations in all, and a \
             dispatch needed more; use Mesa 26 or later, or the `cpu` device",
            self.context.info.driver
        )))
    }
}
