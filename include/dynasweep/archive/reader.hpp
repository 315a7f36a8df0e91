#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "dynasweep/core/result_store.hpp"

namespace dynasweep::archive {

/// Whether to show the finished rows that belong only to earlier studies.
enum class Scope { current, all };

/// How to show the tasks that `refine` leaves out. Either way they have 1 in the column `inferred`.
enum class Inferred {
  blank,  ///< like pending tasks
  filled  ///< with the status and the refined columns of the computed tasks around them
};

using Notify = std::function<void(const std::string& notice)>;

/// It works during a run, and shows a row only once it is whole. Throws an InputError if the file is no
/// archive. It calls `notify` the first time that it reads a pending or damaged row.
std::unique_ptr<ResultStore> open_archive(const std::filesystem::path& path, Scope scope, Notify notify = {},
                                          Inferred inferred = Inferred::blank);

std::string incomplete_notice(const std::filesystem::path& path);

}  // namespace dynasweep::archive
