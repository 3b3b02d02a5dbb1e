//! Turning elements of one kind into another.

use std::borrow::Cow;

use groupshared::Number;

use super::{Component, Element, Kind};
use crate::{Error, Result};

/// Turns elements of one kind into another, by value.
#[derive(Debug)]
pub struct Conversion {
    from_size: usize,
    pub(crate) to: Element,
    /// One for each component of `to`.
    sources: Vec<Origin>,
    /// Whether values are clamped to what the target holds, as for a picture.
    clamps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Component(Component),
    Constant(Number),
}

impl Conversion {
    /// Pairs up the scalars of two elements: members by name, and anything else by position.
    pub fn new(from: &Element, to: Element) -> Result<Self> {
        let indices = to.structure.pair_with(&from.structure, &to.name)?;
        Ok(Self::from_indices(from, to, indices.into_iter().map(Some)))
    }

    pub(crate) fn identity(element: Element) -> Self {
        Self::from_indices(
            &element.clone(),
            element.clone(),
            (0..element.components.len()).map(Some),
        )
    }

    /// Whether the two elements are laid out alike, so that no byte changes.
    pub fn is_identity(&self) -> bool {
        let mut pairs = self.sources.iter().zip(&self.to.components);
        self.from_size == self.to.size && pairs.all(|(from, to)| *from == Origin::Component(*to))
    }

