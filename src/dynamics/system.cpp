#include "dynasweep/dynamics/system.hpp"

#include <algorithm>

namespace dynasweep {

Numbers System::default_parameters() const {
  Numbers values;
  for (const Parameter& parameter : info().parameters) values.push_back(parameter.fallback);
  return values;
}

std::vector<Pack> shared_constants(const System& system, std::span<const double> parameters) {
  std::vector<double> constants(system.constant_count());
  system.prepare(parameters, constants);
  std::vector<Pack> packs(constants.size());
  std::transform(constants.begin(), constants.end(), packs.begin(), broadcast);
  return packs;
}

}  // namespace dynasweep
