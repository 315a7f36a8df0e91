#pragma once

#include <filesystem>

#include "dynasweep/sweep/catalogue.hpp"
#include "dynasweep/sweep/study.hpp"

namespace dynasweep::config {

struct LoadedStudy {
  sweep::Study study;
  /// What the user should know although the study is valid, each as "file:line: text".
  Words notices;
};

/// Reads a study and the tables that it names. Throws an InputError with file, line and cause; a study that
/// loads also makes a valid Plan.
LoadedStudy load_study(const std::filesystem::path& path, const Catalogue& catalogue);

}  // namespace dynasweep::config
