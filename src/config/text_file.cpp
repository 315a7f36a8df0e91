#include "config/text_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace dynasweep::config {

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes,
                           const Location& named_at) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(named_at, fmt::format("cannot read '{}': {}", path.string(), cause));
  };
  const auto check_size = [&](std::uintmax_t size) {
    if (size > max_bytes)
      throw refusal(fmt::format("it is larger than the limit of {} MiB", max_bytes >> 20));
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) throw refusal(std::strerror(errno));

  std::string text;
  // A pipe has no size to ask for.
  if (std::filesystem::is_regular_file(path)) {
    const std::uintmax_t size = std::filesystem::file_size(path);
    check_size(size);
    text.reserve(size);
  }
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    check_size(text.size());
  }
  if (file.bad()) throw refusal(std::strerror(errno));
  return text;
}

void require_utf8(std::string_view text, const Location& where, std::string_view what) {
  namespace utf = boost::locale::utf;
  for (auto next = text.begin(); next != text.end();) {
    const auto byte = static_cast<unsigned char>(*next);
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    if (letter != utf::illegal && letter != utf::incomplete) continue;
    throw InputError(where, fmt::format("{} is not UTF-8: its byte 0x{:02X} suggests the encoding Latin-1 or "
                                        "Windows-1252; save the file as UTF-8, or convert it with `iconv -f "
                                        "WINDOWS-1252 -t UTF-8`",
                                        what, byte));
  }
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string cited(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

std::string cited_list(const Words& texts) {
  constexpr std::size_t longest = 100;
  std::string list;
  for (std::size_t i = 0; i < std::min(texts.size(), longest); ++i)
    list += (i == 0 ? "" : ", ") + cited(texts[i]);
  return texts.size() > longest ? fmt::format("{} and {} more", list, texts.size() - longest) : list;
}

}  // namespace dynasweep::config
