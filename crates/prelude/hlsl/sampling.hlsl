// Filtering and gathering. A coordinate is (u, v, w, slice), or a direction and a cube.

static bool MIN_LINEAR, MAG_LINEAR, MIP_LINEAR, ANISOTROPIC;
// One of the modes below for each axis.
static uint3 ADDRESS;
// Whether this read has texel offsets, and whether it compares.
static bool OFFSET, COMPARE;
// The outcomes that pass the comparison. NaN is unequal, but neither less nor greater.
static bool PASS_LESS, PASS_EQUAL, PASS_GREATER, PASS_UNEQUAL;

#define WRAP 0u
#define MIRROR 1u
#define CLAMP 2u
#define BORDER 3u
#define MIRROR_ONCE 4u

cbuffer SamplerParameters
{
    float4 BorderColour;
    float LodBias, MinLod, MaxLod, MaxAnisotropy;
};

#define BORDERED (!CUBE && (ADDRESS.x == BORDER || (AXES > 1u && ADDRESS.y == BORDER) || (AXES > 2u && ADDRESS.z == BORDER)))
// Scaling commutes with filtering, so plain UNORM texels are blended first and scaled once.
#define SCALE_LAST (UNORM && !NATIVE && !COMPARE && !BORDERED)

// What stays the same for every tap in one mip.
struct Read
{
    uint mip;
    int3 size;
    uint3 layout;
    float reference;
};

// The two texels that a linear filter blends along one axis.
struct Taps
{
    int2 at;
    bool2 outside;
    float weight;
};

// The four texels that a linear filter blends in one image.
struct Quad
{
    float4 topLeft, topRight, bottomLeft, bottomRight;
    float2 weight;
};

Read BeginRead(uint mip, float reference)
{
    const Read read = { mip, int3(MipSize(mip)), MipLayout(mip), reference };
    return read;
}

// A point filter takes the first of the two taps, with a weight of zero.
Taps Locate(float u, int size, int offset, uint mode, bool blend)
{
    const bool repeats = mode == WRAP || mode == MIRROR;
    const int period = mode == MIRROR ? 2 * size : size;
    // Each `max` also turns NaN into a number.
    const float reduced = repeats ? max(frac(mode == MIRROR ? 0.5 * u : u), 0.0) : u;
    const float scaled = mad(reduced, float(period), blend ? -0.5 : 0.0);
    const float x = repeats ? scaled : min(max(scaled, -1048576.0), 1048576.0);
    const float whole = floor(x);
    const float weight = blend ? x - whole : 0.0;

    int first = SmallInt(whole);
    if (OFFSET)
        first += offset;
    if (OFFSET && repeats)
        first -= period * SmallInt(floor((float(first) + 0.5) * (1.0 / float(period))));
    const int2 tap = int2(first, first + 1);

    // Here the first tap is at least -1, and the second at most the period.
    const int2 wrapped = int2(min(uint(tap.x), uint(period - 1)), tap.y == period ? 0 : tap.y);
    const int2 mirrored = min(wrapped, period - 1 - wrapped);
    const int2 clamped = min(mode == MIRROR_ONCE ? max(tap, ~tap) : max(tap, 0), size - 1);
    const int2 at = mode == WRAP ? wrapped : mode == MIRROR ? mirrored : clamped;
    const Taps taps = { at, mode == BORDER && uint2(tap) >= uint(size), weight };
    return taps;
}

float4 WithDefaults(float4 texel)
{
    const uint one = UINT || SINT ? 1u : asuint(1.0);
    return asfloat(BITS != 0u ? asuint(texel) : uint4(0u, 0u, 0u, one));
}

float4 LimitToFormat(float4 value)
{
    if (UNORM || SRGB)
        return saturate(value);
    if (SNORM)
        return clamp(value, -1.0, 1.0);
    return value;
}

float4 Border()
{
    if (UINT)
        return WithDefaults(asfloat(min(uint4(BorderColour), ONES(BITS))));
    if (SINT)
        return WithDefaults(asfloat(clamp(int4(BorderColour), int4(~(ONES(BITS) >> 1)), int4(ONES(BITS) >> 1))));
    if (SHARED_EXPONENT || (FLOAT && BITS.r == 11u))
        return WithDefaults(max(BorderColour, 0.0));
    return WithDefaults(LimitToFormat(BorderColour));
}

