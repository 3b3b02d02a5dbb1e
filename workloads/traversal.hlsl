// Casts one ray for each pixel through a bounding volume hierarchy of spheres, with a local stack.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
};

// A leaf is the sphere that fits its box.
struct Node
{
    float3 low;
    uint   firstChild;      // of two, or 0 in a leaf
    float3 high;
    uint   axis;            // along which the children are ordered
};

StructuredBuffer<Node> g_Nodes    : register(t0);
RWTexture2D<float>     g_Distance : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float3 direction = normalize(float3((2.0 * float2(id.xy) + 1.0) / float2(g_Size) - 1.0, 1.0));
    float3 inverse = 1.0 / direction;
    float nearest = 100.0;

    uint stack[24];
    stack[0] = 0;
    for (uint depth = 1; depth > 0;)
    {
        Node node = g_Nodes[stack[--depth]];
        float3 a = node.low * inverse, b = node.high * inverse;
        float3 entries = min(a, b), exits = max(a, b);
        float entry = max(max(entries.x, entries.y), max(entries.z, 0.0));
        if (entry > min(min(exits.x, exits.y), min(exits.z, nearest)))
            continue;

        if (node.firstChild != 0)
        {
            uint isReversed = uint(direction[node.axis] < 0.0);
            stack[depth++] = node.firstChild + 1 - isReversed;
            stack[depth++] = node.firstChild + isReversed;
        }
        else
        {
            float3 centre = 0.5 * (node.low + node.high);
            float radius = 0.5 * (node.high.x - node.low.x);
            float along = dot(centre, direction);
            float3 aside = centre - along * direction;
            float inside = radius * radius - dot(aside, aside);
            if (inside > 0.0)
                nearest = min(nearest, along - sqrt(inside));
        }
    }
    g_Distance[id.xy] = nearest;
}
