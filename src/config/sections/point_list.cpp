#include "config/sections/point_list.hpp"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/table_files/table.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::config {
namespace {

/// A header's cell without its unit, and without the marks that people put around a subscript: x0 for "x_0",
/// "x(0)" and "x0 [m]".
std::string bare_name(std::string name) {
  static const std::map<std::string, std::string> spelled_out{
      {"(0)", "0"},         {"[0]", "0"},        {"\u2080", "0"},     {"\u03b1", "alpha"},
      {"\u03b2", "beta"},   {"\u03b3", "gamma"}, {"\u03b4", "delta"}, {"\u03b5", "epsilon"},
      {"\u03bb", "lambda"}, {"\u03bc", "mu"},    {"\u03bd", "nu"},    {"\u03c1", "rho"},
      {"\u03c3", "sigma"},  {"\u03c4", "tau"},   {"\u03c9", "omega"}};
  for (const auto& [sign, word] : spelled_out) boost::replace_all(name, sign, word);
  name.resize(std::min(name.size(), name.find_first_of("([")));
  std::erase_if(
      name, [](char letter) { return std::string_view(" _{}$\\").find(letter) != std::string_view::npos; });
  return name;
}

/// Gives each name that has no column yet the one that spells it another way, as "R (-)" does R.
void match_other_spellings(const Words& header, const Words& names,
                           std::vector<std::optional<std::size_t>>& found) {
  for (const bool ignores_case : {false, true}) {
    const auto spelling = [&](const std::string& name) {
      return ignores_case ? lower_case(bare_name(name)) : bare_name(name);
    };
    std::multimap<std::string, std::size_t> by_spelling;
    for (std::size_t index = 0; index < names.size(); ++index)
      by_spelling.emplace(spelling(names[index]), index);
    for (std::size_t column = 0; column < header.size(); ++column) {
      const std::string key = spelling(header[column]);
      if (by_spelling.count(key) != 1 || std::ranges::count(found, column) > 0) continue;
      std::optional<std::size_t>& match = found[by_spelling.find(key)->second];
      if (!match) match = column;
    }
  }
}

/// Whether a column was probably meant for this name: "x" or "x_init" for x_0, "R value" for R, or a slip of
/// the keys.
bool resembles(const std::string& column, const std::string& name) {
  const std::string ours = lower_case(bare_name(name));
  const std::string theirs = lower_case(bare_name(column));
  const bool is_start = name.ends_with("_0");
  const std::string stem = is_start ? ours.substr(0, ours.size() - 1) : ours;
  for (const std::string& word : is_start ? Words{"", "0", "o", "i", "ic", "init", "initial", "start"}
                                          : Words{"", "value", "val", "param", "parameter"}) {
    if (theirs == stem + word || theirs == word + stem) return true;
  }
  // Short names are all within a slip of each other.
  constexpr std::size_t shortest = 4, most_added = 1;
  const std::size_t longer = std::max(ours.size(), theirs.size());
  if (is_start || longer < shortest || longer - std::min(ours.size(), theirs.size()) > most_added)
    return false;
  return suggestion(theirs, Words{ours}).starts_with("; did you mean");
}

/// A default would run in place of a column that is ignored by mistake.
void refuse_lookalikes(const Words& ignored, const Words& names, const std::vector<std::size_t>& given,
                       const Location& where) {
  // The other columns of an export are results.
  if (contains(ignored, "task")) return;
  for (const std::string& column : ignored) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (std::ranges::binary_search(given, index) || !resembles(column, names[index])) continue;
      throw InputError(
          where,
          fmt::format("{} is no parameter or initial value; did you mean {}? Rename it, or leave it out",
                      cited(column), cited(names[index])));
    }
  }
}

void notice_ignored(const Node& node, const Words& ignored, Words& notices) {
  if (!ignored.empty()) node.notice(notices, "'points' ignores the columns " + cited_list(ignored));
}

std::string lacks_columns(const Words& found, const Words& names) {
  return fmt::format("none of the columns {} is a parameter or an initial value; the names are {}",
                     cited_list(found), cited_list(names));
}

PointList read_table(const Node& node, const Words& names, Reading& reading) {
  const std::filesystem::path path = reading.folder / node.scalar("'points'");
  const std::string text = read_text_file(path, limit::table_bytes, node.where());
  const Table table(text, path.string(), names);
  // The made-up names c1, c2 and so on may be those of parameters, as they are in the dynamo.
  if (!table.has_own_names()) {
    throw InputError(
        table.header_location(),
        "a table of points needs a header that names its columns; the names are " + cited_list(names));
  }

  PointList list;
  std::vector<std::size_t> columns;
  Words ignored = table.header();
  auto found = table.find_columns(names);
  match_other_spellings(table.header(), names, found);
  for (std::size_t coordinate = 0; coordinate < names.size(); ++coordinate) {
    if (!found[coordinate]) continue;
    list.coordinates.push_back(coordinate);
    columns.push_back(*found[coordinate]);
    ignored[columns.back()].clear();
  }
  std::erase(ignored, "");
  refuse_lookalikes(ignored, names, list.coordinates, table.header_location());
  if (columns.empty()) throw InputError(table.header_location(), lacks_columns(table.header(), names));
  list.rows = table.read(columns).values;
  notice_ignored(node, ignored, reading.notices);
  reading.resolved.add("points", Node::of(std::filesystem::absolute(path).string()));
  return list;
}

PointList read_mappings(const Node& node, const Words& names, Reading& reading) {
  const std::span<const Node> points = node.one_or_more("'points'");
  std::map<std::string, bool> is_used;
  for (const Node& point : points) {
    point.expect_mapping("a listed point");
    for (const Node& key : point.keys) is_used[key.text] = false;
  }
  PointList list;
  for (std::size_t coordinate = 0; coordinate < names.size(); ++coordinate) {
    if (!is_used.contains(names[coordinate])) continue;
    is_used[names[coordinate]] = true;
    list.coordinates.push_back(coordinate);
  }
  Words ignored;
  for (const auto& [key, used] : is_used) {
    if (!used) ignored.push_back(key);
  }
  refuse_lookalikes(ignored, names, list.coordinates, node.where());
  if (list.coordinates.empty()) node.fail(lacks_columns(ignored, names));
  for (const Node& point : points) {
    for (const std::size_t coordinate : list.coordinates) {
      const Node* value = point.find(names[coordinate]);
      list.rows.push_back(value != nullptr ? read_number(*value, cited(names[coordinate]) + " of a point")
                                           : missing);
    }
  }
  notice_ignored(node, ignored, reading.notices);
  reading.resolved.add("points", node);
  return list;
}

}  // namespace

PointList read_point_list(const Node& node, const Words& names, Reading& reading) {
  return node.is_list() || node.is_mapping() ? read_mappings(node, names, reading)
                                             : read_table(node, names, reading);
}

}  // namespace dynasweep::config
