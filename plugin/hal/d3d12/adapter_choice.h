// Which of the adapters that the system lists are GPUs to compute on. Calls nothing of the system.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hal/device.h"

namespace tfdml::hal::d3d12 {

struct ListedAdapter {
  std::string name;
  std::string driver = {};
  uint64_t luid = 0;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint64_t dedicated_bytes = 0;
  uint64_t shared_bytes = 0;
  bool software = false;
  bool indirect_display = false;
  bool integrated = false;
};

// WSL's kernel clears the flag of an indirect display. But the order of high performance puts one
// after the software adapter, and so after the GPU that it copies.
bool ranks_as_a_mirror(const ListedAdapter& adapter, std::span<const ListedAdapter> earlier);

// Each adapter once, fastest first, with a reason on those that must not be used. Adapters that
// seem equally fast keep the order of `listed`.
std::vector<Adapter> choose_adapters(std::vector<ListedAdapter> listed);

// What only a device that has been made on the adapter can tell.
struct Examination {
  std::string failure = {};  // Why it gave no Direct3D 12 device, if it gave none.
  bool shader_model_6 = true;
  Features features = {.int64 = true};  // All but the vendor, and whether it is software.
};

// Its place among the adapters stays, whatever was found.
Adapter examined_adapter(ListedAdapter listed, const Examination& found);

}  // namespace tfdml::hal::d3d12
