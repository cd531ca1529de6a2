#include "tf/device/determinism.h"

#include "runtime/tuner.h"
#include "tf/abi/c_api.h"

namespace tfdml {

// The C API does not tell, so this asks the C++ function, under each name that it has had. Were it
// to be renamed again, there would be no tuning.
void follow_op_determinism() {
  set_determinism_probe([] { return true; });
  for (const char* name :
       {"_ZN3tsl21OpDeterminismRequiredEv", "_ZN10tensorflow21OpDeterminismRequiredEv",
        "?OpDeterminismRequired@tsl@@YA_NXZ", "?OpDeterminismRequired@tensorflow@@YA_NXZ"}) {
    if (void* found = api::find(name)) set_determinism_probe(reinterpret_cast<bool (*)()>(found));
  }
}

}  // namespace tfdml
