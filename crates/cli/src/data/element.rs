//! What one element of a buffer, or one texel, is made of.

use groupshared::reflect::{self, Layout};
use groupshared::{Encoding, Format};

use super::{Kind, Number, without_srgb};
use crate::error::{counted, suggestion};

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    /// The type or format, for messages.
    pub name: String,
    /// Bytes from one element to the next.
    pub size: usize,
    pub shape: Shape,
    /// One for each scalar of the shape, in its order.
    pub slots: Vec<Slot>,
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub offset: usize,
    pub kind: Kind,
}

impl Slot {
    pub fn read(self, element: &[u8]) -> Number {
        self.kind.read(&element[self.offset..])
    }

    pub fn write(self, number: Number, element: &mut [u8]) -> Result<(), String> {
        self.kind.write(number, &mut element[self.offset..])
    }

    pub fn display(self, element: &[u8]) -> String {
        self.kind.display(&element[self.offset..])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar,
    /// Has the letter of each component.
    Vector(String),
    Array(usize, Box<Shape>),
    Record(Vec<(String, Shape)>),
}

impl Shape {
    pub fn vector(components: usize) -> Self {
        match components {
            1 => Self::Scalar,
            2..=4 => Self::Vector("xyzw"[..components].into()),
            _ => Self::Array(components, Box::new(Self::Scalar)),
        }
    }

    fn of(layout: &Layout) -> Self {
        match &layout.shape {
            reflect::Shape::Matrix { rows, columns, .. } => {
                let row = Self::Array((*columns).into(), Box::new(Self::Scalar));
                Self::Array((*rows).into(), Box::new(row))
            }
            reflect::Shape::Array { element, length, .. } => {
                Self::Array(*length as usize, Box::new(Self::of(element)))
            }
            reflect::Shape::Struct { members, .. } => Self::Record(
                members.iter().map(|m| (m.name.clone(), Self::of(&m.layout))).collect(),
            ),
            _ => Self::vector(layout.scalar_count()),
        }
    }

    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vector(letters) => letters.len(),
            Self::Array(length, item) => length * item.scalar_count(),
            Self::Record(fields) => fields.iter().map(|(_, field)| field.scalar_count()).sum(),
        }
    }

    /// The path to each scalar, such as `light.position.x`, after `prefix`.
    pub fn labels(&self, prefix: &str) -> Vec<String> {
        let member =
            |name: &str| format!("{prefix}{}{name}", if prefix.is_empty() { "" } else { "." });
        match self {
            Self::Scalar => vec![prefix.into()],
            Self::Vector(letters) => letters.chars().map(|c| member(&c.to_string())).collect(),
            Self::Array(length, item) => {
                (0..*length).flat_map(|i| item.labels(&format!("{prefix}[{i}]"))).collect()
            }
            Self::Record(fields) => {
                fields.iter().flat_map(|(name, field)| field.labels(&member(name))).collect()
            }
        }
    }

    /// For each scalar of `self`, the index of the scalar of `source` that belongs there. Records
    /// pair up by their field names, and anything else by position.
    pub fn pair_with(&self, source: &Shape, path: &str) -> Result<Vec<usize>, String> {
        match (self, source) {
            (Self::Record(fields), Self::Record(given)) => {
                let names = || fields.iter().map(|(name, _)| name.as_str());
                if let Some((extra, _)) = given.iter().find(|(g, _)| names().all(|name| name != g))
                {
                    let hint = suggestion(extra, names());
                    return Err(format!("`{path}` has no member `{extra}`{hint}"));
                }
                let mut indices = Vec::new();
                for (name, field) in fields {
                    let found = given.iter().position(|(other, _)| other == name);
                    let found = found.ok_or_else(|| format!("the field `{name}` is missing"))?;
                    let first: usize = given[..found].iter().map(|(_, g)| g.scalar_count()).sum();
                    let inner = field.pair_with(&given[found].1, &format!("{path}.{name}"))?;
                    indices.extend(inner.into_iter().map(|index| first + index));
                }
                Ok(indices)
            }
            (Self::Array(length, item), Self::Array(given, other)) if length == given => {
                let (inner, step) = (item.pair_with(other, path)?, item.scalar_count());
                Ok((0..*length).flat_map(|i| inner.iter().map(move |j| i * step + j)).collect())
            }
            (Self::Array(length, item), Self::Array(given, other))
                if **item != Self::Scalar && **other != Self::Scalar =>
            {
                Err(format!("`{path}` has {}, not {given}", counted(*length, "row")))
            }
            _ => match (self.scalar_count(), source.scalar_count()) {
                (wanted, given) if wanted == given => Ok((0..wanted).collect()),
                (wanted, given) => {
                    Err(format!("`{path}` has {}, not {given}", counted(wanted, "scalar")))
                }
            },
        }
    }
}

