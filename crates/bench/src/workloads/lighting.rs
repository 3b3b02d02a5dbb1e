//! The frame set's passes that light a scene.

use std::array::from_fn;
use std::f64::consts::TAU;

use groupshared::AddressMode::{Border, Clamp, Mirror, Wrap};
use groupshared::{Format, TextureDesc};

use super::image::{Image, off_cube};
use super::scene::{Screen, ScreenPass, neighbourhood, ray, unpacked, waves};
use super::vector::Vector;
use super::{Scale, constants, signed, unit};
use crate::job::Sampling::{Comparing, Linear, Point};
use crate::job::{Job, Resource};

pub fn occlusion(scale: Scale) -> Job {
    const RADIUS: f32 = 0.25;
    let screen = Screen(scale.screen());
    let (depths, normals) = (screen.depths(), screen.normals());
    let noise = Image::new(TextureDesc::d2(4, 4, Format::Rgba8Unorm), |texel| {
        let angle = TAU * f64::from((texel.at[1] * 4 + texel.at[0]) * 7) / 16.0;
        [0.5 + 0.5 * angle.cos(), 0.5 + 0.5 * angle.sin(), 0.0, 0.0]
    });
    screen.job(ScreenPass {
        constants: constants![screen.0, [RADIUS]],
        inputs: &[&depths, &normals, &noise],
        samplers: vec![Point(Mirror), Point(Wrap)],
        output: Format::R32Float,
        tolerance: 0.01,
        outliers: 0.02,
    })(Box::new(move |texel| {
        let position = |uv| ray(uv) * depths.point(Mirror, uv)[0];
        let (centre, normal) = (position(texel.uv()), unpacked(normals.under(texel)));
        let mut direction = noise.texel(Wrap, 0, texel.at).first::<2>() * 2.0 - 1.0;
        let mut sum = 0.0;
        for tap in 0..12 {
            let reach = f64::from(RADIUS) * (f64::from(tap) + 0.5) / (12.0 * centre[2]);
            let v = position(texel.uv() + direction * reach) - centre;
            sum += (v.dot(normal) - 0.02).max(0.0) / (v.dot(v) + 0.1);
            let rows = [[-0.7374, -0.6755], [0.6755, -0.7374]];
            direction = Vector(rows.map(|row| Vector(row).dot(direction)));
        }
        [(1.0 - sum / 6.0).max(0.0); 4]
    }))
}

pub fn reflections(scale: Scale) -> Job {
    const STEPS: u32 = 24;
    const STRIDE: f32 = 0.03125;
    let screen = Screen(scale.screen());
    let (depths, normals) = (screen.depths(), screen.normals());
    let colours = screen.radiance(Format::Rg11b10Float, 1);
    screen.job(ScreenPass {
        constants: constants![screen.0, [STEPS], [STRIDE]],
        inputs: &[&depths, &normals, &colours],
        samplers: vec![Point(Border), Linear(Clamp)],
        output: Format::Rgba16Float,
        tolerance: 0.02,
        outliers: 0.01,
    })(Box::new(move |texel| {
        let start = ray(texel.uv()) * depths.under(texel)[0];
        let direction = start.normalized().reflected(unpacked(normals.under(texel)));
        for step in 0..STEPS {
            let position = start + direction * (f64::from(STRIDE) * start[2] * f64::from(step + 1));
            let uv = position.first() / (2.0 * position[2]) + 0.5;
            let surface = depths.point(Border, uv)[0];
            if surface == 0.0 || position[2] < 0.5 {
                break;
            } else if position[2] > surface && position[2] < 1.2 * surface {
                let nearness = 1.0 - f64::from(step) / f64::from(STEPS);
                return colours.bilinear(Clamp, 0, uv).first().and(nearness);
            }
        }
        [0.0; 4]
    }))
}

pub fn environment(scale: Scale) -> Job {
    let screen = Screen(scale.screen());
    let (materials, normals) = (screen.materials(Format::Rgba8UnormSrgb), screen.normals());
    let side = scale.count(16, 256, 256);
    let desc = TextureDesc::cube(side, Format::Rgba16Float).with_mips(side.ilog2() - 2);
    let sky = Image::new(desc, |texel| {
        let direction = off_cube(texel.at[2] as usize, texel.uv()).normalized();
        let contrast = 0.7f64.powi(texel.mip as i32);
        (direction.map(|c| (3.0 * c).sin()) * contrast + 1.5).and(1.0)
    });
    let response = Image::new(TextureDesc::d2(64, 64, Format::Rg16Float), |texel| {
        let [facing, roughness] = texel.uv().0;
        let fresnel = (1.0 - facing).powi(5) * (1.0 - roughness);
        [1.0 - fresnel - 0.5 * roughness * facing, fresnel, 0.0, 0.0]
    });
    let last_mip = f64::from(desc.mips - 1);
    screen.job(ScreenPass {
        constants: constants![screen.0, [last_mip as f32]],
        inputs: &[&materials, &normals, &sky, &response],
        samplers: vec![Linear(Clamp)],
        output: Format::Rgba16Float,
        tolerance: 0.02,
        outliers: 0.0,
    })(Box::new(move |texel| {
        let (material, normal) = (materials.under(texel), unpacked(normals.under(texel)));
        let view = ray(texel.uv()).normalized();
        let radiance = |to, level| sky.at_level(level, |mip| sky.on_cube(mip, to)).first::<3>();
        let response = response.bilinear(Clamp, 0, Vector([view.dot(normal).abs(), material[3]]));
        let specular = radiance(view.reflected(normal), material[3] * last_mip);
        let diffuse = radiance(normal, last_mip) * material.first();
        (diffuse + specular * (0.04 * response[0] + response[1])).and(1.0)
    }))
}

