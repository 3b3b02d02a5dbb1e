// The Mandelbrot set, with smooth colouring and a glow from the distance to the set.
// In `groupshared view`, drag to pan and turn the wheel to zoom.

RWTexture2D<unorm float4> Output;

float2 centre = float2(-0.65, 0.0);
float  height = 2.4;            // of the picture, in the complex plane
uint   maxIterations = 400;

// Set by groupshared.
float2 iResolution;
float2 iPan;
float  iZoom;

static const float BAILOUT = 256.0;

float2 Multiply(float2 a, float2 b)
{
    return float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// The main cardioid and the disc to its left never escape, so there is no need to try.
bool IsInMainBulbs(float2 c)
{
    float2 p = c - float2(0.25, 0.0);
    float q = dot(p, p);
    return q * (q + p.x) < 0.25 * p.y * p.y || distance(c, float2(-1.0, 0.0)) < 0.25;
}

float3 Shade(float2 c, float texelSize)
{
    if (IsInMainBulbs(c))
        return 0.0;

    float2 z = 0.0;
    float2 dz = 0.0;            // the derivative of z by c
    uint n = 0;
    for (; n < maxIterations; ++n)
    {
        dz = 2.0 * Multiply(z, dz) + float2(1.0, 0.0);
        z = Multiply(z, z) + c;
        if (dot(z, z) > BAILOUT * BAILOUT)
            break;
    }
    if (n == maxIterations)
        return 0.0;

    float count = n + 4.0 - log2(log2(length(z)));
    float texelsToSet = length(z) * log(length(z)) / length(dz) / texelSize;
    float3 bands = 0.5 + 0.5 * cos(0.55 * sqrt(count) + float3(2.6, 3.2, 3.9));
    float3 glow = float3(1.0, 0.85, 0.55);
    return lerp(bands * (1.0 - exp(-0.12 * count)), glow, 0.85 / (1.0 + texelsToSet));
}

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    if (any(id >= iResolution))
        return;

    float texelSize = height * exp2(-iZoom) / iResolution.y;
    float2 middle = centre + iPan * height;

    // Four samples smooth the edges.
    float3 sum = 0.0;
    for (uint i = 0; i < 4; ++i)
    {
        float2 position = id + 0.25 + 0.5 * float2(i & 1, i >> 1);
        sum += Shade(middle + (position - 0.5 * iResolution) * texelSize, texelSize);
    }
    Output[id] = float4(sum / 4.0, 1.0);
}
