#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/value.hpp"

namespace dynasweep {

enum class SettingType { real, integer, word, integers, words, reals };

/// The numbers that a setting accepts, both ends included.
struct Bounds {
  double lowest = std::numeric_limits<double>::lowest();
  double highest = std::numeric_limits<double>::max();
};
inline constexpr Bounds positive{.lowest = std::numeric_limits<double>::min()};
inline constexpr Bounds not_negative{.lowest = 0};

/// One setting of a job. Validation, `list` and the reference all derive from this.
struct SettingSpec {
  /// A dot nests it in the study: `section.value` is typed as `section: {value: 0}`.
  std::string name;
  SettingType type = SettingType::real;
  std::string help;
  /// Without one, the job derives the value from other settings or does without; `help` says which.
  std::optional<Value> fallback;
  Bounds bounds;
  /// The words it accepts. A numeric setting takes them in place of a number, as in `windows: auto`.
  Words choices;
  /// For a setting that a job gains later: the value that gives what its tasks gave before. At this value the
  /// setting stays out of their ids, so stored rows stay valid. It must not depend on the subject, nor ever
  /// change.
  std::optional<Value> implied;
};

/// One value for each setting of a job. Asking for one that is absent, or of another type, throws.
class Settings {
 public:
  using Map = std::map<std::string, Value, std::less<>>;

  void set(const std::string& name, Value value) { values_.insert_or_assign(name, std::move(value)); }
  /// Leaves a value that is there already.
  void set_default(const std::string& name, Value value) { values_.try_emplace(name, std::move(value)); }
  /// The same for each of these.
  void set_defaults(const Settings& defaults) {
    values_.insert(defaults.values_.begin(), defaults.values_.end());
  }

  bool has(std::string_view name) const { return values_.contains(name); }
  /// Whether the setting is there and is this word.
  bool is(std::string_view name, std::string_view choice) const;

  const Value& value(std::string_view name) const;
  double real(std::string_view name) const { return std::get<double>(value(name)); }
  std::size_t count(std::string_view name) const { return static_cast<std::size_t>(real(name)); }
  const std::string& word(std::string_view name) const { return std::get<std::string>(value(name)); }
  const Words& words(std::string_view name) const { return std::get<Words>(value(name)); }
  std::vector<std::size_t> counts(std::string_view name) const;

  const Map& all() const { return values_; }
  bool operator==(const Settings&) const = default;

 private:
  Map values_;
};

/// Each setting that has an `implied` value, at that value.
Settings implied_settings(const std::vector<SettingSpec>& specs);

/// A setting's name as a column: `section.value` becomes `section_value`.
std::string column_name_of(std::string_view setting);

}  // namespace dynasweep
