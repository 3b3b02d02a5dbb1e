// Image-based lighting of a G-buffer: a cube map whose mip follows the roughness, and a table for
// the rest of the split sum.

cbuffer Frame : register(b0)
{
    uint2 g_Size;
    float g_LastMip;
};

Texture2D<float4>   g_Albedo    : register(t0);     // and roughness
Texture2D<float4>   g_Normals   : register(t1);
TextureCube<float4> g_Radiance  : register(t2);
Texture2D<float2>   g_Response  : register(t3);
SamplerState        g_Trilinear : register(s0);
RWTexture2D<float4> g_Lit       : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= g_Size))
        return;

    float4 material = g_Albedo[id.xy];
    float3 normal = normalize(2.0 * g_Normals[id.xy].xyz - 1.0);
    float3 view = normalize(float3((2.0 * float2(id.xy) + 1.0) / float2(g_Size) - 1.0, 1.0));

    float3 diffuse = g_Radiance.SampleLevel(g_Trilinear, normal, g_LastMip).rgb;
    float3 specular = g_Radiance.SampleLevel(g_Trilinear, reflect(view, normal), material.a * g_LastMip).rgb;
    float2 response = g_Response.SampleLevel(g_Trilinear, float2(abs(dot(view, normal)), material.a), 0.0);
    g_Lit[id.xy] = float4(material.rgb * diffuse + specular * (0.04 * response.x + response.y), 1.0);
}
