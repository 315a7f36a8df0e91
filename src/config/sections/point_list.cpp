#include "config/sections/point_list.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/table_files/table.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/schema.hpp"

namespace dynasweep::config {
namespace {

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
  const auto found = table.find_columns(names);
  for (std::size_t coordinate = 0; coordinate < names.size(); ++coordinate) {
    if (!found[coordinate]) continue;
    list.coordinates.push_back(coordinate);
    columns.push_back(*found[coordinate]);
    ignored[columns.back()].clear();
  }
  if (columns.empty()) throw InputError(table.header_location(), lacks_columns(table.header(), names));
  list.rows = table.read(columns).values;
  std::erase(ignored, "");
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
