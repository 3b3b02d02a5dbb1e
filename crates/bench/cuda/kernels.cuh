// Line-for-line ports of the twelve core kernels in the workloads folder, which describes them.

#pragma once

#include "hlsl.cuh"

namespace mandelbrot {

struct View { float2 origin, pixelStep; uint2 size; uint maxIterations; };

constexpr float TWO_PI = 6.28318531f;
constexpr float BAILOUT_SQ = 256.0f;

INLINE float3 Palette(float t) {
    return 0.5f * float3{cosf(TWO_PI * t), cosf(TWO_PI * (t + 0.15f)), cosf(TWO_PI * (t + 0.3f))} + 0.5f;
}

__global__ void kernel(View g, cudaSurfaceObject_t output) {
    uint2 id = dispatch_thread_id();
    if (id.x >= g.size.x || id.y >= g.size.y)
        return;

    float2 c = {g.origin.x + (id.x + 0.5f) * g.pixelStep.x, g.origin.y + (id.y + 0.5f) * g.pixelStep.y};
    float2 z = {0.0f, 0.0f};
    uint n = 0;
    while (n < g.maxIterations && dot(z, z) < BAILOUT_SQ) {
        z = float2{z.x * z.x - z.y * z.y + c.x, 2.0f * z.x * z.y + c.y};
        ++n;
    }

    float3 colour = {0.0f, 0.0f, 0.0f};
    if (n < g.maxIterations) {
        float smoothCount = float(n) + 1.0f - log2f(0.5f * log2f(dot(z, z)));
        colour = Palette(smoothCount * 0.02f);
    }
    store(output, id, extend(colour, 1.0f));
}

}  // namespace mandelbrot

namespace julia4d {

struct Scene {
    float4 cameraToWorld[4];
    float4 mu;
    float3 lightPos;
    float epsilon;
    uint2 size;
    uint maxIterations, maxSteps;
};

struct alignas(16) Pixel { float3 colour; float depth; };

constexpr float BOUND_RADIUS_SQ = 3.0f;
constexpr float ESCAPE_SQ = 16.0f;
constexpr float NORMAL_DELTA = 1e-3f;

INLINE float4 QuatSquare(float4 q) {
    float3 yzw = {q.y, q.z, q.w};
    float3 imaginary = 2.0f * q.x * yzw;
    return {q.x * q.x - dot(yzw, yzw), imaginary.x, imaginary.y, imaginary.z};
}

INLINE float DistanceToSet(const Scene& g, float3 p) {
    float4 z = extend(p, 0.0f);
    float lengthSq = dot(z, z);
    float derivativeSq = 1.0f;
    for (uint i = 0; i < g.maxIterations; ++i) {
        derivativeSq *= 4.0f * lengthSq;
        z = QuatSquare(z) + g.mu;
        lengthSq = dot(z, z);
        if (lengthSq > ESCAPE_SQ)
            break;
    }
    return 0.25f * sqrtf(lengthSq / derivativeSq) * logf(lengthSq);
}

INLINE float3 EstimateNormal(const Scene& g, float3 p) {
    const float3 x = {NORMAL_DELTA, 0, 0}, y = {0, NORMAL_DELTA, 0}, z = {0, 0, NORMAL_DELTA};
    return normalize(float3{DistanceToSet(g, p + x) - DistanceToSet(g, p - x),
                            DistanceToSet(g, p + y) - DistanceToSet(g, p - y),
                            DistanceToSet(g, p + z) - DistanceToSet(g, p - z)});
}

INLINE bool March(const Scene& g, float3 origin, float3 dir, float& t) {
    t = 0.0f;
    float b = dot(origin, dir);
    float discriminant = b * b - dot(origin, origin) + BOUND_RADIUS_SQ;
    if (discriminant <= 0.0f)
        return false;

    float root = sqrtf(discriminant);
    float tExit = root - b;
    t = fmaxf(-b - root, 0.0f);
    for (uint i = 0; i < g.maxSteps && t < tExit; ++i) {
        float d = DistanceToSet(g, origin + t * dir);
        if (d < g.epsilon)
            return true;
        t += fminf(d, 0.25f);
    }
    return false;
}

INLINE float3 Shade(const Scene& g, float3 p, float3 viewDir) {
    float3 n = EstimateNormal(g, p);
    float3 toLight = normalize(g.lightPos - p);
    float3 albedo = float3{0.8f, 0.5f, 0.3f} + 0.2f * n;
    float diffuse = __saturatef(dot(n, toLight));
    float specular = powf(__saturatef(dot(reflect(viewDir, n), toLight)), 24.0f);

    float unused;
    float shadow = March(g, p + n * (4.0f * g.epsilon), toLight, unused) ? 0.3f : 1.0f;
    return albedo * 0.1f + (albedo * diffuse + 0.4f * specular) * shadow;
}

__global__ void kernel(const __grid_constant__ Scene g, Pixel* pixels) {
    uint2 id = dispatch_thread_id();
    if (id.x >= g.size.x || id.y >= g.size.y)
        return;

    float2 screen = {(2.0f * (id.x + 0.5f) - g.size.x) / g.size.y, (2.0f * (id.y + 0.5f) - g.size.y) / g.size.y};
    const float4* camera = g.cameraToWorld;
    float3 eye = xyz(camera[3]);
    float3 dir = normalize(xyz(camera[0]) * screen.x - xyz(camera[1]) * screen.y + xyz(camera[2]) * 2.2f);

    Pixel result;
    result.colour = lerp(float3{0.1f, 0.15f, 0.3f}, float3{0.4f, 0.4f, 0.45f}, 0.5f + 0.5f * screen.y);
    result.depth = -1.0f;

    float t;
    bool hit = March(g, eye, dir, t);
    // HLSL's threads rejoin after a call. Without this, nvcc jumps from the loop straight into
    // Shade, and a warp shades once for each step at which some ray hits.
    __syncwarp();
    if (hit) {
        result.colour = Shade(g, eye + t * dir, dir);
        result.depth = t;
    }
    pixels[id.y * g.size.x + id.x] = result;
}

}  // namespace julia4d

