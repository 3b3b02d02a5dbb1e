// Turns each pixel, as the shader sees it, back into four bytes.

Texture2D<float4> Picture;
RWStructuredBuffer<uint> Seen;

[numthreads(8, 8, 1)]
void main(uint2 at : SV_DispatchThreadID)
{
    uint width, height;
    Picture.GetDimensions(width, height);
    if (at.x < width && at.y < height)
    {
        uint4 bytes = uint4(Picture[at] * 255 + 0.5);
        Seen[at.y * width + at.x] = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
    }
}