float4 Fetch(Read read, int3 at)
{
    if (NATIVE)
        return asfloat(Native.Load(int4(at, read.mip)));
    const uint4 raw = Memory[IndexOf(uint3(at), read.layout)];
    if (!SCALE_LAST)
        return asfloat(Decode(raw));
    return float4(UnormUnscaled(raw, FIRST_BIT.r, BITS.r), UnormUnscaled(raw, FIRST_BIT.g, BITS.g),
                  UnormUnscaled(raw, FIRST_BIT.b, BITS.b), UnormUnscaled(raw, FIRST_BIT.a, BITS.a));
}

float4 Finish(float4 c)
{
    if (COMPARE)
        return c;
    if (!SCALE_LAST)
        return WithDefaults(c);
    return WithDefaults(float4(UnormScale(c.r, FIRST_BIT.r, BITS.r), UnormScale(c.g, FIRST_BIT.g, BITS.g),
                               UnormScale(c.b, FIRST_BIT.b, BITS.b), UnormScale(c.a, FIRST_BIT.a, BITS.a)));
}

float4 Tap(Read read, int3 at, bool outside)
{
    float4 texel = Fetch(read, at);
    if (BORDERED)
        texel = outside ? Border() : texel;
    if (!COMPARE)
        return texel;
    const float4 reference = LimitToFormat(read.reference);
    if (PASS_UNEQUAL)
        return float4(PASS_EQUAL || reference != texel);
    return float4((PASS_LESS && reference < texel) || (PASS_EQUAL && reference == texel) ||
                  (PASS_GREATER && reference > texel));
}

float4 Blend(float4 a, float4 b, float weight)
{
    const float4 blended = mad(b - a, weight, a);
    // A neighbour with no weight must not spread its infinity or NaN, nor spoil an integer.
    return (FLOAT || UINT || SINT) && !COMPARE && weight == 0.0 ? a : blended;
}

float4 BlendQuad(Quad quad)
{
    const float4 top = Blend(quad.topLeft, quad.topRight, quad.weight.x);
    return Blend(top, Blend(quad.bottomLeft, quad.bottomRight, quad.weight.x), quad.weight.y);
}

int Slice(float slice, int count)
{
    return ARRAYED ? SmallInt(min(max(slice, 0.0), float(count - 1))) : 0;
}

Quad FlatQuad(Read read, Taps x, Taps y, int z, bool outside)
{
    const Quad quad = {
        Tap(read, int3(x.at.x, y.at.x, z), outside || x.outside.x || y.outside.x),
        Tap(read, int3(x.at.y, y.at.x, z), outside || x.outside.y || y.outside.x),
        Tap(read, int3(x.at.x, y.at.y, z), outside || x.outside.x || y.outside.y),
        Tap(read, int3(x.at.y, y.at.y, z), outside || x.outside.y || y.outside.y),
        x.weight, y.weight
    };
    return quad;
}

float4 FilterFlat(Read read, float4 at, int3 offset, bool blend)
{
    const Taps x = Locate(at.x, read.size.x, offset.x, ADDRESS.x, blend);
    const int slice = Slice(at.w, read.size.z);
    if (AXES == 1u)
    {
        const float4 left = Tap(read, int3(x.at.x, 0, slice), x.outside.x);
        if (!MIN_LINEAR && !MAG_LINEAR)
            return left;
        return Blend(left, Tap(read, int3(x.at.y, 0, slice), x.outside.y), x.weight);
    }
    const Taps y = Locate(at.y, read.size.y, offset.y, ADDRESS.y, blend);
    if (AXES == 2u)
    {
        if (!MIN_LINEAR && !MAG_LINEAR)
            return Tap(read, int3(x.at.x, y.at.x, slice), x.outside.x || y.outside.x);
        return BlendQuad(FlatQuad(read, x, y, slice, false));
    }
    const Taps z = Locate(at.z, read.size.z, offset.z, ADDRESS.z, blend);
    if (!MIN_LINEAR && !MAG_LINEAR)
        return Tap(read, int3(x.at.x, y.at.x, z.at.x), x.outside.x || y.outside.x || z.outside.x);
    const float4 front = BlendQuad(FlatQuad(read, x, y, z.at.x, z.outside.x));
    return Blend(front, BlendQuad(FlatQuad(read, x, y, z.at.y, z.outside.y)), z.weight);
}

