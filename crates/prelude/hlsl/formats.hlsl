// Conversion between the raw bits of a texel and the four channels that a shader sees. Channels
// travel as the bits of floats or integers, whichever the format holds.

// The view's format. Like every static in the prelude, the linker replaces these by constants
// or, where one copy serves descriptors that differ in them, by what the descriptor says.
static bool UNORM, SRGB, SNORM, UINT, SINT, FLOAT, SHARED_EXPONENT;
static uint4 FIRST_BIT, BITS;

#define ONES(bits) (0xFFFFFFFFu >> (32u - (bits)))

uint WordOf(uint4 raw, uint first)
{
    return first < 64u ? (first < 32u ? raw.x : raw.y) : (first < 96u ? raw.z : raw.w);
}

// n / most, correctly rounded without a division. The reciprocal is split so that the product of
// its first part with a number of `bits` significant bits is exact.
float Normalize(float n, float most, uint bits)
{
    const float high = asfloat(asuint(1.0 / most) & ~ONES(bits));
    return mad(n, high, n * (mad(-high, most, 1.0) / most));
}

// A UNORM channel is masked where it lies instead of shifted down, unless that includes the sign
// bit. `UnormScale` undoes the factor.
float UnormUnscaled(uint4 raw, uint first, uint bits)
{
    const uint shift = first & 31u;
    if (bits == 0u)
        return 0.0;
    if (shift + bits == 32u)
        return float(int(WordOf(raw, first) >> shift));
    return float(int(WordOf(raw, first) & (ONES(bits) << shift)));
}

float UnormScale(float unscaled, uint first, uint bits)
{
    const uint shift = first & 31u;
    if (bits == 0u)
        return 0.0;
    return Normalize(unscaled, float(ONES(bits) << (shift + bits == 32u ? 0u : shift)), bits);
}

// The light that an sRGB code stands for, within a relative 8e-7. White is exact, fused or not.
float FromSrgb(float n)
{
    const float above = mad(mad(mad(mad(9.51547841e-10, n, 2.0430214e-7), n, 9.85480438e-6), n, 0.000158039882), n, 0.000834602804);
    const float below = mad(mad(mad(mad(1.13374084e-11, n, -2.0740643e-8), n, 4.02778751e-5), n, 0.0187052507), n, 1.0);
    return n > 10.0 ? above / below : n * (1.0 / (255.0 * 12.92));
}

// The same within 0.06 of a code, where Direct3D allows a half.
float FromSrgbRoughly(float n)
{
    const float curve = mad(mad(mad(mad(-2.59803967e-11, n, 3.11035215e-08), n, 8.69534688e-06), n, 0.000108306216), n, 0.0010794563);
    return n > 10.0 ? curve : n * (1.0 / (255.0 * 12.92));
}

// A float of 10 or 11 bits, times 2^112. That takes its largest exponent to a float's, so infinity
// and NaN need no care. Only for a denormal is the sum the lesser.
float TinyFloatUnscaled(uint word, uint first, uint bits)
{
    const uint place = 28u - bits;
    const uint moved = first < place ? word << (place - first) : word >> (first - place);
    const float normal = asfloat((moved & (ONES(bits) << place)) | 0x70000000u);
    return Lesser(mad(normal, 2.0, asfloat(0xF0800000u)), normal);
}

#define TINY_FLOAT (FLOAT && BITS.r == 11u)
#define TINY_FLOAT_SCALE asfloat(0x07800000u)

uint FieldOf(uint4 raw, uint first, uint bits)
{
    return (WordOf(raw, first) >> (first & 31u)) & ONES(bits);
}

uint DecodeChannel(uint4 raw, uint first, uint bits, bool alpha)
{
    const uint word = WordOf(raw, first);
    const uint shift = first & 31u;
    if (bits == 0u)
        return alpha ? (UINT || SINT ? 1u : asuint(1.0)) : 0u;
    if (bits == 32u)
        return word;
    if (UNORM || (SRGB && alpha))
        return asuint(UnormScale(UnormUnscaled(raw, first, bits), first, bits));
    if (SNORM || SINT)
    {
        const int n = int(word << (32u - shift - bits)) >> (32u - bits);
        if (SINT)
            return uint(n);
        return asuint(max(Normalize(float(n), float(ONES(bits - 1u)), bits - 1u), -1.0));
    }
    const uint field = FieldOf(raw, first, bits);
    if (SRGB)
        return asuint(FromSrgb(float(int(field))));
    if (TINY_FLOAT)
        return asuint(TinyFloatUnscaled(word, first, bits) * TINY_FLOAT_SCALE);
    if (FLOAT)
        return asuint(f16tof32(field));
    if (SHARED_EXPONENT)
        return asuint(float(int(field)) * asfloat(((word >> 27) + (127u - 24u)) << 23));
    return field;
}

