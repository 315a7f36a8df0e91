#include "dynasweep/sweep/job.hpp"

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/stopwatch.hpp"

namespace dynasweep {

Array Job::predict(const StoredTask& task, const PredictRequest& /*request*/) const {
  throw InputError(fmt::format("task {} is of kind '{}', which trains no model", task.id.hex(), task.kind));
}

void for_each_task(const Batch& batch, Records& records, const std::function<Status(std::size_t row)>& task) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    batch.stop.throw_if_requested();
    const Stopwatch watch;
    try {
      records.finish(row, task(row));
    } catch (const std::exception& error) {
      records.fail(row, error.what());
    }
    records.set_seconds(row, watch.seconds());
  }
}

}  // namespace dynasweep
