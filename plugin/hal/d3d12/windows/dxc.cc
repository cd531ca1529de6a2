#include "hal/d3d12/dxc.h"

#include "hal/d3d12/hlsl.h"
#include "hal/d3d12/system.h"

namespace tfdml::hal::d3d12 {
namespace {

// The little of dxcapi.h that is needed. Not every Windows SDK and mingw has that header whole.
constexpr GUID kDxcClass{
    0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
constexpr GUID kDxcCompiler{
    0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
constexpr GUID kDxcResult{
    0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

}  // namespace

struct DxcText {
  const void* bytes;
  size_t size;
  UINT encoding;
};
struct DxcResult : IUnknown {
  virtual HRESULT STDMETHODCALLTYPE GetStatus(HRESULT* status) = 0;
  virtual HRESULT STDMETHODCALLTYPE GetResult(ID3DBlob** code) = 0;
  virtual HRESULT STDMETHODCALLTYPE GetErrorBuffer(ID3DBlob** errors) = 0;
};
struct DxcCompiler : IUnknown {
  virtual HRESULT STDMETHODCALLTYPE Compile(const DxcText* source, const wchar_t** arguments,
                                            UINT32 count, void* includes, REFIID result_type,
                                            DxcResult** result) = 0;
};

namespace {

using CreateDxc = HRESULT(WINAPI*)(REFCLSID, REFIID, DxcCompiler**);

// TensorFlow loads every file in the plugin's own folder, so the compiler is in the Python package.
std::filesystem::path compiler_file() {
  HMODULE own = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<LPCWSTR>(&kDxcClass), &own);
  std::wstring file(32768, 0);
  file.resize(GetModuleFileNameW(own, file.data(), static_cast<DWORD>(file.size())));
  return std::filesystem::path(file).parent_path().parent_path() / "tensorflow_directml" /
         "dxcompiler.dll";
}

CreateDxc dxc_factory() {
  static const auto create =
      find_function<CreateDxc>(load_library(compiler_file()), "DxcCreateInstance");
  return create;
}

}  // namespace

bool has_compiler() { return dxc_factory() != nullptr; }

std::vector<std::byte> compile_generated(const Shader& shader) {
  const std::string text = write_hlsl(shader), task = concat("compiling ", shader.name);
  const Needs& needs = shader.needs;
  const wchar_t* model = needs.half_dot ? L"cs_6_4" : needs.sixteen_bit ? L"cs_6_2" : L"cs_6_0";
  // As tools/shaders/dxil.py has them. -Gis keeps to IEEE's rules, but leaves mad() fused.
  std::vector<const wchar_t*> arguments{L"-T",  model,   L"-E",   L"main",
                                        L"-HV", L"2021", L"-Gis", L"-Qstrip_reflect"};
  if (needs.sixteen_bit) arguments.push_back(L"-enable-16bit-types");
  ComPtr<DxcCompiler> compiler;
  check(dxc_factory()(kDxcClass, kDxcCompiler, compiler.GetAddressOf()), task.c_str());
  ComPtr<DxcResult> result;
  const DxcText source{text.data(), text.size(), CP_UTF8};
  check(compiler->Compile(&source, arguments.data(), static_cast<UINT32>(arguments.size()), nullptr,
                          kDxcResult, result.GetAddressOf()),
        task.c_str());
  HRESULT status = E_FAIL;
  result->GetStatus(&status);
  ComPtr<ID3DBlob> blob;
  check(FAILED(status) ? result->GetErrorBuffer(&blob) : result->GetResult(&blob), task.c_str());
  const auto* bytes = static_cast<const std::byte*>(blob->GetBufferPointer());
  if (SUCCEEDED(status)) return {bytes, bytes + blob->GetBufferSize()};
  throw Error(ErrorCode::kInternal, task, " failed: ",
              std::string_view(reinterpret_cast<const char*>(bytes), blob->GetBufferSize()));
}

}  // namespace tfdml::hal::d3d12