pub fn shadows(scale: Scale) -> Job {
    const CASCADES: [[f32; 4]; 3] =
        [[0.06, 0.5, 0.4, 6.0], [0.03, 0.5, 0.3, 12.0], [0.012, 0.5, 0.2, 100.0]];
    const TO_LIGHT: [[f32; 4]; 3] =
        [[0.96, 0.0, 0.28, 0.0], [-0.224, 0.6, 0.768, 0.0], [-0.168, -0.8, 0.576, 0.0]];
    let (screen, side) = (Screen(scale.screen()), scale.side(32, 1024, 2048));
    let depths = screen.depths();
    let maps = Image::new(TextureDesc::d2(side, side, Format::R16Unorm).with_slices(3), |texel| {
        let cover = waves(60 + texel.at[2] as u32, texel.uv() * 4.0);
        [if cover[0] + cover[1] > 1.1 { 0.125 } else { 0.875 }; 4]
    });
    screen.job(ScreenPass {
        constants: constants![CASCADES, TO_LIGHT, screen.0, [(side as f32).recip()]],
        inputs: &[&depths, &maps],
        samplers: vec![Comparing],
        output: Format::R32Float,
        tolerance: 0.02,
        outliers: 0.002,
    })(Box::new(move |texel| {
        let position = ray(texel.uv()) * depths.under(texel)[0];
        let in_light = Vector(TO_LIGHT.map(|row| Vector::of(&row).dot(position)));
        let cascade = CASCADES.iter().filter(|it| position[2] > it[3].into()).count();
        let [scale, x, y, _] = CASCADES[cascade].map(f64::from);
        let uv = in_light.first() * scale + Vector([x, y]);
        let taps = neighbourhood().flat_map(|step| maps.footprint(0, uv + step / f64::from(side)));
        let is_lit = |[x, y]: [i32; 2]| {
            0.5 + in_light[2] / 128.0 <= maps.texel(Clamp, 0, [x, y, cascade as i32])[0]
        };
        [taps.filter(|tap| is_lit(tap.0)).map(|tap| tap.1).sum::<f64>() / 9.0; 4]
    }))
}

/// Every mip has the same picture, since hardware may pick its level roughly.
pub fn terrain(scale: Scale) -> Job {
    let (screen, side) = (Screen(scale.screen()), scale.side(256, 512, 2048));
    let layer = |seed, format| {
        let desc = TextureDesc::d2(side, side, format).with_mips(side.ilog2() - 5);
        Image::new(desc, |texel| waves(seed, texel.uv()).0)
    };
    let [grass, rock] = [70, 71].map(|seed| layer(seed, Format::Rgba8UnormSrgb));
    let bumps = layer(72, Format::Rgba8Unorm);
    screen.job(ScreenPass {
        constants: screen.0.into(),
        inputs: &[&grass, &rock, &bumps],
        samplers: vec![Linear(Wrap)],
        output: Format::Rgba8Unorm,
        tolerance: 0.04,
        outliers: 0.0,
    })(Box::new(move |texel| {
        let range = (texel.uv()[1] + 0.1).recip();
        let uv = Vector([2.0 * texel.uv()[0] - 1.0, 1.0]) * range;
        let steps = Vector([2.0, uv.length()]) * range / screen.size();
        let sample = |image: &Image, uv: Vector<2>, scale: f64| {
            let level = (steps[0].max(steps[1]) * scale * f64::from(side)).log2();
            image.at_level(level, |mip| image.bilinear(Wrap, mip, uv * scale))
        };
        let (grass, rock) = (sample(&grass, uv, 1.0), sample(&rock, Vector([uv[1], uv[0]]), 0.37));
        let slope = sample(&bumps, uv, 2.0) - 0.5;
        let light = Vector([slope[0], slope[1], 1.0]).normalized().dot(Vector([0.48, 0.6, 0.64]));
        (grass.towards(rock, grass[3]).first() * light.clamp(0.0, 1.0)).and(1.0)
    }))
}

