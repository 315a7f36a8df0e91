#include "dynasweep/sweep/records.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "dynasweep/sweep/messages.hpp"

namespace dynasweep {
namespace {

/// The number of specs if none has the name.
template <class Spec>
std::size_t index_of(std::span<const Spec> specs, std::string_view name) {
  const auto found =
      std::find_if(specs.begin(), specs.end(), [&](const Spec& spec) { return spec.name == name; });
  return static_cast<std::size_t>(found - specs.begin());
}

}  // namespace

Records::Records(std::span<const ColumnSpec> columns, std::span<const ArraySpec> arrays, std::size_t rows,
                 Overflow* overflow)
    : columns_(columns),
      arrays_(arrays),
      overflow_(overflow),
      statuses_(rows, Status::pending),
      seconds_(rows, missing),
      cells_(rows * columns.size(), missing),
      array_values_(rows * arrays.size()) {}

std::size_t Records::column(std::string_view name) const {
  const std::size_t index = index_of(columns_, name);
  if (index == columns_.size()) throw std::logic_error(fmt::format("the job declares no column '{}'", name));
  return index;
}

bool Records::keeps(std::string_view array) const { return index_of(arrays_, array) < arrays_.size(); }

void Records::store(std::size_t row, std::string_view array, std::vector<double> values) {
  const std::size_t index = index_of(arrays_, array);
  if (index == arrays_.size()) return;
  const std::size_t width = arrays_[index].columns.size();
  const bool has_room = values.size() <= width * arrays_[index].max_rows;
  if (values.size() % width != 0 || (!has_room && !arrays_[index].open_ended)) {
    throw std::logic_error(fmt::format("{} values do not fit the array '{}'", values.size(), array));
  }
  const std::size_t slot = row * arrays_.size() + index;
  clear_array(slot);
  if (has_room || overflow_ == nullptr) {
    array_values_[slot] = std::move(values);
  } else {
    receipts_[slot] = overflow_->take(values);
  }
}

std::optional<Overflow::Receipt> Records::receipt(std::size_t row, std::size_t index) const {
  const auto found = receipts_.find(row * arrays_.size() + index);
  return found == receipts_.end() ? std::nullopt : std::optional(found->second);
}

void Records::clear_array(std::size_t slot) {
  array_values_[slot].clear();
  receipts_.erase(slot);
}

void Records::finish(std::size_t row, Status status, std::string message) {
  if (!message.empty()) messages_[row] = std::move(message);
  finish(row, status);
}

void Records::fail(std::size_t row, std::string message) {
  for (std::size_t index = 0; index < columns_.size(); ++index) set(row, index, missing);
  for (std::size_t index = 0; index < arrays_.size(); ++index) clear_array(row * arrays_.size() + index);
  messages_[row] = std::move(message);
  finish(row, Status::error);
}

std::string_view Records::message(std::size_t row) const {
  if (!is_failure(status(row))) return {};
  const auto found = messages_.find(row);
  const bool is_given = found != messages_.end() && !found->second.empty();
  return is_given ? std::string_view(found->second) : sweep::default_message(status(row));
}

}  // namespace dynasweep
