//! `groupshared view`, seen in screenshots.

use std::fs::File;

use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt};

use crate::support::{Folder, Outcome, assert_has, skip};
use crate::xvfb::{Display, wait_until};

/// Green in the right half, so that the picture shows the size of the window.
const SHADER: &str = r#"#include "colour.h"
RWTexture2D<unorm float4> Output;
float2 iResolution;
[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    Output[id] = float4(id.x < iResolution.x / 2 ? COLOUR : float3(0, 1, 0), 1);
}"#;

fn follows_edits(device: &str) {
    let display = match Display::start() {
        Ok(display) => display,
        Err(error) => return skip("the window test", format!("Xvfb did not start: {error}")),
    };
    let folder =
        Folder::with(&[("a.hlsl", SHADER), ("colour.h", "#define COLOUR float3(1, 0.2, 0)")]);
    let mut command = folder.command(&format!("view a.hlsl --window 300x200 --device {device}"));
    command
        .stderr(File::create(folder.path("errors.txt")).unwrap())
        .stdout(std::process::Stdio::null());
    if device == "cpu" {
        command.env("VK_DRIVER_FILES", folder.path("no-driver.json"));
    }
    let mut view = display.spawn(&mut command);
    let errors = || String::from_utf8(folder.read("errors.txt")).unwrap();
    let mut sees = |what: &str, is_true: &dyn Fn() -> bool| {
        wait_until(what, || {
            assert_eq!(view.0.try_wait().unwrap(), None, "{}", errors());
            is_true()
        });
    };
    let corners = || [display.pixel(2, 197), display.pixel(297, 197)];
    sees("the picture", &|| corners() == [[255, 51, 0], [0, 255, 0]]);
    sees("the overlay", &|| display.pixel(10, 20)[0] < 150);

    folder.write("colour.h", "#define COLOUR float3(0, 0, 1)");
    sees("the edited include", &|| corners() == [[0, 0, 255], [0, 255, 0]]);

    folder.write("a.hlsl", SHADER.replace("/ 2 ?", "/ oops ?"));
    sees("the error's panel", &|| display.pixel(10, 90)[0] > 50);
    sees("the error's text", &|| errors().contains("a.hlsl:7:"));
    assert_eq!(corners(), [[0, 0, 255], [0, 255, 0]], "the last good picture stays");

    // As editors that never leave a half-written file do.
    folder.write("a.tmp", SHADER.replace("(0, 1, 0)", "(1, 1, 0)"));
    std::fs::rename(folder.path("a.tmp"), folder.path("a.hlsl")).unwrap();
    sees("the mended shader", &|| {
        corners()[1] == [255, 255, 0] && display.pixel(10, 90) == [0, 0, 255]
    });

    let wider = ConfigureWindowAux::new().width(700);
    display.connection.configure_window(display.window(), &wider).unwrap().check().unwrap();
    sees("the new size", &|| {
        corners()[1] == [0, 0, 255] && display.pixel(697, 197) == [255, 255, 0]
    });

    display.press(u32::from(b's'));
    sees("the saved picture", &|| folder.path("a-1.png").exists());
    assert_eq!(image::image_dimensions(folder.path("a-1.png")).unwrap(), (700, 200));

    // From `gpu` this goes to `cpu`. The other way has no driver, and stays.
    display.press(u32::from(b'd'));
    display.press(0xff09);
    sees("the overlay hidden by Tab", &|| display.pixel(10, 20) == [0, 0, 255]);

    display.press(0xff1b);
    wait_until("the exit on Escape", || view.0.try_wait().unwrap().is_some());
    assert!(view.0.wait().unwrap().success(), "{}", errors());
}

#[test]
fn on_cpu() {
    follows_edits("cpu");
}

#[test]
#[cfg(feature = "gpu")]
fn on_gpu() {
    if crate::support::has_gpu("the window test on `gpu`") {
        follows_edits("gpu");
    }
}

#[test]
fn without_a_display_it_points_to_run() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    let mut command = folder.command("view a.hlsl");
    let outcome = Outcome::of(
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"),
    );
    assert_has(&outcome.stderr, "groupshared run");
    outcome.fails(1, "no display");
}
