// The host side of the CUDA ports, called from src/contenders/cuda.rs. It holds one job at a time.
// Every function returns null, or a message if it fails.

#include <map>
#include <string>
#include <vector>

#include "kernels.cuh"

#define TRY(call) do { if (const char* message = describe(call)) return message; } while (false)
#define KERNEL(name) {#name, reinterpret_cast<const void*>(name::kernel)}

namespace {

const char* describe(cudaError_t error) { return error == cudaSuccess ? nullptr : cudaGetErrorString(error); }
const char* describe(const char* message) { return message; }

const std::map<std::string, const void*> KERNELS = {
    KERNEL(mandelbrot), KERNEL(julia4d),   KERNEL(nbody), KERNEL(matmul),   KERNEL(blur),    KERNEL(reduce),
    KERNEL(scan),       KERNEL(histogram), KERNEL(saxpy), KERNEL(resample), KERNEL(bitonic), KERNEL(particles),
};

struct Resource {
    void* memory = nullptr;
    cudaArray_t array = nullptr;
    uint width = 0, height = 0;
    cudaTextureObject_t texture = 0;
    cudaSurfaceObject_t surface = 0;
    uint* counter = nullptr;    // followed by the value that it starts at
};

struct Job {
    const void* kernel = nullptr;
    dim3 grid, block;
    std::vector<uint> constants;
    std::vector<Resource> resources;
    cudaGraphExec_t graph = nullptr;
} job;

const char* end_job() {
    for (Resource& resource : job.resources) {
        if (resource.texture) TRY(cudaDestroyTextureObject(resource.texture));
        if (resource.surface) TRY(cudaDestroySurfaceObject(resource.surface));
        if (resource.array) TRY(cudaFreeArray(resource.array));
        TRY(cudaFree(resource.memory));
        TRY(cudaFree(resource.counter));
    }
    if (job.graph) TRY(cudaGraphExecDestroy(job.graph));
    job = Job();
    return nullptr;
}

const char* set_counters() {
    for (Resource& resource : job.resources)
        if (resource.counter)
            TRY(cudaMemcpyAsync(resource.counter, resource.counter + 1, 4, cudaMemcpyDeviceToDevice));
    return nullptr;
}

// A kernel takes its constants if it has any, then each resource followed by its counter.
const char* launch(cudaStream_t stream = nullptr) {
    std::vector<void*> arguments;
    if (!job.constants.empty())
        arguments.push_back(job.constants.data());
    for (Resource& resource : job.resources) {
        if (resource.memory) arguments.push_back(&resource.memory);
        if (resource.texture) arguments.push_back(&resource.texture);
        if (resource.surface) arguments.push_back(&resource.surface);
        if (resource.counter) arguments.push_back(&resource.counter);
    }
    return describe(cudaLaunchKernel(job.kernel, job.grid, job.block, arguments.data(), 0, stream));
}

}  // namespace

extern "C" {

const char* begin_job(const char* name, const uint* grid, const uint* block, const uint* constants, size_t length) {
    TRY(end_job());
    auto found = KERNELS.find(name);
    if (found == KERNELS.end())
        return "this kernel has no CUDA port";
    job.kernel = found->second;
    job.grid = dim3(grid[0], grid[1], grid[2]);
    job.block = dim3(block[0], block[1], block[2]);
    job.constants.assign(constants, constants + length);
    return nullptr;
}

const char* add_buffer(const uint* words, size_t length) {
    Resource& buffer = job.resources.emplace_back();
    TRY(cudaMalloc(&buffer.memory, 4 * length));
    return describe(cudaMemcpy(buffer.memory, words, 4 * length, cudaMemcpyHostToDevice));
}

const char* add_counter(uint start) {
    Resource& buffer = job.resources.back();
    TRY(cudaMalloc(&buffer.counter, 8));
    return describe(cudaMemcpy(buffer.counter + 1, &start, 4, cudaMemcpyHostToDevice));
}

// An R8G8B8A8_UNORM texture.
const char* add_picture(const uint* words, uint width, uint height, bool writable, bool filtered, bool wraps) {
    Resource& picture = job.resources.emplace_back();
    picture.width = width;
    picture.height = height;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
    TRY(cudaMallocArray(&picture.array, &format, width, height, writable ? cudaArraySurfaceLoadStore : 0));
    TRY(cudaMemcpy2DToArray(picture.array, 0, 0, words, 4 * width, 4 * width, height, cudaMemcpyHostToDevice));

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = picture.array;
    if (writable)
        return describe(cudaCreateSurfaceObject(&picture.surface, &resource));

    cudaTextureDesc sampler = {};
    sampler.addressMode[0] = sampler.addressMode[1] = wraps ? cudaAddressModeWrap : cudaAddressModeClamp;
    sampler.filterMode = filtered ? cudaFilterModeLinear : cudaFilterModePoint;
    sampler.normalizedCoords = filtered;
    sampler.readMode = cudaReadModeNormalizedFloat;
    return describe(cudaCreateTextureObject(&picture.texture, &resource, &sampler, nullptr));
}

const char* dispatch() {
    TRY(set_counters());
    return launch();
}

const char* finish() {
    return describe(cudaDeviceSynchronize());
}

// Times the second of two dispatches.
const char* time_dispatch(float* milliseconds) {
    cudaEvent_t start, end;
    TRY(cudaEventCreate(&start));
    TRY(cudaEventCreate(&end));
    TRY(dispatch());
    TRY(set_counters());
    TRY(cudaEventRecord(start));
    TRY(launch());
    TRY(cudaEventRecord(end));
    TRY(cudaEventSynchronize(end));
    TRY(cudaEventElapsedTime(milliseconds, start, end));
    TRY(cudaEventDestroy(start));
    return describe(cudaEventDestroy(end));
}

const char* run_graph() {
    TRY(cudaGraphLaunch(job.graph, nullptr));
    return finish();
}

// Does nothing if the job has its graph. The first run uploads it.
const char* record_graph(uint length) {
    if (job.graph)
        return nullptr;
    cudaStream_t stream;
    cudaGraph_t graph;
    TRY(cudaStreamCreate(&stream));
    TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (uint i = 0; i < length; ++i)
        TRY(launch(stream));
    TRY(cudaStreamEndCapture(stream, &graph));
    TRY(cudaGraphInstantiate(&job.graph, graph, 0));
    TRY(cudaGraphDestroy(graph));
    TRY(cudaStreamDestroy(stream));
    return run_graph();
}

const char* read_resource(size_t index, uint* words, size_t length, uint* count) {
    Resource& resource = job.resources[index];
    if (resource.counter)
        TRY(cudaMemcpy(count, resource.counter, 4, cudaMemcpyDeviceToHost));
    if (resource.memory)
        return describe(cudaMemcpy(words, resource.memory, 4 * length, cudaMemcpyDeviceToHost));
    size_t row = 4 * resource.width;
    return describe(cudaMemcpy2DFromArray(words, row, resource.array, 0, 0, row, resource.height, cudaMemcpyDeviceToHost));
}

}  // extern "C"
