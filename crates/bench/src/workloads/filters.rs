//! The frame set's passes over finished pictures.

use std::array::from_fn;

use groupshared::AddressMode::{Border, Clamp, Mirror, MirrorOnce};
use groupshared::{Format, TextureDesc};

use super::image::{Image, Texel, blank};
use super::scene::{Screen, ScreenPass, neighbourhood, waves};
use super::vector::Vector;
use super::{Scale, constants};
use crate::job::Sampling::{Linear, Point};
use crate::job::{Job, Step, View};

/// The dispatch that writes a mip of the second resource.
fn step(output: TextureDesc, mip: u32, reads: Vec<View>) -> Step {
    let [width, height, _] = output.mip_size(mip);
    Step { groups: Screen([width, height]).groups(8), reads, writes: vec![view(1, mip)] }
}

fn view(resource: usize, mip: u32) -> View {
    View { resource, mip: Some(mip) }
}

/// Each level is held to the level before it as that came out.
pub fn downsample(scale: Scale) -> Job {
    let screen = Screen(scale.screen().map(|length| length * 3 / 2));
    let source = screen.radiance(Format::Rg11b10Float, 1);
    let desc = screen.halved().desc(Format::Rg11b10Float).with_mips(5);
    let above = |mip: u32| mip.checked_sub(1).map_or(view(0, 0), |above| view(1, above));
    Job {
        groups: [0; 3],
        constants: vec![],
        inputs: vec![source.resource()],
        samplers: vec![Linear(Clamp)],
        chain: (0..desc.mips).map(|mip| step(desc, mip, vec![above(mip)])).collect(),
        outputs: vec![blank(desc)],
        check: Box::new(move |verify| {
            let chain = Image::of_words(desc, &verify.outputs[0].words);
            verify.output(0, 20_000).texels(desc, 0.04, |texel| {
                let (image, mip) = texel.mip.checked_sub(1).map_or((&source, 0), |it| (&chain, it));
                let tap = |step| image.bilinear(Clamp, mip, texel.uv() + step / image.size(mip));
                let taps = neighbourhood().map(|step| match step.dot(step) {
                    2.0 => tap(step) * 0.125 + tap(step * 2.0) * 0.03125,
                    1.0 => tap(step * 2.0) * 0.0625,
                    _ => tap(step) * 0.125,
                });
                taps.sum::<Vector<4>>().0
            })
        }),
    }
}

pub fn upsample(scale: Scale) -> Job {
    const RADIUS: f32 = 0.75;
    const SCATTER: f32 = 0.625;
    let screen = Screen(scale.screen());
    let levels = screen.radiance(Format::Rgba16Float, 5);
    let desc = levels.desc.with_mips(4);
    let reads = |mip: u32| vec![view(usize::from(mip + 1 < desc.mips), mip + 1), view(0, mip)];
    Job {
        groups: [0; 3],
        constants: constants![[RADIUS, SCATTER]],
        inputs: vec![levels.resource()],
        samplers: vec![Linear(Border)],
        chain: (0..desc.mips).rev().map(|mip| step(desc, mip, reads(mip))).collect(),
        outputs: vec![blank(desc)],
        check: Box::new(move |verify| {
            let chain = Image::of_words(desc, &verify.outputs[0].words);
            verify.output(0, 20_000).texels(desc, 0.01, |texel| {
                let mip = texel.mip + 1;
                let below = if mip < desc.mips { &chain } else { &levels };
                let tent = neighbourhood().map(|step| {
                    let uv = texel.uv() + step * f64::from(RADIUS) / below.size(mip);
                    below.bilinear(Border, mip, uv) * (0.25 * 0.5f64.powf(step.dot(step)))
                });
                levels.under(texel).towards(tent.sum(), SCATTER.into()).first().and(1.0)
            })
        }),
    }
}

pub fn temporal(scale: Scale) -> Job {
    const FEEDBACK: f32 = 0.875;
    let screen = Screen(scale.screen());
    let current = screen.radiance(Format::Rgba16Float, 1);
    let history =
        Image::new(current.desc, |it| (current.under(it) * (waves(50, it.uv()) * 0.1 + 0.95)).0);
    let motion =
        Image::new(screen.desc(Format::Rg16Float), |it| ((waves(51, it.uv()) - 0.5) * 0.01).0);
    screen.job(ScreenPass {
        constants: constants![screen.0, [FEEDBACK]],
        inputs: &[&current, &history, &motion],
        samplers: vec![Linear(Clamp)],
        output: Format::Rgba16Float,
        tolerance: 0.015,
        outliers: 0.0,
    })(Box::new(move |texel| {
        let around =
            || neighbourhood().map(|it| current.point(Clamp, texel.uv() + it / screen.size()));
        let mean = around().sum::<Vector<4>>() / 9.0;
        let variance = around().map(|it| (it - mean) * (it - mean)).sum::<Vector<4>>() / 9.0;
        let reach = variance.map(f64::sqrt) * 1.25;
        let old = catmull_rom(&history, texel.uv() - motion.under(texel).first());
        let old = Vector(from_fn(|c| old[c].clamp(mean[c] - reach[c], mean[c] + reach[c])));
        current.under(texel).towards(old, FEEDBACK.into()).first().and(1.0)
    }))
}

