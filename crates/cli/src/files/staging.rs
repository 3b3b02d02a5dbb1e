//! Output files that appear whole, together, or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::TempPath;

use crate::error::{Context, Result, fail};

/// Every temporary file of the process, for Ctrl-C to remove.
static TEMPORARIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler the targets are still safe; only a temporary file may stay behind.
        let _ = ctrlc::set_handler(|| {
            let paths = temporaries();
            paths.iter().for_each(|path| drop(fs::remove_file(path)));
            std::process::exit(130);
        });
    });
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Files written beside their targets, which [`Staging::commit`] then replaces.
#[derive(Default)]
pub struct Staging {
    files: Vec<(TempPath, PathBuf)>,
}

impl Staging {
    /// Refuses, before any work is done, a path that cannot be written.
    pub fn check(path: &Path) -> Result<()> {
        let folder = folder_of(path);
        if !folder.is_dir() {
            fail!("cannot write {}: there is no folder {}", path.display(), folder.display());
        }
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => fail!("cannot write {}: it is a folder", path.display()),
            Ok(found) if found.permissions().readonly() => {
                fail!("cannot write {}: it is read-only", path.display())
            }
            _ => Ok(()),
        }
    }

    pub fn write(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
    ) -> Result<()> {
        Self::check(path)?;
        // A link keeps pointing at the file, which gets the new contents.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let stage = || {
            let (file, temporary) = create_beside(&target)?;
            let mut out = BufWriter::new(file);
            write(&mut out)?;
            out.flush()?;
            Result::<_>::Ok(temporary)
        };
        let temporary = stage().context(|| format!("cannot write {}", path.display()))?;
        self.files.push((temporary, target));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        // Holding the list makes Ctrl-C wait until all files are in place.
        let mut listed = temporaries();
        for (temporary, target) in self.files {
            let renamed = temporary.persist(&target).map_err(|failure| failure.error);
            renamed.context(|| format!("cannot write {}", target.display()))?;
        }
        listed.retain(|path| path.exists());
        Ok(())
    }
}

/// Writes one file atomically.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut staging = Staging::default();
    staging.write(path, |out| Ok(out.write_all(bytes)?))?;
    staging.commit()
}

fn create_beside(target: &Path) -> io::Result<(File, TempPath)> {
    let mut listed = temporaries();
    // Unlike `tempfile`'s own, these files get the permissions of any new file.
    let created = tempfile::Builder::new()
        .prefix(".groupshared-")
        .make_in(folder_of(target), |path| File::create_new(path))?;
    listed.push(created.path().into());
    if let Ok(old) = fs::metadata(target) {
        created.as_file().set_permissions(old.permissions())?;
    }
    Ok(created.into_parts())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
