// Draws points of light. Atomics take only integers, so the light adds up in fixed point, which
// also makes the sum the same in any order.

#include "common.hlsli"

RWStructuredBuffer<uint3> Light;    // one for each texel
RWTexture2D<unorm float4> Output;

static const float FIXED_ONE = 4096.0;

void Splat(Camera camera, float3 position, float3 colour)
{
    float3 seen = camera.Project(position);
    if (seen.z < 0.1)
        return;

    int2 nearest = int2(floor(seen.xy));
    for (int y = -2; y <= 2; ++y)
    {
        for (int x = -2; x <= 2; ++x)
        {
            int2 texel = nearest + int2(x, y);
            if (any(texel < 0) || any(texel >= int2(iResolution)))
                continue;

            float falloff = saturate(1.0 - length(texel + 0.5 - seen.xy) / 2.5);
            uint3 amount = uint3(colour * falloff * falloff * falloff * FIXED_ONE);
            uint index = texel.y * uint(iResolution.x) + texel.x;
            InterlockedAdd(Light[index].r, amount.r);
            InterlockedAdd(Light[index].g, amount.g);
            InterlockedAdd(Light[index].b, amount.b);
        }
    }
}

// Shows the light, and leaves part of it for the next frame as a trail.
[numthreads(8, 8, 1)]
void Develop(uint2 id : SV_DispatchThreadID)
{
    if (any(id >= uint2(iResolution)))
        return;

    uint index = id.y * uint(iResolution.x) + id.x;
    uint3 light = Light[index];
    Light[index] = light * 3 / 4;
    Output[id] = ToScreen(float3(0.0005, 0.0007, 0.002) + light / FIXED_ONE);
}
