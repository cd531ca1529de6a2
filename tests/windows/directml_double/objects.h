// The COM objects that a device makes.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <memory>

#include "gpu.h"

// Each interface's id, and those of its bases, since mingw cannot read them from the header.
using Ids = std::initializer_list<const wchar_t*>;
inline constexpr const wchar_t* kObjectId = L"{c8263aac-9e0c-4a2d-9b8e-007521a3317c}";
inline constexpr const wchar_t* kChildId = L"{27e83142-8165-49e3-974e-2fd66e4cb69d}";

inline bool is_among(REFIID id, Ids ids) {
  for (const wchar_t* text : ids) {
    IID known;
    if (SUCCEEDED(IIDFromString(text, &known)) && id == known) return true;
  }
  return false;
}

// What a device and its children share.
struct Shared {
  explicit Shared(ID3D12Device* device) : gpu(device) {}

  // Runs a method. Misuse fails one that returns a code, and removes the device in any other.
  template <class Action>
  HRESULT attempt(Action action, bool misuse_removes = false) {
    if (FAILED(removal)) return DXGI_ERROR_DEVICE_REMOVED;
    try {
      return action();
    } catch (const Misuse& misuse) {
      ++controls.misuses;
      std::fprintf(stderr, "DirectML double: %s\n", misuse.what());
      if (misuse_removes) removal = DXGI_ERROR_INVALID_CALL;
      return E_INVALIDARG;
    }
  }
  template <class Action>
  void perform(Action action) {
    attempt([&] { return action(), S_OK; }, true);
  }

  Gpu gpu;
  std::atomic<HRESULT> removal = S_OK;
};

template <class Interface>
class Object : public Interface {
 public:
  explicit Object(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}
  virtual ~Object() = default;
  virtual bool implements(REFIID id) const = 0;

  HRESULT QueryInterface(REFIID id, void** result) override {
    const bool known = id == __uuidof(IUnknown) || is_among(id, {kObjectId}) || implements(id);
    *result = known ? this : nullptr;
    if (known) AddRef();
    return known ? S_OK : E_NOINTERFACE;
  }
  ULONG AddRef() override { return ++references_; }
  ULONG Release() override {
    const ULONG left = --references_;
    if (left == 0) delete this;
    return left;
  }
  HRESULT GetPrivateData(REFGUID, UINT*, void*) override { return E_NOTIMPL; }
  HRESULT SetPrivateData(REFGUID, UINT, const void*) override { return E_NOTIMPL; }
  HRESULT SetPrivateDataInterface(REFGUID, IUnknown*) override { return E_NOTIMPL; }
  HRESULT SetName(PCWSTR) override { return S_OK; }

  // Gives a new object to the caller.
  HRESULT hand_over(REFIID id, void** result) {
    const HRESULT status = QueryInterface(id, result);
    Release();
    demand(SUCCEEDED(status), "the object has no such interface");
    return status;
  }

 protected:
  std::shared_ptr<Shared> shared_;

 private:
  std::atomic<ULONG> references_ = 1;
};

template <class Interface>
struct Child : Object<Interface> {
  using Object<Interface>::Object;
  HRESULT GetDevice(REFIID, void**) override { return E_NOTIMPL; }
};

template <class Interface>
struct Dispatchable : Child<Interface> {
  using Child<Interface>::Child;
#ifdef __MINGW32__
  DML_BINDING_PROPERTIES* GetBindingProperties(DML_BINDING_PROPERTIES* result) override {
    return &(*result = properties);
  }
#else
  DML_BINDING_PROPERTIES GetBindingProperties() noexcept override { return properties; }
#endif
  DML_BINDING_PROPERTIES properties = {};
};

struct Operator final : Child<IDMLOperator> {
  Operator(std::shared_ptr<Shared> shared, const Operation& parsed)
      : Child(std::move(shared)), operation(parsed) {}
  bool implements(REFIID id) const override {
    return is_among(id, {kChildId, L"{26caae7a-3081-4633-9581-226fbe57695d}"});
  }
  const Operation operation;
};

struct CompiledOperator final : Dispatchable<IDMLCompiledOperator> {
  CompiledOperator(std::shared_ptr<Shared> shared, const Operation& parsed)
      : Dispatchable(std::move(shared)), operation(parsed) {
    properties = {Gpu::kSlots, UINT64{4} * operation.elements(), 256};
    ++controls.compilations;
    ++controls.live_operators;
  }
  ~CompiledOperator() override { --controls.live_operators; }
  bool implements(REFIID id) const override {
    return is_among(id, {kChildId, L"{6b15e56a-bf5c-4902-92d8-da3a650afea4}"});
  }
  const Operation operation;
  DML_BUFFER_BINDING initialized_in = {};
};

struct Initializer final : Dispatchable<IDMLOperatorInitializer> {
  Initializer(std::shared_ptr<Shared> shared, CompiledOperator* compiled)
      : Dispatchable(std::move(shared)), target(compiled) {
    properties = {Gpu::kSlots, 512, 0};
  }
  bool implements(REFIID id) const override {
    return is_among(id, {kChildId, L"{427c1113-435c-469c-8676-4d5dd072f813}"});
  }
  HRESULT Reset(UINT, IDMLCompiledOperator* const*) override { return E_NOTIMPL; }
  ComPtr<CompiledOperator> target;
};

class BindingTable final : public Child<IDMLBindingTable> {
 public:
  using Child::Child;
  bool implements(REFIID id) const override {
    return is_among(id, {kChildId, L"{29c687dc-de74-4e3b-ab00-1168f2fc3cfc}"});
  }
  void BindInputs(UINT count, const DML_BINDING_DESC* bindings) override;
  void BindOutputs(UINT count, const DML_BINDING_DESC* bindings) override;
  void BindTemporaryResource(const DML_BINDING_DESC* binding) override;
  void BindPersistentResource(const DML_BINDING_DESC* binding) override;
  HRESULT Reset(const DML_BINDING_TABLE_DESC* description) override;

  void record(ID3D12GraphicsCommandList* list, IDMLDispatchable* dispatchable);

 private:
  void bind(Gpu::Slot slot, const DML_BINDING_DESC* binding, UINT64 bytes, UINT alignment);
  void bind_tensor(Gpu::Slot slot, const DML_BINDING_DESC* binding);
  void execute(ID3D12GraphicsCommandList* list);

  DML_BINDING_TABLE_DESC description_ = {};
  CompiledOperator* compiled_ = nullptr;  // At most one of these two is set.
  Initializer* initializer_ = nullptr;
  DML_BUFFER_BINDING bound_[Gpu::kSlots] = {};
};

struct CommandRecorder final : Child<IDMLCommandRecorder> {
  using Child::Child;
  bool implements(REFIID id) const override {
    return is_among(id, {kChildId, L"{e6857a76-2e3e-4fdd-bff4-5d2ba10fb453}"});
  }
  void RecordDispatch(ID3D12CommandList* list, IDMLDispatchable* dispatchable,
                      IDMLBindingTable* bindings) override;
};
