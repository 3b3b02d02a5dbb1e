// What several examples share.

// Set by groupshared.
float2 iResolution;
float2 iDrag;
float  iZoom;
float  iTime;
uint   iFrame;

static const float PI = 3.14159265;

// Looks at the origin. Dragging orbits it, and the wheel moves it closer.
struct Camera
{
    float3 position, right, up, forward;

    // The direction through a point of the picture, given in texels.
    float3 Ray(float2 texel)
    {
        float2 p = (texel - 0.5 * iResolution) / iResolution.y;
        return normalize(p.x * right - p.y * up + 1.5 * forward);
    }

    // Where a point is seen, in texels, and its depth.
    float3 Project(float3 p)
    {
        p -= position;
        float depth = dot(p, forward);
        float2 seen = 1.5 * float2(dot(p, right), -dot(p, up)) / depth;
        return float3(0.5 * iResolution + seen * iResolution.y, depth);
    }
};

Camera Orbit(float yaw, float pitch, float radius)
{
    yaw += 3.0 * iDrag.x;
    pitch = clamp(pitch + 3.0 * iDrag.y, -1.5, 1.5);

    Camera camera;
    camera.forward = float3(sin(yaw) * cos(pitch), -sin(pitch), cos(yaw) * cos(pitch));
    camera.right = float3(cos(yaw), 0.0, -sin(yaw));
    camera.up = cross(camera.forward, camera.right);
    camera.position = -radius * exp2(-0.5 * iZoom) * camera.forward;
    return camera;
}

// The distances along a ray to where it enters and leaves a sphere. Both are negative for a miss.
float2 HitSphere(float3 origin, float3 direction, float3 centre, float radius)
{
    float middle = dot(centre - origin, direction);
    float3 nearest = origin + middle * direction - centre;
    float halfChordSquared = radius * radius - dot(nearest, nearest);
    if (halfChordSquared <= 0.0)
        return -1.0;
    return middle + float2(-1.0, 1.0) * sqrt(halfChordSquared);
}

uint Hash(uint x)
{
    x = (x ^ (x >> 16)) * 0x85EBCA6Bu;
    x = (x ^ (x >> 13)) * 0xC2B2AE35u;
    return x ^ (x >> 16);
}

// Uniform in [0, 1).
float Random(inout uint state)
{
    state += 0x9E3779B9u;
    return (Hash(state) >> 8) / 16777216.0;
}

// From light of any strength to a colour for the screen.
float4 ToScreen(float3 light)
{
    return float4(pow(1.0 - exp(-max(light, 0.0)), 1.0 / 2.2), 1.0);
}
