// Finding and filtering the texels of one mip of a cube, which always lies in linear memory.

// Ties go to z, then to y.
int FaceOf(float3 direction)
{
    const float3 size = abs(direction);
    const int3 face = direction < 0.0 ? int3(1, 3, 5) : int3(0, 2, 4);
    return size.z >= max(size.x, size.y) ? face.z : size.y >= size.x ? face.y : face.x;
}

// A vector in the axes of a face: right, down and outwards.
float3 ToFace(float3 v, int face)
{
    const float side = (face & 1) != 0 ? -1.0 : 1.0;
    return face < 2 ? float3(-side * v.z, -v.y, side * v.x)
         : face < 4 ? float3(v.x, side * v.z, side * v.y)
                    : float3(side * v.x, -v.y, side * v.z);
}

// The texel at the top left of the footprint, and the face.
int3 LocateOnCube(float3 direction, int size, bool blend, out float2 weight)
{
    const int face = FaceOf(direction);
    const float3 local = ToFace(direction, face);
    const float2 uv = saturate(mad(local.xy / local.z, 0.5, 0.5));
    const float2 x = mad(uv, float(size), blend ? -0.5 : 0.0);
    const float2 whole = min(floor(x), float(size - 1));
    weight = blend ? x - whole : 0.0;
    return int3(SmallInt(whole.x), SmallInt(whole.y), face);
}

int FirstSliceOfCube(float cube, int slices)
{
    return 6 * Slice(cube, slices / 6);
}

// For the left, right, top and bottom edge of each face, the texels just beyond: their face, the
// corner there at which they start, and whether they run along a column.
#define RIGHT 8u
#define BOTTOM 16u
#define COLUMN 32u
static const uint BEYOND[24] = {
    4u | RIGHT | COLUMN, 5u | COLUMN, 2u | RIGHT | BOTTOM | COLUMN, 3u | RIGHT | COLUMN,
    5u | RIGHT | COLUMN, 4u | COLUMN, 2u | COLUMN, 3u | BOTTOM | COLUMN,
    1u, 0u | RIGHT, 5u | RIGHT, 4u,
    1u | RIGHT | BOTTOM, 0u | BOTTOM, 4u | BOTTOM, 5u | RIGHT | BOTTOM,
    1u | RIGHT | COLUMN, 0u | COLUMN, 2u | BOTTOM, 3u,
    0u | RIGHT | COLUMN, 1u | COLUMN, 2u | RIGHT, 3u | RIGHT | BOTTOM,
};

// The indices of the two texels beyond an edge that are level with `along` and the next.
int2 Beyond(Read read, int firstSlice, uint edge, int along)
{
    const uint entry = BEYOND[edge];
    const bool2 isFar = (entry & uint2(RIGHT, BOTTOM)) != 0u;
    const int2 corner = isFar ? read.size.x - 1 : 0;
    const int2 steps = isFar ? -int2(1, read.layout.y) : int2(1, read.layout.y);
    const int step = (entry & COLUMN) != 0u ? steps.y : steps.x;
    const int first = int(IndexOf(uint3(corner, firstSlice + (entry & 7u)), read.layout)) + along * step;
    return int2(first, first + step);
}

// `mixes` leaves the texels for `Finish`.
float4 CubeTap(Read read, uint4 raw, bool mixes)
{
    if (mixes)
        return Ingredient(read, raw, false);
    return Tap(read, raw, false);
}

Quad CubeQuad(Read read, float4 at, bool blend, bool mixes)
{
    float2 weight;
    const int3 first = LocateOnCube(at.xyz, read.size.x, blend, weight);
    const int slice = FirstSliceOfCube(at.w, read.size.z);
    const bool2 low = first.xy < 0;
    const bool2 high = first.xy == read.size.x - 1;
    const uint start = IndexOf(uint3(first.xy, slice + first.z), read.layout);
    Square raw = (Square)0;
    if (PADDED)
        raw = SquareAt(start, read.layout.y);

    // A tap past the edge of its face reads the neighbouring face.
    if (!PADDED || any(low || high))
    {
        const int2 column = Beyond(read, slice, 4 * first.z + (high.x ? 1 : 0), first.y);
        const int2 row = Beyond(read, slice, 4 * first.z + (high.y ? 3 : 2), first.x);
        const int4 onFace = start + int4(0, 1, read.layout.y, read.layout.y + 1);
        const bool4 isBeside = bool2(low.x, high.x).xyxy, isAboveOrBelow = bool2(low.y, high.y).xxyy;
        const int4 index = isBeside ? column.xxyy : isAboveOrBelow ? row.xyxy : onFace;
        const Square placed = { TexelAt(index.x), TexelAt(index.y), TexelAt(index.z), TexelAt(index.w) };
        raw = placed;
    }
    const float4 a = CubeTap(read, raw.topLeft, mixes), b = CubeTap(read, raw.topRight, mixes);
    const float4 c = CubeTap(read, raw.bottomLeft, mixes), d = CubeTap(read, raw.bottomRight, mixes);

    // Only three texels meet at a corner of the cube. Their mean stands in for the fourth.
    const bool4 missing = bool4(low.x && low.y, high.x && low.y, low.x && high.y, high.x && high.y);
    Quad quad = { a, b, c, d, weight };
    if (any(missing) && !UINT && !SINT)
    {
        const float4 top = (missing.x ? 0.0 : a) + (missing.y ? 0.0 : b);
        const float4 mean = (top + (missing.z ? 0.0 : c) + (missing.w ? 0.0 : d)) / 3.0;
        quad.topLeft = missing.x ? mean : a;
        quad.topRight = missing.y ? mean : b;
        quad.bottomLeft = missing.z ? mean : c;
        quad.bottomRight = missing.w ? mean : d;
    }
    return quad;
}

float4 FilterCube(Read read, float4 at, bool blend)
{
    if (FILTERS)
        return Finish(BlendQuad(CubeQuad(read, at, blend, true)));
    float2 weight;
    const int3 texel = LocateOnCube(at.xyz, read.size.x, false, weight);
    const int slice = FirstSliceOfCube(at.w, read.size.z) + texel.z;
    return Tap(read, Fetch(read, int3(texel.xy, slice)), false);
}
