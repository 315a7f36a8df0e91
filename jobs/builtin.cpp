#include "dynasweep/jobs/builtin.hpp"

#include "dynasweep/dynamics/systems.hpp"
#include "kinds.hpp"

namespace dynasweep {

Catalogue builtin_catalogue() {
  Catalogue catalogue{.systems = builtin_systems()};
  catalogue.jobs.push_back(make_orbit_job());
  catalogue.jobs.push_back(make_regime_job());
  catalogue.jobs.push_back(make_ffnn_job());
  catalogue.jobs.push_back(make_legendre_job());
  catalogue.jobs.push_back(make_lenn_job());
  return catalogue;
}

}  // namespace dynasweep
