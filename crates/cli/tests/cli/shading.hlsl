struct Surface { uint id; };
struct Hit : Surface {
    float t;
    float3 normal;
    void scale(float by) {
        t *= by; //scale
    }
};
cbuffer Params { float2x3 basis; float gain; };
float onlyPeeked;
Texture2D<float> Peeked;
RWStructuredBuffer<Hit> Hits;
RWTexture2D<float2> Output;
groupshared Hit tile[8];
static const float HALF = 0.5;
static uint calls = 0;

float square(float v) {
    calls++; //count
    return v * v; //square
}

void fill(inout float list[3]) {
    for (int n = 0; n < 3; n++) //for
        list[n] += n; //fill
}

Hit shoot(uint i, float2x2 turn) {
    Hit hit; //declare
    hit.id = i; //id
    hit.t = square(i * HALF) + gain; //distance
    hit.normal = float3(mul(turn, float2(1,
                                         2)), basis[1][2]);
    hit.scale(2); //method
    return hit;
}

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint t : SV_GroupIndex) {
    float2x2 turn = { 0, 1, -1, 0 }; //first
    float peek = Peeked[uint2(t, 0)] + onlyPeeked; //peek
    float list[3] = { 5, 6, 7 };
    fill(list); //lists
    tile[t] = shoot(id.x, turn); //shoot
    GroupMemoryBarrierWithGroupSync(); //barrier
    Hit other = tile[7 - t]; //other
    if (t % 2 == 0) {
        other.t += list[2]; //even
    } else {
        other.t -= 1; //odd
    }
    Hits[id.x] = other; //store
    Output[uint2(id.x, 0)] = other.normal.xy * 1e-7; //last
    if (id.x == 11) printf("t is %g", other.t);
} //end
