// Tiled deferred shading: each tile finds its range of depths, lists the lights that reach it, and
// shades its G-buffer with those.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    uint  g_LightCount;     // at most 256
};

struct Light
{
    float3 position;
    float  radius;
    float3 colour;
    float  padding;
};

Texture2D<float>        g_Depth   : register(t0);   // view-space z
Texture2D<float4>       g_Albedo  : register(t1);   // and roughness
Texture2D<float4>       g_Normals : register(t2);
StructuredBuffer<Light> g_Lights  : register(t3);
RWTexture2D<float4>     g_Lit     : register(u0);

groupshared uint s_Nearest, s_Furthest, s_Count;
groupshared uint s_List[256];

float3 Shade(Light light, float3 position, float3 normal, float4 material)
{
    float3 toLight = light.position - position;
    float falloff = saturate(1.0 - dot(toLight, toLight) / (light.radius * light.radius));
    float3 l = normalize(toLight);
    float facing = saturate(dot(normal, normalize(l - normalize(position))));
    float alpha = 0.1 + material.a * material.a;
    float spread = facing * facing * (alpha - 1.0) + 1.0;
    return light.colour * (material.rgb + 0.04 * alpha / (spread * spread)) * (falloff * falloff * saturate(dot(normal, l)));
}

[numthreads(16, 16, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 tile : SV_GroupID, uint index : SV_GroupIndex)
{
    if (index == 0)
    {
        s_Nearest = 0x7F7FFFFF;
        s_Furthest = 0;
        s_Count = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint2 pixel = min(id.xy, g_Size - 1);
    float depth = g_Depth[pixel];
    InterlockedMin(s_Nearest, asuint(depth));
    InterlockedMax(s_Furthest, asuint(depth));
    GroupMemoryBarrierWithGroupSync();

    if (index < g_LightCount)
    {
        float2 low = float2(32 * tile.xy) / float2(g_Size) - 1.0, high = low + 32.0 / float2(g_Size);
        float3 centre = g_Lights[index].position;
        float2 pastLow = (low * centre.z - centre.xy) * rsqrt(1.0 + low * low);
        float2 pastHigh = (centre.xy - high * centre.z) * rsqrt(1.0 + high * high);
        float3 past = max(float3(pastLow, asfloat(s_Nearest) - centre.z), float3(pastHigh, centre.z - asfloat(s_Furthest)));
        if (all(past < g_Lights[index].radius))
        {
            uint place;
            InterlockedAdd(s_Count, 1, place);
            s_List[place] = index;
        }
    }
    GroupMemoryBarrierWithGroupSync();

    float3 position = float3((2.0 * float2(pixel) + 1.0) / float2(g_Size) - 1.0, 1.0) * depth;
    float3 normal = normalize(2.0 * g_Normals[pixel].xyz - 1.0);
    float4 material = g_Albedo[pixel];
    float3 sum = 0.03 * material.rgb;
    for (uint i = 0; i < s_Count; ++i)
        sum += Shade(g_Lights[s_List[i]], position, normal, material);
    if (all(id.xy < g_Size))
        g_Lit[id.xy] = float4(sum, 1.0);
}
