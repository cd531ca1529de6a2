#include "hal/source.h"

#include <algorithm>

#include "base/error.h"

namespace tfdml::hal {

const Function& library_function(std::string_view name) {
  auto all = library_functions();
  auto found = std::ranges::lower_bound(
      all, name, {}, [](const Function& each) { return std::string_view(each.name); });
  if (found == all.end() || found->name != name) {
    throw Error(ErrorCode::kInternal, "the shaders have no function called ", name);
  }
  return *found;
}

}  // namespace tfdml::hal
