//! One slice of one mip of a texture.

use std::ops::RangeInclusive;

use groupshared::{Device, Encoding, Format, Texture, TextureDesc, TextureKind};
use groupshared_files::data::{Component, Contents, Dimension, Element, Extent};
use groupshared_jobs::Name;

use super::scene::Scene;
use crate::error::Result;

/// Which plane is wanted. It outlasts a reload, so it may ask for what is no longer there.
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    /// The default is the job's.
    pub texture: Option<String>,
    pub mip: u32,
    pub slice: u32,
}

pub struct Plane {
    pub name: Name,
    pub mip: u32,
    pub mips: u32,
    pub slice: u32,
    /// Of this mip.
    pub slices: u32,
    pub is_cube: bool,
    view: Texture,
}

/// The letter and the exact value of each channel.
pub type Reading = Vec<(char, String)>;

impl Plane {
    /// The nearest to a choice.
    pub fn of(scene: &Scene, choice: &Choice) -> Result<Self> {
        let find = |wanted: &str| scene.session.textures().find(|(name, _)| name.text == wanted);
        let chosen = choice.texture.as_deref().and_then(find).or_else(|| find(&scene.shown.text));
        let (name, extent) = chosen.expect("a scene shows a texture");
        let mip = choice.mip.min(extent.mips - 1);
        let level = scene.session.texture(name)?.mip(mip)?;
        let slices = level.size()[2];
        let slice = choice.slice.min(slices - 1);
        let is_cube = matches!(extent.dimension, Dimension::Cube | Dimension::CubeArray);
        let view = level.slice(slice)?;
        Ok(Self { name: name.clone(), mip, mips: extent.mips, slice, slices, is_cube, view })
    }

    pub fn size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.view.size()[axis])
    }

    pub fn format(&self) -> Format {
        self.view.format()
    }

    /// Such as `Sky, mip 2, slice 3 (-Y)`.
    pub fn title(&self) -> String {
        let mut title = self.name.text.clone();
        title.extend((self.mips > 1).then(|| format!(", mip {}", self.mip)));
        title.extend((self.slices > 1).then(|| format!(", slice {}", self.slice)));
        let face = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"][self.slice as usize % 6];
        title.extend(self.is_cube.then(|| format!(" ({face})")));
        title
    }

    /// What is white at an exposure of 0.
    pub fn white(&self) -> f64 {
        let is_integer = matches!(self.view.format().encoding(), Encoding::Uint | Encoding::Sint);
        if is_integer { 255.0 } else { 1.0 }
    }

    /// As a 2D texture of a device. Only one that is not so already goes through the host.
    pub fn on(&self, device: &Device) -> Result<Texture> {
        if self.view.device() == device && self.view.desc().kind == TextureKind::D2 {
            return Ok(self.view.clone());
        }
        let [width, height] = self.size();
        let copy = device.texture(&TextureDesc::d2(width, height, self.view.format()))?;
        copy.write(&self.view.read::<u8>()?)?;
        Ok(copy)
    }

    pub fn contents(&self) -> Result<Contents> {
        let extent = Extent::new(Dimension::D2, &self.size().map(u64::from))?;
        Ok(Contents::of_texture(self.view.clone(), self.element(), extent))
    }

    /// The texel that holds a point, if one does.
    pub fn texel(&self, point: [f64; 2]) -> Option<[u32; 2]> {
        let is_inside = |axis: usize| (0.0..self.size()[axis].into()).contains(&point[axis]);
        (is_inside(0) && is_inside(1)).then(|| point.map(|axis| axis as u32))
    }

    /// A box of texels, row by row.
    pub fn read(&self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Result<Vec<Reading>> {
        let bytes: Vec<u8> = self.view.region([x, y, 0], [width, height, 1])?.read()?;
        let channels = self.channels();
        let reading =
            |texel| channels.iter().map(|(letter, it)| (*letter, it.display(texel))).collect();
        Ok(bytes.chunks(self.element().size).map(reading).collect())
    }

    /// From the least finite value of some channels to the greatest.
    pub fn range(&self, letters: &str) -> Result<Option<RangeInclusive<f64>>> {
        let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
        self.scan(letters, &mut |_, value| {
            if value.is_finite() {
                (least, greatest) = (least.min(value), greatest.max(value));
            }
        })?;
        Ok((least <= greatest).then_some(least..=greatest))
    }

    /// The texels that have a NaN or an infinity in some channels, row by row.
    pub fn non_finite(&self, letters: &str) -> Result<Vec<[u32; 2]>> {
        let (mut found, width) = (Vec::new(), self.size()[0] as usize);
        self.scan(letters, &mut |index, value| {
            let texel = || [(index % width) as u32, (index / width) as u32];
            if !value.is_finite() && found.last() != Some(&texel()) {
                found.push(texel());
            }
        })?;
        Ok(found)
    }

    fn scan(&self, letters: &str, visit: &mut dyn FnMut(usize, f64)) -> Result<()> {
        let mut channels = self.channels();
        channels.retain(|(letter, _)| letters.contains(*letter));
        for (index, texel) in self.view.read::<u8>()?.chunks(self.element().size).enumerate() {
            channels.iter().for_each(|(_, channel)| visit(index, channel.read(texel).to_f64()));
        }
        Ok(())
    }

    fn element(&self) -> Element {
        Element::texel(self.view.format())
    }

    fn channels(&self) -> Vec<(char, Component)> {
        let Element { structure, components, .. } = self.element();
        structure.labels("").concat().chars().zip(components).collect()
    }
}
