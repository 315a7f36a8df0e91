#include "dynasweep/report/commands/files.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

namespace dynasweep::report {

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::ofstream out(path, std::ios::binary);
  out.write(content.data(), static_cast<std::streamsize>(content.size()));
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace dynasweep::report
