#pragma once

#include "tf/abi/c_api.h"
#include "tf/abi/registry.h"
#include "tf/messages/attributes.h"

namespace tfdml {

// For TensorFlow 2.10, which cannot hand over a node's definition: asks for each attribute by type.
Attributes read_typed_attributes(const OpDefinition& op, TF_OpKernelConstruction* construction);

}  // namespace tfdml
