// Textures a ground plane that runs to the horizon: two repeating layers and a normal map, each
// trilinear with explicit gradients.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
};

Texture2D<float4>         g_Grass         : register(t0);   // and the share of rock
Texture2D<float4>         g_Rock          : register(t1);
Texture2D<float4>         g_Bumps         : register(t2);
SamplerState              g_TrilinearWrap : register(s0);
RWTexture2D<unorm float4> g_Output        : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float2 screen = (float2(id.xy) + 0.5) / float2(g_Size);
    float range = 1.0 / (screen.y + 0.1);
    float2 uv = float2(2.0 * screen.x - 1.0, 1.0) * range;
    float2 dx = float2(2.0 * range / float(g_Size.x), 0.0);
    float2 dy = -uv * (range / float(g_Size.y));

    float4 grass = g_Grass.SampleGrad(g_TrilinearWrap, uv, dx, dy);
    float3 rock = g_Rock.SampleGrad(g_TrilinearWrap, 0.37 * uv.yx, 0.37 * dx.yx, 0.37 * dy.yx).rgb;
    float2 slope = g_Bumps.SampleGrad(g_TrilinearWrap, 2.0 * uv, 2.0 * dx, 2.0 * dy).xy - 0.5;
    float light = saturate(dot(normalize(float3(slope, 1.0)), float3(0.48, 0.6, 0.64)));
    g_Output[id.xy] = float4(lerp(grass.rgb, rock, grass.a) * light, 1.0);
}
