// Maps, updates, copies, clears and queries.

#include "suite.h"

static void Overwrite(ID3D11DeviceContext *context, ID3D11Resource *resource, D3D11_MAP mode,
                      UINT index, UINT value) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    OK(context->Map(resource, 0, mode, 0, &mapped));
    static_cast<UINT *>(mapped.pData)[index] = value;
    context->Unmap(resource, 0);
}

TEST(a_discard_leaves_earlier_work_its_data) {
    const auto dynamic =
        Buffer(WithUsage(BufferDesc(8, SRV), D3D11_USAGE_DYNAMIC, D3D11_CPU_ACCESS_WRITE));
    const auto earlier = Structured({0, 0});
    Overwrite(context.Get(), dynamic.Get(), D3D11_MAP_WRITE_DISCARD, 0, 1);
    Overwrite(context.Get(), dynamic.Get(), D3D11_MAP_WRITE_NO_OVERWRITE, 1, 2);
    context->CopyResource(earlier.Get(), dynamic.Get());
    Overwrite(context.Get(), dynamic.Get(), D3D11_MAP_WRITE_DISCARD, 0, 3);
    CHECK(Read(earlier.Get()) == Words{1, 2} && Read(dynamic.Get())[0] == 3);
}

TEST(a_dynamic_texture_is_written_by_its_pitch) {
    const auto texture = Texture(WithUsage(TextureDesc(DXGI_FORMAT_R8_UINT, 3, 2, SRV),
                                           D3D11_USAGE_DYNAMIC, D3D11_CPU_ACCESS_WRITE));
    D3D11_MAPPED_SUBRESOURCE mapped;
    OK(context->Map(texture.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    for (UINT i = 0; i < 6; i++)
        static_cast<BYTE *>(mapped.pData)[i / 3 * mapped.RowPitch + i % 3] = BYTE(10 + i);
    context->Unmap(texture.Get(), 0);
    BindSrv(0, Srv(texture.Get()));
    CHECK(Evaluate("Texture2D<uint> In;", "Out[0] = In[uint2(2, 0)]; Out[1] = In[uint2(1, 1)];",
                   2) == Words{12, 14});
}

TEST(staging_takes_copies_and_writes_in_order) {
    const UINT BOTH = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE;
    const auto staging = Buffer(WithUsage(BufferDesc(16, 0), D3D11_USAGE_STAGING, BOTH)),
               source = Structured({1, 2, 3, 4});
    const D3D11_BOX last = {12, 0, 0, 16, 1, 1};
    context->CopyResource(staging.Get(), source.Get());
    context->CopySubresourceRegion(staging.Get(), 0, 0, 0, 0, source.Get(), 0, &last);
    context->UpdateSubresource(source.Get(), 0, nullptr, Words(4, 0).data(), 0, 0);
    D3D11_MAPPED_SUBRESOURCE mapped;
    HRESULT result;
    while ((result = context->Map(staging.Get(), 0, D3D11_MAP_READ_WRITE,
                                  D3D11_MAP_FLAG_DO_NOT_WAIT, &mapped)) ==
           DXGI_ERROR_WAS_STILL_DRAWING)
        CHECK(!mapped.pData);
    OK(result);
    static_cast<UINT *>(mapped.pData)[1] *= 10;
    context->CopyResource(source.Get(), staging.Get());
    CHECK(Said("is mapped"));
    context->Unmap(staging.Get(), 0);
    Overwrite(context.Get(), staging.Get(), D3D11_MAP_WRITE, 2, 30);
    context->CopyResource(source.Get(), staging.Get());
    CHECK(Read(source.Get()) == Words{4, 20, 30, 4});
}

TEST(bad_maps_are_refused) {
    const auto dynamic = Constants({0, 0, 0, 0}, true), plain = Structured({0});
    const auto readable =
        Buffer(WithUsage(BufferDesc(4, 0), D3D11_USAGE_STAGING, D3D11_CPU_ACCESS_READ));
    D3D11_MAPPED_SUBRESOURCE mapped;
    const auto refused = [&](ID3D11Buffer *buffer, UINT subresource, D3D11_MAP mode, UINT flags,
                             const char *reason) {
        return context->Map(buffer, subresource, mode, flags, &mapped) == E_INVALIDARG &&
               !mapped.pData && Said(reason);
    };
    CHECK(refused(plain.Get(), 0, D3D11_MAP_READ, 0, "staging"));
    CHECK(refused(dynamic.Get(), 0, D3D11_MAP_WRITE, 0, "staging"));
    CHECK(refused(dynamic.Get(), 0, D3D11_MAP_WRITE_DISCARD, D3D11_MAP_FLAG_DO_NOT_WAIT, "flag"));
    CHECK(refused(readable.Get(), 0, D3D11_MAP_WRITE, 0, "writable"));
    CHECK(refused(readable.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, "dynamic"));
    CHECK(refused(readable.Get(), 1, D3D11_MAP_READ, 0, "no subresource 1"));
    OK(context->Map(readable.Get(), 0, D3D11_MAP_READ, 0, &mapped));
    CHECK(refused(readable.Get(), 0, D3D11_MAP_READ, 0, "already mapped"));
    context->Unmap(readable.Get(), 0);
    context->Unmap(readable.Get(), 0);
    CHECK(Said("not mapped"));
}

TEST(boxes_are_updated_and_copied) {
    const auto texture =
        Texture(TextureDesc(DXGI_FORMAT_R32_UINT, 3, 3, SRV), Words(9, 0).data(), 12);
    const D3D11_BOX corner = {1, 1, 0, 3, 3, 1}, empty = {2, 0, 0, 2, 3, 1};
    context->UpdateSubresource(texture.Get(), 0, &corner, Words{1, 2, 9, 3, 4}.data(), 12, 0);
    context->UpdateSubresource(texture.Get(), 0, &empty, nullptr, 0, 0);
    CHECK(Read(texture.Get(), 0, 3, 3) == Words{0, 0, 0, 0, 1, 2, 0, 3, 4});
    context->CopySubresourceRegion1(texture.Get(), 0, 0, 0, 0, texture.Get(), 0, &corner, 0);
    CHECK(Read(texture.Get(), 0, 3, 3) == Words{1, 2, 0, 3, 4, 2, 0, 3, 4});

    const auto array = Texture(TextureDesc(DXGI_FORMAT_R32_FLOAT, 4, 4, SRV, 2, 2));
    context->CopySubresourceRegion(array.Get(), 3, 0, 0, 0, texture.Get(), 0, &corner);
    CHECK(Read(array.Get(), 3, 2, 2) == Words{4, 2, 3, 4});
    context->CopySubresourceRegion(array.Get(), 3, 1, 0, 0, texture.Get(), 0, &corner);
    CHECK(Said("does not fit"));
    context->CopyResource(array.Get(), texture.Get());
    CHECK(Said("differ in size"));
    context->CopyResource(Texture(TextureDesc(DXGI_FORMAT_R8G8B8A8_UINT, 3, 3, SRV)).Get(),
                          texture.Get());
    CHECK(Said("cannot be copied"));
    const auto depth = Texture(TextureDesc(DXGI_FORMAT_D32_FLOAT, 3, 3, D3D11_BIND_DEPTH_STENCIL));
    context->CopySubresourceRegion(depth.Get(), 0, 0, 0, 0, texture.Get(), 0, &corner);
    CHECK(Said("only whole subresources"));

    const D3D11_TEXTURE1D_DESC line_desc = {2, 1, 1, DXGI_FORMAT_R32_UINT, D3D11_USAGE_DEFAULT,
                                            0, 0, 0};
    ComPtr<ID3D11Texture1D> line;
    OK(device->CreateTexture1D(&line_desc, nullptr, &line));
    context->UpdateSubresource(line.Get(), 0, nullptr, Words{7, 8}.data(), 0, 0);
    context->CopySubresourceRegion(texture.Get(), 0, 1, 2, 0, line.Get(), 0, nullptr);
    CHECK(Read(texture.Get(), 0, 3, 3) == Words{1, 2, 0, 3, 4, 2, 0, 7, 8});
}

TEST(clears_take_low_bits_or_convert_floats) {
    const UINT bits[4] = {0x101, 0x202, 0x303, 0x404};
    const FLOAT color[4] = {1, 0.2f, -1, 2};
    const auto structured = Structured({9, 9, 9});
    context->ClearUnorderedAccessViewUint(
        BufferUav(structured.Get(), DXGI_FORMAT_UNKNOWN, 1, 2).Get(), bits);
    CHECK(Read(structured.Get()) == Words{9, 0x101, 0x101});
    context->ClearUnorderedAccessViewFloat(Uav(structured.Get()).Get(), color);
    CHECK(Said("not of floats"));

    const auto texture =
        Texture(TextureDesc(DXGI_FORMAT_B8G8R8A8_UNORM, 2, 2, UAV | D3D11_BIND_RENDER_TARGET));
    const auto view = Uav(texture.Get());
    context->ClearUnorderedAccessViewUint(view.Get(), bits);
    const D3D11_RECT right_of_top = {1, -5, 9, 1};
    context->ClearView(view.Get(), color, &right_of_top, 1);
    CHECK(Read(texture.Get(), 0, 2, 2) == Words{0x04010203, 0xffff3300, 0x04010203, 0x04010203});
    ComPtr<ID3D11RenderTargetView> target;
    OK(device->CreateRenderTargetView(texture.Get(), nullptr, &target));
    context->ClearRenderTargetView(target.Get(), color);
    CHECK(Read(texture.Get(), 0, 2, 2) == Words(4, 0xffff3300));
}

TEST(mips_are_means_of_linear_light) {
    auto desc =
        TextureDesc(DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, 4, 2, SRV | D3D11_BIND_RENDER_TARGET, 0, 2);
    context->GenerateMips(Srv(Texture(desc).Get()).Get());
    CHECK(Said("GENERATE_MIPS"));
    desc.MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS;
    const auto texture = Texture(desc);
    const UINT WHITE = 0xffffffff;
    context->UpdateSubresource(texture.Get(), 3, nullptr,
                               Words{WHITE, WHITE, 0, 0, WHITE, WHITE, 0, 0}.data(), 16, 0);
    context->GenerateMips(Srv(texture.Get()).Get());
    CHECK(Read(texture.Get(), 4, 2, 1) == Words{WHITE, 0} &&
          Read(texture.Get(), 2, 1, 1) == Words{0});
    // Half of the light is 187.5 in sRGB, and half of alpha 127.5.
    const UINT mean = Read(texture.Get(), 5, 1, 1)[0];
    CHECK((mean & 0xff) - 187 <= 1 && (mean >> 24) - 127 <= 1);
}

TEST(samples_are_cleared_loaded_and_resolved) {
    const DXGI_FORMAT format = DXGI_FORMAT_R8G8B8A8_UNORM;
    UINT levels = 0;
    OK(device->CheckMultisampleQualityLevels(format, 4, &levels));
    CHECK(levels == 1);
    OK(device->CheckMultisampleQualityLevels(format, 3, &levels));
    CHECK(levels == 0);

    auto desc = TextureDesc(format, 2, 1, SRV | D3D11_BIND_RENDER_TARGET);
    const auto plain = Texture(desc);
    desc.SampleDesc.Count = 4;
    const auto texture = Texture(desc);
    ComPtr<ID3D11RenderTargetView> target;
    OK(device->CreateRenderTargetView(texture.Get(), nullptr, &target));
    const float color[] = {1, 0.2f, 0, 1};
    const D3D11_RECT right = {1, 0, 2, 1};
    context->ClearView(target.Get(), color, &right, 1);
    BindSrv(0, Srv(texture.Get()));
    CHECK(Evaluate("Texture2DMS<float4> T : register(t0);",
                   "uint w, h, n; T.GetDimensions(w, h, n); Out[0] = w; Out[1] = n;"
                   "Out[2] = round(T.Load(int2(1, 0), 3).g * 255); Out[3] = T.Load(0, 3).a;",
                   4) == Words{2, 4, 51, 0});
    context->ResolveSubresource(plain.Get(), 0, texture.Get(), 0, format);
    CHECK(Read(plain.Get(), 0, 2, 1) == Words{0, 0xff0033ff});

    context->ResolveSubresource(texture.Get(), 0, plain.Get(), 0, format);
    CHECK(Said("not multisampled"));
    context->CopyResource(plain.Get(), texture.Get());
    CHECK(Said("differ in samples"));
    context->UpdateSubresource(texture.Get(), 0, nullptr, Words(8).data(), 32, 0);
    CHECK(Said("is multisampled"));
    desc.BindFlags = UAV;
    INVALID(device->CreateTexture2D(&desc, nullptr, nullptr));
    CHECK(Said("unordered access"));
}

TEST(queries_finish_and_time_goes_forward) {
    const auto query = [&](D3D11_QUERY kind) {
        const D3D11_QUERY_DESC desc = {kind, 0};
        ComPtr<ID3D11Query> made;
        OK(device->CreateQuery(&desc, &made));
        return made;
    };
    const auto wait = [&](ID3D11Query *asked, void *data) {
        HRESULT result;
        while ((result = context->GetData(asked, data, asked->GetDataSize(), 0)) == S_FALSE)
            continue;
        return result;
    };
    const auto event = query(D3D11_QUERY_EVENT), disjoint = query(D3D11_QUERY_TIMESTAMP_DISJOINT);
    const auto start = query(D3D11_QUERY_TIMESTAMP), end = query(D3D11_QUERY_TIMESTAMP);
    BOOL is_done = FALSE;
    CHECK(wait(event.Get(), &is_done) == DXGI_ERROR_INVALID_CALL && Said("not been ended"));
    context->Begin(disjoint.Get());
    context->End(start.Get());
    Evaluate("", "Out[0] = 1;", 1);
    context->End(end.Get());
    context->End(disjoint.Get());
    context->End(event.Get());
    CHECK(wait(event.Get(), &is_done) == S_OK && is_done);
    OK(context->GetData(event.Get(), nullptr, 0, D3D11_ASYNC_GETDATA_DONOTFLUSH));
    UINT64 ticks[2];
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock;
    CHECK(wait(start.Get(), &ticks[0]) == S_OK && wait(end.Get(), &ticks[1]) == S_OK &&
          wait(disjoint.Get(), &clock) == S_OK);
    CHECK(clock.Frequency >= 10000000 && (clock.Disjoint || ticks[1] > ticks[0]));
    CHECK(context->GetData(start.Get(), ticks, 4, 0) == E_INVALIDARG && Said("8 bytes"));
}
