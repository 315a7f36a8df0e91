#pragma once

#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::sweep {

/// Runs a range of tasks within one block. A task that throws becomes an `error` row. After a stop, the
/// rows that were not finished are `pending`. The plan must outlive the records.
Records execute(const Plan& plan, TaskRange range, const StopFlag& stop = never_stop);

/// The same for any tasks of the block.
Records execute(const Plan& plan, const Block& block, std::span<const Point> points,
                std::span<const TaskId> ids, const StopFlag& stop, Overflow* overflow = nullptr);

}  // namespace dynasweep::sweep
