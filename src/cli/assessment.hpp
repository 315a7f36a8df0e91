#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "dynasweep/cluster/estimate.hpp"
#include "dynasweep/sweep/catalogue.hpp"

namespace dynasweep::cli {

/// What `check` and `submit` find out about a study before anything runs.
class Assessment {
 public:
  /// Prints the study's notices. Throws an InputError for a bad study, or one that this machine has too
  /// little memory to try.
  Assessment(const std::string& study, const Catalogue& catalogue);

  const sweep::Plan& plan() const { return plan_; }
  const std::vector<cluster::BlockCost>& costs() const { return costs_; }
  double core_seconds() const;
  double longest_seconds() const;

  /// Throws an InputError if a task could not finish within a job of this length.
  void require_time(double limit_seconds) const;
  /// Throws an InputError unless a run could write to this file.
  void require_archive(const std::string& archive) const;
  /// Says which tasks a run would compute again, because their job has a new revision.
  void print_outdated(const std::string& archive, std::FILE* stream) const;

 private:
  std::string study_;
  sweep::Plan plan_;
  std::vector<cluster::BlockCost> costs_;
};

}  // namespace dynasweep::cli
