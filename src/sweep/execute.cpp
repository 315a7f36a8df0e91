#include "dynasweep/sweep/execute.hpp"

#include <cmath>

#include "dynasweep/core/stopwatch.hpp"

namespace dynasweep::sweep {
namespace {

void copy_row(const Records& single, const Block& block, std::size_t row, Records& records) {
  if (single.status(0) == Status::pending) return;
  if (single.status(0) == Status::error) return records.fail(row, std::string(single.message(0)));
  const auto cells = single.cells(0);
  for (std::size_t column = 0; column < cells.size(); ++column) records.set(row, column, cells[column]);
  for (std::size_t index = 0; index < block.arrays.size(); ++index) {
    const auto values = single.array(0, index);
    records.store(row, block.arrays[index].name, {values.begin(), values.end()});
  }
  records.finish(row, single.status(0), std::string(single.message(0)));
}

/// Gives each finished row that the job did not time itself an equal share.
void share_seconds(Records& records, double seconds) {
  const double share = seconds / static_cast<double>(records.rows());
  for (std::size_t row = 0; row < records.rows(); ++row) {
    if (records.status(row) != Status::pending && std::isnan(records.seconds(row)))
      records.set_seconds(row, share);
  }
}

}  // namespace

Records execute(const Plan& plan, TaskRange range, const StopFlag& stop) {
  const Tasks tasks = plan.tasks(range);
  return execute(plan, plan.block_of(range.first), tasks.points, tasks.ids, stop);
}

Records execute(const Plan& plan, const Block& block, std::span<const Point> points,
                std::span<const TaskId> ids, const StopFlag& stop, Overflow* overflow) {
  const Stopwatch watch;
  Records records(plan.jobs()[block.job].columns, block.arrays, ids.size(), overflow);
  try {
    const Settings& settings = plan.settings_of(block);
    const Batch batch{plan.study().subject.of(settings), settings, points, ids, stop};
    plan.study().jobs[block.job].job->run(batch, records);
    for (std::size_t row = 0; row < records.rows(); ++row) {
      if (records.status(row) == Status::pending) records.fail(row, "the job left this task unfinished");
    }
  } catch (const Interrupted&) {
    // The finished rows stand.
  } catch (const std::exception& error) {
    // Alone, each unfinished task shows whether it was the cause, so its row does not depend on its batch.
    if (ids.size() == 1) records.fail(0, error.what());
    for (std::size_t row = 0; row < records.rows() && !stop.requested(); ++row) {
      if (records.status(row) == Status::pending)
        copy_row(execute(plan, block, points.subspan(row, 1), ids.subspan(row, 1), stop), block, row,
                 records);
    }
  }
  share_seconds(records, watch.seconds());
  return records;
}

}  // namespace dynasweep::sweep
