#include "settings_json.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace dynasweep::archive {
namespace {

using Json = nlohmann::json;

/// A whole number is written without a point, so that Python reads a count as an int.
Json json_of(double number) {
  constexpr double largest_exact_integer = 0x1p53;
  const bool is_whole = number == std::floor(number) && std::abs(number) <= largest_exact_integer;
  return is_whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

Json json_of(const std::string& word) { return word; }

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Value value_of(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_array()) return json.get<double>();
  if (!json.empty() && json.front().is_string()) return json.get<Words>();
  return json.get<Numbers>();
}

/// Bytes that are not UTF-8 become the replacement character.
std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Version 0.1 wrote a word's bytes as they were, though JSON allows neither control characters nor broken
/// UTF-8 in a string. No version writes either outside one.
std::string with_valid_strings(const std::string& json) {
  std::string valid;
  for (const char letter : valid_utf8(json)) {
    const auto code = static_cast<unsigned char>(letter);
    valid += code < ' ' ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return valid;
}

}  // namespace

std::string valid_utf8(std::string text) {
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
  return is_ascii ? std::move(text) : Json::parse(text_of(text)).get<std::string>();
}

std::string to_json(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, value] : settings.all())
    object[name] = std::visit([](const auto& alternative) { return json_of(alternative); }, value);
  return text_of(object);
}

Settings settings_from_json(const std::string& json) {
  try {
    Json object = Json::parse(json, nullptr, /*allow_exceptions=*/false);
    if (object.is_discarded()) object = Json::parse(with_valid_strings(json));
    Settings settings;
    for (const auto& [name, value] : object.get_ref<const Json::object_t&>())
      settings.set(name, value_of(value));
    return settings;
  } catch (const Json::exception&) {
    throw std::runtime_error("the archive holds damaged settings: " + json);
  }
}

}  // namespace dynasweep::archive
