RWStructuredBuffer<float> Values;
float scale;

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    Values[id] *= scale;
}
