// The field numbers of TensorFlow's protocol buffers, under the names of its .proto files.
#pragma once

#include <cstdint>

namespace tfdml::schema {

// clang-format off
struct MapEntry { enum : uint32_t { kKey = 1, kValue }; };

struct GraphDef { enum : uint32_t { kNode = 1, kVersions = 4 }; };
struct VersionDef { enum : uint32_t { kProducer = 1 }; };
struct NodeDef { enum : uint32_t { kName = 1, kOp, kInput, kDevice, kAttr }; };
// The list in an AttrValue numbers its items in the same way, but for functions.
struct AttrValue {
  enum : uint32_t {
    kList = 1, kText, kInteger, kReal, kFlag, kType, kShape, kTensor, kFunctionInList, kFunction
  };
};
struct TensorShapeProto { enum : uint32_t { kDim = 2, kUnknownRank, kSizeInDim = 1 }; };
struct TensorProto {
  enum : uint32_t {
    kDtype = 1, kShape, kContent = 4, kFloats, kDoubles, kInts, kInt64s = 10, kBools,
    kHalves = 13, kUint32s = 16
  };
};
struct TensorProperties { enum : uint32_t { kDtype = 1, kShape }; };

struct OpList { enum : uint32_t { kOp = 1 }; };
struct OpDef {
  enum : uint32_t { kName = 1, kInputArg, kOutputArg, kAttr, kDeprecation = 8, kIsStateful = 17 };
};
struct ArgDef {
  enum : uint32_t { kName = 1, kType = 3, kTypeAttr, kNumberAttr, kTypeListAttr, kIsRef = 16 };
};
struct AttrDef { enum : uint32_t { kName = 1, kType }; };
struct OpDeprecation { enum : uint32_t { kVersion = 1 }; };

struct KernelList { enum : uint32_t { kKernel = 1 }; };
struct KernelDef {
  enum : uint32_t { kOp = 1, kDeviceType, kConstraint, kHostMemoryArg, kLabel, kPriority };
};
struct AttrConstraint { enum : uint32_t { kName = 1, kAllowedValues }; };

struct ConfigProto {
  enum : uint32_t { kDeviceCount = 1, kIntraOpThreads, kInterOpThreads = 5, kGpuOptions };
};
struct GpuOptions { enum : uint32_t { kVisibleDeviceList = 5 }; };
// clang-format on

}  // namespace tfdml::schema
