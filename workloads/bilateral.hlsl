// Brings a half-size picture to full size without blurring across edges in depth. Gathers.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
};

Texture2D<float>          g_Depth      : register(t0);
Texture2D<float>          g_HalfDepth  : register(t1);
Texture2D<float4>         g_HalfColour : register(t2);
SamplerState              g_PointClamp : register(s0);
RWTexture2D<unorm float4> g_Output     : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float depth = g_Depth[id.xy];
    float4 sum = 0.0;
    [unroll] for (int block = 0; block < 4; ++block)
    {
        // In half-size texels, from the pixel to the middle of the block's four.
        float2 toMiddle = float2(id.xy & 1) * 0.5 - 0.25 + float2(block & 1, block >> 1) * 2.0 - 1.0;
        float2 uv = (float2(id.xy) + 0.5 + 2.0 * toMiddle) / float2(g_Size);
        float4 dx = toMiddle.x + float4(-0.5, 0.5, 0.5, -0.5), dy = toMiddle.y + float4(0.5, 0.5, -0.5, -0.5);
        float4 gap = abs(g_HalfDepth.GatherRed(g_PointClamp, uv) - depth);
        float4 weight = 1.0 / ((0.5 + dx * dx + dy * dy) * (0.05 + gap));
        sum += float4(dot(weight, g_HalfColour.GatherRed(g_PointClamp, uv)),
                      dot(weight, g_HalfColour.GatherGreen(g_PointClamp, uv)),
                      dot(weight, g_HalfColour.GatherBlue(g_PointClamp, uv)), dot(weight, 1.0));
    }
    g_Output[id.xy] = sum / sum.a;
}
