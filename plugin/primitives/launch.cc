#include "primitives/launch.h"

#include <algorithm>
#include <set>

#include "base/log.h"

namespace tfdml {
namespace {

std::string joined(std::initializer_list<std::string_view> words) {
  std::string name;
  for (std::string_view word : words) name.append(name.empty() ? "" : ".").append(word);
  return name;
}

// What the variants of a shader for different dtypes have in common.
std::string without_dtypes(std::string_view name) {
  std::string stem;
  for (size_t begin = 0, end = 0; begin < name.size(); begin = end + 1) {
    end = std::min(name.find_first_of("._", begin), name.size());
    std::string_view word = name.substr(begin, end - begin);
    if (word != kUnlistedDType.name && !std::ranges::count(kDTypes, word, &DTypeRow::name)) {
      stem.append(word).append(".");
    }
  }
  return stem;
}

bool exists_for_other_dtypes(std::string_view name) {
  static const std::set<std::string>& stems = *[] {
    auto* all = new std::set<std::string>;
    for (const hal::Shader& each : all_shaders()) all->insert(without_dtypes(each.name));
    return all;
  }();
  return stems.contains(without_dtypes(name));
}

}  // namespace

const hal::Shader& shader(std::initializer_list<std::string_view> words) {
  std::string name = joined(words);
  if (const hal::Shader* found = find_shader(name)) return *found;
  if (!exists_for_other_dtypes(name)) {
    report_defect(concat("there is no shader called ", name, ", so its op runs on the CPU"));
  }
  throw Declined();
}

const hal::Shader* shader_for(const hal::Features& features,
                              std::initializer_list<std::string_view> words) {
  const hal::Shader* found = find_shader(joined(words));
  return found ? runnable_form(*found, features) : nullptr;
}

}  // namespace tfdml
