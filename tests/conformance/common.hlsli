// Tests of one thread list their results in these buffers.
AppendStructuredBuffer<float> Floats;
AppendStructuredBuffer<int> Ints;
AppendStructuredBuffer<uint> Uints;

void put(float x) { Floats.Append(x); }
void put(float2 v) { put(v.x); put(v.y); }
void put(float3 v) { put(v.xy); put(v.z); }
void put(float4 v) { put(v.xy); put(v.zw); }
void put(int x) { Ints.Append(x); }
void put(int2 v) { put(v.x); put(v.y); }
void put(int4 v) { put(v.xy); put(v.zw); }
void put(uint x) { Uints.Append(x); }
void put(uint2 v) { put(v.x); put(v.y); }
void put(uint3 v) { put(v.xy); put(v.z); }
void put(uint4 v) { put(v.xy); put(v.zw); }
void put(bool x) { Uints.Append(x); }

// These give back their argument in a way that no compiler can see through, so that the device
// does the arithmetic.
StructuredBuffer<uint> Zero;
uint U(uint x) { return x ^ Zero[0]; }
int I(int x) { return asint(U(asuint(x))); }
float F(float x) { return asfloat(U(asuint(x))); }
float2 F(float x, float y) { return float2(F(x), F(y)); }
float3 F(float x, float y, float z) { return float3(F(x, y), F(z)); }
float4 F(float x, float y, float z, float w) { return float4(F(x, y), F(z, w)); }

#define NOT_A_NUMBER asfloat(U(0x7fc00000))
#define INFINITE asfloat(U(0x7f800000))
#define MAIN [numthreads(1, 1, 1)] void main()
