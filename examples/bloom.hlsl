// Bloom: light is filtered down a chain of mips and up again, so that bright things glow.

#include "common.hlsli"

Texture2D<float4> Source;
RWTexture2D<float4> Target;
SamplerState LinearClamp;

float power;    // Of the brightest lamp.
float keep;     // How much of `Target` stays.

Texture2D<float4> Scene;
Texture2D<float4> Glow;
RWTexture2D<unorm float4> Output;

float strength;

// A ring of lamps, each dimmer than the last.
[numthreads(8, 8, 1)]
void Draw(uint2 texel : SV_DispatchThreadID)
{
    if (any(texel >= iResolution))
        return;
    float2 p = (texel + 0.5 - 0.5 * iResolution) / iResolution.y;
    float3 light = 0.002;
    for (int lamp = 0; lamp < 9; lamp++)
    {
        float turn = 2.0 * PI * lamp / 9.0, angle = turn + 0.3 * iTime;
        float edge = 0.035 - distance(p, 0.32 * float2(cos(angle), sin(angle)));
        float3 tint = 0.55 + 0.45 * cos(turn + float3(0.0, 2.1, 4.2));
        light += saturate(edge * iResolution.y) * tint * tint * power * exp2(-0.5 * lamp);
    }
    Target[texel] = float4(light, 1.0);
}

// A tent of 3 x 3 taps, which serves on the way down and on the way up.
[numthreads(8, 8, 1)]
void Filter(uint2 texel : SV_DispatchThreadID)
{
    float2 size, sourceSize;
    Target.GetDimensions(size.x, size.y);
    Source.GetDimensions(sourceSize.x, sourceSize.y);
    if (any(texel >= size))
        return;
    float4 sum = 0.0;
    for (int y = -1; y <= 1; y++)
    {
        for (int x = -1; x <= 1; x++)
        {
            float2 uv = (texel + 0.5) / size + float2(x, y) / sourceSize;
            sum += Source.SampleLevel(LinearClamp, uv, 0) * (2 - abs(x)) * (2 - abs(y)) / 16.0;
        }
    }
    Target[texel] = lerp(sum, Target[texel], keep);
}

[numthreads(8, 8, 1)]
void Develop(uint2 texel : SV_DispatchThreadID)
{
    if (all(texel < iResolution))
        Output[texel] = ToScreen(lerp(Scene[texel].rgb, Glow[texel].rgb, strength));
}
