#include "primitives/sixteen_bit_trial.h"

#include <cmath>

#include "base/log.h"
#include "primitives/elementwise/map.h"
#include "primitives/movement/copy.h"
#include "primitives/trial.h"
#include "runtime/commands/plan.h"

namespace tfdml {
namespace {

// Lone stores to every other element, of values from the subnormal to the infinite.
Scratch round_trip(Device& device, const View& values) {
  Scratch halves(device, DType::kFloat16, {values.elements(), 2});
  cast(device, values, halves.select(1, 0));
  map(device, "AddV2", {halves.select(1, 0), halves.select(1, 0)}, halves.select(1, 1));
  return converted(device, halves, DType::kFloat32);
}

}  // namespace

void try_sixteen_bit_types(Device& device) {
  if (!device.features().sixteen_bit) return;
  std::vector<float> given{NAN};
  for (int power = -26; power <= 16; ++power) given.push_back(std::ldexp(power % 2 + 0.3f, power));
  Scratch values(device, DType::kFloat32, {std::ssize(given)});
  device.memory.upload(values.address, given.data(), values.bytes());
  device.sixteen_bit_rejected = true;
  Scratch expected = round_trip(device, values);
  device.sixteen_bit_rejected = false;
  bool passes = false;
  try {
    passes = agree(device, round_trip(device, values), expected, 0);
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error&) {
    // The driver does not compile them.
  }
  if (passes) return;
  device.sixteen_bit_rejected = true;
  ++Plan::epoch;
  warn_once(concat("the 16-bit types of ", device.adapter().name,
                   " are not used, as they got a trial wrong. A newer driver may mend it"));
}

}  // namespace tfdml
