//! The flags of `view`.

use clap::Args;

use super::JobFlags;
use super::values::window;

pub const EXAMPLES: &str = "\
Keys: Space pauses, Right steps, R restarts, S saves a picture, D switches device,
Tab hides the overlay, Escape quits. Dragging and the wheel move the camera.

C opens the controls, with sliders for the constants. The wheel then zooms the
picture, a drag pans it, and a click traces a texel; so do they with Ctrl.
1 to 4 show one channel, + and - expose, A fits the range, G takes values for
linear light, Z zooms to the texels, N finds a NaN, T shows the next texture,
Page Up and Down the mips, Up and Down the slices, Home resets, P prints constants.

Examples:
  groupshared view plasma.hlsl
  groupshared view blur.hlsl --in Input=photo.png --set radius=8
  groupshared view examples/julia.toml";

#[derive(Args)]
pub struct View {
    /// The texture to show first, if the shaders write several
    #[arg(long, value_name = "NAME")]
    pub show: Option<String>,
    /// The window's first size
    #[arg(long, value_name = "WxH", value_parser = window)]
    pub window: Option<[u32; 2]>,
    /// Start with the controls open
    #[arg(long)]
    pub controls: bool,
    #[command(flatten)]
    pub job: JobFlags,
}
