// The part of TensorFlow's C API that the plugin calls. It is declared here and found at run time,
// so that one binary builds without TensorFlow and loads into any version of it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/error.h"
#include "primitives/view.h"

struct TF_Status;
struct TF_Tensor;
struct TF_KernelBuilder;
struct TF_OpKernelConstruction;
struct TF_OpKernelContext;
struct TF_VariableInputLockHolder;
struct TFE_Context;
struct TFE_ContextOptions;
struct TFE_Op;
struct TFE_TensorHandle;

struct TF_Buffer {
  const void* data;
  size_t length;
  void (*release)(void* data, size_t length);
};

struct TF_StringView {
  const char* data;
  size_t length;
};

namespace tfdml::api {

// Null if no library of TensorFlow's in this process exports it.
void* find(const char* name);

template <class Signature>
class Function;

template <class Result, class... Arguments>
class Function<Result(Arguments...)> {
 public:
  constexpr explicit Function(const char* name) : name_(name) {}

  bool exists() const {
    if (!address_.load(std::memory_order_relaxed)) address_ = find(name_);
    return address_.load(std::memory_order_relaxed);
  }
  Result operator()(Arguments... arguments) const {
    if (!exists()) throw Error(ErrorCode::kUnimplemented, "this TensorFlow lacks ", name_);
    return reinterpret_cast<Result (*)(Arguments...)>(address_.load())(arguments...);
  }