// Ties go to z, then to y.
int FaceOf(float3 direction)
{
    const float3 size = abs(direction);
    const int3 face = direction < 0.0 ? int3(1, 3, 5) : int3(0, 2, 4);
    return size.z >= max(size.x, size.y) ? face.z : size.y >= size.x ? face.y : face.x;
}

// A vector in the axes of a face: right, down and outwards.
float3 ToFace(float3 v, int face)
{
    const float side = (face & 1) != 0 ? -1.0 : 1.0;
    return face < 2 ? float3(-side * v.z, -v.y, side * v.x)
         : face < 4 ? float3(v.x, side * v.z, side * v.y)
                    : float3(side * v.x, -v.y, side * v.z);
}

float3 FromFace(float3 v, int face)
{
    const float side = (face & 1) != 0 ? -1.0 : 1.0;
    return face < 2 ? float3(side * v.z, -v.y, -side * v.x)
         : face < 4 ? float3(v.x, side * v.z, side * v.y)
                    : float3(side * v.x, -v.y, side * v.z);
}

// A tap one texel past the edge of its face reads the neighbouring face.
float4 CubeTap(Read read, int2 tap, int face, int firstSlice)
{
    const int size = read.size.x;
    int3 at = int3(tap, face);
    if (any(uint2(tap) >= uint(size)))
    {
        // In half texels from the cube's centre, the tap lies just outside the neighbour's plane
        // and level with its first row of texels.
        const float3 direction = FromFace(float3(2 * tap + 1 - size, size - 1), face);
        const int neighbour = FaceOf(direction);
        const float2 texel = 0.5 * (ToFace(direction, neighbour).xy + float(size - 1));
        at = int3(clamp(int2(SmallInt(texel.x), SmallInt(texel.y)), 0, size - 1), neighbour);
    }
    return Tap(read, int3(at.xy, firstSlice + at.z), false);
}

// The texel at the top left of the footprint, and the face.
int3 LocateOnCube(float3 direction, int size, bool blend, out float2 weight)
{
    const int face = FaceOf(direction);
    const float3 local = ToFace(direction, face);
    const float2 uv = saturate(mad(local.xy / local.z, 0.5, 0.5));
    const float2 x = mad(uv, float(size), blend ? -0.5 : 0.0);
    const float2 whole = min(floor(x), float(size - 1));
    weight = blend ? x - whole : 0.0;
    return int3(SmallInt(whole.x), SmallInt(whole.y), face);
}

int FirstSliceOfCube(float cube, int slices)
{
    return 6 * Slice(cube, slices / 6);
}

Quad CubeQuad(Read read, float4 at, bool blend)
{
    float2 weight;
    const int3 first = LocateOnCube(at.xyz, read.size.x, blend, weight);
    const int slice = FirstSliceOfCube(at.w, read.size.z);
    const float4 a = CubeTap(read, first.xy, first.z, slice);
    const float4 b = CubeTap(read, first.xy + int2(1, 0), first.z, slice);
    const float4 c = CubeTap(read, first.xy + int2(0, 1), first.z, slice);
    const float4 d = CubeTap(read, first.xy + int2(1, 1), first.z, slice);

    // Only three texels meet at a corner of the cube. Their mean stands in for the fourth.
    const bool2 low = first.xy < 0;
    const bool2 high = first.xy == read.size.x - 1;
    const bool4 missing = bool4(low.x && low.y, high.x && low.y, low.x && high.y, high.x && high.y);
    Quad quad = { a, b, c, d, weight };
    if (any(missing) && !UINT && !SINT)
    {
        const float4 top = (missing.x ? 0.0 : a) + (missing.y ? 0.0 : b);
        const float4 mean = (top + (missing.z ? 0.0 : c) + (missing.w ? 0.0 : d)) / 3.0;
        quad.topLeft = missing.x ? mean : a;
        quad.topRight = missing.y ? mean : b;
        quad.bottomLeft = missing.z ? mean : c;
        quad.bottomRight = missing.w ? mean : d;
    }
    return quad;
}

