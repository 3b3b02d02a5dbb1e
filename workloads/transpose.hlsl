// Transposes a matrix through padded 32x32 tiles, four elements per thread.
// Groupshared memory is written by rows and read by columns.

#define TILE 32
#define ROWS 8

cbuffer Dimensions : register(b0)
{
    uint g_Width;
    uint g_Height;
};

StructuredBuffer<uint>   g_Input  : register(t0);
RWStructuredBuffer<uint> g_Output : register(u0);

groupshared uint s_Tile[TILE][TILE + 1];

[numthreads(TILE, ROWS, 1)]
void main(uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID)
{
    uint2 from = group.xy * TILE + local.xy;
    for (uint i = 0; i < TILE; i += ROWS)
        s_Tile[local.y + i][local.x] = g_Input[(from.y + i) * g_Width + from.x];
    GroupMemoryBarrierWithGroupSync();

    uint2 to = group.yx * TILE + local.xy;
    for (uint j = 0; j < TILE; j += ROWS)
        g_Output[(to.y + j) * g_Height + to.x] = s_Tile[local.x][local.y + j];
}
