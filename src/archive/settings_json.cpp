#include "settings_json.hpp"

#include <iomanip>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "dynasweep/core/text.hpp"

namespace dynasweep::archive {
namespace {

std::string in_quotes(const std::string& word) {
  std::ostringstream text;
  text << std::quoted(word);
  return text.str();
}

std::string json_of(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return format_number(*number);
  if (const auto* word = std::get_if<std::string>(&value)) return in_quotes(*word);
  if (const auto* numbers = std::get_if<Numbers>(&value))
    return fmt::format("[{}]", fmt::join(*numbers, ","));
  Words words;
  for (const std::string& word : std::get<Words>(value)) words.push_back(in_quotes(word));
  return fmt::format("[{}]", fmt::join(words, ","));
}

/// Takes the next character if it is this one.
bool take(std::istream& json, char expected) { return json.peek() == expected && json.get() == expected; }

Value read_value(std::istream& json) {
  const bool is_list = take(json, '[');
  Numbers numbers;
  Words words;
  if (is_list && take(json, ']')) return numbers;
  do {
    if (json.peek() == '"') {
      json >> std::quoted(words.emplace_back());
    } else {
      json >> numbers.emplace_back();
    }
  } while (is_list && take(json, ','));
  if (!is_list) return words.empty() ? Value(numbers.front()) : Value(words.front());
  take(json, ']');
  return words.empty() ? Value(numbers) : Value(words);
}

}  // namespace

std::string to_json(const Settings& settings) {
  Words members;
  for (const auto& [name, value] : settings.all()) members.push_back(in_quotes(name) + ':' + json_of(value));
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

Settings settings_from_json(const std::string& json) {
  std::istringstream text(json);
  Settings settings;
  take(text, '{');
  for (std::string name; text.peek() == '"' && text >> std::quoted(name) && take(text, ':');
       take(text, ',')) {
    settings.set(name, read_value(text));
  }
  if (!take(text, '}')) throw std::runtime_error("the archive holds damaged settings: " + json);
  return settings;
}

}  // namespace dynasweep::archive
