// One Jacobi step of a fluid's pressure solve on 3D textures. A group shares its own block and
// goes back to the texture for neighbours outside it. Three-dimensional groups.

#define BLOCK int3(8, 8, 4)

cbuffer Grid : register(b0)
{
    int3 g_Size;
};

Texture3D<float>   g_Pressure   : register(t0);
Texture3D<float>   g_Divergence : register(t1);
RWTexture3D<float> g_Relaxed    : register(u0);

groupshared float s_Block[4][8][8];

float Neighbour(int3 cell, int3 local, int3 step)
{
    int3 near = local + step;
    if (all(near >= 0) && all(near < BLOCK))
        return s_Block[near.z][near.y][near.x];
    return g_Pressure[clamp(cell + step, 0, g_Size - 1)];
}

[numthreads(8, 8, 4)]
void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID)
{
    s_Block[local.z][local.y][local.x] = g_Pressure[id];
    GroupMemoryBarrierWithGroupSync();

    float sum = Neighbour(id, local, int3(-1, 0, 0)) + Neighbour(id, local, int3(1, 0, 0))
              + Neighbour(id, local, int3(0, -1, 0)) + Neighbour(id, local, int3(0, 1, 0))
              + Neighbour(id, local, int3(0, 0, -1)) + Neighbour(id, local, int3(0, 0, 1));
    g_Relaxed[id] = (sum - g_Divergence[id]) / 6.0;
}
