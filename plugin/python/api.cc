// What the Python package calls, through ctypes. None of it needs TensorFlow to be loaded.
#include <cmath>
#include <string_view>

#include "base/json.h"
#include "base/log.h"
#include "primitives/peaks/peaks.h"
#include "primitives/products/matrix_units.h"
#include "primitives/sixteen_bit_trial.h"
#include "runtime/platform.h"
#include "runtime/settings.h"
#include "runtime/stats.h"
#include "runtime/vendor.h"
#include "tf/abi/handles.h"
#include "tf/abi/versions.h"
#include "tf/device/float64.h"
#include "tf/device/plugin.h"
#include "tf/kernel/op_list.h"
#include "tf/layouts/layout.h"
#include "tf/layouts/raw_variables.h"
#include "tf/recording/recorder.h"

namespace tfdml {
namespace {

Json state() {
  const PluginState& plugin = plugin_state();
  return Json::object({{"loaded", plugin.loads > 0},
                       {"registered", plugin.is_accepted},
                       {"devices", plugin.devices()},
                       {"left_to_cuda", plugin.left_to_cuda},
                       {"problem", plugin.problem()}});
}

Json describe(const hal::Features& features) {
  std::vector<Json> shapes;
  for (const hal::MatrixShape& shape : features.matrix_shapes) {
    shapes.push_back(concat(shape.rows, 'x', shape.columns, 'x', shape.depth,
                            shape.bfloat16 ? " bfloat16" : " float16"));
  }
  return Json::object({{"sixteen_bit", features.sixteen_bit},
                       {"float64", features.float64},
                       {"int64", features.int64},
                       {"subgroups", features.subgroups},
                       {"min_subgroup_size", features.min_subgroup_size},
                       {"max_subgroup_size", features.max_subgroup_size},
                       {"groupshared_bytes", features.groupshared_bytes},
                       {"unified_memory", features.unified_memory},
                       {"matrix_shapes", Json::array(shapes)}});
}

Json adapters() {
  constexpr const char* kKinds[] = {"discrete", "integrated", "software"};
  std::vector<Json> list;
  for (const ListedAdapter& each : Platform::get().adapters()) {
    list.push_back(Json::object({{"index", each.index < 0 ? Json() : Json(each.index)},
                                 {"device", each.device < 0 ? Json() : Json(each.device)},
                                 {"name", each.name},
                                 {"backend", each.backend},
                                 {"driver", each.driver},
                                 {"kind", kKinds[static_cast<int>(each.kind)]},
                                 {"vendor_id", each.vendor_id},
                                 {"device_id", each.device_id},
                                 {"memory_bytes", each.memory_bytes},
                                 {"features", describe(each.features)},
                                 {"hidden", each.hidden}}));
  }
  return Json::array(list);
}

Json counters() {
  Json::Members fallbacks;
  for (const auto& [op, count] : stats().fallbacks()) fallbacks.emplace_back(op, count);
  return Json::object({{"dispatches", stats().dispatches.load()},
                       {"directml_dispatches", stats().directml_dispatches.load()},
                       {"matrix_dispatches", stats().matrix_dispatches.load()},
                       {"pipelines", stats().pipelines.load()},
                       {"barriers", stats().barriers.load()},
                       {"submissions", stats().submissions.load()},
                       {"readbacks", stats().readbacks.load()},
                       {"readback_bytes", stats().readback_bytes.load()},
                       {"uploads", stats().uploads.load()},
                       {"upload_bytes", stats().upload_bytes.load()},
                       {"shape_fallbacks", stats().shape_fallbacks.load()},
                       {"fallbacks", Json::object(fallbacks)}});
}

Json memory_of(int ordinal) {
  MemoryInfo info = Platform::get().device(ordinal).memory.info();
  return Json::object({{"device", ordinal},
                       {"in_use", info.in_use},
                       {"peak", info.peak},
                       {"reserved", info.reserved},
                       {"budget", info.budget}});
}

Json memory() {
  std::vector<Json> list;
  for (int ordinal = 0; ordinal < Platform::get().device_count(); ++ordinal) {
    list.push_back(memory_of(ordinal));
  }
  return Json::array(list);
}

// Loads it on each device that could have it.
Json directml() {
  std::vector<Json> list;
  for (int ordinal = 0; ordinal < Platform::get().device_count(); ++ordinal) {
    if (!Platform::get().adapter(ordinal).features.vendor_library) continue;
    Device& device = Platform::get().device(ordinal);
    hal::VendorLibrary* library = device.vendor().library();
    list.push_back(Json::object({{"device", ordinal},
                                 {"version", library ? library->version() : ""},
                                 {"state", device.vendor().state()}}));
  }
  return Json::array(list);
}

Json matrix_units() {
  std::vector<Json> list;
  for (int ordinal = 0; ordinal < Platform::get().device_count(); ++ordinal) {
    Device& device = Platform::get().device(ordinal);
    MatrixUnitReport report = report_matrix_units(device);
    std::vector<Json> dtypes;
    for (DType dtype : report.dtypes) dtypes.emplace_back(name_of(dtype));
    list.push_back(Json::object({{"device", ordinal},
                                 {"present", !device.adapter().features.matrix_shapes.empty()},
                                 {"in_use", !dtypes.empty()},
                                 {"dtypes", Json::array(dtypes)},
                                 {"state", report.state}}));
  }
  return Json::array(list);
}

Json settings_in_force() {
  constexpr const char* kMatrixUnits[] = {"auto", "0", "1"};
  constexpr const char* kPolicies[] = {"allow", "warn", "error"};
  const Settings& now = settings();
  return Json::object(
      {{"DML_VISIBLE_DEVICES", environment(Visibility::kOwnVariable)},
       {"TF_DIRECTML_ALLOW_SOFTWARE", now.allow_software},
       {"TF_DIRECTML_BACKEND", now.backend},
       {"TF_DIRECTML_MEMORY_LIMIT_MB", now.memory_limit_bytes >> 20},
       {"TF_DIRECTML_SUBMIT_BUDGET_MS", now.submit_budget_ms.load()},
       {"TF_DIRECTML_DEBUG", now.debug},
       {"TF_DIRECTML_FUSION", now.fusion.load()},
       {"TF_DIRECTML_MATRIX_UNITS", kMatrixUnits[static_cast<int>(now.matrix_units.load())]},
       {"TF_DIRECTML_FALLBACK", kPolicies[static_cast<int>(now.fallback)]}});
}

// Takes a second or so.
Json peaks() {
  Device& device = Platform::get().device(0);
  return Json::object(
      {{"GFLOPS", peak_gflops(device)}, {"GB/s", peak_gigabytes_per_second(device)}});
}

Json answer(std::string_view topic) {
  if (topic.starts_with("memory ")) return memory_of(std::stoi(std::string(topic.substr(7))));
  if (topic == "state") return state();
  if (topic == "adapters") return adapters();
  if (topic == "stats") return counters();
  if (topic == "bound_bytes") return stats().bound_bytes.load();
  if (topic == "memory") return memory();
  if (topic == "directml") return directml();
  if (topic == "matrix_units") return matrix_units();
  if (topic == "fusion") return static_cast<bool>(settings().fusion);
  if (topic == "float64_belongs_on_cpu") return float64_belongs_on_cpu();
  if (topic == "has_variable_api") return has_variable_api();
  if (topic == "finds_variables_by_name") {
    return has_variable_api() || layouts::finds_variables_by_name();
  }
  if (topic == "generated_kernels") return Platform::get().device(0).pipelines.generated_count();
  if (topic == "passes_sixteen_bit_trial") {
    try_sixteen_bit_types(Platform::get().device(0));
    return Platform::get().device(0).features().sixteen_bit;
  }
  if (topic == "defects") return defect_count();
  if (topic == "peaks") return peaks();
  if (topic == "settings") return settings_in_force();
  throw Error(ErrorCode::kInvalidArgument, "there is no topic ", topic);
}

template <class Action>
void warn_on_failure(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    warn_once(error.what());
  }
}

// Valid until the thread's next reply.
const char* reply(std::string answer) {
  // A plain pointer, as mingw runs the destructors of thread-locals after freeing them.
  thread_local std::string* text = nullptr;
  if (!text) text = new std::string;
  return (*text = std::move(answer)).c_str();
}

}  // namespace

