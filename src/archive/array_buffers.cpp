#include "array_buffers.hpp"

namespace dynasweep::archive {
namespace {

constexpr std::size_t most_values = 1 << 16;
/// Moving this many unused values costs about as much as another call.
constexpr std::size_t longest_gap = 2048;

}  // namespace

std::optional<std::span<const double>> ReadAhead::read(const ArrayPlace& place) {
  const ArrayInfo& info = table_.info().arrays[array_];
  const std::size_t width = info.columns.size();
  if (place.rows == 0) return std::span<const double>();
  if (place.home != ArrayPlace::Home::dataset) {
    rows_ = 0;
    auto values = table_.read_array(array_, place);
    if (!values) return std::nullopt;
    values_ = std::move(*values);
    return values_;
  }
  if (place.first + place.rows > info.rows) return std::nullopt;
  if (place.first < first_ || place.first + place.rows > first_ + rows_) {
    // The window grows while the reading goes forward, and is small when it jumps about.
    const bool is_ahead = place.first >= first_ && place.first <= first_ + rows_ + longest_gap / width;
    const std::uint64_t wanted = is_ahead ? std::min<std::uint64_t>(2 * rows_, most_values / width) : 0;
    first_ = place.first;
    rows_ = std::clamp(wanted, place.rows, info.rows - first_);
    values_.resize(rows_ * width);
    table_.read_array_rows(array_, first_, values_);
  }
  const auto part =
      std::span<const double>(values_).subspan((place.first - first_) * width, place.rows * width);
  return array_checksum(part) == place.checksum ? std::optional(part) : std::nullopt;
}

void WriteBehind::write(std::uint64_t first, std::span<const double> values) {
  if (values.empty()) return;
  if (values.size() >= most_values) {
    flush();
    table_.write_array(array_, first, values);
    return;
  }
  const std::size_t width = table_.info().arrays[array_].columns.size();
  const std::uint64_t end = first_ + values_.size() / width;
  if (first < end || (first - end) * width > longest_gap || values_.size() >= most_values) flush();
  if (values_.empty()) first_ = first;
  values_.resize((first - first_) * width);
  values_.insert(values_.end(), values.begin(), values.end());
}

void WriteBehind::flush() {
  table_.write_array(array_, first_, values_);
  values_.clear();
}

}  // namespace dynasweep::archive
