// Each pixel blends four bilinear samples of its material. Comes after definitions of DECLARED and MAP.

StructuredBuffer<uint> Settings : register(t0);   // The width, the first material, their count and a patch's side
Texture2D<float4> DECLARED : register(t1);
SamplerState Linear : register(s0);
RWStructuredBuffer<float> Out : register(u0);

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    uint2 patch = pixel / Settings[3];
    uint material = Settings[1] + (patch.x * 7 + patch.y * 13) % Settings[2];
    float4 sum = 0;
    [unroll] for (uint tap = 0; tap < 4; tap++)
        sum += MAP.SampleLevel(Linear, (pixel + 0.75 + tap * float2(3, 1)) / 256, 0);
    Out[pixel.y * Settings[0] + pixel.x] = dot(sum, float4(0.5, 0.25, 0.125, 0.125)) / 4;
}