impl Element {
    pub fn of(layout: &Layout) -> Self {
        let mut slots = Vec::new();
        layout.for_each_scalar(|at, scalar| {
            slots.push(Slot { offset: at as usize, kind: scalar.into() })
        });
        let (name, size) = (layout.to_string(), layout.size as usize);
        Self { name, size, shape: Shape::of(layout), slots, format: None }
    }

    pub fn vector(kind: Kind, components: usize) -> Self {
        let name = if components == 1 { kind.to_string() } else { format!("{kind}{components}") };
        Self::packed(name, Shape::vector(components), std::iter::repeat_n(kind, components))
    }

    /// Scalars of the given kinds, with no padding.
    pub fn packed(name: String, shape: Shape, kinds: impl IntoIterator<Item = Kind>) -> Self {
        let mut size = 0;
        let place = |kind: Kind| {
            size += kind.size();
            Slot { offset: size - kind.size(), kind }
        };
        let slots = kinds.into_iter().map(place).collect();
        Self { name, size, shape, slots, format: None }
    }

    /// The channels that the format has, in the order red, green, blue, alpha.
    pub fn texel(format: Format) -> Self {
        let stored = without_srgb(format);
        let bits = stored.channel_bits();
        let channels: Vec<usize> = (0..4).filter(|&channel| bits[channel] != 0).collect();
        let size = bits[channels[0]] / 8;
        let is_whole_bytes = channels.iter().all(|&channel| bits[channel] == size * 8);
        let kind = match stored.encoding() {
            _ if !is_whole_bytes => None,
            Encoding::Unorm if size == 1 => Some(Kind::Unorm8),
            Encoding::Uint => Some(Kind::Uint(size)),
            Encoding::Sint => Some(Kind::Int(size)),
            Encoding::Float => Some(Kind::Float(size)),
            _ => None,
        };
        let is_blue_first = stored.name().starts_with('B');
        let slot = |(position, &channel): (usize, &usize)| match kind {
            Some(kind) if is_blue_first && channel < 3 => Slot { offset: 2 - channel, kind },
            Some(kind) => Slot { offset: position * kind.size(), kind },
            None => Slot { offset: 0, kind: Kind::Channel(stored, channel as u8) },
        };
        Self {
            name: format.to_string(),
            size: format.texel_size() as usize,
            shape: Shape::Vector(channels.iter().map(|&c| char::from(b"rgba"[c])).collect()),
            slots: channels.iter().enumerate().map(slot).collect(),
            format: Some(format),
        }
    }

    /// One element from all its scalars, or from one that stands for them all.
    pub fn encode(&self, numbers: &[Number]) -> Result<Vec<u8>, String> {
        if numbers.len() != 1 && numbers.len() != self.slots.len() {
            let scalars = counted(self.slots.len(), "scalar");
            return Err(format!("`{}` has {scalars}, not {}", self.name, numbers.len()));
        }
        let mut bytes = vec![0; self.size];
        for (slot, number) in self.slots.iter().zip(numbers.iter().cycle()) {
            slot.write(*number, &mut bytes)?;
        }
        Ok(bytes)
    }

    fn channel_letters(&self) -> &str {
        match &self.shape {
            Shape::Vector(letters) => letters,
            _ => "",
        }
    }
}

/// Turns elements of one kind into another, by value.
pub struct Conversion {
    from_size: usize,
    pub to: Element,
    /// One for each slot of `to`.
    sources: Vec<Origin>,
    /// Whether values are clamped to what the target holds, as for a picture.
    clamps: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Slot(Slot),
    Constant(Number),
}

impl Conversion {
    /// Pairs up the scalars of two elements.
    pub fn new(from: &Element, to: Element) -> Result<Self, String> {
        let indices = to.shape.pair_with(&from.shape, &to.name)?;
        Ok(Self::from_indices(from, to, indices.into_iter().map(Some)))
    }

