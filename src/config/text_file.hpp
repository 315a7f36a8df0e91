#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/value.hpp"

namespace dynasweep::config {

/// The file's bytes. A file that cannot be read, or is too large, is reported at `named_at`.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes,
                           const Location& named_at);

/// Throws an InputError that names the likely encoding, unless the text is UTF-8. `what` says what it is.
void require_utf8(std::string_view text, const Location& where, std::string_view what);

std::string_view without_byte_order_mark(std::string_view text);
std::string lower_case(std::string_view text);

/// A notice, in the form that errors have.
inline std::string located(const Location& where, const std::string& text) {
  return InputError(where, text).what();
}

/// A user's text in quotes for a message: cut if long, and without control characters.
std::string cited(std::string_view text);
std::string cited_list(const Words& texts);

}  // namespace dynasweep::config
