#pragma once

#include <string_view>

namespace dynasweep {

struct BuildInfo {
  std::string_view version;
  std::string_view commit;
  /// Compiler, build type and instruction set.
  std::string_view build;
};

const BuildInfo& build_info();

}  // namespace dynasweep
