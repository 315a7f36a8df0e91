#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/value.hpp"

namespace dynasweep::config {

struct SourceFile {
  std::string name;
  std::string text;
};

/// A YAML value that knows its place. Aliases and merge keys are written out, and a mapping's keys are
/// distinct scalars. Scalars stay text: what they mean is up to the key.
struct Node {
  enum class Kind { empty, scalar, list, mapping };

  Kind kind = Kind::empty;
  std::string text;
  /// A mapping's keys, in the order of `items`.
  std::vector<Node> keys;
  std::vector<Node> items;
  std::shared_ptr<const SourceFile> source;
  std::size_t line = 0;
  std::size_t column = 0;

  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_mapping() const { return kind == Kind::mapping; }

  /// Null if the key is absent.
  const Node* find(std::string_view key) const;
  /// `owner` names this mapping in messages, as in "'sample' needs 'count'".
  const Node& require(std::string_view key, std::string_view owner) const;
  /// Refuses anything but a mapping with keys from `known`.
  void expect_keys(std::span<const std::string> known, std::string_view noun, std::string_view owner) const;
  void expect_mapping(std::string_view owner) const;
  /// Refuses anything but a scalar.
  const std::string& scalar(std::string_view owner) const;
  /// A list's items, of which there must be some, or else the node itself.
  std::span<const Node> one_or_more(std::string_view owner) const;

  Location where() const;
  /// The place of one character of a scalar, however that is quoted or folded.
  Location where(std::size_t offset) const;
  [[noreturn]] void fail(const std::string& cause) const;
  void notice(Words& notices, const std::string& message) const;

  /// For building the resolved study.
  static Node of(const Value& value);
  void add(const std::string& key, Node value);
};

Node parse_yaml(std::string_view text, std::string file_name);
std::string format_yaml(const Node& document);

}  // namespace dynasweep::config
