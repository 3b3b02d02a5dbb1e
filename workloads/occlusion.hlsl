// Screen-space ambient occlusion: twelve depths on a spiral that a tiled noise texture turns.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    float g_Radius;         // in view space
};

Texture2D<float>   g_Depth       : register(t0);    // view-space z
Texture2D<float4>  g_Normals     : register(t1);
Texture2D<float4>  g_Noise       : register(t2);    // a cosine and a sine
SamplerState       g_PointMirror : register(s0);
SamplerState       g_PointWrap   : register(s1);
RWTexture2D<float> g_Openness    : register(u0);

#define TAPS 12

float3 Position(float2 uv)
{
    return float3(2.0 * uv - 1.0, 1.0) * g_Depth.SampleLevel(g_PointMirror, uv, 0.0);
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float2 pixel = float2(id.xy) + 0.5;
    float2 uv = pixel / float2(g_Size);
    float3 centre = Position(uv);
    float3 normal = normalize(2.0 * g_Normals[id.xy].xyz - 1.0);
    float2 direction = 2.0 * g_Noise.SampleLevel(g_PointWrap, pixel / 4.0, 0.0).xy - 1.0;

    float sum = 0.0;
    for (int i = 0; i < TAPS; ++i)
    {
        float3 v = Position(uv + direction * (g_Radius * (float(i) + 0.5) / (TAPS * centre.z))) - centre;
        sum += max(dot(v, normal) - 0.02, 0.0) / (dot(v, v) + 0.1);
        // The golden angle.
        direction = float2(dot(direction, float2(-0.7374, -0.6755)), dot(direction, float2(0.6755, -0.7374)));
    }
    g_Openness[id.xy] = saturate(1.0 - 2.0 * sum / TAPS);
}