/// The reference shades with every light.
pub fn lights(scale: Scale) -> Job {
    const COUNT: u32 = 256;
    let screen = Screen(scale.screen());
    let (depths, normals) = (screen.depths(), screen.normals());
    let materials = screen.materials(Format::Rgba8UnormSrgb);
    let light = |number| {
        let uv = Vector([80, 81].map(|seed| f64::from(unit(seed, number))));
        let depth = 0.9 * depths.point(Clamp, uv)[0];
        let [x, y, z] = (ray(uv) * depth).0.map(|it| it as f32);
        [x, y - 0.05 * z, z, 0.25 * z, unit(82, number), unit(83, number), unit(84, number), 0.0]
    };
    let lights: Vec<[f32; 8]> = (0..COUNT).map(light).collect();
    let records = Resource::floats(8 * COUNT, |index| lights.as_flattened()[index as usize]);
    let mut job = screen.job(ScreenPass {
        constants: constants![screen.0, [COUNT]],
        inputs: &[&depths, &materials, &normals],
        samplers: vec![],
        output: Format::Rgba16Float,
        tolerance: 0.01,
        outliers: 0.0,
    })(Box::new(move |texel| {
        let position = ray(texel.uv()) * depths.under(texel)[0];
        let (material, normal) = (materials.under(texel), unpacked(normals.under(texel)));
        let shade = |light: &[f32; 8]| {
            let to_light = Vector::of(light) - position;
            let falloff = (1.0 - (to_light.length() / f64::from(light[3])).powi(2)).max(0.0);
            let l = to_light.normalized();
            let facing = normal.dot((l - position.normalized()).normalized()).max(0.0);
            let alpha = 0.1 + material[3].powi(2);
            let gloss = 0.04 * alpha / (facing * facing * (alpha - 1.0) + 1.0).powi(2);
            let strength = falloff * falloff * normal.dot(l).max(0.0);
            Vector::of(&light[4..]) * (material.first() + gloss) * strength
        };
        (lights.iter().map(shade).sum::<Vector>() + material.first() * 0.03).and(1.0)
    }));
    job.inputs.push(records);
    Job { groups: screen.groups(16), ..job }
}

/// A centre and a radius.
type Sphere = [f32; 4];

/// The reference tries every sphere.
pub fn traversal(scale: Scale) -> Job {
    let screen = Screen(scale.screen());
    let sphere = |n| {
        let z = 8.0 + 12.0 * unit(92, n);
        [z * signed(90, n), z * signed(91, n), z, 0.2 + 0.4 * unit(93, n)]
    };
    let mut spheres: Vec<Sphere> = (0..scale.count(64, 1024, 1024)).map(sphere).collect();
    let mut nodes = vec![[0; 8]];
    build_tree(&mut nodes, 0, &mut spheres);
    let mut job = screen.job(ScreenPass {
        constants: screen.0.into(),
        inputs: &[],
        samplers: vec![],
        output: Format::R32Float,
        tolerance: 0.001,
        outliers: 0.002,
    })(Box::new(move |texel| {
        let direction = ray(texel.uv()).normalized();
        let hits = spheres.iter().map(|sphere| {
            let (centre, radius) = (Vector::of(sphere), f64::from(sphere[3]));
            let along = centre.dot(direction);
            along - (radius * radius - centre.dot(centre) + along * along).sqrt()
        });
        // A miss is NaN, which `min` passes over.
        [hits.fold(100.0, f64::min); 4]
    }));
    job.inputs.push(Resource::words(8 * nodes.len() as u32, |i| nodes.as_flattened()[i as usize]));
    job
}

/// Splits at the median of the longest axis.
fn build_tree(nodes: &mut Vec<[u32; 8]>, node: usize, spheres: &mut [Sphere]) {
    let bound = |side: f32, pick: fn(f32, f32) -> f32| -> [f32; 3] {
        from_fn(|axis| spheres.iter().map(|it| it[axis] + side * it[3]).fold(f32::NAN, pick))
    };
    let (low, high) = (bound(-1.0, f32::min), bound(1.0, f32::max));
    let extent = |axis: &usize| high[*axis] - low[*axis];
    let axis = (0..3).max_by(|a, b| extent(a).total_cmp(&extent(b))).expect("three axes");
    let first_child = if spheres.len() > 1 { nodes.len() } else { 0 };
    nodes[node].copy_from_slice(&constants![low, [first_child as u32], high, [axis as u32]]);
    if first_child > 0 {
        nodes.extend([[0; 8]; 2]);
        spheres.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        let (lower, upper) = spheres.split_at_mut(spheres.len() / 2);
        build_tree(nodes, first_child, lower);
        build_tree(nodes, first_child + 1, upper);
    }
}
