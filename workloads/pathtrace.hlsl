// Traces paths through matte, mirror and glowing spheres on a plane under a sky.
// A long kernel: three nested loops, a switch, structs passed around and a random generator.

#define MIRROR 2
#define LAMP 3
#define MISS 1e30

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    uint  g_SphereCount;
    uint  g_SampleCount;
    uint  g_BounceCount;
};

struct Sphere
{
    float3 centre;
    float  radius;
    float3 albedo;
    float  material;
};

struct Ray
{
    float3 origin;
    float3 direction;
};

struct Hit
{
    float3 position;
    float3 normal;
    float3 albedo;
    uint   material;
};

StructuredBuffer<Sphere>   g_Spheres : register(t0);
RWStructuredBuffer<float4> g_Pixels  : register(u0);

static uint s_Random;

float Random()
{
    s_Random = s_Random * 747796405u + 2891336453u;
    uint word = ((s_Random >> ((s_Random >> 28) + 4)) ^ s_Random) * 277803737u;
    return float(((word >> 22) ^ word) >> 8) / 16777216.0;
}

float3 RandomDirection()
{
    float z = 2.0 * Random() - 1.0;
    float angle = 6.28318531 * Random();
    float s, c;
    sincos(angle, s, c);
    return float3(sqrt(1.0 - z * z) * float2(c, s), z);
}

float DistanceTo(Sphere sphere, Ray ray)
{
    float3 offset = ray.origin - sphere.centre;
    float b = dot(offset, ray.direction);
    float discriminant = b * b - dot(offset, offset) + sphere.radius * sphere.radius;
    if (discriminant < 0.0)
        return MISS;
    float t = -b - sqrt(discriminant);
    return t > 0.0 ? t : MISS;
}

bool Intersect(Ray ray, out Hit hit)
{
    float nearest = ray.direction.y < 0.0 ? -ray.origin.y / ray.direction.y : MISS;
    int found = -1;
    for (uint i = 0; i < g_SphereCount; ++i)
    {
        float t = DistanceTo(g_Spheres[i], ray);
        if (t < nearest)
        {
            nearest = t;
            found = int(i);
        }
    }

    hit.position = ray.origin + nearest * ray.direction;
    hit.normal = float3(0.0, 1.0, 0.0);
    hit.albedo = 0.6;
    hit.material = 0;
    if (found >= 0)
    {
        Sphere sphere = g_Spheres[found];
        hit.normal = normalize(hit.position - sphere.centre);
        hit.albedo = sphere.albedo;
        hit.material = uint(sphere.material);
    }
    return nearest < MISS;
}

float3 Radiance(Ray ray)
{
    float3 throughput = 1.0;
    for (uint bounce = 0; bounce < g_BounceCount; ++bounce)
    {
        Hit hit;
        if (!Intersect(ray, hit))
            return throughput * lerp(float3(1.0, 1.0, 1.0), float3(0.4, 0.6, 1.0), ray.direction.y);

        throughput *= hit.albedo;
        switch (hit.material)
        {
        case LAMP:
            return 3.0 * throughput;
        case MIRROR:
            ray.direction = reflect(ray.direction, hit.normal);
            break;
        default:
            ray.direction = normalize(hit.normal + 0.999 * RandomDirection());
            break;
        }
        ray.origin = hit.position + 1e-3 * hit.normal;
    }
    return 0.0;
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    uint index = id.y * g_Size.x + id.x;
    s_Random = index;

    float3 sum = 0.0;
    for (uint i = 0; i < g_SampleCount; ++i)
    {
        float2 jitter;
        jitter.x = Random();
        jitter.y = Random();
        float2 screen = (2.0 * float2(id.xy) + 0.5 + jitter) / float2(g_Size) - 1.0;

        Ray ray;
        ray.origin = float3(0.0, 2.5, -3.0);
        ray.direction = normalize(float3(screen.x, -screen.y - 0.9, 2.0));
        sum += Radiance(ray);
    }
    g_Pixels[index] = float4(sum / float(g_SampleCount), 1.0);
}
