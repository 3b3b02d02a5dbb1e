//! The flags of `view`.

use clap::Args;

use super::JobFlags;
use super::values::window;

pub const EXAMPLES: &str = "\
Keys: Space pauses, Right steps, R restarts, S saves a picture, D switches device,
Tab hides the overlay, Escape quits. Dragging and the wheel move the camera.

Examples:
  groupshared view plasma.hlsl
  groupshared view blur.hlsl --in Input=photo.png --set radius=8
  groupshared view examples/julia.toml";

#[derive(Args)]
pub struct View {
    /// The texture to show, if the shaders write several
    #[arg(long, value_name = "NAME")]
    pub show: Option<String>,
    /// The window's first size
    #[arg(long, value_name = "WxH", value_parser = window)]
    pub window: Option<[u32; 2]>,
    #[command(flatten)]
    pub job: JobFlags,
}
