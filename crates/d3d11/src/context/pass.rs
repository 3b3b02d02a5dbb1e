//! Turns what is in the slots into the bindings of a shader's variables.

use groupshared as gs;
use gs::reflect::{self, Access, Dimension, ResourceKind};

use super::bindings::{Bindings, ConstantWindow};
use crate::abi::*;
use crate::child::DeviceChild;
use crate::com::{Fault, Result, ensure};
use crate::debug::Message;
use crate::host::Host;
use crate::resource::Resource;
use crate::sampler::Sampler;
use crate::shader::ComputeShader;
use crate::view::{Contents, Elements, View, Window};

/// A shader with what it was last dispatched with, so that only changes are bound again.
pub struct Pass {
    shader: u64,
    pass: gs::Pass<'static>,
    /// For each variable, once it has been bound.
    keys: Vec<Option<Key>>,
}

/// The id of what a slot holds, and for constants their rows and whether the device has them.
type Key = (u64, u32, u32, bool);

/// What the slot of a variable holds.
#[derive(Clone, Copy)]
pub enum Occupant<'a> {
    Nothing,
    Constants(&'a ConstantWindow),
    View(&'a View),
    Sampler(&'a Sampler),
}

impl<'a> Occupant<'a> {
    pub fn of(variable: &reflect::Resource, bindings: &'a Bindings) -> Self {
        let slot = variable.register.index as usize;
        let found = match variable.register.class {
            'b' => bindings.constants.get(slot).map(Self::Constants),
            't' => bindings.srv(slot).map(|view| Self::View(view)),
            'u' => bindings.uav(slot).map(|view| Self::View(view)),
            _ => bindings.samplers.get(slot).map(|sampler| Self::Sampler(sampler)),
        };
        found.unwrap_or(Self::Nothing)
    }

    pub fn title(self) -> String {
        match self {
            Self::Nothing => "nothing".to_owned(),
            Self::Constants(window) => window.buffer.child().to_string(),
            Self::View(view) => view.title(),
            Self::Sampler(sampler) => sampler.child().to_string(),
        }
    }

    pub fn resource(self) -> Option<&'a Resource> {
        match self {
            Self::Constants(window) => Some(&window.buffer),
            Self::View(view) => Some(&view.resource),
            _ => None,
        }
    }

    fn key(self) -> Key {
        match self {
            Self::Nothing => Key::default(),
            Self::Constants(ConstantWindow { buffer, rows }) => {
                let is_on_device = buffer.constants().is_some_and(|it| it.buffer().is_some());
                (buffer.child().id, rows.start, rows.end, is_on_device)
            }
            Self::View(view) => (view.child().id, 0, 0, false),
            Self::Sampler(sampler) => (sampler.child().id, 0, 0, false),
        }
    }
}

impl Pass {
    pub fn new(shader: &ComputeShader) -> Self {
        Self {
            shader: shader.child().id,
            pass: shader.kernel.pass(),
            keys: vec![None; shader.variables().count()],
        }
    }

    pub fn is_for(&self, shader: &ComputeShader) -> bool {
        self.shader == shader.child().id
    }

    /// Direct3D leaves undefined what a view does that does not suit its variable. Here it is an
    /// error in the log, and the variable gets nothing unless the bits make sense as they are.
    pub fn update(
        &mut self,
        shader: &ComputeShader,
        bindings: &Bindings,
    ) -> Result<&gs::Pass<'static>> {
        let host = &shader.child().host;
        for (position, variable) in shader.variables().enumerate() {
            let occupant = Occupant::of(variable, bindings);
            if self.keys[position] == Some(occupant.key()) {
                continue;
            }
            let place = || {
                format!(
                    "Dispatch: `{}` ({}) of {} has {}",
                    variable.name,
                    variable.register,
                    shader.child(),
                    occupant.title()
                )
            };
            if host.log.is_on()
                && let Err(fault) = check(variable, occupant)
            {
                complain(host, &place(), fault, matches!(occupant, Occupant::View(_)));
            }
            if let Err(error) = self.bind(position, variable, occupant) {
                self.pass.try_bind_nth(position, gs::Null)?;
                let text = format!("reads zeros in its place and writes nothing: {error}");
                complain(host, &place(), Fault::ours(E_INVALIDARG, text), true);
            }
            self.keys[position] = Some(occupant.key());
        }
        Ok(&self.pass)
    }

    fn bind(
        &mut self,
        position: usize,
        variable: &reflect::Resource,
        occupant: Occupant<'_>,
    ) -> gs::Result<()> {
        let pass = &mut self.pass;
        match occupant {
            Occupant::Nothing => pass.try_bind_nth(position, gs::Null),
            Occupant::Sampler(sampler) => pass.try_bind_nth(position, sampler.state),
            Occupant::Constants(window) => {
                let bytes = window.bytes();
                let constants = window.buffer.constants().filter(|_| !bytes.is_empty());
                match constants.map(|it| (it.buffer(), it.on_host())) {
                    None => pass.try_bind_nth(position, gs::Null),
                    Some((Some(buffer), _)) => pass.try_bind_nth(position, &buffer.slice(bytes)?),
                    Some((None, on_host)) => pass.try_bind_nth(position, &on_host.slice(bytes)?),
                }
            }
            Occupant::View(View { contents: Contents::Buffer(buffer), .. }) => {
                pass.try_bind_nth(position, buffer)
            }
            Occupant::View(View { contents: Contents::Texture(texture), .. }) => {
                match variable.kind {
                    // Drivers show the first slice of an array to a shader that expects no array.
                    ResourceKind::Texture {
                        dimension: Dimension::D1 | Dimension::D2 | Dimension::D2Multisampled,
                        ..
                    } if texture.size()[2] > 1 => pass.try_bind_nth(position, &texture.slice(0)?),
                    _ => pass.try_bind_nth(position, texture),
                }
            }
        }
    }
}

