#include "config/yaml/tree.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"

namespace dynasweep::config {
namespace {

std::string describe(const Node& node) {
  if (node.is_scalar()) return cited(node.text);
  if (node.is_list()) return "a list";
  return node.is_mapping() ? "a mapping" : "nothing";
}

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r'; }

}  // namespace

const Node* Node::find(std::string_view key) const {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].text == key) return &items[i];
  }
  return nullptr;
}

const Node& Node::require(std::string_view key, std::string_view owner) const {
  const Node* value = find(key);
  if (value == nullptr) fail(fmt::format("{} needs '{}'", owner, key));
  return *value;
}

void Node::expect_mapping(std::string_view owner) const {
  if (!is_mapping())
    fail(fmt::format("{} must be a mapping (name: value), but is {}", owner, describe(*this)));
}

void Node::expect_keys(std::span<const std::string> known, std::string_view noun,
                       std::string_view owner) const {
  expect_mapping(owner);
  for (const Node& key : keys) {
    if (std::find(known.begin(), known.end(), key.text) != known.end()) continue;
    const bool lacks_space = key.text.find(':') != std::string::npos;
    key.fail(fmt::format("unknown {} {} for {}{}", noun, cited(key.text), owner,
                         lacks_space ? "; put a space after the colon" : suggestion(key.text, known)));
  }
}

const std::string& Node::scalar(std::string_view owner) const {
  if (!is_scalar()) fail(fmt::format("{} must be one value, but is {}", owner, describe(*this)));
  return text;
}

std::span<const Node> Node::one_or_more(std::string_view owner) const {
  if (!is_list()) return {this, 1};
  if (items.empty()) fail(fmt::format("{} is an empty list; give at least one value", owner));
  return items;
}

Location Node::where() const { return {source ? source->name : "", line}; }

Location Node::where(std::size_t offset) const {
  if (!source) return {};
  // Quoting and folding add characters and change blanks, so the others appear in the file in the same order.
  Location place{source->name, 1, 1};
  std::size_t next = 0;
  for (const char letter : source->text) {
    if (place.line > line || (place.line == line && place.column >= column)) {
      while (next < text.size() && is_blank(text[next])) ++next;
      if (next == text.size()) return place;
      if (letter == text[next] && next++ >= offset) return place;
    }
    place.line += letter == '\n' ? 1 : 0;
    place.column = letter == '\n' ? 1 : place.column + 1;
  }
  return next == text.size() ? place : where();
}

void Node::fail(const std::string& cause) const { throw InputError(where(), cause); }

void Node::notice(Words& notices, const std::string& message) const {
  notices.push_back(located(where(), message));
}

Node Node::of(const Value& value) {
  Node list{.kind = Kind::list};
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    for (const double number : *numbers) list.items.push_back(of(number));
  } else if (const auto* words = std::get_if<Words>(&value)) {
    for (const std::string& word : *words) list.items.push_back(of(word));
  } else {
    return {.kind = Kind::scalar, .text = format_value(value)};
  }
  return list;
}

void Node::add(const std::string& key, Node value) {
  kind = Kind::mapping;
  keys.push_back(of(key));
  items.push_back(std::move(value));
}

}  // namespace dynasweep::config