    /// Fills the channels of a texel in order. A missing colour is 0 and a missing alpha 1.
    pub fn into_channels(from: &Element, to: Element) -> Result<Self, String> {
        let (given, wanted) = (from.slots.len(), to.slots.len());
        if given > wanted {
            return Err(format!("{} has {}, not {given}", to.name, counted(wanted, "channel")));
        }
        Ok(Self::from_indices(from, to, (0..wanted).map(|i| (i < given).then_some(i))))
    }

    /// Pairs up the channels of two texels by name, and drops those that the target lacks.
    pub fn between_texels(from: &Element, to: Element) -> Self {
        let find = |letter| from.channel_letters().find(letter);
        let indices: Vec<_> = to.channel_letters().chars().map(find).collect();
        Self::from_indices(from, to, indices)
    }

    pub fn from_indices(
        from: &Element,
        to: Element,
        indices: impl IntoIterator<Item = Option<usize>>,
    ) -> Self {
        let alpha = to.channel_letters().find('a');
        let origin = |(position, index): (usize, Option<usize>)| match index {
            Some(index) => Origin::Slot(from.slots[index]),
            None => Origin::Constant(Number::Int((Some(position) == alpha).into())),
        };
        let sources = indices.into_iter().enumerate().map(origin).collect();
        Self { from_size: from.size, to, sources, clamps: false }
    }

    pub fn clamping(self) -> Self {
        Self { clamps: true, ..self }
    }

    /// NumPy's default types are the most common by far, and get loops that vectorise. Declines any
    /// other case, and leaves a value that does not fit for [`Self::apply`] to name.
    fn narrow_defaults(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        fn narrow(bytes: &[u8], convert: impl Fn([u8; 8]) -> ([u8; 4], bool)) -> Option<Vec<u8>> {
            let mut all_fit = true;
            let words = bytes.as_chunks().0.iter().map(|&wide| {
                let (word, fits) = convert(wide);
                all_fit &= fits;
                word
            });
            Some(words.collect::<Vec<_>>().into_flattened()).filter(|_| all_fit)
        }
        let (Origin::Slot(Slot { kind: from, .. }), to) = (self.sources[0], self.to.slots[0].kind)
        else {
            return None;
        };
        let count = self.sources.len();
        let is_in_order = |i: usize| {
            self.sources[i] == Origin::Slot(Slot { offset: 8 * i, kind: from })
                && self.to.slots[i] == Slot { offset: 4 * i, kind: to }
        };
        if (self.from_size, self.to.size) != (8 * count, 4 * count) || !(0..count).all(is_in_order)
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
            _ => None,
        }
    }

    /// `first` is the index of the first element, for messages.
    pub fn apply(&self, bytes: Vec<u8>, first: usize) -> Result<Vec<u8>, String> {
        let pairs = || self.sources.iter().zip(&self.to.slots);
        if self.from_size == self.to.size && pairs().all(|(from, to)| *from == Origin::Slot(*to)) {
            return Ok(bytes);
        }
        if let Some(result) = self.narrow_defaults(&bytes) {
            return Ok(result);
        }
        let mut result = vec![0; bytes.len() / self.from_size * self.to.size];
        let elements =
            bytes.chunks_exact(self.from_size).zip(result.chunks_exact_mut(self.to.size));
        for (index, (source, target)) in elements.enumerate() {
            for (position, (origin, to)) in pairs().enumerate() {
                let number = match *origin {
                    // Going by bits keeps the payload of a NaN.
                    Origin::Slot(from)
                        if from.kind == to.kind && matches!(to.kind, Kind::Float(_)) =>
                    {
                        Number::Bits(from.kind.bits(&source[from.offset..]))
                    }
                    Origin::Slot(from) if self.clamps && !to.kind.is_integer() => {
                        let (least, greatest) = to.kind.range();
                        let value = from.read(source).to_f64();
                        Number::Float(value.max(least.to_f64()).min(greatest.to_f64()))
                    }
                    Origin::Slot(from) => from.read(source),
                    Origin::Constant(number) => number,
                };
                to.write(number, target).map_err(|misfit| {
                    let element = format!("[{}]", first + index);
                    format!("{misfit} (element {})", self.to.shape.labels(&element)[position])
                })?;
            }
        }
        Ok(result)
    }
}
