// A lens that is sharp at one column and blurs more with the distance from it.

Texture2D<float4> Input;
RWTexture2D<unorm float4> Output;
SamplerState sampler_linear_clamp;

float focus;

static const uint Taps = 32;
static const float GoldenAngle = 2.39996;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    float2 size;
    Input.GetDimensions(size.x, size.y);
    float radius = clamp(abs(pixel.x - focus) / 40 - 1, 0, 8);

    // Premultiplied colours can be averaged as they are.
    float4 sum = 0;
    for (uint tap = 0; tap < Taps; tap++)
    {
        float2 direction;
        sincos(tap * GoldenAngle, direction.y, direction.x);
        float2 at = pixel + 0.5 + direction * radius * sqrt((tap + 0.5) / Taps);
        sum += Input.SampleLevel(sampler_linear_clamp, at / size, 0);
    }
    Output[pixel] = sum / Taps;
}
