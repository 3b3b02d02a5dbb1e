// Order-independent transparency. Bubbles that pass through each other have no order in which they
// could be drawn, so each pixel gathers its fragments in a linked list, and sorts them afterwards.

#include "common.hlsli"

#define MAX_LAYERS 16

static const uint END = 0xFFFFFFFF;

struct Fragment
{
    float4 colour;      // premultiplied
    float  depth;
    uint   next;
};

RWTexture2D<uint>            Heads;         // each pixel's newest fragment
RWStructuredBuffer<Fragment> Fragments;     // the hidden counter allocates them
RWTexture2D<unorm float4>    Output;

uint bubbleCount;

void AddFragment(uint2 pixel, float4 colour, float depth)
{
    uint capacity, stride;
    Fragments.GetDimensions(capacity, stride);
    uint index = Fragments.IncrementCounter();
    if (index >= capacity)
        return;

    Fragment fragment;
    fragment.colour = colour;
    fragment.depth = depth;
    InterlockedExchange(Heads[pixel], index, fragment.next);
    Fragments[index] = fragment;
}

float4 Shade(float3 tint, float3 normal, float3 direction)
{
    normal = faceforward(normal, direction, normal);
    float3 light = normalize(float3(-0.5, 0.8, -0.4));
    float rim = pow(saturate(1.0 + dot(normal, direction)), 3.0);
    float gloss = pow(saturate(dot(reflect(direction, normal), light)), 60.0);
    float alpha = lerp(0.12, 0.85, rim);
    return float4(alpha * tint * (0.9 + 0.7 * dot(normal, light) + rim) + 2.0 * gloss, alpha);
}

// One thread for each pixel and bubble, in no order.
[numthreads(8, 8, 1)]
void Gather(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= uint2(iResolution)))
        return;

    float turn = 2.0 * PI * id.z / bubbleCount;
    float3 centre = float3(cos(turn), 0.3 * sin(2.0 * turn + iTime), sin(turn));
    float3 tint = 0.52 + 0.5 * cos(turn + float3(0.0, 2.1, 4.2));

    Camera camera = Orbit(0.2 * iTime, 0.7, 4.8);
    float3 direction = camera.Ray(id.xy + 0.5);
    float2 depths = HitSphere(camera.position, direction, centre, 0.55);
    for (uint side = 0; side < 2; ++side)
    {
        if (depths[side] > 0.0)
        {
            float3 normal = normalize(camera.position + depths[side] * direction - centre);
            AddFragment(id.xy, Shade(tint * tint, normal, direction), depths[side]);
        }
    }
}

[numthreads(8, 8, 1)]
void Resolve(uint2 id : SV_DispatchThreadID)
{
    if (any(id >= uint2(iResolution)))
        return;

    // An insertion sort, farthest first.
    Fragment layers[MAX_LAYERS];
    uint count = 0;
    for (uint index = Heads[id]; index != END && count < MAX_LAYERS; ++count)
    {
        Fragment fragment = Fragments[index];
        index = fragment.next;
        uint place = count;
        for (; place > 0; --place)
        {
            if (layers[place - 1].depth >= fragment.depth)
                break;
            layers[place] = layers[place - 1];
        }
        layers[place] = fragment;
    }

    uint2 square = uint2(id / (iResolution.y / 12.0) + 0.01);
    float3 light = ((square.x ^ square.y) & 1) != 0 ? 0.004 : 0.05;
    for (uint i = 0; i < count; ++i)
        light = layers[i].colour.rgb + (1.0 - layers[i].colour.a) * light;
    Output[id] = ToScreen(light);
}
