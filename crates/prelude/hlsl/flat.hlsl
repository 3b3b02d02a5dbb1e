// Finding and filtering the texels of one mip of any texture but a cube.
//
// Away from the edges, all address modes read the same square of texels. Padded memory is read so
// first, and only a sample at an edge goes on to place each tap by its mode.

// The two texels that a linear filter blends along one axis. A point filter takes the first, with a
// weight of zero.
struct Taps
{
    // Before the address mode.
    int first;
    float weight;
    // Whether the texels are `first` and the next, or the second has no weight.
    bool isPlain;
};

// Where the address mode puts them.
struct Places
{
    int2 at;
    bool2 outside;
};

#define REPEATS(mode) (mode == WRAP || mode == MIRROR)

// In texels, from the first tap.
float Scaled(float u, int size, bool blend)
{
    return blend ? mad(u, float(size), -0.5) : u * float(size);
}

Taps Locate(float u, int size, int offset, uint mode, bool blend)
{
    const float turns = mode == MIRROR ? 0.5 * u : u;
    // Each `max` also turns NaN into a number.
    const float reduced = REPEATS(mode) ? max(turns - floor(turns), 0.0) : u;
    const float scaled = Scaled(reduced, mode == MIRROR ? 2 * size : size, blend);
    const float x = REPEATS(mode) ? scaled : min(max(scaled, -1048576.0), 1048576.0);
    const float whole = floor(x);
    const int first = int(REPEATS(mode) && !blend ? x : whole) + (OFFSET ? offset : 0);
    const Taps taps = { first, blend ? x - whole : 0.0, uint(first) < uint(size - 1) };
    return taps;
}

// A filter can clamp the position instead of each tap, and a linear one can mirror it too.
#define MOVES_POSITION(mode) (!OFFSET && (mode == CLAMP || (MIN_LINEAR && MAG_LINEAR && (mode == MIRROR || mode == MIRROR_ONCE))))

Taps LocateFilter(float u, int size, int offset, uint mode, bool blend)
{
    if (!MOVES_POSITION(mode))
        return Locate(u, size, offset, mode, blend);
    const float mirrored = mode == CLAMP ? u : abs(mode == MIRROR ? mad(round(0.5 * u), -2.0, u) : u);
    const float x = min(max(Scaled(mirrored, size, blend), 0.0), float(size) - 1.0);
    const Taps taps = { int(x), blend ? x - floor(x) : 0.0, true };
    return taps;
}

Places Place(Taps taps, int size, uint mode)
{
    const int period = mode == MIRROR ? 2 * size : size;
    int first = taps.first;
    if (OFFSET && REPEATS(mode))
        first -= period * SmallInt(floor((float(first) + 0.5) * (1.0 / float(period))));
    const int2 tap = int2(first, first + 1);

    // Here the first tap is at least -1, and the second at most the period.
    const int2 wrapped = int2(min(uint(tap.x), uint(period - 1)), tap.y == period ? 0 : tap.y);
    const int2 mirrored = min(wrapped, period - 1 - wrapped);
    const int2 clamped = min(mode == MIRROR_ONCE ? max(tap, ~tap) : max(tap, 0), size - 1);
    const int2 inside = int2(min(uint2(tap), uint(size - 1)));
    const int2 at = mode == WRAP ? wrapped : mode == MIRROR ? mirrored : mode == BORDER ? inside : clamped;
    const Places places = { at, mode == BORDER && tap != inside };
    return places;
}

// A filter's first tap needs no placing if its position was moved.
Places PlaceFilter(Taps taps, int size, uint mode)
{
    if (!MOVES_POSITION(mode))
        return Place(taps, size, mode);
    const Places places = { taps.first, PADDED ? taps.first + 1 : min(taps.first + 1, size - 1), false, false };
    return places;
}

uint4 Fetch(Read read, int3 at)
{
    if (NATIVE)
        return Native.Load(int4(at, read.mip));
    return TexelAt(IndexOf(uint3(at), read.layout));
}

// `mixes` clears the texels on the border, whose colour is added after filtering.
Square FetchPlaces(Read read, Places x, Places y, int z, bool mixes)
{
    const bool4 cleared = mixes && (x.outside.xyxy || y.outside.xxyy);
    const Square square = {
        cleared.x ? 0u : Fetch(read, int3(x.at.x, y.at.x, z)), cleared.y ? 0u : Fetch(read, int3(x.at.y, y.at.x, z)),
        cleared.z ? 0u : Fetch(read, int3(x.at.x, y.at.y, z)), cleared.w ? 0u : Fetch(read, int3(x.at.y, y.at.y, z))
    };
    return square;
}

