//! From types as written to types.

use groupshared_ir::{Diagnostic, Dimension, Normalized, Span};

use super::entity::{Entity, Qualified};
use super::scope::Role;
use super::template::Argument;
use super::vet_declaration::Declared;
use super::{Lowered, Lowerer, Stop};
use crate::Dialect;
use crate::syntax::ast::{self, Modifiers, ScalarName, TemplateArgument, TypeKind};
use crate::types::{
    Base, Feature, Numeric, Object, Shape, StructuredKind, TEXEL_TYPES, Texels, Type,
};

/// The feature that a built-in type belongs to, if it is out of scope.
fn unsupported_type(name: &str) -> Option<Feature> {
    Some(match name {
        "RayQuery"
        | "RayDesc"
        | "RaytracingAccelerationStructure"
        | "BuiltInTriangleIntersectionAttributes"
        | "RAY_FLAG"
        | "COMMITTED_STATUS"
        | "CANDIDATE_TYPE"
        | "GlobalRootSignature"
        | "LocalRootSignature"
        | "StateObjectConfig"
        | "SubobjectToExportsAssociation"
        | "RaytracingShaderConfig"
        | "RaytracingPipelineConfig"
        | "RaytracingPipelineConfig1"
        | "TriangleHitGroup"
        | "ProceduralPrimitiveHitGroup" => Feature::RayQueries,
        "FeedbackTexture2D" | "FeedbackTexture2DArray" => Feature::SamplerFeedback,
        "InputPatch" | "OutputPatch" | "PointStream" | "LineStream" | "TriangleStream"
        | "SubpassInput" | "SubpassInputMS" | "BlendState" | "DepthStencilState"
        | "RasterizerState" | "DepthStencilView" | "RenderTargetView" | "VertexShader"
        | "PixelShader" | "GeometryShader" | "HullShader" | "DomainShader" | "ComputeShader"
        | "string" | "texture" | "Texture" | "sampler1D" | "sampler2D" | "sampler3D"
        | "samplerCUBE" => Feature::Graphics,
        _ if name.starts_with("RasterizerOrdered") => Feature::Graphics,
        _ if ["NodeInput", "NodeOutput"].iter().any(|part| name.contains(part)) => {
            Feature::WorkGraphs
        }
        _ => return None,
    })
}

impl<'a> Lowerer<'a> {
    /// Also declares any struct or enum that is defined in place.
    pub(super) fn resolve_type(&mut self, written: &'a ast::Type) -> Lowered<Qualified> {
        let mut qualified = match &written.kind {
            TypeKind::Void => Type::Void.into(),
            &TypeKind::Numeric(name, shape) => {
                Type::Numeric(Numeric { base: self.base_named(name, written.span)?, shape }).into()
            }
            TypeKind::Named(path) => self.descend(|this| this.named_type(path))?,
            TypeKind::Struct(record) => self.descend(|this| this.declare_struct(record))?.into(),
            TypeKind::Enum(enumeration) => self.declare_enum(enumeration)?.into(),
        };
        self.vet_qualified(written, qualified);
        let has = |modifier| written.modifiers.has(modifier);
        qualified.is_const |= has(Modifiers::CONST);
        if has(Modifiers::GLOBALLY_COHERENT) {
            self.note_coherent(qualified.ty);
        }
        if has(Modifiers::ROW_MAJOR.with(Modifiers::COLUMN_MAJOR)) {
            qualified.row_major = Some(has(Modifiers::ROW_MAJOR));
        }
        if has(Modifiers::UNORM.with(Modifiers::SNORM)) {
            qualified.normalized =
                Some(if has(Modifiers::UNORM) { Normalized::Unorm } else { Normalized::Snorm });
        }
        Ok(qualified)
    }

    pub(super) fn resolve_type_id(&mut self, written: &'a ast::TypeId) -> Lowered<Qualified> {
        self.vet_modifiers(&written.ty, Declared::Type);
        let qualified = self.resolve_type(&written.ty)?;
        Ok(Qualified { ty: self.array_type(qualified.ty, &written.dimensions)?, ..qualified })
    }

    fn base_named(&mut self, name: ScalarName, span: Span) -> Lowered<Base> {
        use ScalarName::*;
        Ok(match (name, self.has_16bit_types) {
            (Bool, _) => Base::Bool,
            (Int, _) => Base::Int,
            (Uint | PackedInt8 | PackedUint8, _) => Base::Uint,
            (Float, _) => Base::Float,
            (Double, _) => Base::Double,
            (Int64, _) => Base::Int64,
            (Uint64, _) => Base::Uint64,
            (Half | Min10Float | Min16Float | Float16, true) => Base::Float16,
            (Min12Int | Min16Int | Int16, true) => Base::Int16,
            (Min16Uint | Uint16, true) => Base::Uint16,
            (Half, false) => Base::Half,
            (Min10Float, false) => Base::Min10Float,
            (Min16Float, false) => Base::Min16Float,
            (Min12Int, false) => Base::Min12Int,
            (Min16Int, false) => Base::Min16Int,
            (Min16Uint, false) => Base::Min16Uint,
            (Int16 | Uint16 | Float16, false) => {
                return Err(self.refuse(
                    span,
                    "this type needs 16-bit types to be enabled (`-enable-16bit-types`)",
                ));
            }
        })
    }

