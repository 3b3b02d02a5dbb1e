// One generation of Conway's Life on a torus. A group loads its tile and a border of one cell
// in a strided loop, with division by a constant and remainders by a variable.

#define TILE 16
#define PADDED (TILE + 2)

cbuffer Board : register(b0)
{
    uint2 g_Size;
};

StructuredBuffer<uint>   g_Cells : register(t0);
RWStructuredBuffer<uint> g_Next  : register(u0);

groupshared uint s_Cells[PADDED * PADDED];

[numthreads(TILE, TILE, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID,
          uint3 local : SV_GroupThreadID, uint lane : SV_GroupIndex)
{
    for (uint i = lane; i < PADDED * PADDED; i += TILE * TILE)
    {
        uint2 cell = (group.xy * TILE + uint2(i % PADDED, i / PADDED) + g_Size - 1) % g_Size;
        s_Cells[i] = g_Cells[cell.y * g_Size.x + cell.x];
    }
    GroupMemoryBarrierWithGroupSync();

    uint block = 0;
    for (uint y = 0; y < 3; ++y)
        for (uint x = 0; x < 3; ++x)
            block += s_Cells[(local.y + y) * PADDED + local.x + x];

    bool alive = s_Cells[(local.y + 1) * PADDED + local.x + 1] != 0;
    g_Next[id.y * g_Size.x + id.x] = block == 3 || (alive && block == 4) ? 1 : 0;
}
