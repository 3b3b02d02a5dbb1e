// The SHA-256 compression function, one 64-byte block per thread.
// Integer arithmetic and rotations, with a local array indexed by a loop counter.

cbuffer Constants : register(b0)
{
    uint4 g_Initial[2];
    uint4 g_Rounds[16];
};

ByteAddressBuffer   g_Blocks  : register(t0);
RWByteAddressBuffer g_Digests : register(u0);

uint Rotate(uint x, uint count)
{
    return (x >> count) | (x << (32 - count));
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint w[16];
    for (uint word = 0; word < 16; ++word)
        w[word] = g_Blocks.Load(id.x * 64 + word * 4);

    uint4 top = g_Initial[0];       // a, b, c, d
    uint4 bottom = g_Initial[1];    // e, f, g, h
    for (uint i = 0; i < 64; ++i)
    {
        if (i >= 16)
        {
            uint early = w[(i + 1) & 15];
            uint late = w[(i + 14) & 15];
            w[i & 15] += w[(i + 9) & 15] + (Rotate(early, 7) ^ Rotate(early, 18) ^ (early >> 3))
                                         + (Rotate(late, 17) ^ Rotate(late, 19) ^ (late >> 10));
        }
        uint choice = (bottom.x & bottom.y) ^ (~bottom.x & bottom.z);
        uint majority = (top.x & top.y) ^ (top.x & top.z) ^ (top.y & top.z);
        uint t = bottom.w + (Rotate(bottom.x, 6) ^ Rotate(bottom.x, 11) ^ Rotate(bottom.x, 25))
               + choice + g_Rounds[i >> 2][i & 3] + w[i & 15];
        bottom = uint4(top.w + t, bottom.xyz);
        top = uint4(t + (Rotate(top.x, 2) ^ Rotate(top.x, 13) ^ Rotate(top.x, 22)) + majority, top.xyz);
    }

    g_Digests.Store4(id.x * 32, top + g_Initial[0]);
    g_Digests.Store4(id.x * 32 + 16, bottom + g_Initial[1]);
}
