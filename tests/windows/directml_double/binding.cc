// The rules of "Binding in DirectML".
#include <algorithm>

#include "objects.h"

namespace {

bool overlap(const DML_BUFFER_BINDING& x, const DML_BUFFER_BINDING& y) {
  return x.Buffer == y.Buffer && x.Offset < y.Offset + y.SizeInBytes &&
         y.Offset < x.Offset + x.SizeInBytes;
}

}  // namespace

HRESULT BindingTable::Reset(const DML_BINDING_TABLE_DESC* description) {
  return shared_->attempt([&] {
    description_ = description ? *description : DML_BINDING_TABLE_DESC{};
    compiled_ = dynamic_cast<CompiledOperator*>(description_.Dispatchable);
    initializer_ = dynamic_cast<Initializer*>(description_.Dispatchable);
    std::ranges::fill(bound_, DML_BUFFER_BINDING{});
    if (!description) return S_OK;
    demand(compiled_ || initializer_, "a binding table needs a dispatchable");
    demand(description_.CPUDescriptorHandle.ptr && description_.GPUDescriptorHandle.ptr,
           "the descriptors are in a shader-visible heap");
    demand(description_.SizeInDescriptors >= Gpu::kSlots, "the table has too few descriptors");
    return S_OK;
  });
}

void BindingTable::bind(Gpu::Slot slot, const DML_BINDING_DESC* binding, UINT64 bytes,
                        UINT alignment) {
  demand(binding && binding->Type == DML_BINDING_TYPE_BUFFER, "a buffer must be bound here");
  const auto& buffer = *static_cast<const DML_BUFFER_BINDING*>(binding->Desc);
  demand(buffer.Buffer, "the buffer is null");
  demand(buffer.Offset % alignment == 0, "a binding's offset is misaligned");
  demand(buffer.SizeInBytes >= bytes, "a binding is too small");
  const D3D12_RESOURCE_DESC resource = buffer.Buffer->GetDesc();
  demand(buffer.Offset + buffer.SizeInBytes <= resource.Width, "a binding runs past its buffer");
  demand(resource.Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS, "a buffer must allow UAVs");
  D3D12_HEAP_PROPERTIES heap = {};
  buffer.Buffer->GetHeapProperties(&heap, nullptr);
  demand(heap.Type == D3D12_HEAP_TYPE_DEFAULT, "a buffer must be in a default heap");
  bound_[slot] = buffer;
  shared_->gpu.write_descriptor(description_.CPUDescriptorHandle, slot, buffer);
}

void BindingTable::bind_tensor(Gpu::Slot slot, const DML_BINDING_DESC* binding) {
  const Operation& operation = compiled_->operation;
  bind(slot, binding, operation.tensor_bytes[slot], operation.alignments[slot]);
}

void BindingTable::BindInputs(UINT count, const DML_BINDING_DESC* bindings) {
  shared_->perform([&] {
    if (initializer_) return demand(count == 0, "an initializer takes only tensors it is to own");
    demand(compiled_ && count == 3, "every input is bound, the optional one too");
    bind_tensor(Gpu::kA, &bindings[0]);
    bind_tensor(Gpu::kB, &bindings[1]);
    if (compiled_->operation.plan.biased) return bind_tensor(Gpu::kBias, &bindings[2]);
    demand(bindings[2].Type == DML_BINDING_TYPE_NONE, "an absent tensor is bound to nothing");
    bound_[Gpu::kBias] = bound_[Gpu::kB];
    shared_->gpu.write_descriptor(description_.CPUDescriptorHandle, Gpu::kBias, bound_[Gpu::kB]);
  });
}

void BindingTable::BindOutputs(UINT count, const DML_BINDING_DESC* bindings) {
  shared_->perform([&] {
    demand((compiled_ || initializer_) && count == 1, "there is one output");
    if (compiled_) return bind_tensor(Gpu::kOut, bindings);
    bind(Gpu::kPersistent, bindings, initializer_->target->properties.PersistentResourceSize,
         DML_PERSISTENT_BUFFER_ALIGNMENT);
  });
}

