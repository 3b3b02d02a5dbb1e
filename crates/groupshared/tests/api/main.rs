//! The library as a user sees it, for everything that job files cannot reach.

mod buffers;
mod constants;
mod devices;
mod host;
mod layouts;
mod misuse;
mod shaders;
mod shared;
mod tables;
mod textures;
#[cfg(feature = "wgpu-31")]
mod wgpu_31;

use std::fmt::Debug;
use std::sync::LazyLock;

use groupshared::{Device, DeviceKind, Error, Kernel, Result, Shader};

const ONE_GROUP: [u32; 3] = [1, 1, 1];

/// A device of its own, unless the build or the machine lacks that kind.
fn open(kind: DeviceKind) -> Option<Device> {
    let is_required = match kind {
        DeviceKind::Gpu => {
            cfg!(feature = "gpu")
                && std::env::var_os("GROUPSHARED_REQUIRE_GPU").is_some_and(|on| on == "1")
        }
        DeviceKind::Cpu => cfg!(feature = "cpu"),
        _ => true,
    };
    match Device::new(kind) {
        Err(Error::Unavailable(why)) if !is_required => {
            eprintln!("skipped {kind}: {why}");
            None
        }
        device => Some(device.unwrap()),
    }
}

/// One of each kind, shared by tests that run at the same time.
fn devices() -> &'static [Device] {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        [DeviceKind::Check, DeviceKind::Cpu, DeviceKind::Gpu].into_iter().filter_map(open).collect()
    });
    &DEVICES
}

fn on_each_device(test: impl Fn(&Device) -> Result<()>) {
    for device in devices() {
        println!("on {}", device.info());
        test(device).unwrap();
    }
}

/// For what the library decides before a device sees it.
fn checker() -> Device {
    Device::new(DeviceKind::Check).unwrap()
}

/// A shader of one thread to a group, in which `id` is `SV_DispatchThreadID`.
fn shader(declarations: &str, body: &str) -> Shader {
    let main =
        format!("[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{ {body} }}");
    Shader::from_source("test.hlsl", format!("{declarations}\n{main}"))
}

fn kernel(device: &Device, declarations: &str, body: &str) -> Kernel {
    device.kernel(&shader(declarations, body), "main").unwrap()
}

#[track_caller]
fn assert_fails<T: Debug>(outcome: Result<T>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
