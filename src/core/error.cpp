#include "dynasweep/core/error.hpp"

namespace dynasweep {
namespace {

std::string describe(const Location& where) {
  std::string text = where.file;
  if (where.line > 0) text += ':' + std::to_string(where.line);
  if (where.line > 0 && where.column > 0) text += ':' + std::to_string(where.column);
  return text;
}

}  // namespace

InputError::InputError(const Location& where, const std::string& cause)
    : std::runtime_error(describe(where) + ": " + cause) {}

}  // namespace dynasweep