    /// Wraps a type in dimensions, all of which must have lengths.
    pub(super) fn array_type(
        &mut self,
        element: Type,
        dimensions: &'a [ast::Dimension],
    ) -> Lowered<Type> {
        dimensions.iter().rev().try_fold(element, |element, dimension| {
            let Some(length) = &dimension.length else {
                return Err(self.error(dimension.span, "this array needs a length"));
            };
            let (value, is_float) = self.constant_number(length)?;
            self.vet_length(length, is_float);
            if value < 1 {
                return Err(self.error(
                    length.span,
                    format!("an array's length must be positive, not {value}"),
                ));
            }
            self.array_of(element, u32::try_from(value).unwrap_or(u32::MAX), dimension.span)
        })
    }

    pub(super) fn array_of(&mut self, element: Type, length: u32, span: Span) -> Lowered<Type> {
        self.require_complete(element, span)?;
        self.types
            .array(element, length)
            .map_err(|limit| self.error(span, format!("this array is too large: {limit}")))
    }

    /// Checks that a variable could have this type.
    pub(super) fn require_complete(&mut self, ty: Type, span: Span) -> Lowered<()> {
        match ty {
            Type::Void => Err(self.error(span, "`void` cannot hold a value")),
            Type::Struct(handle) if !self.types.structs[handle].is_complete => Err(self
                .error(span, format!("`{}` is not yet completely defined", self.types.name(ty)))),
            _ => Ok(()),
        }
    }

    fn named_type(&mut self, path: &'a ast::Path) -> Lowered<Qualified> {
        let name = path.last.name;
        match self.find_path(path, Role::Type)? {
            Some(Entity::Type(qualified)) => Ok(qualified),
            Some(_) => {
                Err(self.error(path.span, format!("`{}` is not a type", self.text(name.symbol))))
            }
            None => {
                let arguments = path.last.arguments.as_deref().unwrap_or_default();
                match self.built_in_type(self.text(name.symbol), arguments, path.span)? {
                    Some(ty) => {
                        self.vet_built_in(self.text(name.symbol), path, ty);
                        Ok(ty.into())
                    }
                    None => Err(self.unknown_name(None, name, Role::Type, "type")),
                }
            }
        }
    }

    fn built_in_type(
        &mut self,
        name: &str,
        arguments: &'a [TemplateArgument],
        span: Span,
    ) -> Lowered<Option<Type>> {
        let (writable, stem) = name.strip_prefix("RW").map_or((false, name), |stem| (true, stem));
        let indexed = if writable { StructuredKind::ReadWrite } else { StructuredKind::Read };
        let object = match (name, stem) {
            ("vector" | "matrix", _) => return self.shaped_type(name, arguments, span).map(Some),
            (_, "ByteAddressBuffer") => Object::Raw { writable },
            (_, "StructuredBuffer") => self.structured_buffer(indexed, arguments, span)?,
            ("AppendStructuredBuffer", _) => {
                self.structured_buffer(StructuredKind::Append, arguments, span)?
            }
            ("ConsumeStructuredBuffer", _) => {
                self.structured_buffer(StructuredKind::Consume, arguments, span)?
            }
            ("ConstantBuffer" | "TextureBuffer", _) => {
                let element = self.buffer_element(arguments, span)?.ty;
                if !matches!(element, Type::Struct(_)) {
                    return Err(
                        self.error(span, format!("`{name}` needs a struct as its element type"))
                    );
                }
                Object::Constants { element, is_texture_buffer: name == "TextureBuffer" }
            }
            ("SamplerState" | "sampler", _) => Object::Sampler { comparison: false },
            ("SamplerComparisonState", _) => Object::Sampler { comparison: true },
            _ => {
                // FXC also knows `texture2D` and its like.
                let matches =
                    |known: &str| known == stem || name.starts_with('t') && known[1..] == name[1..];
                match TEXEL_TYPES.iter().find(|entry| matches(entry.0)) {
                    Some(&(_, dimension)) => {
                        Object::Texels(self.texels(dimension, writable, arguments, span)?)
                    }
                    None => match unsupported_type(name) {
                        Some(feature) => Object::Unsupported(feature),
                        None => return Ok(None),
                    },
                }
            }
        };
        Ok(Some(self.types.object(object)))
    }

