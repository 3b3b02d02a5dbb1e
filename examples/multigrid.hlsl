// Solves Poisson's equation, with zero at the border, by multigrid. Each mip is a coarser grid.

RWTexture2D<float> U;           // The solution so far.
Texture2D<float> F;             // The right side, times the area of a cell.
RWTexture2D<float> Target;
Texture2D<float> Coarse;
RWByteAddressBuffer Residual;
uint colour;

int2 Size()
{
    uint2 size;
    U.GetDimensions(size.x, size.y);
    return size;
}

// The operator at a cell is `weight * U[cell] - neighbours`. Past the border, U is mirrored and negated.
void Stencil(int2 cell, out float weight, out float neighbours)
{
    static const int2 steps[4] = { int2(-1, 0), int2(1, 0), int2(0, -1), int2(0, 1) };
    weight = 4.0;
    neighbours = 0.0;
    for (int i = 0; i < 4; i++)
    {
        int2 other = cell + steps[i];
        if (all(other >= 0 && other < Size()))
            neighbours += U[other];
        else
            weight += 1.0;
    }
}

float Operator(int2 cell)
{
    float weight, neighbours;
    Stencil(cell, weight, neighbours);
    return weight * U[cell] - neighbours;
}

// Makes the problem of which `U` is the solution.
[numthreads(8, 8, 1)]
void Pose(uint2 cell : SV_DispatchThreadID)
{
    Target[cell] = Operator(cell);
}

// Gauss-Seidel, on the cells of one colour of a chessboard.
[numthreads(8, 8, 1)]
void Relax(uint2 cell : SV_DispatchThreadID)
{
    if (any(int2(cell) >= Size()) || (cell.x + cell.y) % 2 != colour)
        return;
    float weight, neighbours;
    Stencil(cell, weight, neighbours);
    U[cell] = (F[cell] + neighbours) / weight;
}

// What is still wrong becomes the right side of the next grid.
[numthreads(8, 8, 1)]
void Restrict(uint2 coarse : SV_DispatchThreadID)
{
    if (any(int2(coarse) >= Size() / 2))
        return;
    float sum = 0.0;
    for (uint i = 0; i < 4; i++)
    {
        uint2 cell = 2 * coarse + uint2(i % 2, i / 2);
        sum += F[cell] - Operator(cell);
    }
    Target[coarse] = sum;
}

// Adds that grid's solution, interpolated.
[numthreads(8, 8, 1)]
void Correct(uint2 cell : SV_DispatchThreadID)
{
    if (any(int2(cell) >= Size()))
        return;
    for (uint i = 0; i < 4; i++)
    {
        int2 far = int2(i % 2, i / 2);
        int2 other = int2(cell / 2) + far * (2 * int2(cell % 2) - 1);
        int2 inside = clamp(other, 0, Size() / 2 - 1);
        float2 weight = (0.75 - 0.5 * far) * (other == inside ? 1.0 : -1.0);
        U[cell] += weight.x * weight.y * Coarse[inside];
    }
}

// Floats that are not negative are in the order of their bits.
[numthreads(8, 8, 1)]
void Measure(uint2 cell : SV_DispatchThreadID)
{
    Residual.InterlockedMax(0, asuint(abs(F[cell] - Operator(cell))));
}
