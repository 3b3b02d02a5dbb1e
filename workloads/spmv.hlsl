// y = A * x for a sparse matrix in compressed rows, one thread per row.
// Every read is at an address that another read gave, and rows differ in length.

cbuffer Matrix : register(b0)
{
    uint g_RowCount;
};

StructuredBuffer<uint>    g_RowStarts : register(t0);
StructuredBuffer<uint>    g_Columns   : register(t1);
StructuredBuffer<float>   g_Entries   : register(t2);
StructuredBuffer<float>   g_X         : register(t3);
RWStructuredBuffer<float> g_Y         : register(u0);

[numthreads(128, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x >= g_RowCount)
        return;

    float sum = 0.0;
    uint end = g_RowStarts[id.x + 1];
    for (uint entry = g_RowStarts[id.x]; entry < end; ++entry)
        sum += g_Entries[entry] * g_X[g_Columns[entry]];
    g_Y[id.x] = sum;
}
