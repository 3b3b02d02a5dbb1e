// Places a picture in a window, lays overlays over it, and packs the window's pixels.

Texture2D<TEXEL> Picture;
Texture2D<float4> Under;
Texture2D<float4> Over;
RWByteAddressBuffer Pixels;

uint2  windowSize;
uint   rowPitch;
bool   isRedFirst;
uint4  overlays[2];     // the corner and the size of each
float2 pictureSize;
float2 origin;          // of the picture, in pixels
float2 texelsPerPixel;
float3 black;
float  scale;           // from a texel's value to [0, 1]
int    channel;         // negative for all
bool   encodesSrgb;
bool   marksNonFinite;
bool   hasGrid;
uint2  outlined;
float  backdrop;

float2 TexelAt(float2 position)
{
    return floor((position - origin) * texelsPerPixel);
}

bool IsInside(float2 texel)
{
    return all(texel >= 0.0 && texel < pictureSize);
}

float3 PictureAt(float2 position)
{
    float2 texel = TexelAt(position);
    float4 value = Picture.Load(int3(texel, 0));
    if (channel >= 0)
        value = channel == 0 ? value.r : channel == 1 ? value.g : channel == 2 ? value.b : value.a;
    float3 colour = saturate(scale * (value.rgb - black));
    if (encodesSrgb)
        colour = colour < 0.0031308 ? 12.92 * colour : 1.055 * pow(colour, 1.0 / 2.4) - 0.055;
    // By their bits, since a driver may assume that floats are finite.
    uint4 bits = asuint(value);
    if (marksNonFinite && any((bits & 0x7F800000) == 0x7F800000))
    {
        colour = any(bits == 0x7F800000) ? float3(1, 1, 0) : float3(0, 1, 1);
        colour = any((bits & 0x7FFFFFFF) > 0x7F800000) ? float3(1, 0, 1) : colour;
    }
    uint2 square = position / 8.0;
    return IsInside(texel) ? colour : backdrop * ((square.x ^ square.y) & 1 ? 1.0 : 0.75);
}

float3 WithLines(float3 colour, float2 position)
{
    float2 texel = TexelAt(position);
    float contrast = dot(colour, float3(0.3, 0.6, 0.1)) < 0.5;
    if (hasGrid && texelsPerPixel.x < 1.0 / 16.0 && any(TexelAt(position - 1.0) != texel))
        colour = lerp(colour, contrast, 0.2);
    if (all(texel == outlined) && texelsPerPixel.x < 1.0 / 8.0)
    {
        if (any(TexelAt(position - 2.0) != texel || TexelAt(position + 2.0) != texel))
            colour = contrast;
    }
    return colour;
}

float3 WithOverlay(float3 colour, Texture2D<float4> overlay, uint4 rect, uint2 pixel)
{
    if (any(pixel - rect.xy >= rect.zw))
        return colour;
    float4 over = overlay.Load(int3(pixel - rect.xy, 0));
    return over.rgb + colour * (1.0 - over.a);
}

[numthreads(16, 4, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    if (any(pixel >= windowSize))
        return;

    // Texels stay sharp squares when enlarged, and are averaged when shrunk.
    float3 colour = 0.0;
    if (texelsPerPixel.x <= 1.0)
        colour = PictureAt(pixel + 0.5);
    else
        for (uint i = 0; i < 4; ++i)
            colour += 0.25 * PictureAt(pixel + 0.25 + 0.5 * float2(i & 1, i >> 1));
    if (texelsPerPixel.x < 1.0 / 8.0 && IsInside(TexelAt(pixel + 0.5)))
        colour = WithLines(colour, pixel + 0.5);

    colour = WithOverlay(colour, Under, overlays[0], pixel);
    colour = WithOverlay(colour, Over, overlays[1], pixel);
    uint3 bytes = saturate(colour) * 255.0 + 0.5;
    bytes = isRedFirst ? bytes : bytes.bgr;
    uint packed = bytes.x | bytes.y << 8 | bytes.z << 16 | 0xFF000000;
    Pixels.Store(pixel.y * rowPitch + pixel.x * 4, packed);
}
