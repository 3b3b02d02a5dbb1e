//! Which results are looked at, and how.

use groupshared::{Look, Placement};
use groupshared_jobs::counted;

use super::action::Inspect;
use super::lens::{Framing, Lens};
use super::overlay::Cell;
use super::plane::{Choice, Plane};
use super::scene::Scene;
use crate::error::Result;

/// In logical pixels: the least texel that has its values written in it, and one that suits them.
const LABELLED_TEXEL: f64 = 96.0;
const ROOMY_TEXEL: f64 = 112.0;

/// Beyond this, the factor would not fit in a float.
pub const MAX_STOPS: f64 = 120.0;

pub struct Inspection {
    pub choice: Choice,
    pub look: Look,
    pub lens: Lens,
    /// The answer to the last request.
    pub notice: Option<String>,
    /// The last that [`Inspect::FindNonFinite`] went to.
    found: Option<[u32; 2]>,
}

/// The window, as far as the picture is concerned.
#[derive(Clone, Copy)]
pub struct Stage {
    /// The part that the controls leave, from the top left.
    pub area: [u32; 2],
    /// Physical pixels in a logical one.
    pub scale: f64,
    /// If it is in that part.
    pub pointer: Option<[f64; 2]>,
}

impl Stage {
    pub fn framing(self, plane: &Plane) -> Framing {
        Framing { texels: plane.size(), area: self.area }
    }
}

impl Default for Inspection {
    fn default() -> Self {
        let mut look = Look::default();
        look.marks_non_finite = true;
        Self { choice: Choice::default(), look, lens: Lens::default(), notice: None, found: None }
    }
}

impl Inspection {
    pub fn apply(&mut self, request: Inspect, scene: &Scene, stage: Stage) -> Result<()> {
        let plane = Plane::of(scene, &self.choice)?;
        let (framing, look) = (stage.framing(&plane), &mut self.look);
        let fixed = stage.pointer.unwrap_or(framing.middle());
        let stepped =
            |from: u32, by: i32, count: u32| from.saturating_add_signed(by).min(count - 1);
        self.notice = None;
        match request {
            Inspect::Channel(one) => look.channel = Some(one).filter(|_| look.channel != Some(one)),
            Inspect::Expose(stops) => {
                look.exposure = (look.exposure + stops).clamp(-MAX_STOPS, MAX_STOPS);
            }
            Inspect::AutoRange => self.fit_range(&plane)?,
            Inspect::ToggleSrgb => look.encodes_srgb ^= true,
            Inspect::FindNonFinite => self.find_non_finite(&plane, stage)?,
            Inspect::ToggleTexels
                if self.lens == Lens::default() || !self.has_labels(&plane, stage) =>
            {
                self.lens.set_texel_size((ROOMY_TEXEL * stage.scale).round(), fixed, framing);
            }
            Inspect::Fit | Inspect::ToggleTexels => self.lens = Lens::default(),
            Inspect::ActualSize => self.lens.set_texel_size(1.0, fixed, framing),
            Inspect::Texture(by) => {
                let names: Vec<_> = scene.session.textures().map(|(name, _)| &name.text).collect();
                let now = names.iter().position(|name| **name == plane.name.text).unwrap_or(0);
                let next = (now as i32 + by).rem_euclid(names.len() as i32);
                self.choice.texture = Some(names[next as usize].clone());
            }
            Inspect::Mip(by) => self.choice.mip = stepped(plane.mip, by, plane.mips),
            Inspect::Slice(by) => self.choice.slice = stepped(plane.slice, by, plane.slices),
            Inspect::Reset => *self = Self::default(),
        }
        Ok(())
    }

