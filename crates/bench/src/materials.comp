// materials.hlsl for the peer, since glslang's HLSL has no NonUniformResourceIndex.

#extension GL_EXT_nonuniform_qualifier : require

layout(binding = 0) readonly buffer SettingsBlock { uint Settings[]; };
layout(binding = 1) uniform texture2D DECLARED;
layout(binding = 2) uniform sampler Linear;
layout(binding = 3) buffer OutBlock { float Out[]; };

layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    uvec2 cell = pixel / Settings[3];
    uint material = Settings[1] + (cell.x * 7 + cell.y * 13) % Settings[2];
    vec4 sum = vec4(0);
    for (uint tap = 0; tap < 4; tap++)
        sum += textureLod(SAMPLED, (pixel + 0.75 + tap * vec2(3, 1)) / 256, 0);
    Out[pixel.y * Settings[0] + pixel.x] = dot(sum, vec4(0.5, 0.25, 0.125, 0.125)) / 4;
}
