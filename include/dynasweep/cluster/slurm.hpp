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

/// The queued or running jobs that `submit_sweep` made for this archive. Nothing if `squeue` does not answer.
std::optional<Words> jobs_submitted_for(const std::filesystem::path& archive);

/// The job starts once the `earlier` ones have ended. Returns its id, which is empty if `sbatch` printed
/// none. Throws if `sbatch` is missing or refuses, after it has said why.
std::string submit_sweep(const Submission& submission, const Words& earlier, const Words& sbatch_arguments);
/// The same for slurm/report.sbatch, which runs if the sweep's job succeeds.
std::string submit_report(const Submission& submission, const std::filesystem::path& report,
                          const std::string& sweep_job, const Words& sbatch_arguments);

}  // namespace dynasweep::cluster
