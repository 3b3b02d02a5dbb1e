// Integer arithmetic, so that every device and every division into blocks gives the same bits.

RWTexture2D<uint> Output;
Texture2D<uint> Input;
uint2 origin;

// Stands in for reading a block of a large picture from storage.
[numthreads(16, 16, 1)]
void noise(uint2 at : SV_DispatchThreadID)
{
    uint2 place = origin + at;
    uint bits = place.x * 0x9e3779b1u ^ place.y * 0x85ebca6bu;
    Output[at] = (bits ^ bits >> 15) * 0x2c1b3c6du >> 16;
}

static const int SIDE = 16 + 2 * RADIUS;
groupshared uint tile[SIDE][SIDE];

// The sum over a box. Texels outside `Input` read as zero.
[numthreads(16, 16, 1)]
void blur(uint2 at : SV_DispatchThreadID, uint2 local : SV_GroupThreadID, uint index : SV_GroupIndex)
{
    for (uint i = index; i < SIDE * SIDE; i += 256)
    {
        uint2 cell = uint2(i % SIDE, i / SIDE);
        tile[cell.y][cell.x] = Input[at - local + cell - RADIUS];
    }
    GroupMemoryBarrierWithGroupSync();

    uint sum = 0;
    for (uint y = 0; y <= 2 * RADIUS; y++)
        for (uint x = 0; x <= 2 * RADIUS; x++)
            sum += tile[local.y + y][local.x + x];
    Output[at] = sum;
}
