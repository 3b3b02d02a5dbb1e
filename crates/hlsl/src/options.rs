//! What a caller chooses about compiling.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{IncludeLog, Profile};

/// Whose rules apply where Microsoft's compilers disagree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dialect {
    #[default]
    Fxc,
    Hlsl2016,
    Hlsl2017,
    Hlsl2018,
    Hlsl2021,
    Hlsl202x,
}

/// Supplies an include, given its name as written and the path of the file that asks for it.
/// `None` leaves the search to the file system.
pub type IncludeHandler = Arc<dyn Fn(&str, &Path) -> Option<Vec<u8>> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Options {
    /// Names, or heads such as `F(x)`, with their replacement text.
    pub defines: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    pub include_handler: Option<IncludeHandler>,
    pub include_log: Option<IncludeLog>,
    /// The Unity project to take packages from, before any that the file lies in.
    pub unity_project: Option<PathBuf>,
    pub dialect: Dialect,
    pub enable_16bit_types: bool,
    /// As if the source began with `#pragma pack_matrix(row_major)`.
    pub row_major: bool,
    /// Makes an error of whatever Microsoft's compiler refuses for this profile.
    pub profile: Option<Profile>,
    /// As if every value were `precise`.
    pub ieee_strict: bool,
}

impl Options {
    /// With the dialect that the profile implies. The error says which options are at odds.
    pub(crate) fn settled(&self) -> Result<Self, String> {
        let dialect = match (self.profile, self.dialect) {
            (Some(profile), _) if self.enable_16bit_types && profile < Profile::Cs6_2 => {
                return Err(format!(
                    "16-bit types need the profile cs_6_2 or later, not {profile}"
                ));
            }
            (Some(profile), Dialect::Fxc) if profile.is_dxc() => Dialect::Hlsl2021,
            (Some(profile), dialect) if !profile.is_dxc() && dialect != Dialect::Fxc => {
                return Err(format!(
                    "a version of HLSL needs the profile cs_6_0 or later, not {profile}"
                ));
            }
            (_, dialect) => dialect,
        };
        Ok(Self { dialect, ..self.clone() })
    }
}
