#pragma once

#include "program.hpp"

namespace dynasweep::equations {

/// The same instructions in an order in which few wait for their operands. A processor reorders too, but
/// does not see past a long chain of multiply-adds.
Program in_issue_order(const Program& program);

}  // namespace dynasweep::equations