impl ConstantWindow {
    fn bytes(&self) -> std::ops::Range<usize> {
        let at = |row: u32| (row as usize * 16).min(self.buffer.desc.size[0] as usize);
        at(self.rows.start)..at(self.rows.end)
    }
}

fn complain(host: &Host, place: &str, fault: Fault, is_error: bool) {
    let severity =
        if is_error { D3D11_MESSAGE_SEVERITY_ERROR } else { D3D11_MESSAGE_SEVERITY_WARNING };
    let text = format!("{place}: {}", fault.text);
    let message =
        Message { category: D3D11_MESSAGE_CATEGORY_EXECUTION, severity, id: fault.id, text };
    if fault.is_ours { host.log.insist(message) } else { host.log.add(message) }
}

/// What Direct3D's debug layer says of a binding that the devices would take.
fn check(variable: &reflect::Resource, occupant: Occupant<'_>) -> Result<()> {
    match (occupant, &variable.kind) {
        (Occupant::Nothing, _) => {
            let (id, result) = match variable.register.class {
                'b' => (D3D11_MESSAGE_ID_DEVICE_DRAW_CONSTANT_BUFFER_NOT_SET, "it reads zeros"),
                't' => (D3D11_MESSAGE_ID_DEVICE_DRAW_SHADERRESOURCEVIEW_NOT_SET, "it reads zeros"),
                'u' => (D3D11_MESSAGE_ID_DEVICE_UNORDEREDACCESSVIEW_NOT_SET, "writes are dropped"),
                _ => {
                    (D3D11_MESSAGE_ID_DEVICE_DRAW_SAMPLER_NOT_SET, "it filters linearly and clamps")
                }
            };
            Err(Fault::invalid(result).or_id(id))
        }
        (Occupant::Constants(window), ResourceKind::Constants { defaults, .. }) => {
            let (given, declared) = (window.bytes().len(), defaults.len());
            ensure!(
                given >= declared,
                D3D11_MESSAGE_ID_DEVICE_DRAW_CONSTANT_BUFFER_TOO_SMALL,
                "{given} bytes are bound and {declared} declared, so the rest reads zeros"
            );
            Ok(())
        }
        (Occupant::View(view), _) => check_view(variable, view),
        _ => Ok(()),
    }
}

fn check_view(variable: &reflect::Resource, view: &View) -> Result<()> {
    let (kind_id, stride_id) = match variable.is_writable() {
        true => (
            D3D11_MESSAGE_ID_DEVICE_UNORDEREDACCESSVIEW_BUFFER_TYPE_MISMATCH,
            D3D11_MESSAGE_ID_DEVICE_UNORDEREDACCESSVIEW_STRUCTURE_STRIDE_MISMATCH,
        ),
        false => (
            D3D11_MESSAGE_ID_DEVICE_SHADERRESOURCEVIEW_BUFFER_TYPE_MISMATCH,
            D3D11_MESSAGE_ID_DEVICE_SHADERRESOURCEVIEW_STRUCTURE_STRIDE_MISMATCH,
        ),
    };
    match (&view.window, &variable.kind) {
        (
            &Window::Buffer { elements: Elements::Structured { stride, counter }, .. },
            ResourceKind::Structured { element, access, .. },
        ) => {
            ensure!(
                stride == element.size,
                stride_id,
                "its stride is {stride}, and the shader's {}",
                element.size
            );
            let (flag, name) = match access {
                Access::Indexed => return Ok(()),
                Access::Counted => (D3D11_BUFFER_UAV_FLAG_COUNTER, "COUNTER"),
                _ => (D3D11_BUFFER_UAV_FLAG_APPEND, "APPEND"),
            };
            ensure!(
                counter == flag,
                D3D11_MESSAGE_ID_DEVICE_UNORDEREDACCESSVIEW_COUNTER_UNSUPPORTED,
                "it lacks D3D11_BUFFER_UAV_FLAG_{name}"
            );
        }
        (Window::Buffer { elements: Elements::Raw, .. }, ResourceKind::ByteAddress)
        | (
            Window::Buffer { elements: Elements::Typed(_), .. },
            ResourceKind::Typed { .. } | ResourceKind::Constants { .. },
        ) => {}
        (Window::Texture { .. }, &ResourceKind::Texture { dimension, .. }) => ensure!(
            view.desc.dimension == crate::compiler::view_dimension(dimension),
            D3D11_MESSAGE_ID_DEVICE_DRAW_VIEW_DIMENSION_MISMATCH,
            "its ViewDimension is not that of a {dimension}"
        ),
        _ => {
            return Err(Fault::invalid(format!("it is no view for a {}", variable.type_name()))
                .or_id(kind_id));
        }
    }
    Ok(())
}