namespace nbody {

constexpr uint TILE_SIZE = 256;

struct Simulation { uint bodyCount; float deltaTime, softeningSq, damping; };
struct alignas(16) Body { float3 position; float mass; float3 velocity; float padding; };

INLINE float3 Attraction(float3 position, float4 other, float softeningSq) {
    float3 offset = xyz(other) - position;
    float invDistance = rsqrtf(dot(offset, offset) + softeningSq);
    return offset * (other.w * invDistance * invDistance * invDistance);
}

__global__ void kernel(Simulation g, const Body* __restrict__ bodiesIn, Body* bodiesOut) {
    __shared__ float4 tile[TILE_SIZE];
    uint id = dispatch_thread_id().x, lane = threadIdx.x;
    Body body = bodiesIn[id];
    float3 acceleration = {0.0f, 0.0f, 0.0f};

    for (uint first = 0; first < g.bodyCount; first += TILE_SIZE) {
        Body other = bodiesIn[first + lane];
        tile[lane] = extend(other.position, other.mass);
        __syncthreads();

        for (uint i = 0; i < TILE_SIZE; ++i)
            acceleration += Attraction(body.position, tile[i], g.softeningSq);
        __syncthreads();
    }

    body.velocity = (body.velocity + acceleration * g.deltaTime) * g.damping;
    body.position += body.velocity * g.deltaTime;
    bodiesOut[id] = body;
}

}  // namespace nbody

namespace matmul {

constexpr uint TILE = 16;

struct Dimensions { uint m, n, k; };

__global__ void kernel(Dimensions g, const float* __restrict__ a, const float* __restrict__ b, float* c) {
    __shared__ float tileA[TILE][TILE];
    __shared__ float tileB[TILE][TILE];
    uint2 id = dispatch_thread_id();
    uint3 local = threadIdx;
    float sum = 0.0f;

    for (uint first = 0; first < g.k; first += TILE) {
        tileA[local.y][local.x] = a[id.y * g.k + first + local.x];
        tileB[local.y][local.x] = b[(first + local.y) * g.n + id.x];
        __syncthreads();

#pragma unroll
        for (uint k = 0; k < TILE; ++k)
            sum += tileA[local.y][k] * tileB[k][local.x];
        __syncthreads();
    }

    c[id.y * g.n + id.x] = sum;
}

}  // namespace matmul

