//! A record of what each `#include` came to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What a shader's `#include`s came to. Compiling consults it before a callback or the file system,
/// and adds to it what they answer. With a copy, the shader compiles alike where its files are not.
///
/// Clones share the record. It collects from, and converts to, a list of its entries.
#[derive(Clone, Debug, Default)]
pub struct IncludeLog(Arc<Mutex<Entries>>);

type Entries = BTreeMap<(PathBuf, String), Option<IncludedFile>>;

/// One entry of an [`IncludeLog`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    /// The file that asks.
    pub includer: PathBuf,
    /// The name, with its quotes or angle brackets.
    pub header: String,
    /// What was found, if anything.
    pub file: Option<IncludedFile>,
}

/// The answer to an [`Include`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IncludedFile {
    /// Names it in messages.
    pub path: PathBuf,
    /// Its contents.
    pub text: Arc<str>,
    /// Whether it came from the file system rather than a callback.
    pub is_on_disk: bool,
}

impl IncludeLog {
    /// The entries so far, in an order that depends on nothing else.
    pub fn to_vec(&self) -> Vec<Include> {
        let entries = self.entries().clone().into_iter();
        entries.map(|((includer, header), file)| Include { includer, header, file }).collect()
    }

    pub(crate) fn get(&self, includer: &Path, header: &str) -> Option<Option<IncludedFile>> {
        self.entries().get(&(includer.into(), header.into())).cloned()
    }

    pub(crate) fn add(&self, Include { includer, header, file }: Include) {
        self.entries().insert((includer, header), file);
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FromIterator<Include> for IncludeLog {
    fn from_iter<I: IntoIterator<Item = Include>>(includes: I) -> Self {
        let log = Self::default();
        includes.into_iter().for_each(|include| log.add(include));
        log
    }
}
