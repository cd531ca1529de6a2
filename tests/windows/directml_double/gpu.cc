#include "gpu.h"

#include <algorithm>
#include <cstring>

namespace {

const unsigned char kShader[] = {
#include "operator.dxil.inc"
};

enum Pass : UINT { kInitialize, kCompute, kSpoil, kWrite };

enum Habit : UINT { kErrs = 1, kSumsInFloat16 = 2, kRectifiesNan = 4 };

struct Constants {
  Pass pass;
  UINT first_thread = 0;
  UINT habits = 0;
  UINT first_word = 0;
  UINT plan_words[4] = {};
};
static_assert(sizeof(Plan) % sizeof(Constants::plan_words) == 0);

void run(ID3D12GraphicsCommandList* list, Constants constants, UINT threads) {
  constexpr UINT kMostThreads = 64 * D3D12_CS_DISPATCH_MAX_THREAD_GROUPS_PER_DIMENSION;
  for (UINT& first = constants.first_thread; first < threads; first += kMostThreads) {
    list->SetComputeRoot32BitConstants(0, sizeof constants / 4, &constants, 0);
    list->Dispatch((std::min(threads - first, kMostThreads) + 63) / 64, 1, 1);
  }
}

}  // namespace

Gpu::Gpu(ID3D12Device* device) : device_(device) {
  const D3D12_DESCRIPTOR_RANGE range = {D3D12_DESCRIPTOR_RANGE_TYPE_UAV, kSlots, 0, 0, 0};
  D3D12_ROOT_PARAMETER parameters[2] = {};
  parameters[0].ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS;
  parameters[0].Constants.Num32BitValues = sizeof(Constants) / 4;
  parameters[1].ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE;
  parameters[1].DescriptorTable = {1, &range};
  const D3D12_ROOT_SIGNATURE_DESC root = {2, parameters, 0, nullptr,
                                          D3D12_ROOT_SIGNATURE_FLAG_NONE};
  ComPtr<ID3DBlob> blob;
  demand(SUCCEEDED(D3D12SerializeRootSignature(&root, D3D_ROOT_SIGNATURE_VERSION_1, &blob, 0)) &&
             SUCCEEDED(device->CreateRootSignature(
                 0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&signature_))),
         "the device takes no root signature");
  D3D12_COMPUTE_PIPELINE_STATE_DESC pipeline = {};
  pipeline.pRootSignature = signature_.Get();
  pipeline.CS = {kShader, sizeof kShader};
  demand(SUCCEEDED(device->CreateComputePipelineState(&pipeline, IID_PPV_ARGS(&pipeline_))),
         "the device takes no DXIL");
}

void Gpu::write_descriptor(D3D12_CPU_DESCRIPTOR_HANDLE table, UINT slot,
                           const DML_BUFFER_BINDING& binding) const {
  D3D12_UNORDERED_ACCESS_VIEW_DESC view = {};
  view.Format = DXGI_FORMAT_R32_TYPELESS;
  view.ViewDimension = D3D12_UAV_DIMENSION_BUFFER;
  view.Buffer = {binding.Offset / 4, static_cast<UINT>(binding.SizeInBytes / 4), 0, 0,
                 D3D12_BUFFER_UAV_FLAG_RAW};
  table.ptr +=
      slot * device_->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
  device_->CreateUnorderedAccessView(binding.Buffer, nullptr, &view, table);
}

void Gpu::bind(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table) const {
  list->SetComputeRootSignature(signature_.Get());
  list->SetPipelineState(pipeline_.Get());
  list->SetComputeRootDescriptorTable(1, table);
}

void Gpu::initialize(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table,
                     const Operation& operation) const {
  bind(list, table);
  // Root constants may hold no array, so the plan goes a vector at a time.
  for (UINT word = 0; word < sizeof(Plan) / 4; word += 4) {
    Constants constants = {.pass = kInitialize, .first_word = word};
    std::memcpy(constants.plan_words, reinterpret_cast<const char*>(&operation.plan) + 4 * word,
                16);
    run(list, constants, 1);
  }
}

void Gpu::execute(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table,
                  const Operation& operation) const {
  bind(list, table);
  UINT habits = 0;
  if (controls.wrong_from && operation.elements() >= controls.wrong_from) habits |= kErrs;
  if (controls.sums_in_float16 && operation.half_precision) habits |= kSumsInFloat16;
  if (controls.rectifies_nan) habits |= kRectifiesNan;
  run(list, {.pass = kCompute, .habits = habits}, operation.elements());
  run(list, {.pass = kSpoil}, operation.plan.out_words);
  D3D12_RESOURCE_BARRIER barrier = {};
  barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
  list->ResourceBarrier(1, &barrier);
  run(list, {.pass = kWrite}, operation.elements());
}
