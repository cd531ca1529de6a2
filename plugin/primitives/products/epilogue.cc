#include "primitives/products/epilogue.h"

#include "primitives/elementwise/map.h"

namespace tfdml {

void Epilogue::apply(Device& device, const View& result) const {
  if (bias) map(device, "Epilogue", {result, *bias}, result, {{floor, ceiling}});
}

}  // namespace tfdml
