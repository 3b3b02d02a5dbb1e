// Sampling and gathering. A coordinate is (u, v, w, slice), or a direction and a cube.

float4 FilterMip(float4 at, uint mip, int3 offset, float reference, bool blend)
{
    const Read read = BeginRead(mip, reference);
    if (CUBE)
        return FilterCube(read, at, blend);
    return FilterFlat(read, at, offset, blend);
}

uint4 Complete(float4 colour)
{
    return asuint(COMPARE ? colour : WithDefaults(colour));
}

float4 Filter(float4 at, float level, int3 offset, float reference)
{
    const float lod = max(min(level + LodBias, MaxLod), MinLod);
    const bool blend = MIN_LINEAR == MAG_LINEAR ? MIN_LINEAR : (lod > 0.0) == MIN_LINEAR;
    if (ONE_MIP)
        return FilterMip(at, 0u, offset, reference, blend);
    // `lod` within the view's mips, by limits that are worked out once for all threads.
    const float last = float(int(ViewSize.w & 15u) - 1);
    const float mip = Greater(Lesser(level + LodBias, min(MaxLod, last)), min(max(MinLod, 0.0), last));
    const float whole = floor(MIP_LINEAR ? mip : mip + 0.5);
    const uint finer = uint(SmallInt(whole));
    float4 colour = FilterMip(at, finer, offset, reference, blend);
    if (MIP_LINEAR && mip > whole)
        colour = Blend(colour, FilterMip(at, finer + 1u, offset, reference, blend), mip - whole);
    return colour;
}

uint4 SampleAtLevel(float4 at, float level, int3 offset, float reference)
{
    return Complete(Filter(at, level, offset, reference));
}

// The square of a step's length in texels of the top mip.
float StepSquared(float3 at, float3 step)
{
    const float3 size = float3(int3(ViewSize.xyz));
    if (!CUBE)
    {
        const float3 texels = step * size;
        return AXES > 2u ? dot(texels, texels) : dot(texels.xy, texels.xy);
    }
    const int face = FaceOf(at);
    const float3 p = ToFace(at, face);
    const float3 d = ToFace(step, face);
    const float2 texels = (d.xy * p.z - p.xy * d.z) * (0.5 * size.x / (p.z * p.z));
    return dot(texels, texels);
}

// Half the logarithm, within 2^-14 where Direct3D asks for 2^-8, and exact at powers of two.
float LevelOf(float squared)
{
    const uint bits = asuint(squared);
    const float t = asfloat(bits & 0x007FFFFFu | 0x3F800000u) - 1.0;
    const float bulge = mad(mad(0.5 * 0.08213069, t, 0.5 * -0.23905823), t, 0.5 * 0.43872574);
    return mad(mad(-t, t, t), bulge, mad(float(int(bits >> 23)) + t, 0.5, -63.5));
}

// `own` is the read's bias, and its least level.
float WithOwnDetail(float level, float2 own)
{
    return OWN_DETAIL ? max(level + own.x, own.y - LodBias) : level;
}

// How many times as long as wide an anisotropic filter's footprint is.
float Elongation(float2 steps)
{
    const float texels = max(min(steps.x, steps.y), 1.0);
    return min(max(sqrt(max(steps.x, steps.y) / texels), 1.0), MaxAnisotropy);
}

uint4 DetailOf(float4 at, float3 dx, float3 dy)
{
    const float2 steps = float2(StepSquared(at.xyz, dx), StepSquared(at.xyz, dy));
    const float level = log2(sqrt(max(steps.x, steps.y)) / (ISOTROPIC ? 1.0 : Elongation(steps))) + LodBias;
    const float clamped = clamp(max(min(level, MaxLod), MinLod), 0.0, float(int(ViewSize.w) - 1));
    return asuint(float4(clamped, level, 0.0, 0.0));
}

uint4 SampleWithGradients(float4 at, float3 dx, float3 dy, float2 own, int3 offset, float reference)
{
    const float2 steps = float2(StepSquared(at.xyz, dx), StepSquared(at.xyz, dy));
    const float longest = max(steps.x, steps.y);
    if (ISOTROPIC)
        return SampleAtLevel(at, WithOwnDetail(LevelOf(longest), own), offset, reference);

    // Several sharper samples, spread along the longer step. Any other sampler takes one.
    const float ratio = Elongation(steps);
    const float count = ceil(ratio);
    const float4 along = float4(count > 1.0 ? (steps.x >= steps.y ? dx : dy) : 0.0, 0.0);
    const float level = WithOwnDetail(log2(sqrt(longest) / ratio), own);
    float4 sum = 0.0;
    [loop]
    for (float i = 0.5; i < count; i += 1.0)
        sum += Filter(mad(along, i / count - 0.5, at), level, offset, reference);
    return Complete(sum / count);
}

uint Pick(float4 texel, uint channel)
{
    return WordOf(Complete(texel), 32u * channel);
}

uint4 PickFromQuad(Quad quad, uint channel)
{
    return uint4(Pick(quad.bottomLeft, channel), Pick(quad.bottomRight, channel),
                 Pick(quad.topRight, channel), Pick(quad.topLeft, channel));
}

uint4 GatherChannel(float4 at, uint channel, int3 offset, float reference)
{
    const Read read = BeginRead(0u, reference);
    if (CUBE)
        return PickFromQuad(CubeQuad(read, at, true, false), channel);
    return PickFromQuad(GatherFlat(read, at, offset), channel);
}

// The rest makes up for what a device's own sampler lacks.

Texture2DArray<float4> NativeArray;
SamplerState NativeSampler;

// The gather is at the very corner between four texels. Anywhere else, the device could round to
// other texels than the weights are for.
uint4 CompareByGathering(float4 at, int3 offset, float reference)
{
    const Read read = BeginRead(0u, reference);
    const float2 size = float2(read.size.xy);
    const float2 x = mad(at.xy, size, -0.5);
    const float2 first = floor(x) + float2(offset.xy);
    const uint4 depths = asuint(NativeArray.GatherRed(NativeSampler, float3((first + 1.0) * (1.0 / size), at.w)));
    const bool2 across = ADDRESS.x == BORDER && (first.x < float2(0.0, -1.0) || first.x >= size.x - float2(0.0, 1.0));
    const bool2 down = ADDRESS.y == BORDER && (first.y < float2(0.0, -1.0) || first.y >= size.y - float2(0.0, 1.0));
    const Quad quad = {
        Tap(read, depths.w, across.x || down.x), Tap(read, depths.z, across.y || down.x),
        Tap(read, depths.x, across.x || down.y), Tap(read, depths.y, across.y || down.y),
        saturate(x - floor(x))
    };
    return asuint(BlendQuad(quad));
}

float4 MirrorOnce(float4 at)
{
    return float4(ADDRESS == MIRROR_ONCE ? abs(at.xyz) : at.xyz, at.w);
}

float BiasLevel(float level)
{
    return level + LodBias;
}

float3 BiasGradient(float3 step)
{
    return step * exp2(LodBias);
}

float LevelOfGradients(float4 at, float3 dx, float3 dy, float2 own)
{
    return BiasLevel(WithOwnDetail(LevelOf(max(StepSquared(at.xyz, dx), StepSquared(at.xyz, dy))), own));
}