void BindingTable::BindTemporaryResource(const DML_BINDING_DESC* binding) {
  shared_->perform([&] {
    demand(compiled_ || initializer_, "the table is empty");
    const auto& needs = compiled_ ? compiled_->properties : initializer_->properties;
    bind(Gpu::kTemporary, binding, needs.TemporaryResourceSize, DML_TEMPORARY_BUFFER_ALIGNMENT);
  });
}

void BindingTable::BindPersistentResource(const DML_BINDING_DESC* binding) {
  shared_->perform([&] {
    demand(compiled_, "only a compiled operator has a persistent resource");
    bind(Gpu::kPersistent, binding, compiled_->properties.PersistentResourceSize,
         DML_PERSISTENT_BUFFER_ALIGNMENT);
  });
}

void BindingTable::record(ID3D12GraphicsCommandList* list, IDMLDispatchable* dispatchable) {
  demand(dispatchable && dispatchable == description_.Dispatchable,
         "the table is for another dispatchable");
  demand(bound_[Gpu::kTemporary].Buffer && bound_[Gpu::kPersistent].Buffer,
         "the temporary and persistent resources are bound");
  if (compiled_) return execute(list);
  demand(!overlap(bound_[Gpu::kTemporary], bound_[Gpu::kPersistent]),
         "what an initializer writes overlaps no other binding");
  for (UINT unused : {Gpu::kA, Gpu::kB, Gpu::kOut, Gpu::kBias}) {
    shared_->gpu.write_descriptor(description_.CPUDescriptorHandle, unused,
                                  bound_[Gpu::kTemporary]);
  }
  shared_->gpu.initialize(list, description_.GPUDescriptorHandle, initializer_->target->operation);
  initializer_->target->initialized_in = bound_[Gpu::kPersistent];
}

void BindingTable::execute(ID3D12GraphicsCommandList* list) {
  demand(compiled_->initialized_in.Buffer, "an operator is initialised before it runs");
  demand(overlap(compiled_->initialized_in, bound_[Gpu::kPersistent]),
         "the persistent resource is the one that was initialised");
  for (UINT slot = 0; slot < Gpu::kSlots; ++slot) {
    demand(bound_[slot].Buffer, "every tensor is bound");
    for (UINT written : {Gpu::kOut, Gpu::kTemporary, Gpu::kPersistent}) {
      demand(slot == written || !overlap(bound_[slot], bound_[written]),
             "what an operator writes overlaps no other binding");
    }
  }
  if (controls.dispatches_until_removal > 0 && --controls.dispatches_until_removal == 0) {
    shared_->removal = DXGI_ERROR_DRIVER_INTERNAL_ERROR;
    return;
  }
  const Operation& operation = compiled_->operation;
  shared_->gpu.execute(list, description_.GPUDescriptorHandle, operation);
  ++(operation.plan.kind == Plan::kGemm      ? controls.matmuls
     : operation.plan.kind == Plan::kForward ? controls.convolutions
                                             : controls.transposed_convolutions);
  controls.biased += operation.plan.biased;
  controls.rectified += operation.plan.rectified;
  controls.in_half_precision += operation.half_precision;
  if (operation.elements() > controls.largest_output)
    controls.largest_output = operation.elements();
}

void CommandRecorder::RecordDispatch(ID3D12CommandList* list, IDMLDispatchable* dispatchable,
                                     IDMLBindingTable* bindings) {
  shared_->perform([&] {
    demand(list && bindings, "an argument is null");
    demand(list->GetType() == D3D12_COMMAND_LIST_TYPE_DIRECT ||
               list->GetType() == D3D12_COMMAND_LIST_TYPE_COMPUTE,
           "the list is a direct or a compute one");
    static_cast<BindingTable*>(bindings)->record(static_cast<ID3D12GraphicsCommandList*>(list),
                                                 dispatchable);
  });
}
