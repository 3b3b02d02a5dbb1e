//! The way to the window.

use std::sync::Arc;

use groupshared::{Device, DeviceKind, Presenter};
use winit::window::Window;

use crate::error::Result;

/// A presenter with its device, which for `check` is `cpu`: the interpreter would take seconds.
pub struct Screen {
    pub presenter: Presenter,
    pub device: Device,
}

impl Screen {
    pub fn new(device: &Device, window: &Arc<Window>) -> Result<Self> {
        let device = match device.kind() {
            DeviceKind::Check => Device::new(DeviceKind::Cpu).unwrap_or_else(|_| device.clone()),
            _ => device.clone(),
        };
        Ok(Self {
            presenter: Presenter::new(&device, window.clone(), window.inner_size().into())?,
            device,
        })
    }
}
