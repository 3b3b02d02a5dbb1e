//! FXC's and DXC's spellings of flags, which `clap` would take for paths or clusters of letters.

use std::ffi::OsString;
use std::iter::Peekable;
use std::path::Path;

use clap::Command;

/// Each flag, which may start with `-` or `/`, and ours for it. Those with none change nothing.
const SWITCHES: &[(&str, Option<&str>)] = &[
    ("enable-16bit-types", Some("--enable-16bit-types")),
    ("Zpr", Some("--row-major")),
    ("Zpc", Some("--column-major")),
    ("Gis", Some("--ieee-strict")),
    ("WX", Some("--deny-warnings")),
    ("O0", None),
    ("O1", None),
    ("O2", None),
    ("O3", None),
    ("Od", None),
    ("Zi", None),
    ("nologo", None),
];

/// Those whose value follows, with or without a space.
const OPTIONS: &[(&str, &str)] = &[
    ("HV", "--hlsl-version"),
    ("T", "-T"),
    ("E", "--entry"),
    ("D", "--define"),
    ("I", "--include"),
];

/// Those that name or shape a file for the compiler to write.
const OUTPUTS: &[&str] = &["Fo", "Fh", "Fc", "Fd", "Vn"];

#[derive(Default)]
pub struct Respelt {
    pub arguments: Vec<OsString>,
    /// The flags for outputs, which have been left out.
    pub outputs: Vec<String>,
    /// The first that looks like a flag of those compilers, but is not known.
    pub unknown: Option<String>,
}

/// `given` starts with the program and the name of a subcommand of `command`.
pub fn respell(command: &Command, given: impl Iterator<Item = OsString>) -> Respelt {
    let mut given = given.peekable();
    let mut result = Respelt { arguments: given.by_ref().take(2).collect(), ..Respelt::default() };
    let command = result.arguments.get(1).and_then(|name| command.find_subcommand(name));
    let command = command.filter(|it| it.get_arguments().any(|flag| flag.get_id() == "profile"));
    while let Some(argument) = given.next() {
        match (command, argument.to_str()) {
            (Some(command), Some(text)) if text != "--" => result.add(command, text, &mut given),
            (Some(_), None) => result.arguments.push(argument),
            _ => result.arguments.extend([argument].into_iter().chain(&mut given)),
        }
    }
    result
}

impl Respelt {
    fn add(
        &mut self,
        command: &Command,
        text: &str,
        rest: &mut Peekable<impl Iterator<Item = OsString>>,
    ) {
        // For `run`, `--profile` by itself asks where the time goes.
        match text.strip_prefix("--profile") {
            Some("") if rest.peek().and_then(|next| next.to_str()).is_some_and(is_like_profile) => {
                return self.add(command, "-T", rest);
            }
            Some(value) if value.starts_with('=') => {
                return self.add(command, &format!("-T{value}"), rest);
            }
            _ => {}
        }
        let name = match text.strip_prefix(['-', '/']) {
            Some(_) if text != "-I" && takes_value(command, text) => {
                return self.arguments.extend([text.into()].into_iter().chain(rest.next()));
            }
            // Joined to the current folder, a name that starts with a dash is no flag to `clap`.
            Some(_) if Path::new(text).exists() => {
                return self.arguments.push(Path::new(".").join(text).into());
            }
            Some(name) if !is_missing_path(text) => name,
            _ => return self.arguments.push(with_local_separators(text.into())),
        };
        let mut value_after = |flag: &str| match name[flag.len()..].trim_start_matches('=') {
            "" => rest.next(),
            joined => Some(joined.into()),
        };
        if let Some((_, ours)) = SWITCHES.iter().find(|switch| switch.0 == name) {
            self.arguments.extend(ours.map(OsString::from));
        } else if let Some(&(flag, ours)) = OPTIONS.iter().find(|it| name.starts_with(it.0)) {
            let value = value_after(flag);
            self.arguments.push(ours.into());
            self.arguments.extend(if flag == "I" {
                value.map(with_local_separators)
            } else {
                value
            });
        } else if OUTPUTS.iter().any(|flag| name.starts_with(flag) && value_after(flag).is_some()) {
            self.outputs.push(text[..3].into());
        } else {
            let shorts = command.get_arguments().filter_map(clap::Arg::get_short);
            let is_ours = shorts.chain(['-', 'h']).any(|letter| name.starts_with(letter));
            match name.is_empty() || is_ours && text.starts_with('-') {
                true => self.arguments.push(text.into()),
                false => self.unknown = self.unknown.take().or(Some(text.into())),
            }
        }
    }
}

/// Such as `cs_5_0`, or `ps_5_0` so that it gets its error.
fn is_like_profile(text: &str) -> bool {
    matches!(text.split('_').collect::<Vec<_>>()[..], [_, major, minor] if major.len() == 1 && minor.len() == 1)
}

/// Whether this is one of our own flags, and the next argument is its value.
fn takes_value(command: &Command, text: &str) -> bool {
    command.get_arguments().filter(|flag| flag.get_action().takes_values()).any(|flag| {
        flag.get_long().is_some_and(|long| text == format!("--{long}"))
            || flag.get_short().is_some_and(|short| text == format!("-{short}"))
    })
}

/// Tells `/Data/blur.hlsl` from `/DSIZE=1/2`, `/Ishaders/common` and `/Foout/blur.cso`.
fn is_missing_path(text: &str) -> bool {
    let Some(name) = text.strip_prefix('/') else { return false };
    let takes_path = name.starts_with('I') || OUTPUTS.iter().any(|flag| name.starts_with(flag));
    !takes_path && name.split('=').next().is_some_and(|head| head.contains(['/', '.']))
}

/// A script for Windows parts folders with `\`.
fn with_local_separators(path: OsString) -> OsString {
    let local = path.to_str().filter(|it| it.contains('\\') && !Path::new(it).exists());
    let local = local.map(|it| it.replace('\\', "/")).filter(|it| Path::new(it).exists());
    local.map_or(path, OsString::from)
}
