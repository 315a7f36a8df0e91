#pragma once

#include <memory>

#include "dynasweep/sweep/job.hpp"

namespace dynasweep {

std::shared_ptr<const Job> make_orbit_job();
std::shared_ptr<const Job> make_regime_job();
std::shared_ptr<const Job> make_ffnn_job();
std::shared_ptr<const Job> make_legendre_job();
std::shared_ptr<const Job> make_lenn_job();

}  // namespace dynasweep
