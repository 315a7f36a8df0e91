// A map is a JSON layout and a text of fixed-width records in base 85, which page.js reads back. A record is
// one code for the label and the number behind it, then the task's id, or its start, in words of 32 bits.
#include "page/live_map.hpp"

#include <algorithm>
#include <cstdint>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "dynasweep/report/words.hpp"
#include "figures/map_classes.hpp"
#include "figures/map_layout.hpp"
#include "figures/style.hpp"
#include "output/escape.hpp"

namespace dynasweep::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_cells = 1'050'000;
constexpr std::size_t most_dots = 20'000;
constexpr std::size_t most_maps = 24;
constexpr std::size_t vacant = ~std::size_t{0};

constexpr int word_length = 5;
constexpr int powers = 36;
constexpr int lowest_power = -24;

struct Packing {
  int digits;
  int value_length;
  int id_words;
};
/// 25 bytes a task, up to this many tasks, and 8 beyond.
constexpr std::size_t most_in_full = 100'000;
constexpr Packing in_full{.digits = 6, .value_length = 5, .id_words = 4};
constexpr Packing in_brief{.digits = 3, .value_length = 3, .id_words = 1};
/// With more, the code of a class and a number needs another digit.
constexpr std::size_t most_classes_in_brief = 8;

/// The digits are the characters from '(' on, without '<', which could end the script element.
void pack(std::string& text, std::uint64_t value, int length) {
  text.resize(text.size() + static_cast<std::size_t>(length));
  for (auto at = text.rbegin(); at != text.rbegin() + length; ++at, value /= 85) {
    const auto letter = static_cast<char>('(' + value % 85);
    *at = letter < '<' ? letter : static_cast<char>(letter + 1);
  }
}

/// 0 for none and 1 for zero; beyond that the decimal mantissa, the power of ten and the sign.
std::uint64_t number_code(double number, int digits) {
  if (!std::isfinite(number)) return 0;
  if (std::abs(number) < std::pow(10, lowest_power)) return 1;
  const auto unit = static_cast<std::uint64_t>(std::llround(std::pow(10, digits - 1)));
  int power = static_cast<int>(std::floor(std::log10(std::abs(number))));
  auto mantissa =
      static_cast<std::uint64_t>(std::llround(std::abs(number) * std::pow(10, digits - 1 - power)));
  if (mantissa == 10 * unit) {
    mantissa = unit;
    ++power;
  }
  if (power >= lowest_power + powers) return 0;
  return 2 * (1 + (mantissa - unit) * powers + static_cast<std::uint64_t>(power - lowest_power)) +
         (number < 0 ? 1 : 0);
}

/// The first 32 bits that several of the archive's ids have in common.
std::vector<std::uint32_t> ambiguous_starts(const Selection& selection) {
  std::vector<std::uint32_t> starts;
  const auto add = [&starts](const std::vector<TaskId>& ids) {
    for (const TaskId& id : ids) starts.push_back(static_cast<std::uint32_t>(id.high >> 32));
  };
  add(selection.tasks());
  const JobGroup& group = selection.group();
  for (const StoredJob& job : group.store().jobs()) {
    if (std::ranges::count(group.jobs(), &job) == 0) add(group.store().read(job, {}).tasks);
  }
  std::ranges::sort(starts);
  std::vector<std::uint32_t> shared;
  for (std::size_t index = 1; index < starts.size(); ++index) {
    if (starts[index] == starts[index - 1]) shared.push_back(starts[index]);
  }
  return shared;
}

MapAxis thinned(MapAxis axis, std::size_t stride) {
  Numbers kept;
  for (std::size_t index = 0; index < axis.levels.size(); index += stride) kept.push_back(axis.levels[index]);
  axis.levels = std::move(kept);
  return axis;
}

Json json_input(const MapAxis& axis, const Numbers& values) {
  return {{"label", axis.label}, {"log", axis.is_log}, {"values", values}};
}

