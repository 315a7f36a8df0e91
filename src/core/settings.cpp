#include "dynasweep/core/settings.hpp"

#include <algorithm>
#include <stdexcept>

namespace dynasweep {

bool Settings::is(std::string_view name, std::string_view choice) const {
  const std::string* given = has(name) ? std::get_if<std::string>(&value(name)) : nullptr;
  return given != nullptr && *given == choice;
}

const Value& Settings::value(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::logic_error("the setting '" + std::string(name) + "' has no value");
  return found->second;
}

std::vector<std::size_t> Settings::counts(std::string_view name) const {
  const auto& numbers = std::get<Numbers>(value(name));
  return {numbers.begin(), numbers.end()};
}

Settings implied_settings(const std::vector<SettingSpec>& specs) {
  Settings implied;
  for (const SettingSpec& spec : specs) {
    if (spec.implied) implied.set(spec.name, *spec.implied);
  }
  return implied;
}

std::string column_name_of(std::string_view setting) {
  std::string name(setting);
  std::replace(name.begin(), name.end(), '.', '_');
  return name;
}

}  // namespace dynasweep
