// One step down a bloom chain: thirteen bilinear taps of the level above.

Texture2D<float4>   g_Source      : register(t0);
SamplerState        g_LinearClamp : register(s0);
RWTexture2D<float4> g_Target      : register(u0);

float3 Tap(float2 uv, float2 texel, float x, float y)
{
    return g_Source.SampleLevel(g_LinearClamp, uv + texel * float2(x, y), 0.0).rgb;
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint2 from, to;
    g_Source.GetDimensions(from.x, from.y);
    g_Target.GetDimensions(to.x, to.y);
    if (any(id.xy >= to))
        return;

    float2 uv = (float2(id.xy) + 0.5) / float2(to);
    float2 t = 1.0 / float2(from);
    float3 inner = Tap(uv, t, -1, -1) + Tap(uv, t, 1, -1) + Tap(uv, t, -1, 1) + Tap(uv, t, 1, 1);
    float3 edges = Tap(uv, t, 0, -2) + Tap(uv, t, -2, 0) + Tap(uv, t, 2, 0) + Tap(uv, t, 0, 2);
    float3 corners = Tap(uv, t, -2, -2) + Tap(uv, t, 2, -2) + Tap(uv, t, -2, 2) + Tap(uv, t, 2, 2);
    g_Target[id.xy] = float4(0.125 * (Tap(uv, t, 0, 0) + inner) + 0.0625 * edges + 0.03125 * corners, 1.0);
}
