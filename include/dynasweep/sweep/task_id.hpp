#pragma once

// How a task's id follows from its content. Users' archives depend on every byte of this.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "dynasweep/core/hash.hpp"
#include "dynasweep/core/settings.hpp"
#include "dynasweep/sweep/subject.hpp"

namespace dynasweep::sweep {

/// Of the equations or the data.
Digest digest_subject(const Subject& subject);

/// All that an id takes from the job, apart from its settings.
struct JobIdentity {
  Digest subject;
  std::string_view kind;
  unsigned revision = 1;
  /// Only a stochastic job has one.
  std::optional<std::uint64_t> seed;
  /// A setting that has its value here stays out of the id.
  Settings implied;
};

/// The part of the id that the tasks of one combination of settings share.
Digest digest_variant(const JobIdentity& job, const Settings& settings);

/// `point` is the parameters and then the initial state.
TaskId task_id(const Digest& variant, std::span<const double> point, std::uint64_t repeat);

}  // namespace dynasweep::sweep