namespace blur {

constexpr int GROUP_SIZE = 256;
constexpr int RADIUS = 8;

struct Blur { float weights[12]; uint2 size; };

INLINE float4 LoadClamped(cudaTextureObject_t input, uint2 size, int x, int y) {
    return tex2D<float4>(input, min(max(x, 0), int(size.x) - 1), y);
}

__global__ void kernel(Blur g, cudaTextureObject_t input, cudaSurfaceObject_t output) {
    __shared__ float4 row[GROUP_SIZE + 2 * RADIUS];
    uint2 id = dispatch_thread_id();
    uint lane = threadIdx.x;
    row[lane] = LoadClamped(input, g.size, int(id.x) - RADIUS, id.y);
    if (lane < 2 * RADIUS)
        row[lane + GROUP_SIZE] = LoadClamped(input, g.size, int(id.x) - RADIUS + GROUP_SIZE, id.y);
    __syncthreads();

    uint centre = lane + RADIUS;
    float4 sum = row[centre] * g.weights[0];

#pragma unroll
    for (uint tap = 1; tap <= RADIUS; ++tap)
        sum += (row[centre - tap] + row[centre + tap]) * g.weights[tap];

    if (id.x < g.size.x)
        store(output, id, sum);
}

}  // namespace blur

namespace reduce {

constexpr uint GROUP_SIZE = 256;
constexpr uint LOADS_PER_THREAD = 4;

__global__ void kernel(uint count, const float* __restrict__ values, float* groupSums) {
    __shared__ float partial[GROUP_SIZE];
    uint lane = threadIdx.x;
    uint first = blockIdx.x * (GROUP_SIZE * LOADS_PER_THREAD) + lane;
    float sum = 0.0f;

#pragma unroll
    for (uint i = 0; i < LOADS_PER_THREAD; ++i) {
        uint index = first + i * GROUP_SIZE;
        if (index < count)
            sum += values[index];
    }
    partial[lane] = sum;
    __syncthreads();

#pragma unroll
    for (uint stride = GROUP_SIZE / 2; stride > 0; stride >>= 1) {
        if (lane < stride)
            partial[lane] += partial[lane + stride];
        __syncthreads();
    }

    if (lane == 0)
        groupSums[blockIdx.x] = partial[0];
}

}  // namespace reduce

namespace scan {

constexpr uint GROUP_SIZE = 512;

INLINE uint GroupInclusiveSum(uint value, uint lane) {
    __shared__ uint sums[2][GROUP_SIZE];
    uint side = 0;
    for (uint offset = 1; offset < GROUP_SIZE; offset <<= 1) {
        sums[side][lane] = value;
        __syncthreads();

        if (lane >= offset)
            value += sums[side][lane - offset];
        side ^= 1;
    }
    return value;
}

__global__ void kernel(const uint* __restrict__ values, uint* prefix, uint* groupTotals) {
    uint id = dispatch_thread_id().x, lane = threadIdx.x;
    uint value = values[id];
    uint inclusive = GroupInclusiveSum(value, lane);

    prefix[id] = inclusive - value;
    if (lane == GROUP_SIZE - 1)
        groupTotals[blockIdx.x] = inclusive;
}

}  // namespace scan

namespace histogram {

constexpr uint BIN_COUNT = 256;
constexpr uint PIXELS_PER_THREAD = 16;

INLINE uint Luma(uint rgba) {
    uint3 rgb = {rgba & 0xFF, (rgba >> 8) & 0xFF, (rgba >> 16) & 0xFF};
    return (54 * rgb.x + 183 * rgb.y + 19 * rgb.z) >> 8;
}

__global__ void kernel(uint pixelCount, const uint* __restrict__ pixels, uint* bins) {
    __shared__ uint groupBins[BIN_COUNT];
    uint lane = threadIdx.x;
    groupBins[lane] = 0;
    __syncthreads();

    uint first = blockIdx.x * (BIN_COUNT * PIXELS_PER_THREAD) + lane;
    for (uint i = 0; i < PIXELS_PER_THREAD; ++i) {
        uint index = first + i * BIN_COUNT;
        if (index < pixelCount)
            atomicAdd(&groupBins[Luma(pixels[index])], 1);
    }
    __syncthreads();

    uint count = groupBins[lane];
    if (count != 0)
        atomicAdd(&bins[lane], count);
}

}  // namespace histogram

