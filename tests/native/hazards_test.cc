#include "runtime/commands/hazards.h"

#include <doctest/doctest.h>

#include <bitset>
#include <vector>

#include "random.h"

namespace tfdml {
namespace {

TEST_CASE("a barrier comes exactly where a byte is shared and either side writes it") {
  constexpr size_t kBytes = 512;
  using Bytes = std::bitset<kBytes>;
  Random random(1);
  Hazards hazards;
  Bytes read, written;
  int barriers = 0;
  for (int command = 0; command < 20000; ++command) {
    std::vector<Access> accesses(1 + random.below(3));
    Bytes reads, writes;
    for (Access& access : accesses) {
      Address begin = random.below(kBytes);
      Address end = std::min<Address>(kBytes, begin + random.magnitude(40));
      access = {{begin, end}, random.one_in(4)};
      for (Address byte = begin; byte < end; ++byte) (access.writes ? writes : reads).set(byte);
    }
    bool needed = ((reads | writes) & written).any() || (writes & read).any();
    REQUIRE(hazards.needs_barrier(accesses) == needed);
    barriers += needed;
    read = needed ? reads : read | reads;
    written = needed ? writes : written | writes;
  }
  CHECK(barriers > 1000);
  CHECK(barriers < 10000);
}

}  // namespace
}  // namespace tfdml