// JSON.
TFDML_EXPORT const char* tfdml_query(const char* topic) {
  try {
    return reply(topic == std::string_view("ops") ? op_list() : answer(topic).text());
  } catch (const std::exception& error) {
    return reply(Json::object({{"error", error.what()}}).text());
  }
}

// For compat/for_tensorflow/submission.py.
TFDML_EXPORT void tfdml_submit() {
  try {
    for (Device* device : Platform::get().open_devices()) device->commands.submit();
  } catch (const std::exception&) {
    // The device is lost, which its next use raises.
  }
}

TFDML_EXPORT void tfdml_empty_cache() {
  warn_on_failure([] {
    for (Device* device : Platform::get().open_devices()) device->memory.empty_cache();
  });
}

TFDML_EXPORT void tfdml_limit_memory(int ordinal, double bytes) {
  warn_on_failure([&] {
    Platform::get().device(ordinal).memory.limit(
        static_cast<uint64_t>(bytes < 1e18 ? std::ceil(bytes) : 0));
  });
}

TFDML_EXPORT void tfdml_reset_peak(int ordinal) {
  warn_on_failure([&] { Platform::get().device(ordinal).memory.reset_peak(); });
}

// For benchmarks/field.
TFDML_EXPORT void tfdml_start_recording(bool keeps_values) { recording::start(keeps_values); }

// Null, with a warning, if the work could not be recorded. Valid until the thread's next reply.
TFDML_EXPORT const char* tfdml_finish_recording(size_t* bytes) {
  const char* file = nullptr;
  warn_on_failure([&] {
    std::string recorded = recording::finish();
    *bytes = recorded.size();
    file = reply(std::move(recorded));
  });
  return file;
}

// For tests and benchmarks. An empty value restores the setting.
TFDML_EXPORT void tfdml_override(const char* name, const char* value) {
  warn_on_failure([&] {
    name == std::string_view("misplace") ? layouts::misplace(value) : override_setting(name, value);
  });
}

}  // namespace tfdml
