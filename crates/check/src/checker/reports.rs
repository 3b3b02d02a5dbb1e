//! Turns occurrences into findings. Only the first of each kind and line is put into words, and none
//! that a marker allows.

use groupshared_backend::{Finding, FindingKind};
use groupshared_ir::Span;
use rustc_hash::FxHashMap;

use super::scene::Scene;
use super::trail::Spot;
use crate::findings::{Example, Findings, Key, allows};

#[derive(Default)]
pub struct Reports {
    pub findings: Findings,
    pub awaited: Awaited,
    fates: FxHashMap<(FindingKind, [Spot; 2]), Fate>,
    /// The latest that was kept, since a mistake tends to repeat.
    latest: Option<((FindingKind, [Spot; 2]), Example, usize)>,
    /// By the address of a line's text, which may be very long.
    markers: FxHashMap<(usize, FindingKind), bool>,
}

/// Findings of an earlier run, each of which is to be met again.
#[derive(Default)]
pub struct Awaited {
    pub findings: Vec<Finding>,
    /// The positions of those that have been met, in that order.
    pub met: Vec<usize>,
}

impl Awaited {
    /// The position of each that is yet to be met at a place.
    pub fn at(&self, span: Span) -> impl Iterator<Item = (usize, &Finding)> {
        let here =
            self.findings.iter().enumerate().filter(move |(_, it)| it.diagnostic.span() == span);
        here.filter(|(position, _)| !self.met.contains(position))
    }

    #[cold]
    fn compare(&mut self, kind: FindingKind, span: Span, occurrence: impl FnOnce() -> Finding) {
        if self.at(span).any(|(_, it)| it.kind == kind) {
            let occurrence = occurrence();
            let spans = |it: &Finding| [0, 1].map(|at| it.diagnostic.labels.get(at).map(|it| it.0));
            let is_same = |it: &Finding| {
                (it.kind, &it.threads) == (kind, &occurrence.threads)
                    && (kind != FindingKind::Race || spans(it) == spans(&occurrence))
            };
            let same = self.at(span).find(|(_, it)| is_same(it)).map(|(position, _)| position);
            self.met.extend(same);
        }
    }
}

enum Fate {
    /// A marker allows it, or there was no room.
    Dropped,
    New(Key),
    Kept(Key, usize),
}

impl Reports {
    /// `at` is the place at fault, and then the same or a related one.
    #[inline]
    pub fn add(
        &mut self,
        scene: &Scene,
        kind: FindingKind,
        at: [Spot; 2],
        example: Example,
        explain: impl FnOnce(&Key) -> Finding,
    ) {
        let Self { findings, awaited, fates, latest, markers } = self;
        if !awaited.findings.is_empty() {
            return awaited.compare(kind, at[0].span, || explain(&key(scene, kind, at)));
        }
        if let Some((_, _, index)) = latest.filter(|it| it.0 == (kind, at) && it.1 >= example) {
            return findings.count_again(index);
        }
        let fate = fates.entry((kind, at)).or_insert_with(|| {
            let is_marked = |span| {
                scene.module().sources.line_text(span).is_some_and(|text| {
                    let marker = markers.entry((text.as_ptr().addr(), kind));
                    *marker.or_insert_with(|| allows(text, kind))
                })
            };
            let sites = at.iter().flat_map(|spot| scene.trail.calls(spot.path)).map(|c| c.site);
            let is_allowed = at.into_iter().chain(sites).map(|spot| spot.span).any(is_marked);
            if is_allowed { Fate::Dropped } else { Fate::New(key(scene, kind, at)) }
        });
        match fate {
            Fate::Dropped => {}
            Fate::Kept(key, index) => {
                let best = findings.add_to(*index, example, 1, || explain(key));
                *latest = Some(((kind, at), best, *index));
            }
            Fate::New(key) => {
                let index = findings.add(key, example, 1, || explain(key));
                *fate = index.map_or(Fate::Dropped, |index| Fate::Kept(key.clone(), index));
            }
        }
    }
}

/// Races in the same helpers are told apart by the calls between which each needs its barrier.
fn key(scene: &Scene, kind: FindingKind, at: [Spot; 2]) -> Key {
    let spans = at.map(|spot| spot.span);
    let spans: &[Span] = match kind {
        FindingKind::Race => &[spans, scene.trail.parting(at)].concat(),
        FindingKind::DivergentBarrier => &spans,
        _ => &spans[..1],
    };
    Key::new(kind, spans, &scene.module().sources)
}
