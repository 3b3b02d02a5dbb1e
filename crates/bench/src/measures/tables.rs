//! What a table of textures costs: by its length, and by how a kernel indexes it.

use std::time::{Duration, Instant};

use anyhow::Result;
use groupshared::{
    AddressMode, Buffer, Device, DeviceKind, Filter, Format, Pass, Sampler, Shader, Texture,
};

use super::Options;
use crate::contenders::vulkan::Vulkan;
use crate::materials::{Access, Materials, Prepared};
use crate::race::Race;
use crate::table::{Row, Table};
use crate::workloads::Scale;

const SMALL_DISPATCHES: u32 = 100;

pub fn tables(options: &Options, devices: &[DeviceKind]) -> Result<()> {
    let race = options.race(Scale::Cpu);
    for &kind in devices {
        let device = Device::new(kind)?;
        println!("{}\n", device.info());
        let peer = match kind {
            _ if options.quick => None,
            DeviceKind::Cpu => Some(Vulkan::lavapipe(options.spirv.clone())?),
            DeviceKind::Gpu => Some(Vulkan::named(device.info().name(), options.spirv.clone())?),
            _ => None,
        };
        by_length(race, &device, peer.as_ref().filter(|_| kind == DeviceKind::Gpu))?;
        if kind != DeviceKind::Check {
            by_index(race, &device, peer.as_ref())?;
        }
    }
    Ok(())
}

/// The kernel picks among ten textures either way.
fn by_length(race: Race, device: &Device, peer: Option<&Vulkan>) -> Result<()> {
    let job = |textures| Materials {
        access: Access::Varying,
        size: [32, 32],
        textures,
        used: 10,
        side: 16,
        patch: 8,
    };
    let jobs = [job(10), job(10_000)];
    let mut ours = [Ours::new(device, &jobs[0])?, Ours::new(device, &jobs[1])?];
    let (mut compiles, mut firsts) = ([vec![], vec![]], [vec![], vec![]]);
    for run in 0..race.runs {
        for (side, ours) in ours.iter_mut().enumerate() {
            let (compile, first) = ours.compile(2 * run + side + 1)?;
            compiles[side].push(compile);
            firsts[side].push(first);
        }
    }
    let row = |name: &str, times: [Vec<Duration>; 2]| Row {
        name: name.into(),
        times: times.map(|it| Some(race.summary(it))).into(),
    };
    let mut rows = vec![row("compile", compiles), row("compile and first dispatch", firsts)];
    let mut entrants: Vec<_> =
        ours.into_iter().map(|it| Box::new(it) as Box<dyn Prepared>).zip(jobs).collect();
    for (peer, job) in peer.into_iter().flat_map(|peer| jobs.map(|job| (peer, job))) {
        entrants.push((peer.prepare(&job)?, job));
    }
    let times = take_turns(race, &mut entrants, SMALL_DISPATCHES)?;
    let named = ["dispatch", "dispatch on bare wgpu"].into_iter().zip(times.chunks(2));
    rows.extend(named.map(|(name, times)| Row { name: name.into(), times: times.into() }));
    Table { columns: vec!["10 textures".into(), "10,000".into()], rows }.print(&[(1, 0)]);
    Ok(())
}

