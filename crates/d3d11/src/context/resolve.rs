//! `ResolveSubresource`

use groupshared as gs;

use super::Context;
use crate::abi::*;
use crate::child::DeviceChild;
use crate::com::{Object, Result, ensure};
use crate::format::Format;
use crate::resource::Resource;

/// Compiles its kernel when it is first needed.
#[derive(Default)]
pub struct Resolver(Option<gs::Kernel>);

impl Resolver {
    fn resolve(&mut self, source: &gs::Texture, target: &gs::Texture) -> gs::Result<()> {
        let shader = || gs::Shader::from_source("resolve.hlsl", include_str!("resolve.hlsl"));
        let kernel = self.0.take().map_or_else(|| source.device().kernel(&shader(), None), Ok)?;
        let linear = target.format().name().strip_suffix("_SRGB").and_then(gs::Format::from_name);
        (self.0.insert(kernel).bind("Source", source))
            .bind("Target", &target.with_format(linear.unwrap_or(target.format()))?)
            .set("isSrgb", linear.is_some())
            .dispatch_threads(target.size())
    }
}

impl Context {
    pub(super) fn resolve(
        &self,
        (target, to): (&Object<Resource>, u32),
        (source, from): (&Object<Resource>, u32),
        format: DXGI_FORMAT,
    ) -> Result<()> {
        let format = Format::of(format)?;
        ensure!(
            format.is_viewable() && format.suits_render_targets() && !format.is_integer(),
            "samples of {} cannot be blended",
            format.name
        );
        for (resource, subresource) in [(source, from), (target, to)] {
            let own = resource.desc.format;
            resource.desc.check_subresource(subresource)?;
            ensure!(
                own.id == format.id || own.is_typeless() && format.is_related_to(own),
                "{} is not of {}",
                resource.child(),
                format.name
            );
        }
        ensure!(source.desc.is_multisampled(), "{} is not multisampled", source.child());
        ensure!(
            target.desc.dimension == source.desc.dimension
                && target.desc.usage == D3D11_USAGE_DEFAULT
                && !target.desc.is_multisampled()
                && target.desc.size_of(to) == source.desc.size,
            "{} is no texture of that size with one sample and D3D11_USAGE_DEFAULT",
            target.child()
        );
        let (source, target) = (source.share(), target.share());
        self.submit(move |executor| {
            let (mips, samples) = (target.desc.mips, source.texture(format)?.slice(from)?);
            Ok(executor
                .resolver
                .resolve(&samples, &target.texture(format)?.mip(to % mips)?.slice(to / mips)?)?)
        })
    }
}
