// Temporal anti-aliasing: a Catmull-Rom read of the last frame along the motion vector, clamped to
// the variance of the new frame's neighbourhood.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    float g_Feedback;
};

Texture2D<float4>   g_Current     : register(t0);
Texture2D<float4>   g_History     : register(t1);
Texture2D<float2>   g_Motion      : register(t2);
SamplerState        g_LinearClamp : register(s0);
RWTexture2D<float4> g_Resolved    : register(u0);

float3 History(float x, float y)
{
    return g_History.SampleLevel(g_LinearClamp, float2(x, y), 0.0).rgb;
}

// Five bilinear taps stand for sixteen texels, less the corners.
float3 CatmullRom(float2 position)
{
    float2 centre = floor(position - 0.5) + 0.5;
    float2 f = position - centre;
    float2 before = f * (f * (1.0 - 0.5 * f) - 0.5);
    float2 after = f * f * (0.5 * f - 0.5);
    float2 middle = 1.0 - before - after;
    float2 second = f * (0.5 + f * (2.0 - 1.5 * f));

    float2 texel = 1.0 / float2(g_Size);
    float2 low = (centre - 1.0) * texel, mid = (centre + second / middle) * texel, high = (centre + 2.0) * texel;
    float3 sum = middle.y * (before.x * History(low.x, mid.y) + middle.x * History(mid.x, mid.y) + after.x * History(high.x, mid.y))
               + middle.x * (before.y * History(mid.x, low.y) + after.y * History(mid.x, high.y));
    return sum / (middle.y + middle.x * (before.y + after.y));
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float3 sum = 0.0, squares = 0.0;
    [unroll] for (int y = -1; y <= 1; ++y)
    {
        [unroll] for (int x = -1; x <= 1; ++x)
        {
            float3 colour = g_Current[clamp(int2(id.xy) + int2(x, y), 0, int2(g_Size) - 1)].rgb;
            sum += colour;
            squares += colour * colour;
        }
    }
    float3 mean = sum / 9.0;
    float3 deviation = sqrt(max(squares / 9.0 - mean * mean, 0.0));

    float3 history = CatmullRom(float2(id.xy) + 0.5 - g_Motion[id.xy] * float2(g_Size));
    history = clamp(history, mean - 1.25 * deviation, mean + 1.25 * deviation);
    g_Resolved[id.xy] = float4(lerp(g_Current[id.xy].rgb, history, g_Feedback), 1.0);
}
