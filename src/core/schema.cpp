#include "dynasweep/core/schema.hpp"

namespace dynasweep {

const Words& status_names() {
  static const Words names{"pending", "ok", "escaped", "non_finite", "step_limit", "not_converged", "error"};
  return names;
}

}  // namespace dynasweep
