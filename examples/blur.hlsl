// A Gaussian blur in two passes, along rows and then along columns. A group loads its run of texels
// and an apron on each side into groupshared memory, so each texel is fetched about once.

#define RUN 64
#define MAX_RADIUS 32

Texture2D<float4>   Source;
RWTexture2D<float4> Target;

uint radius;

groupshared float4 run[RUN + 2 * MAX_RADIUS];

// `axis` is the direction of the blur, and `lane` the thread's place in its run.
void Blur(int2 texel, int2 axis, int lane)
{
    int2 size;
    Source.GetDimensions(size.x, size.y);
    int reach = min(radius, MAX_RADIUS);

    for (int i = lane; i < RUN + 2 * reach; i += RUN)
        run[i] = Source[clamp(texel + (i - lane - reach) * axis, 0, size - 1)];
    GroupMemoryBarrierWithGroupSync();

    float sigma = max(reach, 1) / 2.5;
    float4 sum = 0.0;
    float total = 0.0;
    for (int offset = -reach; offset <= reach; ++offset)
    {
        float weight = exp(-0.5 * offset * offset / (sigma * sigma));
        sum += weight * run[lane + reach + offset];
        total += weight;
    }
    if (all(texel < size))
        Target[texel] = sum / total;
}

[numthreads(RUN, 1, 1)]
void Horizontal(uint2 id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    Blur(id, int2(1, 0), lane);
}

[numthreads(1, RUN, 1)]
void Vertical(uint2 id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    Blur(id, int2(0, 1), lane);
}
