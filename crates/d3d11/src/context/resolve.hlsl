// The mean of each texel's samples.

Texture2DMS<float4> Source;
RWTexture2D<float4> Target;

bool isSrgb;   // A shader cannot write sRGB, so the target is seen as plain codes.

[numthreads(8, 8, 1)]
void main(uint2 texel : SV_DispatchThreadID)
{
    uint width, height, samples;
    Source.GetDimensions(width, height, samples);
    float4 colour = 0;
    for (uint i = 0; i < samples; i++)
        colour += Source.Load(texel, i) / samples;
    if (isSrgb)
        colour.rgb = colour.rgb <= 0.0031308 ? 12.92 * colour.rgb : 1.055 * pow(abs(colour.rgb), 1 / 2.4) - 0.055;
    Target[texel] = colour;
}
