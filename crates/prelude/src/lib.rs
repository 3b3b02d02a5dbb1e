//! Textures and transcendentals written in HLSL, for groupshared devices that lack them.
