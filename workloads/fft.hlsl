// The Fourier transform of each run of 512 complex numbers: nine radix-2 Stockham passes in
// groupshared memory. Strided float2 stores and a sincos per butterfly.

#define POINTS 512
#define GROUP_SIZE (POINTS / 2)

StructuredBuffer<float2>   g_Signal   : register(t0);
RWStructuredBuffer<float2> g_Spectrum : register(u0);

groupshared float2 s_Data[POINTS];

[numthreads(GROUP_SIZE, 1, 1)]
void main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex)
{
    uint index = group.x * POINTS + lane;
    float2 a = g_Signal[index];
    float2 b = g_Signal[index + GROUP_SIZE];

    for (uint span = 1; span < POINTS; span *= 2)
    {
        uint k = lane % span;
        float s, c;
        sincos(-3.14159265 * float(k) / float(span), s, c);
        float2 turned = float2(b.x * c - b.y * s, b.x * s + b.y * c);

        s_Data[2 * lane - k] = a + turned;
        s_Data[2 * lane - k + span] = a - turned;
        GroupMemoryBarrierWithGroupSync();

        a = s_Data[lane];
        b = s_Data[lane + GROUP_SIZE];
        GroupMemoryBarrierWithGroupSync();
    }

    g_Spectrum[index] = a;
    g_Spectrum[index + GROUP_SIZE] = b;
}
