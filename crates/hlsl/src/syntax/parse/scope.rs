//! Which names are types and templates, as far as the grammar needs to know.
//!
//! This is no full name look-up. A name that no open scope declares is taken for whatever a
//! namespace or struct last declared it as, which covers `using`, inheritance and reopened
//! namespaces. The parser asks only where the tokens alone are ambiguous.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::syntax::Symbol;
use crate::syntax::ast::{ScalarName, Shape};
use crate::syntax::report::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Unknown,
    Value,
    /// A function or variable template.
    ValueTemplate,
    Type,
    TypeTemplate,
    Numeric,
}

impl Meaning {
    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::TypeTemplate | Self::Numeric)
    }

    pub fn is_template(self) -> bool {
        matches!(self, Self::ValueTemplate | Self::TypeTemplate)
    }
}

#[derive(Default)]
pub struct Scopes {
    /// What open scopes declare, by symbol.
    visible: Vec<Option<Meaning>>,
    /// What each declaration in an open scope hid.
    hidden: Vec<(Symbol, Option<Meaning>)>,
    /// The namespace or struct that the innermost scope is, if it is one.
    owner: Option<Symbol>,
    /// By owner and name.
    members: FxHashMap<(Symbol, Symbol), Meaning>,
    /// The types and templates among the members, by name alone.
    any_member: FxHashMap<Symbol, Meaning>,
    /// A template's parameters have been read, and its name is still to come.
    awaits_template: bool,
    /// The name of the template being read.
    template: Option<(Symbol, Meaning)>,
}

impl Scopes {
    pub fn declare(&mut self, name: Symbol, meaning: Meaning) {
        if self.visible.len() <= name.index() {
            self.visible.resize(name.index() + 1, None);
        }
        self.hidden.push((name, self.visible[name.index()].replace(meaning)));
        if let Some(owner) = self.owner {
            self.members.insert((owner, name), meaning);
            if meaning != Meaning::Value {
                self.any_member.insert(name, meaning);
            }
        }
    }

    /// Declares the name of something that may be a template.
    pub fn declare_item(&mut self, name: Symbol, mut meaning: Meaning) {
        if std::mem::take(&mut self.awaits_template) {
            meaning =
                if meaning.is_type() { Meaning::TypeTemplate } else { Meaning::ValueTemplate };
            self.template = Some((name, meaning));
        }
        self.declare(name, meaning);
    }

    /// The meaning of a name after `owner::`, or after a dot if there is no owner.
    pub fn member(&self, owner: Option<Symbol>, name: Symbol) -> Meaning {
        let exact = owner.and_then(|owner| self.members.get(&(owner, name)));
        exact.or_else(|| self.any_member.get(&name)).copied().unwrap_or(Meaning::Unknown)
    }

    fn visible(&self, name: Symbol) -> Option<Meaning> {
        self.visible.get(name.index()).copied().flatten()
    }
}

impl Parser<'_> {
    /// Applies a rule within a new scope, which is a namespace or struct if it has an owner.
    pub(super) fn scoped<T>(
        &mut self,
        owner: Option<Symbol>,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (mark, outer) =
            (self.scopes.hidden.len(), std::mem::replace(&mut self.scopes.owner, owner));
        self.scopes.awaits_template = false;
        let result = rule(self);
        for (name, meaning) in self.scopes.hidden.drain(mark..).rev() {
            self.scopes.visible[name.index()] = meaning;
        }
        self.scopes.owner = outer;
        result
    }

    /// Reads a template. Its parameters are seen only within it, and its name also after it.
    pub(super) fn templated<P, T>(
        &mut self,
        parameters: impl FnOnce(&mut Self) -> Result<P>,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(P, T)> {
        let outer = self.scopes.template.take();
        let result = self.scoped(None, |this| {
            let parameters = parameters(this)?;
            this.scopes.awaits_template = true;
            Ok((parameters, item(this)?))
        });
        self.scopes.awaits_template = false;
        if let Some((name, meaning)) = std::mem::replace(&mut self.scopes.template, outer) {
            self.scopes.declare(name, meaning);
        }
        result
    }

    pub(super) fn meaning(&self, name: Symbol) -> Meaning {
        self.scopes.visible(name).unwrap_or_else(|| match &self.names[name] {
            text if numeric_type(text).is_some() => Meaning::Numeric,
            text => object_type(text).unwrap_or_else(|| self.scopes.member(None, name)),
        })
    }

    /// The built-in type that a name stands for where a type must stand.
    pub(super) fn numeric(&self, name: Symbol) -> Option<(ScalarName, Shape)> {
        numeric_type(&self.names[name])
            .filter(|_| !self.scopes.visible(name).is_some_and(Meaning::is_type))
    }
}

fn numeric_type(name: &str) -> Option<(ScalarName, Shape)> {
    let (stem, shape) = match *name.as_bytes() {
        [ref stem @ .., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (stem, Shape::Matrix { rows: rows - b'0', columns: columns - b'0' })
        }
        [ref stem @ .., count @ b'1'..=b'4'] => (stem, Shape::Vector(count - b'0')),
        ref stem => (stem, Shape::Scalar),
    };
    let scalar = match stem {
        b"bool" => ScalarName::Bool,
        b"int" | b"int32_t" => ScalarName::Int,
        b"uint" | b"uint32_t" | b"dword" => ScalarName::Uint,
        b"half" => ScalarName::Half,
        b"float" | b"float32_t" => ScalarName::Float,
        b"double" | b"float64_t" => ScalarName::Double,
        b"min10float" => ScalarName::Min10Float,
        b"min16float" => ScalarName::Min16Float,
        b"min12int" => ScalarName::Min12Int,
        b"min16int" => ScalarName::Min16Int,
        b"min16uint" => ScalarName::Min16Uint,
        b"int16_t" => ScalarName::Int16,
        b"uint16_t" => ScalarName::Uint16,
        b"float16_t" => ScalarName::Float16,
        b"int64_t" => ScalarName::Int64,
        b"uint64_t" => ScalarName::Uint64,
        b"int8_t4_packed" => ScalarName::PackedInt8,
        b"uint8_t4_packed" => ScalarName::PackedUint8,
        // FXC keeps these spellings from Direct3D 8.
        b"DWORD" if shape == Shape::Scalar => ScalarName::Uint,
        b"FLOAT" if shape == Shape::Scalar => ScalarName::Float,
        _ => return None,
    };
    Some((scalar, shape))
}

fn object_type(name: &str) -> Option<Meaning> {
    match name.strip_prefix("RW").or_else(|| name.strip_prefix("RasterizerOrdered")).unwrap_or(name)
    {
        "ByteAddressBuffer"
        | "SamplerState"
        | "SamplerComparisonState"
        | "sampler"
        | "RayDesc"
        | "RaytracingAccelerationStructure" => Some(Meaning::Type),
        "vector"
        | "matrix"
        | "Buffer"
        | "StructuredBuffer"
        | "AppendStructuredBuffer"
        | "ConsumeStructuredBuffer"
        | "ConstantBuffer"
        | "TextureBuffer"
        | "Texture1D"
        | "Texture1DArray"
        | "Texture2D"
        | "Texture2DArray"
        | "Texture2DMS"
        | "Texture2DMSArray"
        | "Texture3D"
        | "TextureCube"
        | "TextureCubeArray"
        | "RayQuery"
        | "InputPatch"
        | "OutputPatch"
        | "PointStream"
        | "LineStream"
        | "TriangleStream" => Some(Meaning::TypeTemplate),
        _ => None,
    }
}
