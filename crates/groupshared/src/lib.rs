//! Run HLSL compute shaders anywhere, with Direct3D 11's rules.