 private:
  const char* name_;
  mutable std::atomic<void*> address_ = nullptr;
};

#define TFDML_IMPORT(name, ...) \
  inline constinit Function<__VA_ARGS__> name { #name }

using Builder = TF_KernelBuilder*;
using Construction = TF_OpKernelConstruction*;
using Call = TF_OpKernelContext*;
using Text = const char*;
using Sizes = const int64_t*;
using CopyTensor = void (*)(Call, TF_Tensor* from, TF_Tensor* to);

TFDML_IMPORT(TF_Version, Text());
TFDML_IMPORT(TF_NewStatus, TF_Status*());
TFDML_IMPORT(TF_DeleteStatus, void(TF_Status*));
TFDML_IMPORT(TF_SetStatus, void(TF_Status*, int, Text));
TFDML_IMPORT(TF_GetCode, int(const TF_Status*));
TFDML_IMPORT(TF_Message, Text(const TF_Status*));
TFDML_IMPORT(TF_DeleteBuffer, void(TF_Buffer*));
TFDML_IMPORT(TF_GetAllOpList, TF_Buffer*());
TFDML_IMPORT(TF_GetAllRegisteredKernels, TF_Buffer*(TF_Status*));
TFDML_IMPORT(TF_GetRegisteredKernelsForOp, TF_Buffer*(Text, TF_Status*));

TFDML_IMPORT(TF_NewTensor,
             TF_Tensor*(DType, Sizes, int, void*, size_t, void (*)(void*, size_t, void*), void*));
TFDML_IMPORT(TF_AllocateTensor, TF_Tensor*(DType, Sizes, int, size_t));
TFDML_IMPORT(TF_DeleteTensor, void(TF_Tensor*));
TFDML_IMPORT(TF_TensorType, DType(const TF_Tensor*));
TFDML_IMPORT(TF_NumDims, int(const TF_Tensor*));
TFDML_IMPORT(TF_Dim, int64_t(const TF_Tensor*, int));
TFDML_IMPORT(TF_TensorData, void*(const TF_Tensor*));
TFDML_IMPORT(TF_TensorByteSize, size_t(const TF_Tensor*));
TFDML_IMPORT(TF_TensorBitcastFrom,
             void(const TF_Tensor*, DType, TF_Tensor*, Sizes, int, TF_Status*));

TFDML_IMPORT(TF_NewKernelBuilder,
             Builder(Text, Text, void* (*)(Construction), void (*)(void*, Call), void (*)(void*)));
TFDML_IMPORT(TF_KernelBuilder_TypeConstraint, void(Builder, Text, DType, TF_Status*));
TFDML_IMPORT(TF_KernelBuilder_HostMemory, void(Builder, Text));
TFDML_IMPORT(TF_KernelBuilder_Priority, void(Builder, int32_t));
TFDML_IMPORT(TF_RegisterKernelBuilder, void(Text, Builder, TF_Status*));

TFDML_IMPORT(TF_OpKernelConstruction_GetNodeDef, TF_Buffer*(Construction, TF_Status*));
TFDML_IMPORT(TF_OpKernelConstruction_GetName, TF_StringView(Construction));
TFDML_IMPORT(TF_OpKernelConstruction_Failure, void(Construction, TF_Status*));

TFDML_IMPORT(TF_GetStream, void*(Call, TF_Status*));
TFDML_IMPORT(TF_GetStepId, int64_t(Call));
TFDML_IMPORT(TF_NumInputs, int(Call));
TFDML_IMPORT(TF_NumOutputs, int(Call));
TFDML_IMPORT(TF_GetInput, void(Call, int, TF_Tensor**, TF_Status*));
TFDML_IMPORT(TF_ExpectedOutputDataType, DType(Call, int));
TFDML_IMPORT(TF_SetOutput, void(Call, int, const TF_Tensor*, TF_Status*));
TFDML_IMPORT(TF_ForwardInputOrAllocateOutput,
             TF_Tensor*(Call, const int*, int, int, Sizes, int, int*, TF_Status*));
TFDML_IMPORT(TF_AllocateTemp, TF_Tensor*(Call, DType, Sizes, int, void*, TF_Status*));
TFDML_IMPORT(TF_OpKernelContext_Failure, void(Call, TF_Status*));

TFDML_IMPORT(TF_AssignVariable, void(Call, int, int, bool, CopyTensor, TF_Status*));
TFDML_IMPORT(TF_MaybeLockVariableInputMutexesInOrder,
             void(Call, bool, bool, const int*, size_t, CopyTensor, TF_VariableInputLockHolder**,
                  TF_Status*));
TFDML_IMPORT(TF_GetInputTensorFromVariable,
             void(Call, int, bool, bool, bool, CopyTensor, TF_Tensor**, TF_Status*));
TFDML_IMPORT(TF_ReleaseVariableInputLockHolder, void(TF_VariableInputLockHolder*));

TFDML_IMPORT(TFE_NewContextOptions, TFE_ContextOptions*());
TFDML_IMPORT(TFE_ContextOptionsSetConfig,
             void(TFE_ContextOptions*, const void*, size_t, TF_Status*));
TFDML_IMPORT(TFE_DeleteContextOptions, void(TFE_ContextOptions*));
TFDML_IMPORT(TFE_NewContext, TFE_Context*(const TFE_ContextOptions*, TF_Status*));
TFDML_IMPORT(TFE_NewOp, TFE_Op*(TFE_Context*, Text, TF_Status*));
TFDML_IMPORT(TFE_DeleteOp, void(TFE_Op*));
TFDML_IMPORT(TFE_OpSetDevice, void(TFE_Op*, Text, TF_Status*));
TFDML_IMPORT(TFE_OpSetAttrValueProto, void(const TFE_Op*, Text, const void*, size_t, TF_Status*));
TFDML_IMPORT(TFE_OpAddInput, void(TFE_Op*, TFE_TensorHandle*, TF_Status*));
TFDML_IMPORT(TFE_Execute, void(TFE_Op*, TFE_TensorHandle**, int*, TF_Status*));
TFDML_IMPORT(TFE_NewTensorHandle, TFE_TensorHandle*(const TF_Tensor*, TF_Status*));
TFDML_IMPORT(TFE_TensorHandleResolve, TF_Tensor*(TFE_TensorHandle*, TF_Status*));
TFDML_IMPORT(TFE_DeleteTensorHandle, void(TFE_TensorHandle*));

}  // namespace tfdml::api
