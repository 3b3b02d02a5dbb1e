// Serves requests to FXC and DXC, so that Wine starts once for thousands of shaders.
//
// A request and a reply are each a list of strings: a 32-bit count, and then each string as a
// 32-bit length and its bytes. See src/microsoft/compilers.rs.
//
//   request: "fxc" or "dxc", the file's path, its text, and arguments in DXC's spelling
//   reply:   the messages, and the compiled shader or nothing

#include <d3dcompiler.h>
#include <fcntl.h>
#include <io.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <list>
#include <map>
#include <string>
#include <vector>

namespace {

using Strings = std::vector<std::string>;
using std::filesystem::path;
using std::filesystem::u8path;

void receive(void *bytes, size_t size) {
    if (fread(bytes, 1, size, stdin) != size) exit(0);
}

Strings receive_request() {
    uint32_t count = 0;
    receive(&count, sizeof count);
    Strings request(count);
    for (std::string &text : request) {
        receive(&count, sizeof count);
        text.resize(count);
        receive(text.data(), count);
    }
    return request;
}

void send_reply(const Strings &reply) {
    const auto send_count = [](uint32_t count) { fwrite(&count, sizeof count, 1, stdout); };
    send_count(reply.size());
    for (const std::string &text : reply) {
        send_count(text.size());
        fwrite(text.data(), 1, text.size(), stdout);
    }
    fflush(stdout);
}

std::string take(ID3DBlob *blob) {
    if (!blob) return {};
    std::string bytes(static_cast<const char *>(blob->GetBufferPointer()), blob->GetBufferSize());
    blob->Release();
    return bytes;
}

// Looks beside the file that includes, and then in a list of folders.
class Includes final : public ID3DInclude {
  public:
    std::vector<path> folders;

    HRESULT WINAPI Open(D3D_INCLUDE_TYPE, const char *name, const void *parent, const void **data,
                        UINT *size) override {
        std::vector<path> places = folders;
        if (folder_of.count(parent)) places.insert(places.begin(), folder_of[parent]);
        for (const path &place : places) {
            const path found = place / u8path(name);
            std::ifstream file(found, std::ios::binary);
            if (!file) continue;
            std::string text(std::istreambuf_iterator<char>(file), {});
            // Engines drop a byte order mark, which FXC cannot read.
            if (text.compare(0, 3, "\xEF\xBB\xBF") == 0) text.erase(0, 3);
            texts.push_back(text);
            *data = texts.back().data();
            *size = text.size();
            folder_of[*data] = found.parent_path();
            return S_OK;
        }
        return E_FAIL;
    }

    HRESULT WINAPI Close(const void *) override { return S_OK; }

  private:
    std::list<std::string> texts;
    std::map<const void *, path> folder_of;
};

Strings fxc(const std::string &file, const std::string &source, Strings arguments) {
    static const std::map<std::string, UINT> FLAGS = {
        {"-Od", D3DCOMPILE_SKIP_OPTIMIZATION},
        {"-Zpr", D3DCOMPILE_PACK_MATRIX_ROW_MAJOR},
        {"-Gis", D3DCOMPILE_IEEE_STRICTNESS},
    };
    Includes includes;
    includes.folders.push_back(u8path(file).parent_path());
    std::vector<D3D_SHADER_MACRO> macros;
    std::string entry, profile;
    UINT flags = D3DCOMPILE_ENABLE_UNBOUNDED_DESCRIPTOR_TABLES;
    for (std::string &argument : arguments) {
        const char option = argument[1];
        if (option == 'E') entry = argument.substr(2);
        else if (option == 'T') profile = argument.substr(2);
        else if (option == 'I') includes.folders.push_back(u8path(argument.substr(2)));
        else if (option != 'D') flags |= FLAGS.at(argument);
        else {
            const size_t equals = argument.find('=');
            argument[equals] = '\0';
            macros.push_back({&argument[2], &argument[equals + 1]});
        }
    }
    macros.push_back({});
    ID3DBlob *code = nullptr, *messages = nullptr;
    const HRESULT status = D3DCompile(source.data(), source.size(), file.c_str(), macros.data(),
                                      &includes, entry.c_str(), profile.c_str(), flags, 0, &code,
                                      &messages);
    const std::string compiled = take(code);
    return {take(messages), SUCCEEDED(status) ? compiled : ""};
}

}  // namespace

