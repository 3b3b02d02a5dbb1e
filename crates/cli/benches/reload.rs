//! Times `view` on `cpu` from saving the Mandelbrot example to the new picture on a screen.
//!
//! `cargo bench -p groupshared-cli --bench reload`, on Linux with Xvfb installed.

#[cfg(target_os = "linux")]
#[path = "../tests/cli/xvfb.rs"]
#[allow(dead_code, reason = "the tests also press keys")]
mod xvfb;

#[cfg(not(target_os = "linux"))]
fn main() {
    println!("this benchmark needs Xvfb");
}

#[cfg(target_os = "linux")]
fn main() -> std::io::Result<()> {
    use std::time::{Duration, Instant};
    use std::{fs, path::Path, process::Command};

    const EDITS: u8 = 41;
    const RESULT: &str = "float4(sum / 4.0, 1.0)";

    let (examples, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"), tempfile::tempdir()?);
    let (job, shader) =
        (folder.path().join("mandelbrot.toml"), folder.path().join("mandelbrot.hlsl"));
    let source = fs::read_to_string(examples.join("mandelbrot.hlsl"))?;
    assert!(source.contains(RESULT));
    // The middle of the picture is inside the set, so it has only the blue that an edit adds.
    let edit = |blue: u8| {
        fs::write(
            &shader,
            source.replace(RESULT, &format!("{RESULT} + float4(0, 0, {blue} / 255.0, 0)")),
        )
    };
    fs::copy(examples.join("mandelbrot.toml"), &job)?;
    edit(255)?;

    let display = xvfb::Display::start()?;
    let _view = display.spawn(
        Command::new(env!("CARGO_BIN_EXE_groupshared"))
            .arg("view")
            .arg(job)
            .args(["--device", "cpu"]),
    );
    let sees =
        |blue| xvfb::wait_until("the new picture", || display.pixel(600, 360) == [0, 0, blue]);
    sees(255);
    let mut times = Vec::new();
    for blue in 1..=EDITS {
        // Saves fall at different points of a frame.
        std::thread::sleep(Duration::from_millis(200 + 7 * u64::from(blue)));
        let start = Instant::now();
        edit(blue)?;
        sees(blue);
        times.push(start.elapsed());
    }
    times.sort();
    let [least, median, greatest] = [0, times.len() / 2, times.len() - 1].map(|index| times[index]);
    println!(
        "save to picture, {EDITS} edits: min {least:.1?}, median {median:.1?}, max {greatest:.1?}"
    );
    Ok(())
}
