// A sampler's state, and what it makes of the texels that it has fetched.

// ISOTROPIC: no sampler that this copy serves is anisotropic.
static bool MIN_LINEAR, MAG_LINEAR, MIP_LINEAR, ISOTROPIC;
// One of the modes below for each axis.
static uint3 ADDRESS;
// Whether this read has texel offsets, whether it compares, and whether it biases or clamps its level.
static bool OFFSET, COMPARE, OWN_DETAIL;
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
#define FILTERS (MIN_LINEAR || MAG_LINEAR)
// Whether filtering mixes colours, rather than integers or the outcomes of comparisons.
#define MIXES (FILTERS && !COMPARE && !UINT && !SINT)
// A neighbour with no weight must not spread its infinity or NaN. Short floats are cleared while
// they are still packed. Others are passed over as they are blended, as integers are.
#define CLEARS_WEIGHTLESS (MIXES && FLOAT && BITS.r < 32u && !CUBE)
#define SKIPS_WEIGHTLESS ((FLOAT || UINT || SINT) && !COMPARE && !CLEARS_WEIGHTLESS)

// What stays the same for every tap in one mip.
struct Read
{
    uint mip;
    int3 size;
    uint3 layout;
    float reference;
};

// The four texels that a linear filter blends in one image.
struct Quad
{
    float4 topLeft, topRight, bottomLeft, bottomRight;
    float2 weight;
};

// The mask tells the compiler that a position in the texture fits an integer.
Read BeginRead(uint mip, float reference)
{
    const Read read = { mip, int3(MipSize(mip) & 0xFFFFu), MipLayout(mip), reference };
    return read;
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
    if (SHARED_EXPONENT || TINY_FLOAT)
        return WithDefaults(max(BorderColour, 0.0));
    return WithDefaults(LimitToFormat(BorderColour));
}

// What a fetched texel counts as.
float4 Tap(Read read, uint4 raw, bool outside)
{
    float4 texel = asfloat(NATIVE ? raw : Decode(raw));
    if (BORDERED)
        texel = outside ? Border() : texel;
    if (!COMPARE)
        return texel;
    const float4 reference = LimitToFormat(read.reference);
    if (PASS_UNEQUAL)
        return float4(PASS_EQUAL || reference != texel);
    if (PASS_EQUAL)
        return float4(PASS_LESS ? reference <= texel : PASS_GREATER ? reference >= texel : reference == texel);
    return float4((PASS_LESS && reference < texel) || (PASS_GREATER && reference > texel));
}

// The same for a filter, which `Finish` completes. Scaling commutes with mixing, so it is done once.
float4 Ingredient(Read read, uint4 raw, bool outside)
{
    if (!MIXES)
        return Tap(read, raw, outside);
    if (NATIVE)
        return asfloat(raw);
    return float4(Unscaled(raw, FIRST_BIT.r, BITS.r, false), Unscaled(raw, FIRST_BIT.g, BITS.g, false),
                  Unscaled(raw, FIRST_BIT.b, BITS.b, false), Unscaled(raw, FIRST_BIT.a, BITS.a, true));
}

float4 Finish(float4 c)
{
    if (!MIXES || NATIVE)
        return c;
    return float4(Rescale(c.r, FIRST_BIT.r, BITS.r, false), Rescale(c.g, FIRST_BIT.g, BITS.g, false),
                  Rescale(c.b, FIRST_BIT.b, BITS.b, false), Rescale(c.a, FIRST_BIT.a, BITS.a, true));
}

// Equal colours blend to that very colour.
float4 Blend(float4 a, float4 b, float weight)
{
    if (CLEARS_WEIGHTLESS)
        return mad(b, weight, a * (1.0 - weight));
    const float4 blended = mad(b - a, weight, a);
    return SKIPS_WEIGHTLESS && weight == 0.0 ? a : blended;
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