fn by_index(race: Race, device: &Device, peer: Option<&Vulkan>) -> Result<()> {
    let job = |access, patch| Materials {
        access,
        size: [1920, 1080],
        textures: 64,
        used: 64,
        side: 256,
        patch,
    };
    let cases = [
        ("plain binding", job(Access::Plain, 1)),
        ("uniform index", job(Access::Uniform, 1)),
        ("patches of 50 pixels", job(Access::Varying, 50)),
        ("patches of 5 pixels", job(Access::Varying, 5)),
        ("every pixel its own", job(Access::Varying, 1)),
    ];
    let mut entrants = Vec::<(Box<dyn Prepared>, _)>::new();
    for (_, job) in cases {
        entrants.push((Box::new(Ours::new(device, &job)?), job));
        entrants.extend(peer.map(|peer| peer.prepare(&job)).transpose()?.map(|it| (it, job)));
    }
    let times =
        take_turns(race, &mut entrants, if device.kind() == DeviceKind::Gpu { 10 } else { 1 })?;
    let mut columns = vec![device.kind().to_string(), "plain".into()];
    columns.extend(peer.map(crate::contenders::Contender::name));
    let rows = cases.iter().zip(times.chunks(columns.len() - 1));
    let rows = rows.map(|(case, own)| Row {
        name: case.0.into(),
        times: [&own[..1], &times[..1], &own[1..]].concat(),
    });
    let ratios: Vec<_> = (1..columns.len()).map(|column| (0, column)).collect();
    Table { rows: rows.collect(), columns }.print(&ratios);
    Ok(())
}

/// Checks each, and returns the time that one of its dispatches takes.
fn take_turns(
    race: Race,
    entrants: &mut [(Box<dyn Prepared + '_>, Materials)],
    dispatches: u32,
) -> Result<Vec<Option<Duration>>> {
    for (prepared, job) in entrants.iter_mut() {
        prepared.time(1)?;
        job.check(&prepared.read()?)?;
    }
    let mut times = vec![Vec::new(); entrants.len()];
    for _ in 0..race.runs {
        for ((prepared, _), times) in entrants.iter_mut().zip(&mut times) {
            times.push(prepared.time(dispatches)? / dispatches);
        }
    }
    Ok(times.into_iter().map(|times| Some(race.summary(times))).collect())
}

struct Ours {
    job: Materials,
    maps: groupshared::Table,
    first: Texture,
    settings: Buffer<u32>,
    out: Buffer<f32>,
    pass: Option<Pass<'static>>,
}

impl Ours {
    fn new(device: &Device, job: &Materials) -> Result<Self> {
        let map =
            |index| device.texture_2d(job.side, job.side, Format::Rgba8Unorm, &job.texels(index));
        let maps = device.table();
        (0..job.textures).try_for_each(|index| maps.set(index, &map(index)?))?;
        let (settings, out) =
            (device.buffer(&job.settings())?, device.zeroed_buffer(job.pixels())?);
        let mut ours =
            Self { job: *job, maps, first: map(job.first())?, settings, out, pass: None };
        ours.compile(0)?;
        Ok(ours)
    }

    /// The time spent on code, and the time to the end of a first dispatch. No two `salt`s give the
    /// same code, so a driver's cache does not help.
    fn compile(&mut self, salt: usize) -> Result<(Duration, Duration)> {
        let source = self.job.access.source().replace("sum = 0", &format!("sum = {salt}e-9"));
        let device = self.out.device().clone();
        let start = Instant::now();
        let kernel = device.kernel(&Shader::from_source("materials.hlsl", source), "main")?;
        let (front, counted) = (start.elapsed(), device.compile_time());
        let pass = match self.job.access {
            Access::Plain => kernel.bind("Maps", &self.first),
            _ => kernel.bind("Maps", &self.maps),
        };
        let sampler = Sampler::new(Filter::Linear, AddressMode::Wrap);
        self.pass = Some(
            pass.bind("Settings", &self.settings).bind("Linear", sampler).bind("Out", &self.out),
        );
        self.time(1)?;
        Ok((front + (device.compile_time() - counted), start.elapsed()))
    }
}

impl Prepared for Ours {
    fn time(&mut self, dispatches: u32) -> Result<Duration> {
        let start = Instant::now();
        for pass in self.pass.iter().cycle().take(dispatches as usize) {
            pass.dispatch(self.job.groups())?;
        }
        self.out.device().wait()?;
        Ok(start.elapsed())
    }

    fn read(&mut self) -> Result<Vec<f32>> {
        Ok(self.out.read()?)
    }
}