/// Over sixteen texels less the corners.
fn catmull_rom(image: &Image, uv: Vector<2>) -> Vector<4> {
    let place = uv * image.size(0) - 0.5;
    let spline = |gap: f64| match gap.abs() {
        x @ ..1.0 => (1.5 * x - 2.5) * x * x + 1.0,
        x => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
    };
    let (mut sum, mut total) = (Vector::default(), 0.0);
    for n in (0..16).filter(|n| ![0, 3, 12, 15].contains(n)) {
        let at = place.map(f64::floor) + Vector([n % 4 - 1, n / 4 - 1].map(f64::from));
        let weight = spline(at[0] - place[0]) * spline(at[1] - place[1]);
        sum = sum + image.texel(Clamp, 0, [at[0] as i32, at[1] as i32, 0]) * weight;
        total += weight;
    }
    sum / total
}

pub fn bilateral(scale: Scale) -> Job {
    let screen = Screen(scale.screen());
    let (depths, half_depths) = (screen.depths(), screen.halved().depths());
    let colours = screen.halved().materials(Format::Rgba8Unorm);
    screen.job(ScreenPass {
        constants: screen.0.into(),
        inputs: &[&depths, &half_depths, &colours],
        samplers: vec![Point(Clamp)],
        output: Format::Rgba8Unorm,
        tolerance: 0.01,
        outliers: 0.0,
    })(Box::new(move |texel| {
        let place = texel.uv() * colours.size(0) - 0.5;
        let taps = (0..16).map(|n| {
            let at = place.map(f64::floor) + Vector([n % 4 - 1, n / 4 - 1].map(f64::from));
            let read = |image: &Image| image.texel(Clamp, 0, [at[0] as i32, at[1] as i32, 0]);
            let gap = (read(&half_depths)[0] - depths.under(texel)[0]).abs();
            Vector(read(&colours).first().and(1.0))
                / ((0.5 + (at - place).dot(at - place)) * (0.05 + gap))
        });
        let sum: Vector<4> = taps.sum();
        (sum / sum[3]).0
    }))
}

pub fn antialias(scale: Scale) -> Job {
    const THRESHOLD: f32 = 0.03125;
    let screen = Screen(scale.screen());
    let picture = screen.materials(Format::Rgba8Unorm);
    screen.job(ScreenPass {
        constants: constants![screen.0, [THRESHOLD]],
        inputs: &[&picture],
        samplers: vec![Linear(Clamp)],
        output: Format::Rgba8Unorm,
        tolerance: 0.03,
        outliers: 0.01,
    })(Box::new(move |texel| {
        let tap = |step| picture.bilinear(Clamp, 0, texel.uv() + step / screen.size()).first::<3>();
        let corners = neighbourhood().filter(|step| step.dot(*step) == 2.0);
        let gradient: Vector<2> =
            corners.map(|it| it * tap(it * 0.5).dot(Vector([0.299, 0.587, 0.114]))).sum();
        let amount = (gradient.length() / f64::from(THRESHOLD) - 1.0).min(1.0);
        let colour = picture.under(texel).first();
        if amount <= 0.0 {
            return colour.and(1.0);
        }
        let along = Vector([-gradient[1], gradient[0]]).normalized();
        let blurred = [-1.5, -0.5, 0.5, 1.5].into_iter().map(|step| tap(along * step) * 0.25);
        colour.towards(blurred.sum(), amount).and(1.0)
    }))
}

pub fn grading(scale: Scale) -> Job {
    const DISTORTION: f32 = 0.0625;
    const EXPOSURE: f32 = 0.75;
    let screen = Screen(scale.screen());
    let scene = screen.radiance(Format::Rgba16Float, 1);
    let vignette = Image::new(TextureDesc::d2(64, 64, Format::Rgba8UnormSrgb), |it| {
        (waves(52, it.uv()) * 0.1 + (0.9 - 0.3 * it.uv().dot(it.uv()))).0
    });
    let table =
        Image::new(TextureDesc::d3(32, 32, 32, Format::Rgba8Unorm), |Texel { uvw, .. }| {
            (uvw * uvw * (uvw * -2.0 + 3.0)).towards(Vector([uvw[1]; 3]), 0.2).and(1.0)
        });
    let job = screen.job(ScreenPass {
        constants: constants![screen.0, [DISTORTION, EXPOSURE]],
        inputs: &[&scene, &vignette, &table],
        samplers: vec![Linear(Mirror), Linear(MirrorOnce), Linear(Clamp)],
        output: Format::Rgba8Unorm,
        tolerance: 0.03,
        outliers: 0.0,
    })(Box::new(move |texel| {
        let centred = texel.uv() * 2.0 - 1.0;
        let colour = Vector(from_fn(|channel| {
            let bend = f64::from(DISTORTION) + 0.005 * (channel as f64 - 1.0);
            let bent = centred * (1.0 + bend * centred.dot(centred));
            scene.bilinear(Mirror, 0, bent * 0.5 + 0.5)[channel]
        }));
        let dimmed = colour * vignette.bilinear(MirrorOnce, 0, centred * 0.9).first();
        let mapped = (dimmed * f64::from(EXPOSURE))
            .map(|c| (c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14)).min(1.0));
        table.in_volume((mapped.map(f64::sqrt) * 31.0 + 0.5) / 32.0).0
    }));
    Job { groups: screen.groups(16), ..job }
}
