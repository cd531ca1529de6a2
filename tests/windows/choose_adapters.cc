// Each argument is an adapter as Windows lists it: "name,luid,vendor,device,MiB,trait trait...".
// Prints what the plugin makes of them, a line each: "luid,kind,bytes,why it is unusable".
#include <iostream>
#include <sstream>

#include "hal/d3d12/adapter_choice.h"

using tfdml::hal::d3d12::ListedAdapter;

static ListedAdapter parse(const std::string& text) {
  std::istringstream fields(text);
  auto next = [&] {
    std::string field;
    std::getline(fields, field, ',');
    return field;
  };
  ListedAdapter adapter = {next()};
  adapter.luid = std::stoull(next());
  adapter.vendor_id = std::stoul(next());
  adapter.device_id = std::stoul(next());
  adapter.dedicated_bytes = std::stoull(next()) << 20;
  adapter.shared_bytes = uint64_t{8} << 30;
  for (std::string trait; fields >> trait;) {
    adapter.software |= trait == "software";
    adapter.indirect_display |= trait == "indirect";
    adapter.unified_memory |= trait == "unified";
    adapter.shader_model_6 &= trait != "old";
    adapter.int64 &= trait != "narrow";
    if (trait == "driverless") adapter.failure = "unsupported";
  }
  return adapter;
}

int main(int count, char** arguments) {
  std::vector<ListedAdapter> listed;
  for (int i = 1; i < count; ++i) listed.push_back(parse(arguments[i]));
  constexpr const char* kKinds[] = {"discrete", "integrated", "software"};
  for (const auto& adapter : tfdml::hal::d3d12::choose_adapters(listed)) {
    std::cout << adapter.handle << ',' << kKinds[static_cast<int>(adapter.kind)] << ','
              << adapter.memory_bytes << ',' << adapter.unusable << '\n';
  }
}
