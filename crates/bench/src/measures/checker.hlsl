// What the `checker` measure runs: one entry point for each way to spend the checker's time.

Texture2D<float4> Input;
SamplerState Linear;
RWTexture2D<unorm float4> Output;

groupshared float4 tile[24][24];

uint2 Size()
{
    uint2 size;
    Input.GetDimensions(size.x, size.y);
    return size;
}

// The mean of 9x9 texels, from a tile with an apron of four. Edges clamp.
void Blur(uint2 id, uint2 local, bool waits)
{
    int2 corner = int2(id - local) - 4;
    for (uint i = local.y * 16 + local.x; i < 24 * 24; i += 256)
        tile[i / 24][i % 24] = Input[clamp(corner + int2(i % 24, i / 24), 0, int2(Size()) - 1)];
    if (waits)
        GroupMemoryBarrierWithGroupSync();

    float4 sum = 0;
    for (int y = 0; y < 9; y++)
        for (int x = 0; x < 9; x++)
            sum += tile[local.y + y][local.x + x];
    if (all(id < Size()))
        Output[id] = sum / 81;
}

[numthreads(16, 16, 1)]
void tiled_blur(uint2 id : SV_DispatchThreadID, uint2 local : SV_GroupThreadID)
{
    Blur(id, local, true);
}

[numthreads(16, 16, 1)]
void racy_blur(uint2 id : SV_DispatchThreadID, uint2 local : SV_GroupThreadID)
{
    Blur(id, local, false);
}

// The mean of 6x6 texels, from nine samples that each fall between four.
[numthreads(8, 8, 1)]
void sampled_blur(uint2 id : SV_DispatchThreadID)
{
    float4 sum = 0;
    for (int i = 0; i < 9; i++)
        sum += Input.SampleLevel(Linear, (id + 2.0 * int2(i % 3, i / 3) - 2) / Size(), 0);
    Output[id] = sum / 9;
}

// How many of Collatz's steps bring a number down to one, which differs from thread to thread.
[numthreads(8, 8, 1)]
void divergent_loop(uint2 id : SV_DispatchThreadID)
{
    uint steps = 0;
    for (uint n = uint(Input[id].r * 255 + 1.5); n != 1; steps++)
        n = n & 1 ? 3 * n + 1 : n >> 1;
    Output[id] = steps / 255.0;
}
