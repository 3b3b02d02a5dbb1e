//! Textures and samplers that the hardware serves. A 1D texture is a 2D one of height 1.

use groupshared_ir::{
    Dimension, Encoding, Format, Handle, Resource, ResourceKind, SampleMode, Scalar, TexelLayout,
    Type, UnaryOp, Value,
};
use naga::{BinaryOperator as Op, Expression as E, ImageQuery, MathFunction as Math};

use super::builder::{Expr, Val, Vals, naga_scalar};
use super::{Lowering, Sample};
use crate::format;
use crate::shader::interface::{Content, Route, Shelf, storage_access};

#[derive(Clone, Copy)]
struct Image {
    expr: Expr,
    dimension: Dimension,
    route: Route,
    texel: Type,
}

impl Image {
    fn is_multisampled(self) -> bool {
        self.dimension.is_multisampled()
    }

    fn has_mips(self) -> bool {
        matches!(self.route, Route::SampledImage { .. }) && !self.is_multisampled()
    }
}

/// A coordinate as naga takes it.
#[derive(Clone, Copy)]
struct Point {
    axes: Val,
    slice: Option<Val>,
}

impl Lowering<'_> {
    pub(super) fn load_texel(
        &mut self,
        resource: Handle<Resource>,
        coordinate: Value,
        level: Option<Value>,
    ) -> Val {
        let Some(image) = self.image(resource) else {
            return self.load_raw_texel(resource, coordinate);
        };
        let mut point = self.point(image, self.get(coordinate), 0.0);
        let mut level = level.map(|level| self.get(level));
        let inside = self.texel_guard(image, point, level);
        if let Some(inside) = inside {
            for part in [&mut point.axes].into_iter().chain(&mut point.slice).chain(&mut level) {
                let zero = self.filled(part.ty, 0);
                *part = self.select(inside, *part, zero);
            }
        }
        let level = level.map(|level| level.expr);
        let load = E::ImageLoad {
            image: image.expr,
            coordinate: point.axes.expr,
            array_index: point.slice.map(|slice| slice.expr),
            sample: level.filter(|_| image.is_multisampled()),
            level: level.filter(|_| image.has_mips()),
        };
        let texel = self.val(image.texel, load);
        let Some(inside) = inside else { return texel };

        let implied_alpha = match image.route {
            Route::StorageImage(format) => !format::has_alpha(format),
            route => route == Route::SampledImage { implied_alpha: true },
        };
        let one = if image.texel.scalar.is_float() { 1f32.to_bits() } else { 1 };
        let with_alpha =
            |this: &mut Self, alpha: u32| this.constant(image.texel, [0, 0, 0, alpha.into()]);
        let mut outside = with_alpha(self, if implied_alpha { one } else { 0 });
        if let Some(flag) = self.own_word(resource, 1) {
            let (is_implied, opaque) = (self.op_with(Op::NotEqual, flag, 0), with_alpha(self, one));
            outside = self.select(is_implied, opaque, outside);
        }
        self.select(inside, texel, outside)
    }

    pub(super) fn store_texel(
        &mut self,
        resource: Handle<Resource>,
        coordinate: Value,
        value: Val,
    ) {
        let Some(image @ Image { route: Route::StorageImage(format), .. }) = self.image(resource)
        else {
            return self.store_raw_texel(resource, coordinate, value);
        };
        let point = self.point(image, self.get(coordinate), 0.0);
        let value = self.fit_to_format(value, format);
        let inside = self.texel_guard(image, point, None);
        self.when(inside, |this| {
            this.push(naga::Statement::ImageStore {
                image: image.expr,
                coordinate: point.axes.expr,
                array_index: point.slice.map(|slice| slice.expr),
                value: value.expr,
            });
        });
    }

    pub(super) fn texture_size(&mut self, resource: Handle<Resource>, mip: Option<Value>) -> Val {
        let size_type = Type::U32.with_components(4);
        let Some(image) = self.image(resource) else { return self.filled(size_type, 0) };
        let levels = self.levels(image);
        let mip = mip.filter(|_| !image.is_multisampled()).map(|mip| self.get(mip));
        let exists = mip.map(|mip| self.op(Op::Less, mip, levels));
        let zero = self.uint(0);

        let size = self.size(image, mip);
        let mut sizes = self.components(size);
        if sizes.len() == 2 {
            let slices =
                image.dimension.is_array().then(|| self.query(image, ImageQuery::NumLayers));
            sizes.push(slices.unwrap_or_else(|| self.uint(1)));
        }
        if let Some(exists) = exists {
            sizes.iter_mut().for_each(|size| *size = self.select(exists, *size, zero));
        }
        sizes.push(levels);
        self.compose(&sizes)
    }

    pub(super) fn sample(&mut self, sample: &Sample, ty: Type) -> Val {
        let Some(image) = self.image(sample.texture) else { return self.filled(ty, 0) };
        let point = self.point(image, self.get(sample.coordinate), 0.5);
        let array_index = point.slice.map(|slice| {
            let nearest = self.math(Math::Round, &[slice]);
            let slice = self.convert(nearest, Scalar::U32);
            // Vulkan promises to clamp it, but lavapipe overflows from 2^31.
            let last = if self.target.is_spirv() {
                self.filled(Type::U32, u16::MAX.into())
            } else {
                let slices = self.query(image, ImageQuery::NumLayers);
                self.op_with(Op::Subtract, slices, 1)
            };
            self.math(Math::Min, &[slice, last]).expr
        });
        let function = &self.module.functions[self.current];
        let offset = sample.immediate_offset(function);
        let offset_type = point.axes.ty.with_scalar(Scalar::I32);
        let offset = offset.map(|bits| self.constant(offset_type, bits).expr);

        use naga::SwizzleComponent::{W, X, Y, Z};
        let (level, gather) = match sample.mode {
            SampleMode::Level(level) => (naga::SampleLevel::Exact(self.get(level).expr), None),
            SampleMode::Detail { .. } => {
                unreachable!("the prelude works it out, as it does a bias")
            }
            SampleMode::Gradient { x, y, .. } => {
                let [x, y] = [x, y].map(|slope| {
                    let axes = self.components(self.get(slope));
                    self.at_least_two(axes, 0.0).expr
                });
                (naga::SampleLevel::Gradient { x, y }, None)
            }
            SampleMode::Gather { channel } => {
                (naga::SampleLevel::Zero, Some([X, Y, Z, W][usize::from(channel)]))
            }
        };
        let expression = E::ImageSample {
            image: image.expr,
            sampler: self.sampler(sample.sampler),
            gather,
            coordinate: point.axes.expr,
            array_index,
            offset,
            level,
            depth_ref: None,
            clamp_to_edge: false,
        };
        self.val(ty, expression)
    }

    /// Direct3D clamps narrow integers, rounds small floats toward zero and normalises NaN to zero.
    /// Others need not.
    fn fit_to_format(&mut self, value: Val, format: Format) -> Val {
        let TexelLayout { encoding, channels, .. } = TexelLayout::of(format);
        let widths = channels.map(|channel| u32::from(channel.bits));
        match encoding {
            _ if widths[0] == 32 => value,
            Encoding::Uint => {
                let greatest = self.constant(value.ty, widths.map(|bits| (1 << bits) - 1));
                self.math(Math::Min, &[value, greatest])
            }
            Encoding::Sint => {
                let greatest = (1 << (widths[0] - 1)) - 1;
                let [least, greatest] =
                    [!greatest, greatest].map(|bits| self.filled(value.ty, bits));
                self.math(Math::Clamp, &[value, least, greatest])
            }
            Encoding::Float => {
                let mut channels = self.components(value);
                for (channel, bits) in channels.iter_mut().zip(widths).filter(|(_, bits)| *bits > 0)
                {
                    let mantissa = if bits == 16 { 10 } else { bits - 5 };
                    *channel = self.truncate_to_small_float(*channel, mantissa);
                }
                self.compose(&channels)
            }
            Encoding::Unorm => self.unary(UnaryOp::Saturate, value),
            Encoding::Snorm => {
                let (is_nan, zero) = (self.is_nan(value), self.filled(value.ty, 0));
                self.select(is_nan, zero, value)
            }
            _ => value,
        }
    }

    fn point(&mut self, image: Image, coordinate: Val, middle: f64) -> Point {
        let mut axes = self.components(coordinate);
        let slice = if image.dimension.is_array() { axes.pop() } else { None };
        Point { axes: self.at_least_two(axes, middle), slice }
    }

    fn at_least_two(&mut self, mut axes: Vals, second: f64) -> Val {
        if let [first] = axes[..] {
            axes.push(match first.ty.scalar.is_float() {
                true => self.float(first.ty, second),
                false => self.uint(0),
            });
        }
        self.compose(&axes)
    }

    /// Whether a texel exists, unless the driver can be left to find out.
    fn texel_guard(&mut self, image: Image, point: Point, level: Option<Val>) -> Option<Val> {
        if self.target.robust_textures {
            return None;
        }
        let mut tests = Vals::new();
        if let Some(level) = level {
            let levels = self.levels(image);
            tests.push(self.op(Op::Less, level, levels));
        }
        if let Some(slice) = point.slice {
            let slices = self.query(image, ImageQuery::NumLayers);
            tests.push(self.op(Op::Less, slice, slices));
        }
        let size = self.size(image, level);
        let within = self.op(Op::Less, point.axes, size);
        tests.extend(self.components(within));
        tests.into_iter().reduce(|a, b| self.op(Op::And, a, b))
    }

    /// The mips, or the samples of a multisampled texture.
    fn levels(&mut self, image: Image) -> Val {
        match image {
            _ if image.is_multisampled() => self.query(image, ImageQuery::NumSamples),
            _ if image.has_mips() => self.query(image, ImageQuery::NumLevels),
            _ => self.uint(1),
        }
    }

    /// Shifts the top mip's size, since some drivers answer for one lane's mip in every lane.
    fn size(&mut self, image: Image, mip: Option<Val>) -> Val {
        let axes = if image.dimension == Dimension::D3 { 3 } else { 2 };
        let top = self.query(image, ImageQuery::Size { level: None });
        let top = Val { ty: Type::U32.with_components(axes), ..top };
        let Some(mip) = mip.filter(|_| image.has_mips()) else { return top };
        let mip = self.op_with(Op::And, mip, 31);
        let (mip, one) = (self.splat(mip, axes), self.filled(top.ty, 1));
        let size = self.op(Op::ShiftRight, top, mip);
        self.math(Math::Max, &[size, one])
    }

    fn query(&mut self, image: Image, query: ImageQuery) -> Val {
        self.val(Type::U32, E::ImageQuery { image: image.expr, query })
    }

    /// `None` for texels that are not in an image.
    fn image(&mut self, handle: Handle<Resource>) -> Option<Image> {
        let resource = &self.module.resources[handle];
        let ResourceKind::Texels { dimension, texel } = resource.kind else { return None };
        let used = &self.usage.resources[handle.index()];
        let (route, scalar) = (self.route(handle), texel.scalar());
        let view_dimension = format::view_dimension(dimension);
        let multisampled = dimension.is_multisampled();
        let filterable = match self.content(handle) {
            Content::Shelf(Shelf::Images { is_sampled, .. }) => is_sampled,
            _ => used.sampled,
        };
        let (class, binding) = match route {
            Route::SampledImage { .. } => {
                let sample_type = match scalar {
                    Scalar::I32 => wgpu::TextureSampleType::Sint,
                    Scalar::U32 => wgpu::TextureSampleType::Uint,
                    _ => wgpu::TextureSampleType::Float { filterable },
                };
                let kind = naga_scalar(scalar).kind;
                let binding =
                    wgpu::BindingType::Texture { sample_type, view_dimension, multisampled };
                (naga::ImageClass::Sampled { kind, multi: multisampled }, binding)
            }
            Route::StorageImage(format) => {
                let format::Storage { texture: format, image } = format::storage(format)?;
                let access = storage_access(used);
                let mut flags = naga::StorageAccess::empty();
                flags.set(
                    naga::StorageAccess::LOAD,
                    access != wgpu::StorageTextureAccess::WriteOnly,
                );
                flags.set(
                    naga::StorageAccess::STORE,
                    access != wgpu::StorageTextureAccess::ReadOnly,
                );
                let binding = wgpu::BindingType::StorageTexture { access, format, view_dimension };
                (naga::ImageClass::Storage { format: image, access: flags }, binding)
            }
            _ => return None,
        };
        let dim = match dimension {
            Dimension::D3 => naga::ImageDimension::D3,
            Dimension::Cube | Dimension::CubeArray => naga::ImageDimension::Cube,
            _ => naga::ImageDimension::D2,
        };
        let ty = naga::TypeInner::Image { dim, arrayed: dimension.is_array(), class };
        let expr = self.handle(handle, ty, binding);
        Some(Image { expr, dimension, route, texel: Type::new(scalar, 4) })
    }

    fn sampler(&mut self, resource: Handle<Resource>) -> Expr {
        let binding = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        self.handle(resource, naga::TypeInner::Sampler { comparison: false }, binding)
    }

    fn handle(
        &mut self,
        resource: Handle<Resource>,
        ty: naga::TypeInner,
        binding: wgpu::BindingType,
    ) -> Expr {
        let content = self.content(resource);
        let global = self.handles.get(&content).copied().unwrap_or_else(|| {
            let (name, ty) = (&self.module.resources[resource].name, self.intern(ty));
            let ty = self.port_type(content, ty);
            let global = self.global(name, naga::AddressSpace::Handle, ty);
            self.bind(global, content, binding);
            global
        });
        self.handles.insert(content, global);
        let whole = self.expr(E::GlobalVariable(global));
        self.own_word(resource, 0).map_or(whole, |place| self.index(whole, place))
    }
}
