// Darkens the edges of a picture, found by the Sobel operator on its luma.
// An image filter as most are written: 8x8 groups, clamped loads and no groupshared memory.

Texture2D<float4>         g_Input  : register(t0);
RWTexture2D<unorm float4> g_Output : register(u0);

float LumaAt(int2 pixel, int2 size)
{
    return dot(g_Input[clamp(pixel, 0, size - 1)].rgb, float3(0.299, 0.587, 0.114));
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint2 size;
    g_Input.GetDimensions(size.x, size.y);
    if (any(id.xy >= size))
        return;

    float2 gradient = 0.0;
    for (int y = -1; y <= 1; ++y)
    {
        for (int x = -1; x <= 1; ++x)
        {
            float2 weight = float2(x * (2 - abs(y)), y * (2 - abs(x)));
            gradient += weight * LumaAt(int2(id.xy) + int2(x, y), int2(size));
        }
    }

    float4 centre = g_Input[id.xy];
    g_Output[id.xy] = float4(centre.rgb * (1.0 - saturate(0.5 * length(gradient))), centre.a);
}
