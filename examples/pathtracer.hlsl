// A progressive path tracer. Each frame adds one path to every pixel, so the picture sharpens for
// as long as the camera stays still. In `groupshared view`, drag to orbit.

#include "common.hlsli"

RWTexture2D<float4>       Sum;      // of every path so far
RWTexture2D<unorm float4> Output;

static const uint MATTE = 0, METAL = 1, GLASS = 2;

struct Sphere
{
    float3 centre;
    float  radius;
    float3 colour;
    uint   material;
};

StructuredBuffer<Sphere> Spheres;

uint sphereCount;
uint iStill;        // set by groupshared: frames since the camera moved

static const uint   BOUNCES = 6;
static const float  FLOOR = -0.5;
static const float3 SUN = normalize(float3(-0.6, 0.65, -0.35));

struct Hit
{
    float  depth;
    float3 normal;
    float3 colour;
    uint   material;
};

bool Trace(float3 origin, float3 direction, out Hit hit)
{
    const float NEAR = 0.001, FAR = 30.0;
    hit.depth = direction.y < 0.0 ? (FLOOR - origin.y) / direction.y : FAR;
    hit.depth = hit.depth > NEAR ? min(hit.depth, FAR) : FAR;
    hit.normal = float3(0.0, 1.0, 0.0);
    int2 square = int2(floor(1.5 * (origin + hit.depth * direction).xz));
    hit.colour = ((square.x ^ square.y) & 1) != 0 ? 0.6 : 0.2;
    hit.material = MATTE;

    for (uint i = 0; i < sphereCount; ++i)
    {
        Sphere sphere = Spheres[i];
        float2 depths = HitSphere(origin, direction, sphere.centre, sphere.radius);
        float depth = depths.x > NEAR ? depths.x : depths.y;
        if (depth > NEAR && depth < hit.depth)
        {
            hit.depth = depth;
            hit.normal = normalize(origin + depth * direction - sphere.centre);
            hit.colour = sphere.colour;
            hit.material = sphere.material;
        }
    }
    return hit.depth < FAR;
}

float3 RandomDirection(inout uint seed)
{
    float z = 2.0 * Random(seed) - 1.0;
    float angle = PI * (2.0 * Random(seed) - 1.0);
    return float3(sqrt(1.0 - z * z) * float2(cos(angle), sin(angle)), z);
}

float3 ThroughGlass(float3 direction, float3 normal, inout uint seed)
{
    bool isEntering = dot(direction, normal) < 0.0;
    normal = isEntering ? normal : -normal;
    float3 bent = refract(direction, normal, isEntering ? 1.0 / 1.5 : 1.5);
    float reflectance = lerp(0.04, 1.0, pow(saturate(1.0 + dot(direction, normal)), 5.0));
    bool isReflected = Random(seed) < reflectance;
    return isReflected || all(bent == 0.0) ? reflect(direction, normal) : bent;
}

float3 Sky(float3 direction)
{
    return lerp(float3(0.9, 0.8, 0.7), float3(0.15, 0.3, 0.7), sqrt(abs(direction.y)));
}

float3 Radiance(float3 origin, float3 direction, inout uint seed)
{
    float3 light = 0.0;
    float3 weight = 1.0;
    for (uint bounce = 0; bounce < BOUNCES; ++bounce)
    {
        Hit hit;
        if (!Trace(origin, direction, hit))
            return light + weight * Sky(direction);

        origin += hit.depth * direction;
        weight *= hit.colour;
        if (hit.material == MATTE)
        {
            // The sun is too small to be found by chance, so a ray is aimed at it.
            float3 toSun = normalize(SUN + 0.1 * RandomDirection(seed));
            Hit blocker;
            if (!Trace(origin, toSun, blocker))
                light += weight * float3(2.0, 1.7, 1.3) * saturate(dot(hit.normal, toSun));
            direction = normalize(hit.normal + 0.999 * RandomDirection(seed));
        }
        else if (hit.material == METAL)
            direction = normalize(reflect(direction, hit.normal) + 0.03 * RandomDirection(seed));
        else
            direction = ThroughGlass(direction, hit.normal, seed);
    }
    return light;
}

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    if (any(id >= uint2(iResolution)))
        return;

    uint seed = Hash(id.x + Hash(id.y + Hash(iFrame)));
    float2 jitter;
    jitter.x = Random(seed);
    jitter.y = Random(seed);
    Camera camera = Orbit(0.35, 0.36, 3.7);

    // Alpha counts the paths.
    float4 sum = float4(Radiance(camera.position, camera.Ray(id + jitter), seed), 1.0);
    if (iStill > 0)
        sum += Sum[id];
    Sum[id] = sum;
    Output[id] = ToScreen(sum.rgb / sum.a);
}
