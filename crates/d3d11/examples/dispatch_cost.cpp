// Times a dispatch with new constants, to compare with dispatch_cost.rs. Its argument is the path
// of dispatch_cost.hlsl.

#include <d3d11.h>
#include <d3dcompiler.h>
#include <wrl/client.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

using Microsoft::WRL::ComPtr;
using Clock = std::chrono::steady_clock;

constexpr UINT BATCHES = 500, DISPATCHES = 32;

static void Check(HRESULT result) {
    if (SUCCEEDED(result)) return;
    std::fprintf(stderr, "failed with %#x\n", unsigned(result));
    std::exit(1);
}

int main(int count, char **arguments) {
    const std::string path = count > 1 ? arguments[1] : "dispatch_cost.hlsl";
    ComPtr<ID3D11Device> device;
    ComPtr<ID3D11DeviceContext> context;
    ComPtr<ID3DBlob> code;
    ComPtr<ID3D11ComputeShader> shader;
    Check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_WARP, nullptr, 0, nullptr, 0,
                            D3D11_SDK_VERSION, &device, nullptr, &context));
    Check(D3DCompileFromFile(std::wstring(path.begin(), path.end()).c_str(), nullptr, nullptr,
                             "main", "cs_5_0", 0, 0, &code, nullptr));
    Check(device->CreateComputeShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr,
                                      &shader));

    const D3D11_BUFFER_DESC descs[] = {
        {4, D3D11_USAGE_DEFAULT, D3D11_BIND_UNORDERED_ACCESS, 0,
         D3D11_RESOURCE_MISC_BUFFER_STRUCTURED, 4},
        {4, D3D11_USAGE_STAGING, 0, D3D11_CPU_ACCESS_READ, 0, 0},
        {16, D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER, D3D11_CPU_ACCESS_WRITE, 0, 0},
    };
    const UINT zero = 0;
    const D3D11_SUBRESOURCE_DATA data = {&zero, 0, 0};
    ComPtr<ID3D11Buffer> sum, staging, constants;
    ComPtr<ID3D11UnorderedAccessView> view;
    Check(device->CreateBuffer(&descs[0], &data, &sum));
    Check(device->CreateBuffer(&descs[1], nullptr, &staging));
    Check(device->CreateBuffer(&descs[2], nullptr, &constants));
    Check(device->CreateUnorderedAccessView(sum.Get(), nullptr, &view));
    context->CSSetShader(shader.Get(), nullptr, 0);
    context->CSSetUnorderedAccessViews(0, 1, view.GetAddressOf(), nullptr);
    context->CSSetConstantBuffers(0, 1, constants.GetAddressOf());

    auto best = Clock::duration::max();
    D3D11_MAPPED_SUBRESOURCE mapped;
    for (UINT batch = 1; batch <= BATCHES; batch++) {
        const auto start = Clock::now();
        for (UINT term = 0; term < DISPATCHES; term++) {
            Check(context->Map(constants.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
            *static_cast<UINT *>(mapped.pData) = term;
            context->Unmap(constants.Get(), 0);
            context->Dispatch(1, 1, 1);
        }
        best = std::min(best, Clock::now() - start);
        context->CopyResource(staging.Get(), sum.Get());
        Check(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped));
        Check(*static_cast<UINT *>(mapped.pData) == batch * DISPATCHES * (DISPATCHES - 1) / 2
                  ? S_OK
                  : E_FAIL);
        context->Unmap(staging.Get(), 0);
    }
    std::printf("%.0f ns\n", std::chrono::duration<double, std::nano>(best).count() / DISPATCHES);
}
