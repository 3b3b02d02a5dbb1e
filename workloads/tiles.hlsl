// Tiled deferred lighting: a group finds the depth range of its pixels, lists the lights that
// reach that box, and shades with those alone. Contended groupshared atomics and a shared list.

#define TILE 16
#define MAX_LIGHTS 512

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    uint  g_LightCount;
};

struct Light
{
    float3 position;
    float  radius;
    float3 colour;
    float  padding;
};

Texture2D<float>          g_Depth  : register(t0);
StructuredBuffer<Light>   g_Lights : register(t1);
RWTexture2D<unorm float4> g_Output : register(u0);

groupshared uint s_Near;
groupshared uint s_Far;
groupshared uint s_Count;
groupshared uint s_List[MAX_LIGHTS];

[numthreads(TILE, TILE, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex)
{
    if (lane == 0)
    {
        s_Near = 0xFFFFFFFF;
        s_Far = 0;
        s_Count = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    float depth = g_Depth[id.xy];
    InterlockedMin(s_Near, asuint(depth));
    InterlockedMax(s_Far, asuint(depth));
    GroupMemoryBarrierWithGroupSync();

    float3 low = float3(float2(group.xy * TILE) / float2(g_Size), asfloat(s_Near));
    float3 high = float3(float2(group.xy * TILE + TILE) / float2(g_Size), asfloat(s_Far));
    for (uint i = lane; i < g_LightCount; i += TILE * TILE)
    {
        Light light = g_Lights[i];
        if (distance(light.position, clamp(light.position, low, high)) < light.radius)
        {
            uint slot;
            InterlockedAdd(s_Count, 1, slot);
            s_List[slot] = i;
        }
    }
    GroupMemoryBarrierWithGroupSync();

    float3 position = float3((float2(id.xy) + 0.5) / float2(g_Size), depth);
    float3 colour = 0.0;
    for (uint j = 0; j < s_Count; ++j)
    {
        Light light = g_Lights[s_List[j]];
        float3 offset = light.position - position;
        float falloff = saturate(1.0 - dot(offset, offset) / (light.radius * light.radius));
        colour += light.colour * (falloff * falloff);
    }
    g_Output[id.xy] = float4(colour, 1.0);
}
