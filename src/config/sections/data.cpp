// A measured series.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/sections/sections.hpp"
#include "config/table_files/table.hpp"
#include "config/table_files/time_columns.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::config {
namespace {

using Places = std::vector<std::size_t>;

/// What the study says about its tables.
struct Choice {
  Words time;
  bool numbers_rows = false;
  std::string time_format;
  Words variables;
  /// Numbers that stand for a missing value, if the study says which.
  std::optional<Numbers> fillers;
};

Choice read_choice_of_columns(const Node& data) {
  Choice choice;
  if (const Node* time = data.find("time")) {
    for (const Node& column : time->one_or_more("'time'"))
      choice.time.push_back(read_label(column, "'time'"));
    choice.numbers_rows = choice.time == Words{"none"};
    if (choice.numbers_rows) choice.time.clear();
  }
  if (const Node* format = data.find("time_format"))
    choice.time_format = read_label(*format, "'time_format'");
  if (const Node* fillers = data.find("missing")) {
    Numbers& numbers = choice.fillers.emplace();
    for (const Node& filler : fillers->one_or_more("'missing'")) {
      if (filler.text != "none") numbers.push_back(read_number(filler, "'missing'"));
    }
  }
  if (const Node* columns = data.find("columns")) {
    for (const Node& column : columns->one_or_more("'columns'")) {
      const std::string& name = read_label(column, "an entry of 'columns'");
      if (contains(choice.time, name) || contains(choice.variables, name))
        column.fail(fmt::format("the column {} is chosen twice", cited(name)));
      if (choice.variables.size() == limit::series_columns) {
        column.fail(fmt::format("more than the limit of {} columns", limit::series_columns));
      }
      choice.variables.push_back(name);
    }
  }
  return choice;
}

Words names_of(const Choice& choice) {
  Words names = choice.variables;
  names.insert(names.end(), choice.time.begin(), choice.time.end());
  return names;
}

/// The numbers such as -999 in one column that lie too far from its other values to be readings.
Numbers fillers_in(const Numbers& values, std::size_t column, std::size_t width) {
  static constexpr std::array sizes{9.99,   99.9,   99.99,  999.0,   999.9,
                                    999.99, 9999.0, 9999.9, 99999.0, 999999.0};
  Numbers found;
  double lowest = HUGE_VAL, highest = -HUGE_VAL;
  for (std::size_t at = column; at < values.size(); at += width) {
    const double value = values[at];
    if (value != -99 && std::ranges::count(sizes, std::abs(value)) == 0) {
      lowest = std::fmin(lowest, value);
      highest = std::fmax(highest, value);
    } else if (std::ranges::count(found, value) == 0) {
      found.push_back(value);
    }
  }
  const double range = highest - lowest;
  if (range <= 0) return {};
  std::erase_if(found, [&](double value) {
    const bool has_other_sign = value < 0 && lowest >= 0;
    return !has_other_sign && value >= lowest - range && value <= highest + range;
  });
  return found;
}

/// Reads one file as the study's `data` describes it.
class SeriesReader {
 public:
  SeriesReader(const Table& table, Choice choice, const Node& data, Words& notices)
      : table_(table), choice_(std::move(choice)), data_(data), notices_(notices) {}

  Subject read() {
    locate_named_columns();
    if (!time_columns_.empty()) {
      times_ = read_times(table_, time_columns_, choice_.time_format);
    } else if (!choice_.numbers_rows) {
      const bool may_be_counter = columns_.empty() && numeric_columns().size() > 1;
      times_ = find_times(table_, columns_, choice_.time_format, may_be_counter);
    }
    if (times_ && (time_columns_.empty() || !times_->unit.empty())) notice_time();
    if (columns_.empty()) take_other_columns();
    return assemble(table_.read(columns_, Blanks::read_as_nan));
  }

 private:
  void notice(const std::string& text) { notices_.push_back(located(table_.header_location(), text)); }

  Words header_of(const Places& columns) const {
    Words names;
    for (const std::size_t column : columns) names.push_back(table_.header()[column]);
    return names;
  }

  void locate_named_columns() {
    const Words names = names_of(choice_);
    const auto found = table_.find_columns(names);
    for (std::size_t index = 0; index < names.size(); ++index) {
      const bool is_time = index >= choice_.variables.size();
      if (!found[index]) {
        data_.require(is_time ? "time" : "columns", "'data'")
            .fail(fmt::format("{} has no column {}{}", table_.header_location().file, cited(names[index]),
                              suggestion(names[index], table_.header())));
      }
      (is_time ? time_columns_ : columns_).push_back(*found[index]);
    }
  }

