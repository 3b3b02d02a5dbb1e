// A spiral galaxy in which every star pulls on every other. Each group loads a tile of stars into
// groupshared memory, so a star is read from the buffer once for each group, not for each thread.

#include "splat.hlsli"

#define TILE 128

struct Star
{
    float3 position;
    float  mass;
    float3 velocity;
    float  heat;        // from 0 for red to 1 for blue
};

StructuredBuffer<Star>   Stars;
RWStructuredBuffer<Star> NextStars;

uint  starCount;        // a multiple of TILE
float timeStep = 0.004;

static const float CORE_MASS = 1.0;
static const float DISC_MASS = 0.15;
static const float SOFTENING = 0.12;

groupshared float4 tile[TILE];

float3 Pull(float3 at, float3 towards, float mass)
{
    float3 offset = towards - at;
    float inverse = rsqrt(dot(offset, offset) + SOFTENING * SOFTENING);
    return mass * inverse * inverse * inverse * offset;
}

// Star 0 is the core. The others lie along two arms, on circular orbits.
[numthreads(TILE, 1, 1)]
void Create(uint id : SV_DispatchThreadID)
{
    uint seed = Hash(id);
    float inner = Random(seed);     // the share of the disc that is nearer to the core
    float radius = 0.03 + 1.5 * inner * sqrt(inner);
    float scatter = 2.0 * Random(seed) - 1.0;
    float angle = PI * (id & 1) - 3.2 * radius + 0.5 * PI * scatter * scatter * scatter;
    float3 outward = float3(cos(angle), 0.0, sin(angle));

    Star star;
    star.position = radius * outward;
    star.position.y = 0.08 * (Random(seed) - 0.5) / (1.0 + radius);
    star.mass = DISC_MASS / starCount;
    float pull = length(Pull(star.position, 0.0, CORE_MASS + DISC_MASS * inner));
    star.velocity = sqrt(pull * radius) * float3(-outward.z, 0.0, outward.x);
    star.heat = saturate(1.4 * radius * (1.0 - 0.6 * abs(scatter)) + 0.3 * Random(seed) - 0.15);
    if (id == 0)
    {
        star.position = star.velocity = 0.0;
        star.mass = CORE_MASS;
    }
    NextStars[id] = star;
}

[numthreads(TILE, 1, 1)]
void Move(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    Star star = Stars[id];
    float3 acceleration = 0.0;
    for (uint first = 0; first < starCount; first += TILE)
    {
        tile[lane] = float4(Stars[first + lane].position, Stars[first + lane].mass);
        GroupMemoryBarrierWithGroupSync();

        for (uint i = 0; i < TILE; ++i)
            acceleration += Pull(star.position, tile[i].xyz, tile[i].w);
        GroupMemoryBarrierWithGroupSync();
    }
    star.velocity += timeStep * acceleration;
    star.position += timeStep * star.velocity;
    NextStars[id] = star;
}

[numthreads(TILE, 1, 1)]
void Draw(uint id : SV_DispatchThreadID)
{
    Star star = Stars[id];
    float3 colour = lerp(float3(1.0, 0.5, 0.2), float3(0.25, 0.5, 1.3), star.heat);
    Splat(Orbit(0.0, 0.85, 4.0), star.position, 0.6 * colour);
}
