// A measured series.

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/sections/sections.hpp"
#include "config/table_files/even_times.hpp"
#include "config/table_files/table.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::config {
namespace {

/// The columns that the study asks for, by the study's names.
struct Choice {
  std::optional<std::string> time;
  Words variables;

  Words names() const {
    Words all = variables;
    if (time) all.push_back(*time);
    return all;
  }
  bool has(const std::string& name) const { return time == name || contains(variables, name); }
};

Choice read_choice_of_columns(const Node& data) {
  Choice choice;
  if (const Node* time = data.find("time")) choice.time = read_label(*time, "'time'");
  if (const Node* columns = data.find("columns")) {
    for (const Node& column : columns->one_or_more("'columns'")) {
      const std::string& name = read_label(column, "an entry of 'columns'");
      if (choice.has(name)) column.fail(fmt::format("the column {} is chosen twice", cited(name)));
      if (choice.variables.size() == limit::series_columns) {
        column.fail(fmt::format("more than the limit of {} columns", limit::series_columns));
      }
      choice.variables.push_back(name);
    }
  }
  return choice;
}

/// Whether a header calls its column the time: "t", "Time (s)", "t_ms". After the first column, "T" is more
/// likely a temperature.
bool names_time(const std::string& name, std::size_t column) {
  const std::string word = name.substr(0, name.find_first_of(" ([/_"));
  return lower_case(word) == "time" || word == "t" || (word == "T" && column == 0);
}

/// The column of each of the choice's names, with what the study left open taken from the header.
std::vector<std::size_t> complete(Choice& choice, const Table& table, const Node& data, Words& notices) {
  const Words& header = table.header();
  const auto locate = [&] {
    std::vector<std::size_t> columns;
    const Words names = choice.names();
    for (const std::optional<std::size_t>& column : table.find_columns(names)) {
      const std::string& name = names[columns.size()];
      if (!column) {
        data.require(name == choice.time ? "time" : "columns", "'data'")
            .fail(fmt::format("{} has no column {}{}", table.header_location().file, cited(name),
                              suggestion(name, header)));
      }
      columns.push_back(*column);
    }
    return columns;
  };
  const std::vector<bool> is_numeric = table.numeric_columns();
  const bool takes_all = choice.variables.empty();
  const std::vector<std::size_t> chosen = locate();
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (header[column].empty() || std::find(chosen.begin(), chosen.end(), column) != chosen.end()) continue;
    if (!is_numeric[column]) continue;
    if (!choice.time && names_time(header[column], column)) {
      choice.time = header[column];
      data.notice(notices, fmt::format("taking column {} as the time", cited(header[column])));
    } else if (takes_all) {
      choice.variables.push_back(header[column]);
    }
  }
  if (choice.variables.empty()) data.fail("the table has no column of numbers besides the time");
  if (choice.variables.size() > limit::series_columns) {
    data.fail(fmt::format("the table has more than the limit of {} columns; choose some with 'columns'",
                          limit::series_columns));
  }
  if (takes_all) data.notice(notices, "the series has the columns " + cited_list(choice.variables));
  return locate();
}

Series read_series(const Table& table, const Choice& choice, std::span<const std::size_t> columns,
                   Words& notices) {
  TableRows rows = table.read(columns);
  const std::size_t samples = rows.lines.size();
  if (samples < 2) throw InputError(table.where(rows.lines[0]), "a series needs more than one row");
  Series series{.variables = choice.variables, .times = Numbers(samples), .states = std::move(rows.values)};
  if (!choice.time) {
    std::iota(series.times.begin(), series.times.end(), 0.0);
    const auto before_skip =
        std::adjacent_find(rows.lines.begin(), rows.lines.end(),
                           [](std::size_t line, std::size_t next) { return next > line + 1; });
    if (before_skip != rows.lines.end()) {
      notices.push_back(located(table.where(*before_skip + 1),
                                "skipped a line without numbers; with no time column, a sample that is "
                                "missing here would go unseen"));
    }
    return series;
  }
  // The time is each row's last value. Taking it out in place spares a copy of the series.
  const std::size_t width = choice.variables.size();
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const double* row = &series.states[sample * (width + 1)];
    series.times[sample] = row[width];
    for (std::size_t i = 0; i < width; ++i) series.states[sample * width + i] = row[i];
  }
  series.states.resize(samples * width);
  make_evenly_spaced(series.times, [&](std::size_t sample) { return table.where(rows.lines[sample]); });
  return series;
}

}  // namespace

Subject read_data(Reading& reading, const Node& data) {
  for (const char* key : {"system", "parameters", "initial", "sample", "points"}) {
    if (const Node* node = reading.study.find(key)) {
      node->fail(fmt::format("a study with 'data' takes no '{}'", key));
    }
  }
  if (!data.is_scalar()) data.expect_keys(Words{"file", "time", "columns"}, "key", "'data'");
  const Node& file = data.is_scalar() ? data : data.require("file", "'data'");
  const std::filesystem::path path = reading.folder / file.scalar("'file'");
  Choice choice = read_choice_of_columns(data);

  const std::string text = read_text_file(path, limit::table_bytes, file.where());
  Words hoped_for = choice.names();
  if (hoped_for.empty()) hoped_for = {"t", "time"};
  const Table table(text, path.string(), hoped_for);
  const std::vector<std::size_t> columns = complete(choice, table, data, reading.notices);

  Node resolved;
  resolved.add("file", Node::of(std::filesystem::absolute(path).string()));
  if (choice.time) resolved.add("time", Node::of(*choice.time));
  resolved.add("columns", Node::of(choice.variables));
  reading.resolved.add("data", std::move(resolved));
  return {.data = std::make_shared<const Series>(read_series(table, choice, columns, reading.notices)),
          .data_file = file.text};
}

}  // namespace dynasweep::config
