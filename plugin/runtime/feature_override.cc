#include "runtime/feature_override.h"

#include <sstream>

#include "base/log.h"

namespace tfdml {

FeatureOverride FeatureOverride::parse(const std::string& words) {
  FeatureOverride result;
  std::istringstream list(words);
  for (std::string word; std::getline(list, word, ',');) {
    if (word == "bare") {
      result.no_sixteen_bit = result.no_subgroups = result.no_matrices = true;
      result.no_integer_dot = result.no_float64 = true;
    } else if (word == "no_sixteen_bit") {
      result.no_sixteen_bit = true;
    } else if (word == "no_subgroups") {
      result.no_subgroups = true;
    } else if (word == "no_matrices") {
      result.no_matrices = true;
    } else if (word == "no_integer_dot") {
      result.no_integer_dot = true;
    } else if (word == "no_float64") {
      result.no_float64 = true;
    } else if (word == "no_compiler") {
      result.no_compiler = true;
    } else if (word == "hardware") {
      result.hardware = true;
    } else if (word == "amd") {
      result.vendor = hal::Vendor::kAmd;
    } else if (word == "intel") {
      result.vendor = hal::Vendor::kIntel;
    } else if (word == "nvidia") {
      result.vendor = hal::Vendor::kNvidia;
    } else {
      warn_once("there is no feature override called " + word);
    }
  }
  return result;
}

hal::Features FeatureOverride::applied_to(hal::Features features) const {
  features.sixteen_bit &= !no_sixteen_bit;
  features.subgroups &= !no_subgroups;
  features.integer_dot &= !no_integer_dot;
  features.float64 &= !no_float64;
  if (no_matrices) features.matrix_shapes.clear();
  features.half_dot &= !no_sixteen_bit;
  features.generates &= !no_compiler;
  features.software &= !hardware && vendor == hal::Vendor::kOther;
  if (vendor != hal::Vendor::kOther) features.vendor = vendor;
  return features;
}

}  // namespace tfdml
