//! The groupshared command: run, test and view HLSL compute shaders.