// `filters` says that the taps are those of `LocateFilter`.
Places PlaceEither(Taps taps, int size, uint mode, bool filters)
{
    if (filters)
        return PlaceFilter(taps, size, mode);
    return Place(taps, size, mode);
}

Square FetchSquare(Read read, Taps x, Taps y, int z, bool filters)
{
    Square square = (Square)0;
    if (PADDED)
        square = SquareAt(IndexOf(uint3(x.first, y.first, z), read.layout), read.layout.y);
    if (!PADDED || !(x.isPlain && y.isPlain))
    {
        const Places across = PlaceEither(x, read.size.x, ADDRESS.x, filters);
        Places down = (Places)0;
        if (AXES > 1u)
            down = PlaceEither(y, read.size.y, ADDRESS.y, filters);
        square = FetchPlaces(read, across, down, z, filters && MIXES);
    }
    return square;
}

Quad GatherFlat(Read read, float4 at, int3 offset)
{
    const Taps x = Locate(at.x, read.size.x, offset.x, ADDRESS.x, true);
    const Taps y = Locate(at.y, read.size.y, offset.y, ADDRESS.y, true);
    const Square raw = FetchSquare(read, x, y, Slice(at.w, read.size.z), false);
    const bool4 outside = Place(x, read.size.x, ADDRESS.x).outside.xyxy || Place(y, read.size.y, ADDRESS.y).outside.xxyy;
    const Quad quad = {
        Tap(read, raw.topLeft, outside.x), Tap(read, raw.topRight, outside.y),
        Tap(read, raw.bottomLeft, outside.z), Tap(read, raw.bottomRight, outside.w),
        x.weight, y.weight
    };
    return quad;
}

bool IsWeightless(Taps second)
{
    return CLEARS_WEIGHTLESS && second.weight == 0.0;
}

// `outside` is for each tap, and `cleared` for all four.
float4 FilterSquare(Read read, Taps x, Taps y, int z, bool4 outside, bool cleared)
{
    const Square raw = FetchSquare(read, x, y, z, true);
    const bool right = cleared || IsWeightless(x), bottom = cleared || IsWeightless(y);
    const float4 above = Blend(Ingredient(read, cleared ? 0u : raw.topLeft, outside.x),
                               Ingredient(read, right ? 0u : raw.topRight, outside.y), x.weight);
    if (AXES == 1u)
        return above;
    const float4 below = Blend(Ingredient(read, bottom ? 0u : raw.bottomLeft, outside.z),
                               Ingredient(read, right || bottom ? 0u : raw.bottomRight, outside.w), x.weight);
    return Blend(above, below, y.weight);
}

float WeightInside(Taps taps, bool2 outside)
{
    return outside.x ? (outside.y ? 0.0 : taps.weight) : (outside.y ? 1.0 - taps.weight : 1.0);
}

float4 FilterFlat(Read read, float4 at, int3 offset, bool blend)
{
    const Taps absent = { 0, 0.0, true };
    const Taps x = LocateFilter(at.x, read.size.x, offset.x, ADDRESS.x, blend);
    Taps y = absent, z = absent;
    const Places across = PlaceFilter(x, read.size.x, ADDRESS.x);
    Places down = (Places)0, deep = (Places)0;
    deep.at = Slice(at.w, read.size.z);
    if (AXES > 1u)
    {
        y = LocateFilter(at.y, read.size.y, offset.y, ADDRESS.y, blend);
        down = PlaceFilter(y, read.size.y, ADDRESS.y);
    }
    if (AXES > 2u)
    {
        z = LocateFilter(at.z, read.size.z, offset.z, ADDRESS.z, blend);
        deep = PlaceFilter(z, read.size.z, ADDRESS.z);
    }
    const bool4 outside = across.outside.xyxy || down.outside.xxyy;
    if (!FILTERS)
        return Tap(read, Fetch(read, int3(across.at.x, down.at.x, deep.at.x)), outside.x || deep.outside.x);

    float4 colour = FilterSquare(read, x, y, deep.at.x, outside || deep.outside.x, MIXES && deep.outside.x);
    if (AXES > 2u)
    {
        const bool cleared = (MIXES && deep.outside.y) || IsWeightless(z);
        colour = Blend(colour, FilterSquare(read, x, y, deep.at.y, outside || deep.outside.y, cleared), z.weight);
    }
    colour = Finish(colour);
    if (MIXES && BORDERED && !(x.isPlain && y.isPlain && z.isPlain))
    {
        const float inside = WeightInside(x, across.outside) * WeightInside(y, down.outside) * WeightInside(z, deep.outside);
        // An infinite border would spread where it has no share.
        colour = mad(clamp(Border(), -3.40282347e38, 3.40282347e38), 1.0 - inside, colour);
    }
    return colour;
}
