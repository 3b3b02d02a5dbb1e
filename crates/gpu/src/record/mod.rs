//! Gathers commands into batches, each of which is one submission.
//!
//! Dispatches in a row share a compute pass, which makes each several times cheaper. Their
//! constants gather in one ring, which is uploaded just ahead of the batch.

mod alarms;
mod bind_groups;
mod buffers;
mod clock;
mod dispatch;
mod helpers;
mod seals;
mod staging;
mod stock;
mod textures;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use groupshared_backend::{Buffer, Command, Error, Result};

pub(crate) use self::staging::{Download, Rows};
use self::staging::{Staging, StagingPool};
use crate::buffer::GpuBuffer;
use crate::context::{Context, lock};
use crate::limits::RING_BYTES;
use crate::quirks::Quirk;
use crate::table::GpuTable;
use crate::texture::GpuTexture;

/// Satisfies every API, for uniform buffers and for copies to textures.
const RING_ALIGNMENT: usize = 256;

/// A batch is submitted at this weight, so that the GPU starts while more is recorded. A dispatch
/// weighs 1. Anything outside a pass weighs more, because drivers slow down for good once an
/// encoder has held thousands of passes.
const BATCH_WEIGHT: u32 = 512;
/// The same while the GPU is idle. It doubles with each batch.
const FIRST_BATCH_WEIGHT: u32 = 48;
const TRANSFER_WEIGHT: u32 = 8;

/// Recording waits for the GPU past these, so that memory stays bounded.
const MOST_BATCHES_IN_FLIGHT: usize = 256;
const MOST_UPLOAD_BYTES: u64 = 128 << 20;

/// Large transfers go in pieces of this size, so that their staging memory is reused.
const PIECE: u64 = 32 << 20;

pub(crate) struct Recorder {
    pub context: Arc<Context>,
    // The pass comes first, so that it ends before its encoder is dropped.
    pass: Option<Pass>,
    encoder: Option<wgpu::CommandEncoder>,
    /// The number of the open batch.
    batch: u64,
    weight: u32,
    /// The weight at which it is submitted.
    due_weight: u32,
    constants: Vec<u8>,
    ring: Buffer,
    staging: Arc<StagingPool>,
    uploads: Vec<Staging>,
    downloads: Vec<Arc<Download>>,
    in_flight: VecDeque<Submission>,
    clock: Option<clock::Clock>,
    alarms: alarms::Alarms,
    seals: Option<seals::Seals>,
    /// How often an image has fallen behind its twin.
    outdated_images: u64,
    bind_groups: bind_groups::Cache,
    helpers: helpers::Helpers,
}

struct Pass {
    raw: wgpu::ComputePass<'static>,
    /// The identity of the pipeline that is set.
    pipeline: u64,
}

struct Submission {
    batch: u64,
    index: u64,
    upload_bytes: u64,
}

impl Recorder {
    pub fn new(context: Arc<Context>) -> Result<Self> {
        let mut recorder = Self {
            pass: None,
            encoder: None,
            batch: 1,
            weight: 0,
            due_weight: FIRST_BATCH_WEIGHT,
            constants: Vec::new(),
            ring: GpuBuffer::create(&context, RING_BYTES as u64)?,
            staging: Arc::default(),
            uploads: Vec::new(),
            downloads: Vec::new(),
            in_flight: VecDeque::new(),
            clock: None,
            alarms: alarms::Alarms::default(),
            seals: None,
            outdated_images: 0,
            bind_groups: bind_groups::Cache::default(),
            helpers: helpers::Helpers::default(),
            context,
        };
        if recorder.context.target.has(Quirk::HidesFailedBatches) {
            recorder.seals = Some(recorder.create_seals()?);
        }
        Ok(recorder)
    }

    /// Records any command but a dispatch.
    pub fn transfer(&mut self, command: Command<'_>) -> Result<()> {
        let of = GpuTexture::of;
        match command {
            Command::Dispatch { .. } => unreachable!("a dispatch comes with its pipeline"),
            Command::WriteTable { table, index, binding, is_read_only } => {
                GpuTable::of(table).write(&self.context, index, binding, is_read_only)
            }
            Command::WriteBuffer { buffer, offset, bytes } => {
                self.write_buffer(buffer, offset, bytes)
            }
            Command::FillBuffer { buffer, range, pattern } => {
                self.fill_buffer(buffer, range, pattern)
            }
            Command::CopyBuffer { from, range, to, offset } => {
                self.copy_buffer(from, range, to, offset)
            }
            Command::WriteTexture { texture, region, bytes } => {
                self.write_texture(of(texture), region, bytes)
            }
            Command::FillTexture { texture, region, texel } => {
                self.fill_texture(of(texture), region, texel)
            }
            Command::CopyTexture { from, region, to, mip, origin } => {
                self.copy_texture(of(from), region, of(to), mip, origin)
            }
        }
    }

