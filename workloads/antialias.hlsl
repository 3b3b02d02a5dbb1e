// Smooths edges after tone mapping: finds the direction of the edge from four diagonal taps, and
// blurs along it. Flat pixels leave early.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    float g_Threshold;
};

Texture2D<float4>         g_Input       : register(t0);
SamplerState              g_LinearClamp : register(s0);
RWTexture2D<unorm float4> g_Output      : register(u0);

float3 Tap(float2 pixel)
{
    return g_Input.SampleLevel(g_LinearClamp, pixel * (1.0 / float2(g_Size)), 0.0).rgb;
}

float Luma(float3 colour)
{
    return dot(colour, float3(0.299, 0.587, 0.114));
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float2 pixel = float2(id.xy) + 0.5;
    float3 colour = g_Input[id.xy].rgb;
    float4 around = float4(Luma(Tap(pixel + float2(-0.5, -0.5))), Luma(Tap(pixel + float2(0.5, -0.5))),
                           Luma(Tap(pixel + float2(-0.5, 0.5))), Luma(Tap(pixel + float2(0.5, 0.5))));
    float2 gradient = float2(dot(around, float4(-1, 1, -1, 1)), dot(around, float4(-1, -1, 1, 1)));
    float contrast = length(gradient);
    if (contrast > g_Threshold)
    {
        float2 along = float2(-gradient.y, gradient.x) / contrast;
        float3 blurred = Tap(pixel - 1.5 * along) + Tap(pixel - 0.5 * along) + Tap(pixel + 0.5 * along) + Tap(pixel + 1.5 * along);
        colour = lerp(colour, 0.25 * blurred, saturate(contrast / g_Threshold - 1.0));
    }
    g_Output[id.xy] = float4(colour, 1.0);
}
