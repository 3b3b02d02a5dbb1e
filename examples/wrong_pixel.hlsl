// A lit ball with a mistake, for docs/debugging.md to find.

RWTexture2D<unorm float4> Output;

static const float3 LIGHT = normalize(float3(-1, -1, 1));

float3 Shade(float3 normal)
{
    float diffuse = saturate(dot(normal, LIGHT));
    float3 mirrored = reflect(-LIGHT, normal);
    float shine = pow(mirrored.z, 24.5);
    return float3(0.9, 0.3, 0.1) * (0.2 + diffuse) + shine;
}

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    float2 at = (id - 100.0) / 80;
    float3 colour = float3(0.6, 0.75, 0.9);
    if (dot(at, at) < 1)
        colour = Shade(float3(at, sqrt(1 - dot(at, at))));
    Output[id] = float4(colour, 1);
}
