//! Running the command.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

pub fn groupshared() -> Command {
    Command::new(env!("CARGO_BIN_EXE_groupshared"))
}

/// Says that a test cannot run here, which is a failure where everything must.
#[cfg(any(feature = "gpu", feature = "window"))]
pub fn skip(what: &str, why: impl std::fmt::Display) {
    let is_required = std::env::var("GROUPSHARED_REQUIRE_GPU").is_ok_and(|value| value == "1");
    assert!(!is_required, "{what} cannot run: {why}");
    say_skipped(what, why);
}

/// Past the test harness, which would swallow `eprintln!`.
#[cfg(any(feature = "cpu", feature = "gpu", feature = "window"))]
pub fn say_skipped(what: &str, why: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr(), "skipped {what}: {why}");
}

#[cfg(feature = "gpu")]
pub fn has_gpu(what: &str) -> bool {
    let device = groupshared::Device::new(groupshared::DeviceKind::Gpu);
    device.inspect_err(|error| skip(what, error)).is_ok()
}

/// A temporary folder to run the command in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// With `a.hlsl`, whose `main` has one thread in a group, with the id `id`.
    pub fn with_shader(declarations: &str, body: &str) -> Self {
        let main = "[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID)";
        Self::with(&[("a.hlsl", &format!("{declarations}\n{main} {{\n{body}\n}}\n"))])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::File::create(self.path(name)).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn numbers<T: bytemuck::Pod>(&self, name: &str) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.read(name))
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = groupshared();
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub fn call(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// `run` on `check`, which every build has.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.call(&format!("run --device check {arguments}"))
    }
}

#[derive(Debug)]
#[must_use]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    /// Returns the standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, status: i32, message: &str) {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        assert!(self.stderr.starts_with("error") || self.stderr.starts_with("warning"), "{self:?}");
        assert_has(&self.stderr, message);
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

pub fn bytes<T: bytemuck::Pod>(numbers: &[T]) -> &[u8] {
    bytemuck::cast_slice(numbers)
}