    /// `vector<T, N>` or `matrix<T, R, C>`, whose arguments default to `float` and 4.
    fn shaped_type(
        &mut self,
        name: &str,
        arguments: &'a [TemplateArgument],
        span: Span,
    ) -> Lowered<Type> {
        let arguments = self.template_arguments(arguments)?;
        let base = match arguments.first() {
            None => Some(Base::Float),
            Some(Argument::Type(Type::Numeric(Numeric { base, shape: Shape::Scalar }))) => {
                Some(*base)
            }
            Some(_) => None,
        };
        let size = |position: usize| match arguments.get(position) {
            None => Some(4),
            Some(&Argument::Value(size @ 1..=4)) => Some(size as u8),
            Some(_) => None,
        };
        let shape = match name {
            "vector" => size(1).filter(|_| arguments.len() <= 2).map(Shape::Vector),
            _ => size(1)
                .zip(size(2))
                .filter(|_| arguments.len() <= 3)
                .map(|(rows, columns)| Shape::Matrix { rows, columns }),
        };
        match base.zip(shape) {
            Some((base, shape)) => Ok(Numeric { base, shape }.into()),
            None => {
                Err(self.error(span, format!("`{name}` takes a scalar type and sizes from 1 to 4")))
            }
        }
    }

    /// The parser takes a name that it does not know as a type for a value.
    fn not_a_type(&mut self, value: &ast::Expr) -> Stop {
        match value.kind {
            ast::ExprKind::Name(symbol) => {
                self.unknown_name(None, ast::Name { symbol, span: value.span }, Role::Type, "type")
            }
            _ => self.error(value.span, "expected a type"),
        }
    }

    fn buffer_element(
        &mut self,
        arguments: &'a [TemplateArgument],
        span: Span,
    ) -> Lowered<Qualified> {
        if let [TemplateArgument::Value(value)] = arguments {
            return Err(self.not_a_type(value));
        }
        let [TemplateArgument::Type(written)] = arguments else {
            return Err(self.error(span, "this buffer needs one element type, as in `<float4>`"));
        };
        let element = self.resolve_type_id(written)?;
        self.require_complete(element.ty, written.ty.span)?;
        if self.types.bulk(element.ty).has_objects {
            return Err(self.refuse(written.ty.span, "a buffer's element cannot hold resources"));
        }
        Ok(element)
    }

    fn structured_buffer(
        &mut self,
        kind: StructuredKind,
        arguments: &'a [TemplateArgument],
        span: Span,
    ) -> Lowered<Object> {
        let Qualified { ty: element, row_major: stated, .. } =
            self.buffer_element(arguments, span)?;
        if !self.types.bulk(element).has_numbers {
            return Err(self.refuse(span, "a structured buffer's element cannot be empty"));
        }
        let is_matrix =
            self.types.numeric(self.types.innermost(element)).is_some_and(Numeric::is_matrix);
        // Neither compiler heeds a pragma here. FXC goes by the type alone, and DXC by `-Zpr` alone.
        let row_major = match self.dialect {
            Dialect::Fxc => stated == Some(true),
            _ => self.row_major,
        };
        if is_matrix && stated.is_some_and(|stated| stated != row_major) {
            let message = "DXC ignores the majorness of a matrix that is a buffer's element";
            let warning = Diagnostic::warning(span, message);
            self.report(warning.with_note("it holds for a member of a struct"));
        }
        Ok(Object::Structured { element, kind, row_major: row_major && is_matrix })
    }

    fn texels(
        &mut self,
        dimension: Dimension,
        writable: bool,
        arguments: &'a [TemplateArgument],
        span: Span,
    ) -> Lowered<Texels> {
        if writable && matches!(dimension, Dimension::Cube | Dimension::CubeArray) {
            return Err(
                self.error(span, "a cube texture cannot be writable; use `RWTexture2DArray`")
            );
        }
        let written = match arguments.first() {
            None => Type::from(Numeric::vector(Base::Float, 4)).into(),
            Some(TemplateArgument::Type(written)) => self.resolve_type_id(written)?,
            Some(TemplateArgument::Value(value)) => return Err(self.not_a_type(value)),
        };
        let fits = |ty: &Numeric| !ty.is_matrix() && ty.row().size() <= 16;
        match self.types.numeric(written.ty).filter(fits) {
            Some(element) => {
                Ok(Texels { dimension, writable, element, normalized: written.normalized })
            }
            None => {
                let name = self.types.name(written.ty);
                Err(self.refuse(span, format!("`{name}` cannot be the element of a texture or typed buffer; use a structured buffer")))
            }
        }
    }
}