  Places numeric_columns() const {
    const std::vector<std::string_view> values = table_.first_values();
    Places columns;
    for (std::size_t column = 0; column < values.size(); ++column) {
      if (parse_cell(values[column])) columns.push_back(column);
    }
    return columns;
  }

  void notice_time() {
    if (header_of(times_->columns) == Words{""})
      return notice("taking the column without a name as the time");
    notice(fmt::format("taking column{} {} as the time{}", times_->columns.size() > 1 ? "s" : "",
                       cited_list(header_of(times_->columns)),
                       times_->unit.empty() ? "" : ", in " + times_->unit));
  }

  void take_other_columns() {
    columns_ = numeric_columns();
    std::erase_if(columns_, [&](std::size_t column) {
      const std::string& name = table_.header()[column];
      const bool is_time = times_ && std::ranges::count(times_->columns, column) > 0;
      return name.empty() || is_time || names_part_of_date(name);
    });
    if (times_ && columns_.size() > 1 && columns_.front() == 0 && first_column_counts(table_))
      columns_.erase(columns_.begin());
    if (columns_.empty()) {
      table_.check_rows();
      data_.fail("the table has no column of numbers besides the time");
    }
    if (columns_.size() > limit::series_columns) {
      data_.fail(fmt::format("the table has more than the limit of {} columns; choose some with 'columns'",
                             limit::series_columns));
    }
    choice_.variables = header_of(columns_);
    // This refuses two columns of one name.
    table_.find_columns(choice_.variables);
    notice("the series has the columns " + cited_list(choice_.variables));
  }

  /// Without times, an empty row is a missing sample, unless the whole file is spaced out with them.
  static TableTimes numbered(const TableRows& rows) {
    constexpr std::size_t rows_for_a_gap = 4;
    TableTimes times{.values = Numbers(rows.lines.size())};
    if (rows.after_empty_rows.size() * rows_for_a_gap <= rows.lines.size())
      times.gaps = rows.after_empty_rows;
    std::iota(times.values.begin(), times.values.end(), 0.0);
    double skipped = 0;
    for (std::size_t row = 0; row < times.values.size(); ++row) {
      if (std::ranges::binary_search(times.gaps, row))
        skipped += static_cast<double>(rows.lines[row] - rows.lines[row - 1] - 1);
      times.values[row] += skipped;
    }
    return times;
  }

  /// For each column, the numbers that stand for a blank cell.
  std::vector<Numbers> find_fillers(const TableRows& rows) {
    std::vector<Numbers> fillers;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      fillers.push_back(choice_.fillers ? *choice_.fillers
                                        : fillers_in(rows.values, column, columns_.size()));
      if (choice_.fillers || fillers.back().empty()) continue;
      notice(fmt::format("taking {} in column {} for a blank cell; 'missing: none' keeps it as a value",
                         fmt::join(fillers.back(), " or "), cited(choice_.variables[column])));
    }
    return fillers;
  }

  void notice_gaps(std::size_t first_line, std::size_t gaps, bool are_times_sparse) {
    notices_.push_back(located(
        table_.where(first_line),
        fmt::format("the series is split at {}, from here on; no example or forecast crosses a gap{}",
                    counted(gaps, "gap"),
                    are_times_sparse ? ". For working days and the like, 'time: none' joins the rows" : "")));
  }

