#include "dynasweep/jobs/builtin.hpp"

#include "kinds.hpp"

namespace dynasweep {

Catalogue builtin_catalogue() {
  Catalogue catalogue;
  return catalogue;
}

}  // namespace dynasweep
