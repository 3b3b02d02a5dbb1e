// Composites a volume front to back along one ray per pixel, until the ray is nearly opaque.
// Trilinear sampling of a 3D texture in a loop with an early exit.

cbuffer View : register(b0)
{
    uint2 g_Size;
    uint  g_StepCount;
};

Texture3D<float4>         g_Volume      : register(t0);     // colour and density
SamplerState              g_LinearClamp : register(s0);
RWTexture2D<unorm float4> g_Output      : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float2 screen = (2.0 * float2(id.xy) + 1.0) / float2(g_Size) - 1.0;
    float3 start = float3(0.5 + 0.3 * screen, 0.0);
    float3 stride = float3(0.25 * screen + float2(0.1, -0.05), 1.0) / float(g_StepCount);

    float3 light = 0.0;
    float clear = 1.0;
    for (uint i = 0; i < g_StepCount && clear >= 0.02; ++i)
    {
        float4 voxel = g_Volume.SampleLevel(g_LinearClamp, start + (float(i) + 0.5) * stride, 0.0);
        float opacity = 0.3 * voxel.a * voxel.a;
        light += voxel.rgb * (opacity * clear);
        clear *= 1.0 - opacity;
    }
    g_Output[id.xy] = float4(light, 1.0 - clear);
}
