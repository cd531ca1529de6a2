// tfdml-play RECORDING [SETTING=VALUE ...] answers each line of its input with one of JSON.
//
//   adapter      Describes GPU:0
//   check FILE   Plays the recording, and writes the bytes of its results there
//   warm         Plays it until the tuner has finished
//   time         Plays it once
//   trace        Plays it once, and gives the time of each dispatch
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/json.h"
#include "player.h"
#include "primitives/products/matrix_units.h"
#include "runtime/commands/trace.h"
#include "runtime/platform.h"
#include "runtime/stats.h"

namespace tfdml::benchmarks {
namespace {

constexpr int kMostWarmingSteps = 40;

Json timed(Device& device, Player& player) {
  player.reset();
  device.commands.synchronize();
  uint64_t dispatches = stats().dispatches, bytes = stats().bound_bytes;
  double busy = device.commands.busy_seconds();
  auto start = std::chrono::steady_clock::now();
  player.play();
  device.commands.synchronize();
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return Json::object({{"seconds", elapsed.count()},
                       {"busy_seconds", device.commands.busy_seconds() - busy},
                       {"dispatches", stats().dispatches - dispatches},
                       {"bound_bytes", stats().bound_bytes - bytes}});
}

Json warm(Device& device, Player& player) {
  timed(device, player);  // What comes only once is never tuned.
  int steps = 1;
  for (uint64_t trials = ~0ull; trials != stats().tuning_trials && steps < kMostWarmingSteps;
       ++steps) {
    trials = stats().tuning_trials;
    timed(device, player);
  }
  return Json::object({{"steps", steps}});
}

Json traced(Device& device, Player& player) {
  player.reset();
  device.commands.synchronize();
  trace::start();
  player.play();
  device.commands.synchronize();
  std::vector<Json> commands;
  for (const trace::Command& each : trace::stop()) {
    if (each.shader.empty()) continue;
    commands.push_back(
        Json::object({{"shader", each.shader},
                      {"op", each.call ? each.call->op : ""},
                      {"seconds", static_cast<double>(each.ended - each.began) * 1e-9}}));
  }
  return Json::object({{"dispatches", Json::array(commands)}});
}

Json checked(Player& player, const std::string& path) {
  player.reset();
  std::ofstream(path, std::ios::binary) << player.play();
  return Json::object({{"matrix_dispatches", stats().matrix_dispatches.load()}});
}

Json described(Device& device) {
  const hal::Adapter& adapter = device.adapter();
  std::vector<Json> dtypes;
  MatrixUnitReport units = report_matrix_units(device);
  for (DType dtype : units.dtypes) dtypes.emplace_back(name_of(dtype));
  return Json::object({{"name", adapter.name},
                       {"backend", adapter.backend},
                       {"driver", adapter.driver},
                       {"memory_bytes", adapter.memory_bytes},
                       {"is_software", adapter.features.software},
                       {"float64", adapter.features.float64},
                       {"matrix_units", units.state},
                       {"matrix_dtypes", Json::array(dtypes)}});
}

void serve(const char* path) {
  if (Platform::get().device_count() == 0) {
    throw Error(ErrorCode::kFailedPrecondition, "there is no GPU: ", Platform::get().problem());
  }
  Device& device = Platform::get().device(0);
  std::ostringstream file;
  if (!(file << std::ifstream(path, std::ios::binary).rdbuf())) {
    throw Error(ErrorCode::kInvalidArgument, path, " cannot be read");
  }
  Player player(device, file.str());
  for (std::string request; std::getline(std::cin, request);) {
    Json answer = request == "warm"      ? warm(device, player)
                  : request == "time"    ? timed(device, player)
                  : request == "trace"   ? traced(device, player)
                  : request == "adapter" ? described(device)
                  : request.starts_with("check ")
                      ? checked(player, request.substr(6))
                      : throw Error(ErrorCode::kInvalidArgument, "there is no request ", request);
    std::cout << answer.text() << std::endl;
  }
}

}  // namespace
}  // namespace tfdml::benchmarks

int main(int count, char** arguments) {
  if (count < 2) {
    std::cerr << "usage: tfdml-play RECORDING [SETTING=VALUE ...]\n";
    return 2;
  }
  try {
    for (std::string setting : std::span(arguments + 2, count - 2)) {
      size_t equals = setting.find('=');
      tfdml::override_setting(setting.substr(0, equals), setting.substr(equals + 1));
    }
    tfdml::benchmarks::serve(arguments[1]);
    tfdml::Platform::close();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << std::endl;
    return 1;
  }
}
