#pragma once

#include <filesystem>
#include <memory>

#include "dynasweep/core/result_store.hpp"

namespace dynasweep::archive {

/// Whether to show the finished rows that belong only to earlier studies.
enum class Scope { current, all };

/// It works during a run, and shows a row only once it is whole. Throws an InputError if the file is no
/// archive.
std::unique_ptr<ResultStore> open_archive(const std::filesystem::path& path, Scope scope);

}  // namespace dynasweep::archive
