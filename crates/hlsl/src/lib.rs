//! The HLSL front end of groupshared.
