// The HLSL operators and intrinsics that the ports use.

#pragma once

#include <cuda_runtime.h>

typedef unsigned int uint;

#define INLINE __device__ __forceinline__

INLINE float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE float3 operator+(float3 a, float b) { return {a.x + b, a.y + b, a.z + b}; }
INLINE float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE float3 operator*(float3 a, float b) { return {a.x * b, a.y * b, a.z * b}; }
INLINE float3 operator*(float a, float3 b) { return b * a; }
INLINE void operator+=(float3& a, float3 b) { a = a + b; }

INLINE float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
INLINE float4 operator*(float4 a, float b) { return {a.x * b, a.y * b, a.z * b, a.w * b}; }
INLINE void operator+=(float4& a, float4 b) { a = a + b; }

INLINE float3 xyz(float4 v) { return {v.x, v.y, v.z}; }
INLINE float4 extend(float3 v, float w) { return {v.x, v.y, v.z, w}; }

INLINE float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
INLINE float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
INLINE float length(float3 v) { return sqrtf(dot(v, v)); }
INLINE float3 normalize(float3 v) { return v * rsqrtf(dot(v, v)); }
INLINE float3 reflect(float3 v, float3 n) { return v - 2.0f * dot(v, n) * n; }
INLINE float3 lerp(float3 a, float3 b, float t) { return a + (b - a) * t; }

INLINE uint2 dispatch_thread_id() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y};
}

INLINE unsigned char unorm(float c) { return (unsigned char)(__saturatef(c) * 255.0f + 0.5f); }

// A store to an RWTexture2D<unorm float4>.
INLINE void store(cudaSurfaceObject_t surface, uint2 at, float4 c) {
    uchar4 texel = {unorm(c.x), unorm(c.y), unorm(c.z), unorm(c.w)};
    surf2Dwrite(texel, surface, at.x * 4, at.y);
}
