//! Fonts and shaped text.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use fontique::{Blob, Collection, CollectionOptions, FontInfo, GenericFamily};
use parley::{
    FontContext, FontFamily, FontFamilyName, GlyphRun, Layout, LayoutContext, PositionedLayoutItem,
    StyleProperty,
};

use crate::{Error, Result};

/// A typeface, at any size. Clones share it.
#[derive(Clone)]
pub struct Font {
    family: String,
    /// The one face of a font file, whose weight and slant the layout must ask for.
    face: Option<FontInfo>,
    shaper: Arc<Mutex<(FontContext, LayoutContext<()>)>>,
}

impl Font {
    /// Reads a TrueType or OpenType file. Of a collection, it takes the first font.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        Self::from_bytes(bytes).map_err(|error| Error::Font(format!("{}: {error}", path.display())))
    }

    /// Takes the contents of a font file. No other font stands in for characters that it lacks, so
    /// text looks the same on every machine.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let mut fonts = Collection::new(CollectionOptions { shared: false, system_fonts: false });
        let families = fonts.register_fonts(Blob::from(bytes.into()), None);
        let faces =
            families.iter().flat_map(|(id, faces)| faces.iter().map(move |face| (*id, face)));
        let first = faces.min_by_key(|(_, face)| face.index());
        let first = first.and_then(|(id, face)| Some((fonts.family_name(id)?.to_owned(), face)));
        let (family, face) =
            first.ok_or_else(|| Error::Font("this is no TrueType or OpenType font".to_owned()))?;
        Ok(Self::new(fonts, family, Some(face.clone())))
    }

    /// An installed family, by its name or as `sans-serif`, `serif`, `monospace` or `system-ui`.
    /// Other installed fonts stand in for characters that it lacks.
    pub fn system(family: &str) -> Result<Self> {
        let mut fonts = Collection::new(CollectionOptions::default());
        let id = match GenericFamily::parse(family) {
            Some(generic) => fonts.generic_families(generic).next(),
            None => fonts.family_id(family),
        };
        let name = id.and_then(|id| fonts.family_name(id)).map(str::to_owned);
        let name = name.ok_or_else(|| Error::Font(format!("no font `{family}` is installed")))?;
        Ok(Self::new(fonts, name, None))
    }

    fn new(collection: Collection, family: String, face: Option<FontInfo>) -> Self {
        let fonts = FontContext { collection, source_cache: Default::default() };
        Self { family, face, shaper: Arc::new(Mutex::new((fonts, LayoutContext::new()))) }
    }

    /// The name of its family.
    pub fn family(&self) -> &str {
        &self.family
    }

    /// The contents of the file that has its regular face, and that face's number in the file, for
    /// a library that draws text itself. `None` if it cannot be read.
    pub fn face_data(&self) -> Option<(Vec<u8>, u32)> {
        let sample = self.shape("0", 16.0);
        let line = sample.runs().next()?;
        let font = line.run().font();
        Some((font.data.data().to_vec(), font.index))
    }

    /// Shapes text with an em of `size` pixels: kerning, ligatures, and right-to-left scripts. A
    /// line feed starts a new line.
    pub fn shape(&self, text: &str, size: f32) -> Text {
        self.shape_wrapped(text, size, f32::MAX)
    }

    /// [Shapes](Self::shape) text, and breaks its lines between words to fit `width` pixels.
    pub fn shape_wrapped(&self, text: &str, size: f32, width: f32) -> Text {
        let (fonts, layouts) = &mut *self.shaper.lock().unwrap_or_else(PoisonError::into_inner);
        let (text, size) = if size > 0.0 { (text, size.min(1e6)) } else { ("", 0.0) };
        let mut builder = layouts.ranged_builder(fonts, text, 1.0, true);
        builder.push_default(FontFamily::Single(FontFamilyName::named(&self.family)));
        builder.push_default(StyleProperty::FontSize(size));
        if let Some(face) = &self.face {
            builder.push_default(StyleProperty::FontWeight(face.weight()));
            builder.push_default(StyleProperty::FontStyle(face.style()));
            builder.push_default(StyleProperty::FontWidth(face.width()));
        }
        let mut layout = builder.build(text);
        layout.break_all_lines((width < f32::MAX).then_some(width));
        Text { layout: Arc::new(layout), em: size.into() }
    }
}

/// Text that has been [shaped](Font::shape), to measure and to draw any number of times.
#[derive(Clone)]
pub struct Text {
    layout: Arc<Layout<()>>,
    pub(crate) em: f64,
}

impl Text {
    /// The width and height of the box around its lines.
    pub fn size(&self) -> [f64; 2] {
        [self.layout.width().into(), self.layout.height().into()]
    }

    /// The distance from the top of that box down to the first baseline.
    pub fn baseline(&self) -> f64 {
        self.layout.lines().next().map_or(0.0, |line| line.metrics().baseline.into())
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = GlyphRun<'_, ()>> {
        self.layout.lines().flat_map(|line| line.items()).filter_map(|item| match item {
            PositionedLayoutItem::GlyphRun(run) => Some(run),
            PositionedLayoutItem::InlineBox(_) => None,
        })
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Font").field(&self.family).finish()
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Text").field(&self.size()).finish()
    }
}
