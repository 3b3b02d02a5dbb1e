//! Runs commands on the device, for the immediate context.

use std::sync::Arc;

use groupshared as gs;

use super::bindings::Bindings;
use super::pass::{Occupant, Pass};
use super::resolve::Resolver;
use crate::abi::*;
use crate::child::DeviceChild;
use crate::com::{Result, ensure, refuse};
use crate::debug::Message;
use crate::host::Host;
use crate::shader::ComputeShader;

pub struct Executor {
    host: Arc<Host>,
    /// Of the last dispatch. It keeps that one's memory on the device alive.
    pass: Option<Pass>,
    pub mips: gs::MipGenerator,
    pub resolver: Resolver,
}

impl Executor {
    pub fn new(host: &Arc<Host>) -> Self {
        let (mips, resolver) = (gs::MipGenerator::new(&host.device), Resolver::default());
        Self { host: host.clone(), pass: None, mips, resolver }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.pass = None;
        Ok(self.host.device.flush()?)
    }

    pub fn dispatch(
        &mut self,
        bindings: &Bindings,
        run: impl FnOnce(&gs::Pass<'_>) -> gs::Result<()>,
    ) -> Result<()> {
        let Some(shader) = &bindings.shader else { refuse!("no compute shader is set") };
        self.pass.take_if(|pass| !pass.is_for(shader));
        let pass = self.pass.get_or_insert_with(|| Pass::new(shader)).update(shader, bindings)?;
        let outcome = run(pass);
        if self.host.log.is_on() {
            self.pass_on_messages(shader, bindings)?;
            check_unmapped(shader, bindings)?;
        }
        Ok(outcome?)
    }

    /// Logs what the shader printed, and what the device found wrong with it.
    fn pass_on_messages(&self, shader: &ComputeShader, bindings: &Bindings) -> Result<()> {
        let Host { device, log, .. } = &*self.host;
        let category = D3D11_MESSAGE_CATEGORY_SHADER;
        for line in device.take_output()?.lines {
            let (severity, id) = (D3D11_MESSAGE_SEVERITY_INFO, D3D11_MESSAGE_ID_REF_INFO);
            log.add(Message { category, severity, id, text: line.to_string() });
        }
        for finding in device.take_findings()? {
            let mut text =
                format!("Dispatch: `{}` in {}\n{finding}", finding.kind.name(), shader.child());
            for variable in shader.variables() {
                let title = Occupant::of(variable, bindings).title();
                text += &format!("\n  `{}` ({}) has {title}", variable.name, variable.register);
            }
            let severity = if finding.kind.is_error() {
                D3D11_MESSAGE_SEVERITY_ERROR
            } else {
                D3D11_MESSAGE_SEVERITY_WARNING
            };
            log.add(Message { category, severity, id: D3D11_MESSAGE_ID_REF_WARNING, text });
        }
        Ok(())
    }
}

fn check_unmapped(shader: &ComputeShader, bindings: &Bindings) -> Result<()> {
    for resource in
        shader.variables().filter_map(|variable| Occupant::of(variable, bindings).resource())
    {
        ensure!(
            !resource.is_mapped(),
            D3D11_MESSAGE_ID_DEVICE_DISPATCH_BOUND_RESOURCE_MAPPED,
            "{} is still mapped, so the shader saw its old contents",
            resource.child()
        );
    }
    Ok(())
}
