#include "dynasweep/jobs/builtin.hpp"

#include "dynasweep/dynamics/systems.hpp"
#include "kinds.hpp"

namespace dynasweep {

Catalogue builtin_catalogue() {
  Catalogue catalogue{.systems = builtin_systems()};
  return catalogue;
}

}  // namespace dynasweep
