#include "runtime/settings.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "hal/device.h"
#include "runtime/commands/plan.h"

namespace tfdml {
namespace {

void reject(const char* name, const std::string& accepted) {
  warn_once(concat("ignoring ", name, "=", environment(name), ": it accepts ", accepted));
}

std::string lower_case(const char* name) {
  std::string value = environment(name);
  for (char& c : value) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return value;
}

template <typename Choices = std::initializer_list<std::string_view>>
std::string choice(const char* name, const Choices& choices) {
  std::string value = lower_case(name);
  if (value.empty() || std::ranges::count(choices, value)) return value;
  std::string accepted;
  for (const auto& each : choices) {
    if (!accepted.empty()) accepted += &each == &*std::rbegin(choices) ? " or " : ", ";
    accepted += each;
  }
  reject(name, accepted);
  return "";
}

bool flag(const char* name, bool otherwise) {
  std::string value = lower_case(name);
  if (value == "1" || value == "true" || value == "yes" || value == "on") return true;
  if (value == "0" || value == "false" || value == "no" || value == "off") return false;
  if (!value.empty()) reject(name, "0 or 1");
  return otherwise;
}

std::optional<double> parse_positive(const std::string& text) {
  double number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  bool valid = error == std::errc() && end == text.data() + text.size();
  return valid && number > 0 && number < 1e12 ? std::optional(number) : std::nullopt;
}

double positive(const char* name, const char* unit, double otherwise) {
  std::string value = environment(name);
  if (value.empty()) return otherwise;
  std::optional<double> number = parse_positive(value);
  if (!number) reject(name, concat("a positive number of ", unit));
  return number.value_or(otherwise);
}

double submit_budget() { return positive("TF_DIRECTML_SUBMIT_BUDGET_MS", "milliseconds", 100); }

bool fusion() { return flag("TF_DIRECTML_FUSION", true); }

FallbackPolicy fallback_policy() {
  std::string name = choice("TF_DIRECTML_FALLBACK", {"allow", "warn", "error"});
  if (name == "allow") return FallbackPolicy::kAllow;
  return name == "error" ? FallbackPolicy::kError : FallbackPolicy::kWarn;
}

MatrixUnitPolicy matrix_units(const std::string& name) {
  if (name == "0") return MatrixUnitPolicy::kNever;
  return name == "1" ? MatrixUnitPolicy::kAlways : MatrixUnitPolicy::kAuto;
}

std::string matrix_units_variable() {
  return choice("TF_DIRECTML_MATRIX_UNITS", {"auto", "0", "1"});
}

// For the tests alone, and the processes that they start.
std::string features_variable() { return environment("TFDML_TEST_FEATURES"); }

Settings& instance() {
  static Settings& read = *[] {
    auto* result = new Settings;
    result->allow_software = flag("TF_DIRECTML_ALLOW_SOFTWARE", false);
    result->backend = choice("TF_DIRECTML_BACKEND", hal::backend_names());
    result->memory_limit_bytes = static_cast<uint64_t>(
        std::ceil(positive("TF_DIRECTML_MEMORY_LIMIT_MB", "megabytes", 0) * (1 << 20)));
    result->fallback = fallback_policy();
    result->submit_budget_ms = submit_budget();
    result->fusion = fusion();
    result->debug = flag("TF_DIRECTML_DEBUG", false);
    result->matrix_units = matrix_units(matrix_units_variable());
    result->features = FeatureOverride::parse(features_variable());
    return result;
  }();
  return read;
}

}  // namespace

const Settings& settings() { return instance(); }

void override_setting(const std::string& name, const std::string& value) {
  ++Plan::epoch;
  if (name == "submit_budget_ms") {
    instance().submit_budget_ms = parse_positive(value).value_or(submit_budget());
  } else if (name == "patience_seconds") {
    instance().patience_seconds = parse_positive(value).value_or(0);
  } else if (name == "most_generated_kernels") {
    instance().most_generated_kernels =
        value.empty() ? Settings::kMostGeneratedKernels : std::stoul(value);
  } else if (name == "largest_buffer") {
    instance().largest_buffer = value.empty() ? 0 : std::stoull(value);
  } else if (name == "skip_dispatches") {
    instance().skips_dispatches = value == "1";
  } else if (name == "learn_costs") {
    instance().learns_costs = value != "0";
  } else if (name == "fusion") {
    instance().fusion = value.empty() ? fusion() : value == "1";
  } else if (name == "break_fusion") {
    instance().breaks_fusion = value == "1";
  } else if (name == "fallback") {
    instance().fallback = value == "error" ? FallbackPolicy::kError : fallback_policy();
  } else if (name == "matrix_units") {
    instance().matrix_units = matrix_units(value.empty() ? matrix_units_variable() : value);
  } else if (name == "features") {
    std::string always = features_variable();
    bool both = !always.empty() && !value.empty();
    instance().features = FeatureOverride::parse(concat(always, both ? "," : "", value));
  } else if (name == "gemm") {
    instance().gemm = value == "direct"   ? Settings::Gemm::kDirect
                      : value == "paired" ? Settings::Gemm::kPaired
                      : value == "tiled"  ? Settings::Gemm::kTiled
                                          : Settings::Gemm::kByAdapter;
  } else if (name == "directml") {
    instance().directml = value == "0"   ? Settings::DirectML::kNever
                          : value == "1" ? Settings::DirectML::kAlways
                                         : Settings::DirectML::kUnlessGemmIsForced;
  } else if (name == "gemm_tile") {
    instance().gemm_tile = value.empty() ? -1 : std::stoi(value);
  } else {
    throw Error(ErrorCode::kInvalidArgument, "there is no setting called ", name);
  }
}

std::string environment(const char* name) {
  std::string value = read_variable(name).value_or("");
  constexpr char kPadding[] = " \t\r\n\"'";
  value.erase(0, value.find_first_not_of(kPadding));
  value.erase(value.find_last_not_of(kPadding) + 1);
  return value;
}

}  // namespace tfdml