    /// Converts whole elements. A value that does not fit is an error that says where it is.
    pub fn convert<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        /// So that the pieces stay in the cache.
        const PIECE_BYTES: usize = 64 << 10;
        if self.is_identity() {
            return Ok(bytes.into());
        }
        let size = (bytes.len() / self.from_size).saturating_mul(self.to.size);
        let mut result = Vec::new();
        result.try_reserve_exact(size).map_err(|_| Error::OutOfMemory { bytes: size })?;
        let count = (PIECE_BYTES / self.from_size.max(self.to.size)).max(1);
        for (index, piece) in bytes.chunks(count * self.from_size).enumerate() {
            result.extend(self.change(piece, index * count)?);
        }
        Ok(result.into())
    }

    /// Fills the channels of a texel in order. A missing colour is 0 and a missing alpha 1.
    pub(crate) fn into_channels(from: &Element, to: Element) -> Result<Self> {
        let (given, wanted) = (from.components.len(), to.components.len());
        if given > wanted {
            return Err(Error::ChannelCount { name: to.name, wanted, given });
        }
        Ok(Self::from_indices(from, to, (0..wanted).map(|i| (i < given).then_some(i))))
    }

    /// Pairs up the channels of two texels by name, and drops those that the target lacks.
    pub(crate) fn between_texels(from: &Element, to: Element) -> Self {
        let find = |letter| from.channel_letters().find(letter);
        let indices: Vec<_> = to.channel_letters().chars().map(find).collect();
        Self::from_indices(from, to, indices)
    }

    pub(crate) fn from_indices(
        from: &Element,
        to: Element,
        indices: impl IntoIterator<Item = Option<usize>>,
    ) -> Self {
        let alpha = to.channel_letters().find('a');
        let origin = |(position, index): (usize, Option<usize>)| match index {
            Some(index) => Origin::Component(from.components[index]),
            None => Origin::Constant(Number::Integer((Some(position) == alpha).into())),
        };
        let sources = indices.into_iter().enumerate().map(origin).collect();
        Self { from_size: from.size, to, sources, clamps: false }
    }

    /// Gives this value to the scalars that have no source.
    pub(crate) fn filling(mut self, number: Number) -> Self {
        for origin in self.sources.iter_mut().filter(|origin| matches!(origin, Origin::Constant(_)))
        {
            *origin = Origin::Constant(number);
        }
        self
    }

    pub(crate) fn clamping(self) -> Self {
        Self { clamps: true, ..self }
    }

    /// NumPy's default types are the most common by far, and get loops that vectorise. Declines any
    /// other case, and leaves a value that does not fit for [`Self::apply`] to name.
    fn between_defaults(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        fn narrow(bytes: &[u8], convert: impl Fn([u8; 8]) -> ([u8; 4], bool)) -> Option<Vec<u8>> {
            let mut all_fit = true;
            let words = bytes.as_chunks().0.iter().map(|&wide| {
                let (word, fits) = convert(wide);
                all_fit &= fits;
                word
            });
            Some(words.collect::<Vec<_>>().into_flattened()).filter(|_| all_fit)
        }
        fn widen(bytes: &[u8], convert: impl Fn([u8; 4]) -> [u8; 8]) -> Option<Vec<u8>> {
            let wide = bytes.as_chunks().0.iter().map(|&word| convert(word));
            Some(wide.collect::<Vec<_>>().into_flattened())
        }
        let (Origin::Component(Component { kind: from, .. }), to) =
            (*self.sources.first()?, self.to.components[0].kind)
        else {
            return None;
        };
        let count = self.sources.len();
        let is_in_order = |i: usize| {
            self.sources[i] == Origin::Component(Component { offset: from.size() * i, kind: from })
                && self.to.components[i] == Component { offset: to.size() * i, kind: to }
        };
        if (self.from_size, self.to.size) != (from.size() * count, to.size() * count)
            || !(0..count).all(is_in_order)
        {
            return None;
        }
        match (from, to) {
            (Kind::Float(8), Kind::FLOAT) => narrow(bytes, |wide| {
                let value = f64::from_le_bytes(wide) as f32;
                (value.to_le_bytes(), value.is_finite())
            }),
            (Kind::Int(8), Kind::UINT | Kind::Int(4)) => narrow(bytes, |wide| {
                let value = i64::from_le_bytes(wide);
                let fits = if to == Kind::UINT {
                    u32::try_from(value).is_ok()
                } else {
                    i32::try_from(value).is_ok()
                };
                ((value as u32).to_le_bytes(), fits)
            }),
            (Kind::FLOAT, Kind::Float(8)) => {
                widen(bytes, |word| f64::from(f32::from_le_bytes(word)).to_le_bytes())
            }
            (Kind::Int(4), Kind::Int(8)) => {
                widen(bytes, |word| i64::from(i32::from_le_bytes(word)).to_le_bytes())
            }
            (Kind::UINT, Kind::Int(8)) => {
                widen(bytes, |word| i64::from(u32::from_le_bytes(word)).to_le_bytes())
            }
            _ => None,
        }
    }

    /// Adding, dropping and reordering channels of one type only moves bytes. Declines any other case.
    fn shuffle(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (mut constants, mut moves) = (vec![0; self.to.size], Vec::new());
        for (origin, to) in self.sources.iter().zip(&self.to.components) {
            match (*origin, to.kind) {
                (_, Kind::Bool(_) | Kind::Channel(..)) => return None,
                (Origin::Constant(number), _) => to.write(number, &mut constants).ok()?,
                (Origin::Component(from), kind) if from.kind == kind => {
                    moves.extend((0..kind.size()).map(|i| (from.offset + i, to.offset + i)))
                }
                _ => return None,
            }
        }
        let mut result = constants.repeat(bytes.len() / self.from_size);
        for (source, target) in
            bytes.chunks_exact(self.from_size).zip(result.chunks_exact_mut(self.to.size))
        {
            moves.iter().for_each(|&(from, to)| target[to] = source[from]);
        }
        Some(result)
    }

    /// `first` is the index of the first element, for messages.
    pub(crate) fn apply(&self, bytes: Vec<u8>, first: usize) -> Result<Vec<u8>> {
        if self.is_identity() { Ok(bytes) } else { self.change(&bytes, first) }
    }

    fn change(&self, bytes: &[u8], first: usize) -> Result<Vec<u8>> {
        let pairs = || self.sources.iter().zip(&self.to.components);
        if let Some(result) = self.between_defaults(bytes).or_else(|| self.shuffle(bytes)) {
            return Ok(result);
        }
        let mut result = vec![0; bytes.len() / self.from_size * self.to.size];
        let elements =
            bytes.chunks_exact(self.from_size).zip(result.chunks_exact_mut(self.to.size));
        for (index, (source, target)) in elements.enumerate() {
            for (position, (origin, to)) in pairs().enumerate() {
                let number = match *origin {
                    // Going by bits keeps the payload of a NaN.
                    Origin::Component(from)
                        if from.kind == to.kind && matches!(to.kind, Kind::Float(_)) =>
                    {
                        Number::Bits(from.kind.bits(&source[from.offset..]))
                    }
                    Origin::Component(from) if self.clamps && !to.kind.is_integer() => {
                        let (least, greatest) = to.kind.range();
                        let value = from.read(source).to_f64();
                        Number::Float(value.max(least.to_f64()).min(greatest.to_f64()))
                    }
                    Origin::Component(from) => from.read(source),
                    Origin::Constant(number) => number,
                };
                to.write(number, target).map_err(|misfit| {
                    let element = format!("[{}]", first + index);
                    let label = self.to.structure.labels(&element).swap_remove(position);
                    Error::InElement { label, cause: Box::new(misfit) }
                })?;
            }
        }
        Ok(result)
    }
}