namespace saxpy {

struct Saxpy { float a; uint vectorCount; };

__global__ void kernel(Saxpy g, const float4* __restrict__ x, float4* y) {
    uint id = dispatch_thread_id().x;
    if (id >= g.vectorCount)
        return;

    y[id] = x[id] * g.a + y[id];
}

}  // namespace saxpy

namespace resample {

struct Resample { uint2 size; float angle, scale, exposure, gamma; };

INLINE float2 Rotate(float2 v, float angle) {
    float s, c;
    sincosf(angle, &s, &c);
    return {c * v.x - s * v.y, s * v.x + c * v.y};
}

INLINE float ToneCurve(Resample g, float encoded) {
    float radiance = powf(fmaxf(encoded, 1e-4f), g.gamma);
    float mapped = 1.0f - expf(-g.exposure * radiance);
    return powf(__saturatef(mapped), 1.0f / g.gamma);
}

__global__ void kernel(Resample g, cudaTextureObject_t input, cudaSurfaceObject_t output) {
    uint2 id = dispatch_thread_id();
    if (id.x >= g.size.x || id.y >= g.size.y)
        return;

    float2 centred = {(id.x + 0.5f) / g.size.x - 0.5f, (id.y + 0.5f) / g.size.y - 0.5f};
    float2 rotated = Rotate(centred, g.angle);
    float4 texel = tex2D<float4>(input, rotated.x * g.scale + 0.5f, rotated.y * g.scale + 0.5f);
    store(output, id, float4{ToneCurve(g, texel.x), ToneCurve(g, texel.y), ToneCurve(g, texel.z), texel.w});
}

}  // namespace resample

namespace bitonic {

constexpr uint KEY_COUNT = 1024;
constexpr uint GROUP_SIZE = KEY_COUNT / 2;

INLINE void CompareExchange(uint* keys, uint low, uint high, bool ascending) {
    uint a = keys[low];
    uint b = keys[high];
    if ((a > b) == ascending) {
        keys[low] = b;
        keys[high] = a;
    }
}

__global__ void kernel(const uint* __restrict__ unsorted, uint* sorted) {
    __shared__ uint keys[KEY_COUNT];
    uint lane = threadIdx.x;
    uint index = blockIdx.x * KEY_COUNT + lane;
    keys[lane] = unsorted[index];
    keys[lane + GROUP_SIZE] = unsorted[index + GROUP_SIZE];
    __syncthreads();

    for (uint run = 2; run <= KEY_COUNT; run <<= 1) {
        for (uint stride = run >> 1; stride > 0; stride >>= 1) {
            uint low = 2 * lane - (lane & (stride - 1));
            CompareExchange(keys, low, low + stride, (low & run) == 0);
            __syncthreads();
        }
    }

    sorted[index] = keys[lane];
    sorted[index + GROUP_SIZE] = keys[lane + GROUP_SIZE];
}

}  // namespace bitonic

namespace particles {

struct Frame { float3 gravity; float deltaTime, drag, restitution; uint liveCount; };
struct alignas(16) Particle { float3 position; float life; float3 velocity; uint id; };

INLINE void Integrate(Frame g, Particle& p, float dt) {
    p.velocity += (g.gravity - g.drag * length(p.velocity) * p.velocity) * dt;
    p.position += p.velocity * dt;
    p.life -= dt;

    if (p.position.y < 0.0f) {
        p.position.y = -p.position.y;
        p.velocity.y *= -g.restitution;
    }
}

__global__ void kernel(Frame g, Particle* current, uint* currentCount, Particle* next, uint* nextCount) {
    if (dispatch_thread_id().x >= g.liveCount)
        return;

    Particle p = current[atomicSub(currentCount, 1) - 1];
    Integrate(g, p, g.deltaTime);
    if (p.life > 0.0f)
        next[atomicAdd(nextCount, 1)] = p;
}

}  // namespace particles