uint4 Decode(uint4 raw)
{
    return uint4(DecodeChannel(raw, FIRST_BIT.r, BITS.r, false),
                 DecodeChannel(raw, FIRST_BIT.g, BITS.g, false),
                 DecodeChannel(raw, FIRST_BIT.b, BITS.b, false),
                 DecodeChannel(raw, FIRST_BIT.a, BITS.a, true));
}

// A channel in a form that is quick to get, and that `Rescale` finishes after filtering.
float Unscaled(uint4 raw, uint first, uint bits, bool alpha)
{
    if (bits == 0u)
        return 0.0;
    if (UNORM || (SRGB && alpha))
        return UnormUnscaled(raw, first, bits);
    if (SRGB)
        return FromSrgbRoughly(float(int(FieldOf(raw, first, bits))));
    if (TINY_FLOAT)
        return TinyFloatUnscaled(raw.x, first, bits);
    return asfloat(DecodeChannel(raw, first, bits, alpha));
}

// The largest code gives exactly 1.
float Rescale(float unscaled, uint first, uint bits, bool alpha)
{
    if (UNORM || (SRGB && alpha))
        return bits == 0u ? 0.0 : unscaled * (1.0 / UnormUnscaled(0xFFFFFFFFu, first, bits));
    return TINY_FLOAT ? unscaled * TINY_FLOAT_SCALE : unscaled;
}

// The only exact ties are at a half, where with two bits or more the even code is the outer one.
uint Quantize(float c, uint most, uint bits)
{
    return asuint(mad(c, float(most), ROUNDER)) & ONES(bits);
}

// sRGB is missing because no writable view has it.
uint EncodeChannel(uint value, uint bits)
{
    const float x = asfloat(value);
    if (bits == 32u)
        return value;
    if (UINT)
        return min(value, ONES(bits));
    if (SINT)
        return uint(clamp(int(value), int(~ONES(bits - 1u)), int(ONES(bits - 1u)))) & ONES(bits);
    if (SNORM)
        return Quantize(x == x ? clamp(x, -1.0, 1.0) : 0.0, ONES(bits - 1u), bits);
    if (FLOAT && bits == 16u)
        return f32tof16(x);
    if (FLOAT)
        return x != x ? ONES(bits) : x > 0.0 ? f32tof16(x) >> (15u - bits) : 0u;
    if (bits == 1u)
        return x >= 0.5 ? 1u : 0u;
    return Quantize(saturate(x), ONES(bits), bits);
}

uint4 Insert(uint4 raw, uint value, uint first, uint bits)
{
    if (bits == 0u)
        return raw;
    const uint field = EncodeChannel(value, bits) << (first & 31u);
    const uint word = first >> 5;
    return uint4(word == 0u ? raw.x | field : raw.x, word == 1u ? raw.y | field : raw.y,
                 word == 2u ? raw.z | field : raw.z, word == 3u ? raw.w | field : raw.w);
}

uint EncodeSharedExponent(float3 colour)
{
    const float3 c = min(max(colour, 0.0), 65408.0);
    // The exponent of the largest channel, once that is rounded to nine bits.
    const uint exponent = (asuint(max(max(c.r, c.g), max(c.b, 1.0 / 65536.0))) + 0x4000u) >> 23;
    const uint3 m = uint3(int3(mad(c, asfloat((262u - exponent) << 23), 0.5)));
    return m.r | (m.g << 9) | (m.b << 18) | ((exponent - 111u) << 27);
}

uint4 Encode(uint4 value)
{
    if (SHARED_EXPONENT)
        return uint4(EncodeSharedExponent(asfloat(value.rgb)), 0u, 0u, 0u);
    const uint4 red = Insert(0u, value.r, FIRST_BIT.r, BITS.r);
    const uint4 green = Insert(red, value.g, FIRST_BIT.g, BITS.g);
    const uint4 blue = Insert(green, value.b, FIRST_BIT.b, BITS.b);
    return Insert(blue, value.a, FIRST_BIT.a, BITS.a);
}

// A 64-bit texel is the two channels of R32G32_UINT.
uint64_t4 Join(uint4 halves)
{
    return uint64_t4(uint64_t(halves.x) | (uint64_t(halves.y) << 32), 0, 0, 1);
}

uint4 Split(uint64_t4 value)
{
    return uint4(uint(value.x), uint(value.x >> 32), 0u, 0u);
}
