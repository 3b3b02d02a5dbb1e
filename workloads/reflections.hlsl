// Screen-space reflections: each ray marches through the depth buffer until it is just behind a
// surface, and then takes that surface's colour.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    uint  g_StepCount;
    float g_Stride;         // in view space, for a depth of 1
};

Texture2D<float>    g_Depth       : register(t0);   // view-space z
Texture2D<float4>   g_Normals     : register(t1);
Texture2D<float4>   g_Colour      : register(t2);
SamplerState        g_PointBorder : register(s0);
SamplerState        g_LinearClamp : register(s1);
RWTexture2D<float4> g_Reflected   : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float depth = g_Depth[id.xy];
    float3 position = float3((2.0 * float2(id.xy) + 1.0) / float2(g_Size) - 1.0, 1.0) * depth;
    float3 normal = normalize(2.0 * g_Normals[id.xy].xyz - 1.0);
    float3 stride = reflect(normalize(position), normal) * (g_Stride * depth);

    float4 result = 0.0;
    for (uint i = 0; i < g_StepCount; ++i)
    {
        position += stride;
        float2 uv = 0.5 * position.xy / position.z + 0.5;
        float surface = g_Depth.SampleLevel(g_PointBorder, uv, 0.0);
        if (surface == 0.0 || position.z < 0.5)
            break;
        if (position.z > surface && position.z < 1.2 * surface)
        {
            result = float4(g_Colour.SampleLevel(g_LinearClamp, uv, 0.0).rgb, 1.0 - float(i) / float(g_StepCount));
            break;
        }
    }
    g_Reflected[id.xy] = result;
}
