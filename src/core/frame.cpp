#include "dynasweep/core/frame.hpp"

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/text.hpp"

namespace dynasweep {

const Column* Frame::find(std::string_view name) const {
  for (const Column& column : columns) {
    if (column.spec.name == name) return &column;
  }
  return nullptr;
}

const Column& Frame::at(std::string_view name) const {
  if (const Column* column = find(name)) return *column;
  Words names;
  for (const Column& column : columns) names.push_back(column.spec.name);
  throw InputError(fmt::format("unknown column '{}'{}", name, suggestion(name, names)));
}

}  // namespace dynasweep
