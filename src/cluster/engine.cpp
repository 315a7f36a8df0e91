#include "engine.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "dynasweep/core/stopwatch.hpp"
#include "dynasweep/sweep/execute.hpp"

namespace dynasweep::cluster {

Engine::Engine(const sweep::Plan& plan, const StopFlag& stop, Overflow& overflow)
    : plan_(plan), stop_(stop), overflow_(overflow), thread_([this] { work(); }) {}

Engine::~Engine() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Engine::submit(Chunk chunk) {
  {
    const std::scoped_lock lock(mutex_);
    chunks_.push_back(std::move(chunk));
  }
  changed_.notify_all();
}

std::vector<Engine::Result> Engine::collect(double patience_seconds) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::duration<double>(patience_seconds),
                    [this] { return !results_.empty() || failure_; });
  if (results_.empty() && failure_) std::rethrow_exception(failure_);
  return std::exchange(results_, {});
}

void Engine::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [this] { return !chunks_.empty() || is_closing_; });
    if (is_closing_) return;
    const Chunk chunk = std::move(chunks_.front());
    chunks_.pop_front();
    lock.unlock();
    try {
      Result result = run(chunk);
      lock.lock();
      results_.push_back(std::move(result));
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      failure_ = std::current_exception();
    }
    changed_.notify_all();
  }
}

Engine::Result Engine::run(const Chunk& chunk) const {
  const Stopwatch watch;
  Result result;
  for (auto first = chunk.begin(); first != chunk.end() && !stop_.requested();) {
    const sweep::Block& block = plan_.block_of(first->first);
    const auto end = std::find_if(first, chunk.end(), [&](const sweep::TaskRange& range) {
      return range.first < block.tasks.first || range.first >= block.tasks.end();
    });
    sweep::Tasks tasks = plan_.gather({first, end});
    Records records = sweep::execute(plan_, block, tasks.points, tasks.ids, stop_, &overflow_);
    result.batches.push_back({{first, end}, std::move(tasks), std::move(records)});
    first = end;
  }
  result.seconds = watch.seconds();
  return result;
}

}  // namespace dynasweep::cluster