  /// Leaves out the rows that lack a value. Moving the others up in place spares a copy of the series.
  Subject assemble(TableRows rows) {
    TableTimes times = times_ ? std::move(*times_) : numbered(rows);
    const std::size_t width = columns_.size();
    const std::vector<Numbers> fillers = find_fillers(rows);
    constexpr std::size_t short_stretch = 30;
    const bool are_times_sparse = times_ && times.gaps.size() * short_stretch > rows.lines.size();
    Places gaps, blanks(width);
    std::size_t kept = 0;
    std::size_t first_gap_line = 0;
    bool is_broken = false;
    for (std::size_t row = 0; row < rows.lines.size(); ++row) {
      const auto values = std::span(rows.values).subspan(row * width, width);
      bool is_whole = !std::isnan(times.values[row]);
      for (std::size_t i = 0; i < width; ++i) {
        if (!std::isnan(values[i]) && std::ranges::count(fillers[i], values[i]) == 0) continue;
        ++blanks[i];
        is_whole = false;
      }
      is_broken = kept > 0 && (is_broken || !is_whole || std::ranges::binary_search(times.gaps, row));
      if (is_broken && gaps.empty() && first_gap_line == 0) first_gap_line = rows.lines[row];
      if (!is_whole) continue;
      if (std::exchange(is_broken, false)) gaps.push_back(kept);
      for (std::size_t i = 0; i < width; ++i) rows.values[kept * width + i] = values[i];
      times.values[kept++] = times.values[row];
    }
    const auto worst = std::ranges::max_element(blanks);
    if (width > 1 && 2 * *worst > rows.lines.size()) {
      throw InputError(table_.header_location(),
                       fmt::format("column {} is blank in {} of {} rows; choose the others with 'columns'",
                                   cited(choice_.variables[static_cast<std::size_t>(worst - blanks.begin())]),
                                   *worst, rows.lines.size()));
    }
    if (kept < 2)
      throw InputError(table_.where(rows.lines[0]), "a series needs more than one row with all its values");
    if (kept < rows.lines.size())
      notice(fmt::format("left out {} with a blank cell", counted(rows.lines.size() - kept, "row")));
    if (!gaps.empty()) notice_gaps(first_gap_line, gaps.size(), are_times_sparse);
    times.values.resize(kept);
    rows.values.resize(kept * width);
    return {.data = std::make_shared<const Series>(
                Series{choice_.variables, std::move(times.values), std::move(rows.values)}),
            .gaps = std::move(gaps)};
  }

  const Table& table_;
  Choice choice_;
  const Node& data_;
  Words& notices_;
  Places columns_;
  TimeColumns time_columns_;
  std::optional<TableTimes> times_;
};

Subject read_file(const Node& file, const Choice& choice, const Node& data, Reading& reading) {
  const std::filesystem::path path = reading.folder / file.scalar("'file'");
  const std::string text = read_text_file(path, limit::table_bytes, file.where());
  Words hoped_for = names_of(choice);
  if (hoped_for.empty()) hoped_for = {"t", "time", "date", "year", "month"};
  const Table table(text, path.string(), hoped_for);
  Subject subject = SeriesReader(table, choice, data, reading.notices).read();
  subject.data_file = file.text;
  return subject;
}

/// Their rows share one table, in which each file has its own tasks.
void check_beside(const Subject& added, const std::vector<Subject>& earlier, const Node& file) {
  for (const Subject& other : earlier) {
    if (other.variables() != added.variables()) {
      file.fail(fmt::format("{} has the columns {}, but {} has {}; choose shared ones with 'columns'",
                            cited(added.data_file), cited_list(added.variables()), cited(other.data_file),
                            cited_list(other.variables())));
    }
    if (other.data->states == added.data->states && other.data->times == added.data->times)
      file.fail(
          fmt::format("{} holds the same series as {}", cited(added.data_file), cited(other.data_file)));
  }
}

}  // namespace

Subject read_data(Reading& reading, const Node& data) {
  for (const char* key : {"system", "parameters", "initial", "sample", "points"}) {
    if (const Node* node = reading.study.find(key)) {
      node->fail(fmt::format("a study with 'data' takes no '{}'", key));
    }
  }
  const Words keys{"file", "time", "time_format", "columns", "missing"};
  if (data.is_mapping()) data.expect_keys(keys, "key", "'data'");
  const Choice choice = read_choice_of_columns(data);
  std::vector<Subject> files;
  Words paths;
  for (const Node& file : (data.is_mapping() ? data.require("file", "'data'") : data).one_or_more("'file'")) {
    Subject subject = read_file(file, choice, data, reading);
    check_beside(subject, files, file);
    files.push_back(std::move(subject));
    paths.push_back(std::filesystem::absolute(reading.folder / file.text).string());
  }

  Node resolved;
  resolved.add("file", paths.size() == 1 ? Node::of(paths.front()) : Node::of(paths));
  for (const char* key : {"time", "time_format", "missing"}) {
    if (const Node* node = data.find(key)) resolved.add(key, *node);
  }
  // Named columns would turn off the search for a column that counts the rows.
  if (!choice.variables.empty()) resolved.add("columns", Node::of(choice.variables));
  reading.resolved.add("data", std::move(resolved));

  Subject subject = files.front();
  if (files.size() == 1) return subject;
  for (const Subject& file : std::span(files).subspan(1)) subject.data_file += ", " + file.data_file;
  subject.files = std::move(files);
  return subject;
}

}  // namespace dynasweep::config
