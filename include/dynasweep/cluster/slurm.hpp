#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "dynasweep/core/value.hpp"

namespace dynasweep::cluster {

/// Its paths are absolute.
struct Submission {
  std::filesystem::path program;
  std::filesystem::path study;
  std::filesystem::path archive;
  /// Empty for none.
  std::filesystem::path site;
  std::size_t ranks = 1;
  double seconds = 0;
  std::optional<std::size_t> max_requeues;
};

/// slurm/sweep.sbatch with the submission written into it, so that `sbatch` needs no arguments.
std::string sweep_script_for(const Submission& submission);
/// The same for slurm/report.sbatch.
std::string report_script_for(const Submission& submission, const std::filesystem::path& report);

/// Returns the job's id. Throws if `sbatch` is missing or refuses, after it has said why.
std::string submit_script(const std::string& script, const Words& sbatch_arguments);

}  // namespace dynasweep::cluster
