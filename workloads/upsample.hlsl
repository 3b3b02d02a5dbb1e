// One step up a bloom chain: a tent filter of the level below, mixed with this level.

cbuffer Bloom : register(b0)
{
    float g_Radius;         // in texels of the level below
    float g_Scatter;
};

Texture2D<float4>   g_Below        : register(t0);
Texture2D<float4>   g_Level        : register(t1);
SamplerState        g_LinearBorder : register(s0);
RWTexture2D<float4> g_Target       : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint2 from, to;
    g_Below.GetDimensions(from.x, from.y);
    g_Target.GetDimensions(to.x, to.y);
    if (any(id.xy >= to))
        return;

    float2 uv = (float2(id.xy) + 0.5) / float2(to);
    float2 reach = g_Radius / float2(from);
    float3 tent = 0.0;
    [unroll] for (int y = -1; y <= 1; ++y)
    {
        [unroll] for (int x = -1; x <= 1; ++x)
        {
            float weight = float((2 - abs(x)) * (2 - abs(y))) / 16.0;
            tent += weight * g_Below.SampleLevel(g_LinearBorder, uv + reach * float2(x, y), 0.0).rgb;
        }
    }
    g_Target[id.xy] = float4(lerp(g_Level[id.xy].rgb, tent, g_Scatter), 1.0);
}
