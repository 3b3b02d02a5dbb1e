// Fits a picture to a window, lays an overlay over it, and packs the window's pixels.

Texture2D<TEXEL> Picture;
Texture2D<float4> Overlay;
RWByteAddressBuffer Pixels;

uint2  windowSize;
uint   rowPitch;
float2 origin;          // of the picture, in pixels
float  texelsPerPixel;
float  scale;           // from a texel's value to [0, 1]
bool   isGrey;
bool   isRedFirst;

float3 PictureAt(float2 position)
{
    int2 texel = floor((position - origin) * texelsPerPixel);
    float3 colour = saturate(scale * Picture.Load(int3(texel, 0)).rgb);
    return isGrey ? colour.rrr : colour;
}

[numthreads(16, 4, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    if (any(pixel >= windowSize))
        return;

    // Texels stay sharp squares when enlarged, and are averaged when shrunk.
    float3 colour = 0.0;
    if (texelsPerPixel <= 1.0)
        colour = PictureAt(pixel + 0.5);
    else
        for (uint i = 0; i < 4; ++i)
            colour += 0.25 * PictureAt(pixel + 0.25 + 0.5 * float2(i & 1, i >> 1));

    float4 overlay = Overlay.Load(int3(pixel, 0));
    uint3 bytes = saturate(overlay.rgb + colour * (1.0 - overlay.a)) * 255.0 + 0.5;
    bytes = isRedFirst ? bytes : bytes.bgr;
    uint packed = bytes.x | bytes.y << 8 | bytes.z << 16 | 0xFF000000;
    Pixels.Store(pixel.y * rowPitch + pixel.x * 4, packed);
}
