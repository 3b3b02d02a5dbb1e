// The eight sites nearest to each query point, by brute force.
// Each thread keeps a sorted list in local arrays, and inserts at an index of its own.

#define NEIGHBOURS 8

cbuffer Search : register(b0)
{
    uint g_SiteCount;
};

StructuredBuffer<float4> g_Sites      : register(t0);
StructuredBuffer<float4> g_Queries    : register(t1);
RWStructuredBuffer<uint> g_Neighbours : register(u0);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float distances[NEIGHBOURS];
    uint sites[NEIGHBOURS];
    for (uint i = 0; i < NEIGHBOURS; ++i)
    {
        distances[i] = 1e30;
        sites[i] = 0;
    }

    float3 query = g_Queries[id.x].xyz;
    for (uint site = 0; site < g_SiteCount; ++site)
    {
        float3 offset = g_Sites[site].xyz - query;
        float distanceSq = dot(offset, offset);
        if (distanceSq >= distances[NEIGHBOURS - 1])
            continue;

        uint slot = NEIGHBOURS - 1;
        for (; slot > 0; --slot)
        {
            if (distances[slot - 1] <= distanceSq)
                break;
            distances[slot] = distances[slot - 1];
            sites[slot] = sites[slot - 1];
        }
        distances[slot] = distanceSq;
        sites[slot] = site;
    }

    for (uint rank = 0; rank < NEIGHBOURS; ++rank)
        g_Neighbours[id.x * NEIGHBOURS + rank] = sites[rank];
}