float4 FilterMip(float4 at, uint mip, int3 offset, float reference, bool blend)
{
    const Read read = BeginRead(mip, reference);
    if (!CUBE)
        return FilterFlat(read, at, offset, blend);
    if (MIN_LINEAR || MAG_LINEAR)
        return BlendQuad(CubeQuad(read, at, blend));
    float2 weight;
    const int3 texel = LocateOnCube(at.xyz, read.size.x, false, weight);
    return Tap(read, int3(texel.xy, FirstSliceOfCube(at.w, read.size.z) + texel.z), false);
}

float4 Filter(float4 at, float level, int3 offset, float reference)
{
    const float lod = max(min(level + LodBias, MaxLod), MinLod);
    const bool blend = MIN_LINEAR == MAG_LINEAR ? MIN_LINEAR : (lod > 0.0) == MIN_LINEAR;
    if (ONE_MIP)
        return FilterMip(at, 0u, offset, reference, blend);
    const float mip = min(max(lod, 0.0), float(int(ViewSize.w) - 1));
    const float whole = floor(MIP_LINEAR ? mip : mip + 0.5);
    const uint finer = uint(SmallInt(whole));
    float4 colour = FilterMip(at, finer, offset, reference, blend);
    if (MIP_LINEAR && mip > whole)
        colour = Blend(colour, FilterMip(at, finer + 1u, offset, reference, blend), mip - whole);
    return colour;
}

uint4 SampleAtLevel(float4 at, float level, int3 offset, float reference)
{
    return asuint(Finish(Filter(at, level, offset, reference)));
}

// The square of a step's length in texels of the top mip.
float StepSquared(float3 at, float3 step)
{
    const float3 size = float3(int3(ViewSize.xyz));
    if (!CUBE)
        return dot(step * size, step * size);
    const int face = FaceOf(at);
    const float3 p = ToFace(at, face);
    const float3 d = ToFace(step, face);
    const float2 texels = (d.xy * p.z - p.xy * d.z) * (0.5 * size.x / (p.z * p.z));
    return dot(texels, texels);
}

uint4 SampleWithGradients(float4 at, float3 dx, float3 dy, int3 offset, float reference)
{
    const float2 steps = float2(StepSquared(at.xyz, dx), StepSquared(at.xyz, dy));
    const float longest = max(steps.x, steps.y);
    if (!ANISOTROPIC)
        return SampleAtLevel(at, 0.5 * log2(longest), offset, reference);

    // Several sharper samples, spread along the longer step.
    const float texels = max(min(steps.x, steps.y), 1.0);
    const float ratio = min(max(sqrt(longest / texels), 1.0), MaxAnisotropy);
    const float count = ceil(ratio);
    const float4 along = float4(steps.x >= steps.y ? dx : dy, 0.0);
    const float level = log2(sqrt(longest) / ratio);
    float4 sum = 0.0;
    [loop]
    for (float i = 0.5; i < count; i += 1.0)
        sum += Filter(mad(along, i / count - 0.5, at), level, offset, reference);
    return asuint(Finish(sum / count));
}

uint Pick(float4 texel, uint channel)
{
    return WordOf(asuint(Finish(texel)), 32u * channel);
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
        return PickFromQuad(CubeQuad(read, at, true), channel);
    const Taps x = Locate(at.x, read.size.x, offset.x, ADDRESS.x, true);
    const Taps y = Locate(at.y, read.size.y, offset.y, ADDRESS.y, true);
    return PickFromQuad(FlatQuad(read, x, y, Slice(at.w, read.size.z), false), channel);
}

// A native cube has no use for address modes, so only the bias is added to hardware's sampling.
float BiasLevel(float level)
{
    return level + LodBias;
}

float3 BiasGradient(float3 step)
{
    return step * exp2(LodBias);
}
