// Shared by the language tests, which run one thread. In[i] is i, and hides it from the compiler.

StructuredBuffer<int> In;
RWStructuredBuffer<float> Out;

static uint written;

void put(float x) { Out[written++] = x; }
void put2(float2 v) { put(v.x); put(v.y); }
void put3(float3 v) { put2(v.xy); put(v.z); }
void put4(float4 v) { put2(v.xy); put2(v.zw); }

#define MAIN [numthreads(1, 1, 1)] void main()
