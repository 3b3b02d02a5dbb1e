// All of the prelude, as the build script compiles it.

#include "common.hlsl"
#include "exponential.hlsl"
#include "trigonometry.hlsl"
#include "formats.hlsl"
#include "memory.hlsl"
#include "sampler.hlsl"
#include "flat.hlsl"
#include "cube.hlsl"
#include "sampling.hlsl"
