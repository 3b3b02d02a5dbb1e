// A quaternion Julia set that shadows itself, ray-marched by its distance estimate.
// In `groupshared view`, drag to orbit it.

#include "common.hlsli"

RWTexture2D<unorm float4> Output;

float4 c = float4(-0.29, 0.55, 0.32, -0.28);

static const uint   ITERATIONS = 11;
static const float  BOUND = 1.4;            // the radius of a sphere around the set
static const float  EPSILON = 0.001;
static const float3 SUN = normalize(float3(-0.6, 0.7, -0.4));

float4 Square(float4 q)
{
    return float4(q.x * q.x - dot(q.yzw, q.yzw), 2.0 * q.x * q.yzw);
}

// A lower bound on the distance to the set, and how near the point's orbit comes to the origin.
float Distance(float3 p, out float trap)
{
    float4 z = float4(p, 0.0);
    float lengthSquared = dot(z, z);
    float slopeSquared = 1.0;
    trap = lengthSquared;
    for (uint i = 0; i < ITERATIONS && lengthSquared < 64.0; ++i)
    {
        slopeSquared *= 4.0 * lengthSquared;
        z = Square(z) + c;
        lengthSquared = dot(z, z);
        trap = min(trap, lengthSquared);
    }
    return 0.25 * log(lengthSquared) * sqrt(lengthSquared / slopeSquared);
}

float Distance(float3 p)
{
    float trap;
    return Distance(p, trap);
}

float3 Normal(float3 p)
{
    const float2 e = float2(EPSILON, -EPSILON);
    return normalize(e.xyy * Distance(p + e.xyy) + e.yyx * Distance(p + e.yyx) +
                     e.yxy * Distance(p + e.yxy) + e.xxx * Distance(p + e.xxx));
}

// A ray to the sun that passes near the set is in its penumbra.
float Sunlight(float3 p)
{
    float light = 1.0;
    float t = 0.01;
    for (uint i = 0; i < 48 && light > 0.01 && t < 2.0; ++i)
    {
        float d = Distance(p + t * SUN);
        light = min(light, 24.0 * d / t);
        t += clamp(d, 0.004, 0.2);
    }
    return saturate(light);
}

float3 Shade(float3 p, float3 direction, float trap)
{
    float3 normal = Normal(p);
    float3 albedo = lerp(float3(0.7, 0.06, 0.02), float3(0.95, 0.55, 0.16), saturate(1.1 * trap));
    float sun = Sunlight(p + 2.0 * EPSILON * normal) * saturate(dot(normal, SUN));
    float openness = saturate(0.2 + Distance(p + 0.06 * normal) / 0.03);
    float3 sky = float3(0.1, 0.16, 0.3) * (0.6 + 0.4 * normal.y) * openness;
    float gloss = pow(saturate(dot(normal, normalize(SUN - direction))), 40.0);
    return albedo * (1.8 * sun + sky) + 1.5 * gloss * sun;
}

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    if (any(id >= uint2(iResolution)))
        return;

    Camera camera = Orbit(0.3, 0.3, 3.6);
    float3 direction = camera.Ray(id + 0.5);
    float3 light = lerp(float3(0.03, 0.045, 0.08), 0.004, id.y / iResolution.y);

    float2 span = HitSphere(camera.position, direction, 0.0, BOUND);
    float t = max(span.x, 0.0);
    for (uint i = 0; i < 200 && t < span.y; ++i)
    {
        float trap;
        float d = Distance(camera.position + t * direction, trap);
        if (d < EPSILON)
        {
            light = Shade(camera.position + t * direction, direction, trap);
            break;
        }
        t += min(d, 0.2);
    }
    Output[id] = ToScreen(light);
}
