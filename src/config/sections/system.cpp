// A built-in system by its name, or the user's own equations.

#include <fmt/format.h>

#include "config/sections/axis.hpp"
#include "config/sections/sections.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/equations/expression.hpp"
#include "dynasweep/equations/typed_system.hpp"

namespace dynasweep::config {
namespace {

/// An absent or empty section has no entries.
const Node& section_of(const Node& system, const std::string& key) {
  static const Node nothing;
  const Node* section = system.find(key);
  if (section == nullptr || section->kind == Node::Kind::empty) return nothing;
  section->expect_mapping(cited(key));
  return *section;
}

std::vector<Formula> read_formulas(const Node& section) {
  std::vector<Formula> formulas;
  for (std::size_t i = 0; i < section.keys.size(); ++i) {
    const std::string& name = section.keys[i].text;
    formulas.push_back({name, section.items[i].scalar("the formula for " + cited(name))});
  }
  return formulas;
}

[[noreturn]] void report(const FormulaError& error, const Node& system) {
  // Of two entries with one name, the later one is at fault.
  for (const char* key : {"equations", "let", "parameters"}) {
    const Node* entry = section_of(system, key).find(error.name());
    if (entry == nullptr) continue;
    throw InputError(error.offset() ? entry->where(*error.offset()) : entry->where(), error.what());
  }
  system.fail(error.what());
}

std::shared_ptr<const System> read_typed_system(const Node& node) {
  node.expect_keys(Words{"name", "parameters", "let", "equations"}, "key", "'system'");
  const Node* name = node.find("name");
  SystemText text{.name = name != nullptr ? read_label(*name, "the system's name") : "custom",
                  .terms = read_formulas(section_of(node, "let")),
                  .equations = read_formulas(section_of(node, "equations"))};
  if (text.equations.empty()) node.fail("'system' needs 'equations', one for each variable");
  // Their values may be axes or ties, so they are read with the study's points.
  for (const Node& key : section_of(node, "parameters").keys) text.parameters.push_back({key.text});
  try {
    return make_typed_system(std::move(text));
  } catch (const FormulaError& error) {
    report(error, node);
  }
}

}  // namespace

Subject read_system(Reading& reading) {
  const Node* node = reading.study.find("system");
  if (node == nullptr) reading.study.fail("a study needs 'system' or 'data'");
  reading.resolved.add("system", *node);
  if (node->is_mapping()) return {.system = read_typed_system(*node)};

  const std::string& name = node->scalar("'system'");
  Subject subject{.system = reading.catalogue.find_system(name)};
  if (!subject.system) {
    node->fail(
        fmt::format("unknown system {}{}", cited(name), suggestion(name, reading.catalogue.system_names())));
  }
  return subject;
}

}  // namespace dynasweep::config
