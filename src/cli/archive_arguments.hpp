#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command.hpp"
#include "dynasweep/archive/reader.hpp"
#include "outputs.hpp"

namespace dynasweep::cli {

/// The arguments that `export`, `table`, `plot` and `report` share.
class ArchiveArguments {
 public:
  void declare(Arguments& arguments) {
    arguments.required("ARCHIVE", path_, "The archive to read");
    arguments.flag("--all", all_, "Include the rows of earlier studies");
  }
  const std::string& path() const { return path_; }
  std::unique_ptr<ResultStore> open(archive::Inferred inferred = archive::Inferred::filled) const {
    auto store = archive::open_archive(
        path_, all_ ? archive::Scope::all : archive::Scope::current,
        [](const std::string& notice) { fmt::print(stderr, "{}\n", notice); }, inferred);
    Words others;
    for (const StoredJob& job : store->jobs()) {
      if (has_earlier_subject(*store, job)) others.push_back(fmt::format("{} ({})", job.name, job.subject));
    }
    if (!others.empty())
      fmt::print(stderr, "Of earlier studies with other equations or data: {}.\n", fmt::join(others, ", "));
    return store;
  }

  /// Refuses, before any work, an output that cannot be written or would replace the archive.
  void check_output(const std::filesystem::path& output) const { require_output(output, path_); }

 private:
  std::string path_;
  bool all_ = false;
};

inline void declare_selection(Arguments& arguments, std::string& job, std::string& where) {
  arguments.optional("--job", job, "A job's name or kind");
  arguments.optional("--where", where,
                     "Only the tasks that meet a condition, such as 'regime == chaotic and R > 2'");
}

inline void print_notices(const Words& notices) {
  for (const std::string& notice : notices) fmt::print(stderr, "{}\n", notice);
}

}  // namespace dynasweep::cli
