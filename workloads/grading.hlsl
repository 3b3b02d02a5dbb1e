// The last pass of a frame: lens distortion with colour fringes, a vignette, tone mapping, and a 3D
// look-up table.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    float g_Distortion;
    float g_Exposure;
};

Texture2D<float4>         g_Scene            : register(t0);
Texture2D<float4>         g_Vignette         : register(t1);    // one quadrant
Texture3D<float4>         g_Table            : register(t2);
SamplerState              g_LinearMirror     : register(s0);
SamplerState              g_LinearMirrorOnce : register(s1);
SamplerState              g_LinearClamp      : register(s2);
RWTexture2D<unorm float4> g_Output           : register(u0);

#define TABLE_SIDE 32.0

float3 Scene(float2 centred, float fringe)
{
    float2 bent = centred * (1.0 + (g_Distortion + fringe) * dot(centred, centred));
    return g_Scene.SampleLevel(g_LinearMirror, 0.5 * bent + 0.5, 0.0).rgb;
}

[numthreads(16, 16, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float2 centred = (2.0 * float2(id.xy) + 1.0) / float2(g_Size) - 1.0;
    float3 colour = float3(Scene(centred, -0.005).r, Scene(centred, 0.0).g, Scene(centred, 0.005).b);
    colour *= g_Exposure * g_Vignette.SampleLevel(g_LinearMirrorOnce, 0.9 * centred, 0.0).rgb;

    float3 mapped = saturate(colour * (2.51 * colour + 0.03) / (colour * (2.43 * colour + 0.59) + 0.14));
    float3 cell = (sqrt(mapped) * (TABLE_SIDE - 1.0) + 0.5) / TABLE_SIDE;
    g_Output[id.xy] = g_Table.SampleLevel(g_LinearClamp, cell, 0.0);
}
