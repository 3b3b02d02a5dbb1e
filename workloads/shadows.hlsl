// A screen's shadow mask from cascaded shadow maps, with nine filtered comparisons for each pixel.

cbuffer Frame : register(b0)
{
    float4 g_Cascades[3];   // the scale and offset into the map, and the furthest depth
    float4 g_ToLight[3];    // the rows of a rotation
    uint2  g_Size;
    float  g_MapTexel;
};

Texture2D<float>       g_Depth    : register(t0);   // view-space z
Texture2DArray<float>  g_Maps     : register(t1);
SamplerComparisonState g_IsNearer : register(s0);
RWTexture2D<float>     g_Mask     : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float3 position = float3((2.0 * float2(id.xy) + 1.0) / float2(g_Size) - 1.0, 1.0) * g_Depth[id.xy];
    float3 inLight = float3(dot(g_ToLight[0].xyz, position), dot(g_ToLight[1].xyz, position), dot(g_ToLight[2].xyz, position));
    uint cascade = uint(position.z > g_Cascades[0].w) + uint(position.z > g_Cascades[1].w);
    float2 uv = inLight.xy * g_Cascades[cascade].x + g_Cascades[cascade].yz;
    float reference = 0.5 + inLight.z / 128.0;

    float lit = 0.0;
    [unroll] for (int y = -1; y <= 1; ++y)
    {
        [unroll] for (int x = -1; x <= 1; ++x)
            lit += g_Maps.SampleCmpLevelZero(g_IsNearer, float3(uv + g_MapTexel * float2(x, y), cascade), reference);
    }
    g_Mask[id.xy] = lit / 9.0;
}
