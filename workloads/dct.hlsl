// The cosine transform of the luma of each 8x8 block, rows first and then columns.
// Small two-dimensional groups that share memory, so a barrier comes round often.

Texture2D<float4>  g_Input        : register(t0);
RWTexture2D<float> g_Coefficients : register(u0);

groupshared float s_Basis[8][8];    // by sample, then frequency
groupshared float s_Block[8][8];
groupshared float s_Rows[8][8];

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID)
{
    float gain = local.x == 0 ? sqrt(0.125) : 0.5;
    s_Basis[local.y][local.x] = gain * cos(3.14159265 / 16.0 * float((2 * local.y + 1) * local.x));
    s_Block[local.y][local.x] = dot(g_Input[id.xy].rgb, float3(0.299, 0.587, 0.114)) - 0.5;
    GroupMemoryBarrierWithGroupSync();

    float row = 0.0;
    for (uint x = 0; x < 8; ++x)
        row += s_Block[local.y][x] * s_Basis[x][local.x];
    s_Rows[local.y][local.x] = row;
    GroupMemoryBarrierWithGroupSync();

    float column = 0.0;
    for (uint y = 0; y < 8; ++y)
        column += s_Rows[y][local.x] * s_Basis[y][local.y];
    g_Coefficients[id.xy] = column;
}
