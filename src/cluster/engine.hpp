#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "cluster/scheduler.hpp"

namespace dynasweep::cluster {

/// A rank's computing thread. It leaves the main thread free to write, to talk and to notice a stop.
class Engine {
 public:
  struct Batch {
    std::vector<sweep::TaskRange> ranges;
    sweep::Tasks tasks;
    Records records;
  };
  /// What came of a chunk. After a stop, it may lack batches and have pending rows.
  struct Result {
    std::vector<Batch> batches;
    double seconds = 0;
  };

  Engine(const sweep::Plan& plan, const StopFlag& stop, Overflow& overflow);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  void submit(Chunk chunk);
  /// The results that are ready, in order, after waiting up to this long for one. Throws what the thread
  /// threw.
  std::vector<Result> collect(double patience_seconds);

 private:
  void work();
  Result run(const Chunk& chunk) const;

  const sweep::Plan& plan_;
  const StopFlag& stop_;
  Overflow& overflow_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Chunk> chunks_;
  std::vector<Result> results_;
  std::exception_ptr failure_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace dynasweep::cluster
