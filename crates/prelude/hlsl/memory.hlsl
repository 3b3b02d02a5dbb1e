// Where texels lie. A position is (x, y, depth or slice), with zero on the axes a texture lacks.

// NATIVE: the texture is the device's own, and only its sampler is emulated.
// PADDED: its memory has room for a row and a texel after the last.
// MULTISAMPLED: a row holds the samples of each texel together.
static bool TYPED_BUFFER, ARRAYED, CUBE, MULTISAMPLED, ONE_MIP, NATIVE, PADDED;
// The axes of one image, so two for a cube.
static uint AXES;

// The linker points these at the texture in question and at its share of the parameters.
RWBuffer<uint4> Memory;
Texture3D<uint4> Native;
cbuffer TextureParameters
{
    uint4 ViewSize;         // width, height, depth or slices, mips or samples
    uint4 MipLayouts[15];   // first texel, row pitch, slice pitch
};

#define LAYERED (ARRAYED || CUBE || AXES == 3u)

uint3 MipSize(uint mip)
{
    if (ONE_MIP)
        return ViewSize.xyz;
    const uint3 size = max(ViewSize.xyz >> mip, 1u);
    return uint3(size.xy, AXES == 3u ? size.z : ViewSize.z);
}

uint3 MipLayout(uint mip)
{
    if (ONE_MIP)
        return MipLayouts[0].xyz;
    return MipLayouts[min(mip, 14u)].xyz;
}

uint IndexOf(uint3 at, uint3 layout)
{
    const uint slice = LAYERED ? layout.x + at.z * layout.z : layout.x;
    return (AXES > 1u ? slice + at.y * layout.y : slice) + at.x;
}

bool Contains(uint3 at, uint mip)
{
    const bool3 inside = at < MipSize(mip);
    return inside.x && (AXES == 1u || inside.y) && (!LAYERED || inside.z);
}

// The raw bits of four texels.
struct Square
{
    uint4 topLeft, topRight, bottomLeft, bottomRight;
};

// From an index in padded memory. Clamping it is cheaper than checking it. The `cpu` device knows
// this form to be in range, loads each row at once, and takes the lanes' indices apart just once.
Square SquareAt(uint index, uint pitch)
{
    uint length;
    Memory.GetDimensions(length);
    const uint last = length - 2u;
    const uint step = min(pitch, last);
    const uint top = min(index, min(last - step, last));
    const Square square = { Memory[top], Memory[top + 1u], Memory[top + step], Memory[top + step + 1u] };
    return square;
}

// A texel that is known to be there.
uint4 TexelAt(uint index)
{
    uint length;
    Memory.GetDimensions(length);
    return Memory[PADDED ? min(index, length - 1u) : index];
}

// Zero bits decode to what a load out of range gives, in every format. `mip` may be a sample.
uint4 LoadTexel(uint3 at, uint mip)
{
    if (TYPED_BUFFER)
        return Decode(Memory[at.x]);
    uint4 raw = 0u;
    if (MULTISAMPLED)
    {
        if (Contains(at, 0u) && mip < ViewSize.w)
            raw = Memory[IndexOf(uint3(at.x * ViewSize.w + mip, at.yz), MipLayout(0u))];
    }
    else if (Contains(at, mip) && (ONE_MIP ? mip == 0u : mip < ViewSize.w))
        raw = Memory[IndexOf(at, MipLayout(mip))];
    return Decode(raw);
}

void StoreTexel(uint3 at, uint4 value)
{
    const uint4 raw = Encode(value);
    if (TYPED_BUFFER)
        Memory[at.x] = raw;
    else if (Contains(at, 0u))
        Memory[IndexOf(at, MipLayout(0u))] = raw;
}

uint AtomicIndex(uint3 at)
{
    return Contains(at, 0u) ? IndexOf(at, MipLayout(0u)) : 0xFFFFFFFFu;
}

uint4 SizeOf(uint mip)
{
    const uint3 size = mip < ViewSize.w ? MipSize(mip) : 0u;
    return uint4(size.xy, CUBE ? size.z / 6u : size.z, ViewSize.w);
}