    /// The open batch's encoder, outside any pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        self.weight += TRANSFER_WEIGHT;
        let device = &self.context.device;
        self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }

    fn pass(&mut self) -> &mut Pass {
        let pass = self.pass.take().unwrap_or_else(|| self.begin_pass(&Default::default()));
        self.pass.insert(pass)
    }

    fn begin_pass(&mut self, desc: &wgpu::ComputePassDescriptor<'_>) -> Pass {
        self.encoder();
        let encoder = self.encoder.as_mut().expect("it has just been made");
        if let Some(seals) = &self.seals {
            seals.carry(encoder);
        }
        Pass { raw: encoder.begin_compute_pass(desc).forget_lifetime(), pipeline: 0 }
    }

    fn end_pass(&mut self) {
        if let Some((mut pass, seals)) = self.pass.take().zip(self.seals.as_mut()) {
            seals.count(&mut pass.raw);
        }
    }

    /// Makes sure that the open batch's ring can take this many more bytes.
    fn reserve_constants(&mut self, bytes: usize) -> Result<()> {
        let room = RING_BYTES - seals::SEAL_RING_BYTES;
        if self.constants.len() + bytes > room { self.flush() } else { Ok(()) }
    }

    /// Takes zeros from the ring, and returns their offset too.
    fn allocate_constants(&mut self, size: usize) -> (usize, &mut [u8]) {
        let offset = self.constants.len();
        self.constants.resize(offset + size.next_multiple_of(RING_ALIGNMENT), 0);
        (offset, &mut self.constants[offset..offset + size])
    }

    fn timeout(&self) -> Option<Duration> {
        *lock(&self.context.timeout)
    }

    /// Called between commands.
    pub fn flush_if_due(&mut self) -> Result<()> {
        // A timeout is for one dispatch, so each is waited for by itself.
        let is_timed = self.pass.is_some() && self.timeout().is_some();
        let upload_bytes = self.uploads.iter().map(Staging::size).sum::<u64>();
        if self.weight < self.due_weight && upload_bytes < PIECE && !is_timed {
            return Ok(());
        }
        self.flush()?;
        self.due_weight = BATCH_WEIGHT.min(2 * self.due_weight);
        self.throttle()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.submit_batch().map_err(|error| self.context.fail(error))?;
        self.forget_dropped();
        while self.in_flight.len() > 1 && self.has_finished(self.in_flight[0].batch)? {}
        self.context.check()
    }

    fn submit_batch(&mut self) -> Result<()> {
        self.read_alarms()?;
        self.end_pass();
        if let Some(encoder) = &mut self.encoder {
            if let Some(clock) = &mut self.clock {
                clock.resolve(encoder);
            }
            self.seal()?;
        }
        let Some(encoder) = self.encoder.take() else {
            // Whatever is in the ring is from a command that failed.
            self.constants.clear();
            return Ok(());
        };
        let context = &self.context;
        if !self.constants.is_empty() {
            // The queue orders this after the last batch, so one ring serves all.
            let ring = &GpuBuffer::of(&self.ring).raw;
            context.checked(|| context.queue.write_buffer(ring, 0, &self.constants))?;
            self.constants.clear();
        }
        let index = context.submit(encoder)?;
        let upload_bytes = self.uploads.iter().map(Staging::size).sum();
        self.uploads.drain(..).for_each(|upload| self.staging.recycle_upload(upload));
        self.downloads.drain(..).for_each(|download| download.map());
        self.in_flight.push_back(Submission { batch: self.batch, index, upload_bytes });
        (self.batch, self.weight) = (self.batch + 1, 0);
        Ok(())
    }

    fn throttle(&mut self) -> Result<()> {
        while let Some(oldest) = self.in_flight.front()
            && (self.in_flight.len() > MOST_BATCHES_IN_FLIGHT
                || self.in_flight.iter().map(|it| it.upload_bytes).sum::<u64>() > MOST_UPLOAD_BYTES)
        {
            self.context.poll(Some(oldest.index), self.timeout())?;
            self.retire(oldest.batch)?;
        }
        Ok(())
    }

    /// The batch that holds the last command.
    pub fn latest_batch(&self) -> u64 {
        self.batch - u64::from(self.encoder.is_none())
    }

    /// The submissions up to that of a batch that are not known to have finished.
    pub fn unfinished(&mut self, batch: u64) -> Result<Vec<u64>> {
        if batch == self.batch {
            self.flush()?;
        }
        Ok(self.in_flight.iter().take_while(|it| it.batch <= batch).map(|it| it.index).collect())
    }

    pub fn has_finished(&mut self, batch: u64) -> Result<bool> {
        let Some(&last) = self.unfinished(batch)?.last() else {
            return self.context.check().map(|()| true);
        };
        match self.context.poll(Some(last), Some(Duration::ZERO)) {
            Err(Error::Timeout(_)) => return Ok(false),
            other => other?,
        }
        self.retire(batch)?;
        Ok(true)
    }

    /// Notes that a batch has finished.
    pub fn retire(&mut self, batch: u64) -> Result<()> {
        self.in_flight.retain(|submission| submission.batch > batch);
        if self.in_flight.is_empty() {
            self.due_weight = FIRST_BATCH_WEIGHT;
        }
        self.check_seals(batch)?;
        self.collect_alarms(batch)
    }

    /// Lets go of the bind groups that would keep dropped resources alive.
    pub fn forget_dropped(&mut self) {
        self.bind_groups.forget(self.context.take_dropped());
    }

    pub fn release_spare_memory(&mut self) {
        self.helpers.release_scratch();
        self.staging.clear();
        self.forget_dropped();
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // An application that shares the queue may still be owed these commands.
        let Ok(submissions) = self.unfinished(self.batch) else { return };
        let wait = |&index: &u64| self.context.poll(Some(index), self.timeout());
        if let Err(Error::Timeout(_)) = submissions.iter().try_for_each(wait) {
            // Dropping the queue would wait for ever.
            std::mem::forget(self.context.clone());
        }
    }
}
