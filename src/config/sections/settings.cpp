// A job's settings, each of which may be an axis.

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/sections/sections.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::config {
namespace {

using Values = std::vector<Value>;

std::string owner_of(const SettingSpec& spec) { return fmt::format("'{}'", spec.name); }

void check_combinations(std::size_t count, const Node& at) {
  if (count > limit::variants) {
    at.fail(fmt::format("the settings reach {} combinations here, above the limit of {}", count,
                        limit::variants));
  }
}

void check_number(double value, const SettingSpec& spec, const Node& at) {
  const auto require = [&](bool holds, const std::string& rule) {
    if (!holds) at.fail(fmt::format("'{}' must be {}, but is {}", spec.name, rule, value));
  };
  const Bounds& bounds = spec.bounds;
  require(value >= bounds.lowest,
          bounds.lowest == positive.lowest ? "above 0" : fmt::format("at least {}", bounds.lowest));
  // Beyond this a double skips whole numbers.
  constexpr double largest_count = 9e15;
  const bool is_real = spec.type == SettingType::real || spec.type == SettingType::reals;
  const double highest = is_real ? bounds.highest : std::min(bounds.highest, largest_count);
  require(value <= highest, fmt::format("within the limit of {}", highest));
  require(is_real || value == std::floor(value), "a whole number");
}

/// The values that stand for one number or word: itself, or those of a range.
Values read_item(const Node& node, const SettingSpec& spec, Words& notices) {
  const std::string owner = owner_of(spec);
  if (spec.type == SettingType::word || spec.type == SettingType::words) {
    return {spec.choices.empty() ? node.scalar(owner) : read_choice(node, owner, spec.choices)};
  }
  if (node.is_list()) node.fail(fmt::format("{} has more brackets than it can use", owner));
  const bool is_word = !node.text.empty() && node.text != "pi" &&
                       std::all_of(node.text.begin(), node.text.end(), [](char letter) {
                         return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_';
                       });
  const bool is_choice = contains(spec.choices, node.text);
  if (is_choice || (is_word && !spec.choices.empty())) return {read_choice(node, owner, spec.choices)};

  const NumberAxis axis = read_number_axis(node, owner, notices);
  check_combinations(axis.size(), node);
  Values values;
  for (const double value : axis.values()) {
    check_number(value, spec, node);
    values.emplace_back(value);
  }
  return values;
}

/// One flat list, or several if a range stands in it.
template <class List>
Values read_list(const Node& node, const SettingSpec& spec, Words& notices) {
  Values lists{List{}};
  const std::span<const Node> items = node.one_or_more(owner_of(spec));
  if (items.size() > limit::setting_length) {
    node.fail(
        fmt::format("{} is longer than the limit of {} entries", owner_of(spec), limit::setting_length));
  }
  for (const Node& item : items) {
    const Values choices = read_item(item, spec, notices);
    check_combinations(lists.size() * choices.size(), item);
    Values longer;
    for (const Value& list : lists) {
      for (const Value& choice : choices) {
        const auto* entry = std::get_if<typename List::value_type>(&choice);
        // A word such as `auto` stands for the whole list.
        if (entry == nullptr && items.size() == 1) return {choice};
        if (entry == nullptr) item.fail(fmt::format("{} cannot stand among numbers", cited(item.text)));
        std::get<List>(longer.emplace_back(list)).push_back(*entry);
      }
    }
    lists = std::move(longer);
  }
  return lists;
}

Values read_values(const Node& node, const SettingSpec& spec, Words& notices) {
  const bool takes_list = spec.type == SettingType::integers || spec.type == SettingType::reals ||
                          spec.type == SettingType::words;
  std::span<const Node> items = node.one_or_more(owner_of(spec));
  if (takes_list) {
    const auto lists =
        std::count_if(items.begin(), items.end(), [](const Node& item) { return item.is_list(); });
    if (lists == 0) items = {&node, 1};
    if (lists > 0 && static_cast<std::size_t>(lists) < items.size()) {
      node.fail(fmt::format("{} mixes lists and single values; give one flat list, or a list of lists",
                            owner_of(spec)));
    }
  }
  Values values;
  std::set<Value> seen;
  std::size_t listed = 0;
  for (const Node& item : items) {
    const Values more = !takes_list                       ? read_item(item, spec, notices)
                        : spec.type == SettingType::words ? read_list<Words>(item, spec, notices)
                                                          : read_list<Numbers>(item, spec, notices);
    listed += more.size();
    check_combinations(listed, item);
    for (const Value& value : more) {
      if (seen.insert(value).second) values.push_back(value);
    }
  }
  notice_repeats(node, listed - values.size(), owner_of(spec), notices);
  return values;
}

std::vector<Settings> read_group(const Node& mapping, const std::string& prefix,
                                 const std::vector<SettingSpec>& specs, Words& notices);

/// The alternatives that one key gives: values of a setting, or mappings of the settings nested under it.
std::vector<Settings> read_key(const Node& node, const std::string& name,
                               const std::vector<SettingSpec>& specs, Words& notices) {
  std::vector<Settings> alternatives;
  const auto spec =
      std::find_if(specs.begin(), specs.end(), [&](const SettingSpec& known) { return known.name == name; });
  if (spec != specs.end()) {
    for (Value& value : read_values(node, *spec, notices))
      alternatives.emplace_back().set(name, std::move(value));
    return alternatives;
  }
  for (const Node& item : node.one_or_more(cited(name))) {
    item.expect_keys(setting_keys(specs, name + '.'), "key", cited(name));
    const std::vector<Settings> more = read_group(item, name + '.', specs, notices);
    alternatives.insert(alternatives.end(), more.begin(), more.end());
    check_combinations(alternatives.size(), item);
  }
  return alternatives;
}

std::vector<Settings> read_group(const Node& mapping, const std::string& prefix,
                                 const std::vector<SettingSpec>& specs, Words& notices) {
  std::vector<Settings> combinations(1);
  for (const std::string& key : setting_keys(specs, prefix)) {
    const Node* node = mapping.find(key);
    if (node == nullptr) continue;
    const std::vector<Settings> alternatives = read_key(*node, prefix + key, specs, notices);
    check_combinations(combinations.size() * alternatives.size(), *node);
    std::vector<Settings> product;
    for (const Settings& combination : combinations) {
      for (const Settings& alternative : alternatives) {
        Settings& both = product.emplace_back(combination);
        for (const auto& [name, value] : alternative.all()) both.set(name, value);
      }
    }
    combinations = std::move(product);
  }
  return combinations;
}

}  // namespace

Words setting_keys(const std::vector<SettingSpec>& specs, const std::string& prefix) {
  Words keys;
  for (const SettingSpec& spec : specs) {
    if (!spec.name.starts_with(prefix)) continue;
    const std::string rest = spec.name.substr(prefix.size());
    const std::string key = rest.substr(0, rest.find('.'));
    add_once(keys, key);
  }
  return keys;
}

std::vector<Settings> read_settings(const Node& job, const std::vector<SettingSpec>& specs, Words& notices) {
  return read_group(job, "", specs, notices);
}

}  // namespace dynasweep::config