    /// The channel on show, or else `all`.
    fn letters(&self, all: &'static str) -> &'static str {
        self.look.channel.map_or(all, |channel| &"rgba"[channel.into()..][..1])
    }

    fn fit_range(&mut self, plane: &Plane) -> Result<()> {
        let Some(range) = plane.range(self.letters("rgb"))? else {
            self.notice = Some("no value is finite".into());
            return Ok(());
        };
        let (least, greatest) = range.into_inner();
        if least < greatest {
            let stops = (plane.white() / (greatest - least)).log2();
            (self.look.black, self.look.exposure) = (least, stops.clamp(-MAX_STOPS, MAX_STOPS));
        }
        self.notice = Some(format!("values from {} to {}", short(least), short(greatest)));
        Ok(())
    }

    fn find_non_finite(&mut self, plane: &Plane, stage: Stage) -> Result<()> {
        let all = plane.non_finite(self.letters("rgba"))?;
        let is_later =
            |&[x, y]: &[u32; 2]| self.found.is_none_or(|last| [y, x] > [last[1], last[0]]);
        let next = all.iter().position(is_later).unwrap_or(0);
        self.found = all.get(next).copied();
        let Some([x, y]) = self.found else {
            self.notice = Some("no NaN or infinity".into());
            return Ok(());
        };
        let framing = stage.framing(plane);
        self.lens.set_texel_size((ROOMY_TEXEL * stage.scale).round(), framing.middle(), framing);
        self.lens.centre_on([x, y], framing);
        let count = counted(all.len(), "texel");
        self.notice = Some(format!("NaN or infinity at ({x}, {y}): {} of {count}", next + 1));
        Ok(())
    }

    pub fn placement(&self, plane: &Plane, stage: Stage) -> Placement {
        self.lens.placement(stage.framing(plane))
    }

    pub fn pointed_at(&self, plane: &Plane, stage: Stage) -> Option<[u32; 2]> {
        plane.texel(self.placement(plane, stage).texel_at(stage.pointer?))
    }

    /// A small texture that merely fills the window gets lines and labels only on request.
    pub fn look_at(&self, plane: &Plane, stage: Stage, is_close: bool) -> Look {
        let mut look = self.look;
        look.placement = Some(self.placement(plane, stage));
        if is_close {
            (look.has_grid, look.outlined, look.backdrop) =
                (true, self.pointed_at(plane, stage), 0.16);
        }
        look
    }

    fn has_labels(&self, plane: &Plane, stage: Stage) -> bool {
        self.lens.texel_size(stage.framing(plane)) >= LABELLED_TEXEL * stage.scale
    }

    /// The values of the texels in sight, if they have room.
    pub fn cells(&self, plane: &Plane, stage: Stage) -> Result<Vec<Cell>> {
        let placement = self.placement(plane, stage);
        let (start, end) =
            (placement.texel_at([0.0; 2]), placement.texel_at(stage.area.map(f64::from)));
        let first = start.map(|axis| axis as u32);
        let size =
            [0, 1].map(|i| (end[i].ceil() as u32).min(plane.size()[i]).saturating_sub(first[i]));
        if !self.has_labels(plane, stage) || size.contains(&0) {
            return Ok(Vec::new());
        }
        let texels =
            (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [first[0] + x, first[1] + y]));
        let cell = |(texel, reading): ([u32; 2], _)| Cell {
            centre: placement.position_of(texel.map(|axis| f64::from(axis) + 0.5)),
            reading,
        };
        Ok(texels.zip(plane.read(first, size)?).map(cell).collect())
    }

    /// Lines for the status: all that makes the picture other than the job's own, and the texel
    /// under the pointer.
    pub fn describe(&self, plane: &Plane, stage: Stage) -> Vec<String> {
        let Look { black, exposure, channel, encodes_srgb, .. } = self.look;
        let parts = [
            (self.choice != Choice::default()).then(|| plane.title()),
            channel.map(|_| format!("{} alone", self.letters("").to_uppercase())),
            (black != 0.0 || exposure != 0.0).then(|| {
                let white = black + plane.white() * (-exposure).exp2();
                format!("black {}, white {}", short(black), short(white))
            }),
            encodes_srgb.then(|| "linear".into()),
        ];
        let changes = parts.into_iter().flatten().reduce(|all, part| format!("{all}, {part}"));
        let texel = self.pointed_at(plane, stage).and_then(|[x, y]| {
            let values = plane.read([x, y], [1, 1]).ok()?.concat().into_iter().map(|it| it.1);
            Some(format!("({x}, {y}) = {}", values.collect::<Vec<_>>().join(", ")))
        });
        [changes, self.notice.clone(), texel].into_iter().flatten().collect()
    }
}

/// To four figures, with an exponent if it would be long.
pub fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    Some(rounded.to_string()).filter(|text| text.len() <= 8).unwrap_or(format!("{rounded:e}"))
}