/// Safe inside a script element, which a user's "</script>" would otherwise end.
std::string embedded(const Json& json) {
  return boost::replace_all_copy(json.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
}

class MapWriter {
 public:
  MapWriter(const Selection& selection, MapLayout layout, std::size_t maps)
      : selection_(selection), layout_(std::move(layout)), maps_(maps) {
    std::size_t stride = 1;
    const auto cells = [&] {
      return ((layout_.x.levels.size() - 1) / stride + 1) * ((layout_.y.levels.size() - 1) / stride + 1);
    };
    // The levels are written out too, at about the size of three records each.
    const auto cost = [&] {
      return maps * (cells() + 3 * (layout_.x.levels.size() + layout_.y.levels.size()) / stride);
    };
    while (layout_.is_grid && cost() > most_cells) ++stride;
    if (layout_.is_grid && maps * cells() > most_in_full) {
      packing_ = in_brief;
      if (classes_.all().size() > most_classes_in_brief) ++packing_.value_length;
      ambiguous_ = ambiguous_starts(selection);
    }
    layout_.x = thinned(std::move(layout_.x), stride);
    layout_.y = thinned(std::move(layout_.y), stride);
    Numbers numbers = values_of(number_, selection.all_rows());
    std::erase_if(numbers, [](double value) { return std::isinf(value); });
    if (!numbers.empty()) number_range_ = {quantile(numbers, 0.01), quantile(numbers, 0.99)};
  }

  std::string figure(const Rows& rows) const {
    const Rows shown =
        layout_.is_grid
            ? cells_of(rows)
            : Rows(rows.begin(),
                   rows.begin() + static_cast<std::ptrdiff_t>(std::min(rows.size(), most_dots / maps_)));
    Json long_ids = Json::object();
    std::vector<std::size_t> counts(classes_.all().size());
    const std::string records = pack_records(shown, counts, long_ids);
    Json classes = Json::array();
    for (std::size_t index = 0; index < counts.size(); ++index) {
      classes.push_back({{"name", classes_.all()[index].name},
                         {"colour", classes_.all()[index].colour},
                         {"count", counts[index]}});
    }
    const std::size_t inferred = tally(selection_, rows).inferred;
    Words shared;
    for (const std::string& key : layout_.facet_keys)
      shared.push_back(describe(selection_, rows.front(), {key}));
    const Json layout{{"isGrid", layout_.is_grid},
                      {"size", maps_ == 1 && shown.size() > 100 ? 600 : 400},
                      {"inputs", inputs_of(rows, shown)},
                      {"shared", shared},
                      {"classes", classes},
                      {"scale", value_colours()},
                      {"numberRange", {number_range_.low, number_range_.high}},
                      {"digits", packing_.digits},
                      {"valueLength", packing_.value_length},
                      {"idWords", packing_.id_words},
                      {"longIds", long_ids},
                      {"hasInferred", inferred > 0},
                      {"labelName", label_.spec.name},
                      {"numberName", number_.spec.name}};

    std::string caption = describe(selection_, rows.front(), layout_.facet_keys);
    if (!caption.empty()) caption += ". ";
    const std::size_t tasks = shown.size() - static_cast<std::size_t>(std::ranges::count(shown, vacant));
    if (tasks < rows.size())
      caption += fmt::format("Thinned to {} of {} tasks; the command plot draws all. ", tasks, rows.size());
    if (inferred > 0)
      caption += fmt::format("Of {} tasks, {} are inferred from their neighbours. ", rows.size(), inferred);
    if (!layout_.projected.empty())
      caption += fmt::format("The points differ in {} too. ", joined(layout_.projected));
    return fmt::format(
        "<figure class=\"map\"><script type=\"application/json\" class=\"layout\">{}</script>\n"
        "<script type=\"text/plain\" class=\"records\">{}</script>\n"
        "<figcaption>{}Point at the map to see a task, and click to keep it for "
        "copying.</figcaption></figure>\n",
        embedded(layout), records, escape_html(caption));
  }

 private:
  /// The row of each cell, line by line from the bottom.
  Rows cells_of(const Rows& rows) const {
    const Numbers& xs = selection_.column(layout_.x.name).values;
    const Numbers& ys = selection_.column(layout_.y.name).values;
    const Numbers& across = layout_.x.levels;
    const Numbers& up = layout_.y.levels;
    Rows cells(across.size() * up.size(), vacant);
    for (const std::size_t row : rows) {
      const auto x = std::ranges::lower_bound(across, xs[row]);
      const auto y = std::ranges::lower_bound(up, ys[row]);
      if (x == across.end() || y == up.end() || *x != xs[row] || *y != ys[row]) continue;
      cells[static_cast<std::size_t>(y - up.begin()) * across.size() +
            static_cast<std::size_t>(x - across.begin())] = row;
    }
    return cells;
  }

  /// A grid's two axes list their levels; every other input has a value for each record.
  Json inputs_of(const Rows& rows, const Rows& shown) const {
    std::vector<MapAxis> axes{layout_.x, layout_.y};
    for (const std::string& name : shown.size() * maps_ <= most_dots ? layout_.projected : Words{})
      axes.push_back(map_axis(selection_, rows, name));
    Json inputs = Json::array();
    for (const MapAxis& axis : axes) {
      if (layout_.is_grid && inputs.size() < 2) {
        inputs.push_back(json_input(axis, axis.levels));
        continue;
      }
      const Numbers& column = selection_.column(axis.name).values;
      Numbers values;
      for (const std::size_t row : shown)
        values.push_back(row == vacant || std::isnan(column[row]) ? 0 : column[row]);
      inputs.push_back(json_input(axis, values));
    }
    return inputs;
  }

  std::string pack_records(const Rows& shown, std::vector<std::size_t>& counts, Json& long_ids) const {
    const Numbers& numbers = number_.values;
    std::string records;
    for (std::size_t index = 0; index < shown.size(); ++index) {
      const std::size_t row = shown[index];
      if (row == vacant) {
        pack(records, counts.size(), packing_.value_length);
        pack(records, 0, word_length * packing_.id_words);
        continue;
      }
      const std::size_t kind = classes_.of(row);
      ++counts[kind];
      pack(records, number_code(numbers[row], packing_.digits) * (counts.size() + 1) + kind,
           packing_.value_length);
      // The page knows an inferred task by an id of zeros.
      const TaskId id = selection_.is_inferred(row) ? TaskId{} : selection_.tasks()[row];
      for (int word = 0; word < packing_.id_words; ++word) {
        pack(records, static_cast<std::uint32_t>((word < 2 ? id.high : id.low) >> (word % 2 == 0 ? 32 : 0)),
             word_length);
      }
      if (std::ranges::binary_search(ambiguous_, static_cast<std::uint32_t>(id.high >> 32)))
        long_ids[std::to_string(index)] = id.hex();
    }
    return records;
  }

  const Selection& selection_;
  const Column& label_ = selection_.column(selection_.group().score());
  const Column& number_ = selection_.column(selection_.group().number_behind_score());
  MapClasses classes_{selection_, &label_};
  MapLayout layout_;
  std::size_t maps_;
  Packing packing_ = in_full;
  std::vector<std::uint32_t> ambiguous_;
  Range number_range_{0, 1};
};

}  // namespace

std::string live_maps(const JobGroup& group) {
  if (group.find(group.score())->type != ColumnType::label || group.number_behind_score().empty()) return "";
  const Selection selection(group, "", group.inputs() + Words{group.score(), group.number_behind_score()});
  const Rows rows = selection.all_rows();
  const Words ranked = ranked_axes(selection, rows);
  if (ranked.size() < 2) return "";
  const MapLayout layout = lay_out_map(selection, rows, ranked, {});
  std::vector<Rows> facets = group_rows(selection, rows, layout.facet_keys);
  std::string html;
  if (facets.size() > most_maps) {
    html = fmt::format(
        "<p class=\"note\">The first {} of {} maps; the command plot draws any other with --where.</p>\n",
        most_maps, facets.size());
    facets.resize(most_maps);
  }
  const MapWriter writer(selection, layout, facets.size());
  for (const Rows& facet : facets) html += writer.figure(facet);
  return html;
}

}  // namespace dynasweep::report