// The first methods of DXC's interfaces, for which MinGW has no header. They must have external
// linkage, or the optimiser concludes that nothing implements them.
struct DxcBuffer {
    const void *bytes;
    SIZE_T size;
    UINT encoding;
};

struct DxcResult : IUnknown {
    virtual HRESULT WINAPI GetStatus(HRESULT *) = 0;
    virtual HRESULT WINAPI GetResult(ID3DBlob **) = 0;
    virtual HRESULT WINAPI GetErrorBuffer(ID3DBlob **) = 0;
};

struct DxcCompiler : IUnknown {
    virtual HRESULT WINAPI Compile(const DxcBuffer *, const wchar_t **, UINT, IUnknown *, REFIID,
                                   DxcResult **) = 0;
};

struct DxcUtils : IUnknown {
    virtual void CreateBlobFromBlob() = 0;
    virtual void CreateBlobFromPinned() = 0;
    virtual void MoveToBlob() = 0;
    virtual void CreateBlob() = 0;
    virtual void LoadFile() = 0;
    virtual void CreateReadOnlyStreamFromBlob() = 0;
    virtual HRESULT WINAPI CreateDefaultIncludeHandler(IUnknown **) = 0;
};

namespace {

GUID guid(const wchar_t *text) {
    GUID id{};
    IIDFromString(text, &id);
    return id;
}

template <typename Interface> Interface *create(const wchar_t *kind, const wchar_t *face) {
    using Create = HRESULT(WINAPI *)(REFCLSID, REFIID, Interface **);
    const FARPROC found = GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance");
    const auto function = reinterpret_cast<Create>(reinterpret_cast<void *>(found));
    Interface *object = nullptr;
    if (!function || FAILED(function(guid(kind), guid(face), &object))) abort();
    return object;
}

Strings dxc(const std::string &file, const std::string &source, const Strings &arguments) {
    static auto *compiler = create<DxcCompiler>(L"{73e22d93-e6ce-47f3-b5bf-f0664f39c1b0}",
                                                L"{228b4687-5a6a-4730-900c-9702b2203f54}");
    static auto *utils = create<DxcUtils>(L"{6245d6af-66e0-48fd-80b4-4d271796748c}",
                                          L"{4605c4cb-2019-492a-ada4-65f20bb7d67f}");
    std::list<std::wstring> wide{u8path(file).wstring()};
    std::vector<const wchar_t *> pointers{wide.back().c_str()};
    for (const std::string &argument : arguments) {
        pointers.push_back(wide.emplace_back(u8path(argument).wstring()).c_str());
    }
    IUnknown *includes = nullptr;
    DxcResult *result = nullptr;
    const DxcBuffer text{source.data(), source.size(), CP_UTF8};
    const GUID face = guid(L"{cedb484a-d4e9-445a-b991-ca21ca157dc2}");
    if (FAILED(utils->CreateDefaultIncludeHandler(&includes)) ||
        FAILED(compiler->Compile(&text, pointers.data(), pointers.size(), includes, face, &result)))
        abort();
    HRESULT status = E_FAIL;
    ID3DBlob *code = nullptr, *messages = nullptr;
    result->GetStatus(&status);
    result->GetErrorBuffer(&messages);
    if (SUCCEEDED(status)) result->GetResult(&code);
    result->Release();
    includes->Release();
    return {take(messages), take(code)};
}

}  // namespace

int main() {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    for (;;) {
        const Strings request = receive_request();
        const Strings arguments(request.begin() + 3, request.end());
        send_reply(request[0] == "fxc" ? fxc(request[1], request[2], arguments)
                                       : dxc(request[1], request[2], arguments));
    }
}
