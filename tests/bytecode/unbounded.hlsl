// fxc /T cs_5_1 /enable_unbounded_descriptor_tables /Fo unbounded.cso unbounded.hlsl
Texture2D<float> Maps[] : register(t4, space1);
Texture2DMS<float> Spread;
Texture2D<float> Pyramid;
SamplerState Filters[] : register(s0, space1);
RWStructuredBuffer<float4> Outs[] : register(u0, space1);

[numthreads(2, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    float picked = Maps[NonUniformResourceIndex(3000 * i)].SampleLevel(Filters[NonUniformResourceIndex(i)], 1.25, 0);
    picked += Pyramid.SampleGrad(Filters[0], 0, 0, 0, 0, i);
    Outs[NonUniformResourceIndex(i)][i] = float4(picked, Spread.Load(int2(1, 0), i), Spread.GetSamplePosition(i) * 16);
}
