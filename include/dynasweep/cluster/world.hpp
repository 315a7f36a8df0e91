#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "dynasweep/core/error.hpp"

namespace dynasweep::cluster {

/// A step failed on some rank, which has printed why.
struct ReportedFailure {
  ExitCode code;
};

/// The processes of one run, and all that they say to each other. Without a launcher there is one process and
/// MPI is never started. No call waits by spinning, so ranks can share cores.
class World {
 public:
  struct Message {
    std::size_t rank = 0;
    int tag = 0;
    std::vector<std::uint64_t> words;
  };

  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }
  bool is_master() const { return rank_ == 0; }

  /// Every rank calls it. If the step throws anywhere, the first such rank prints the cause, once, and all
  /// ranks throw a ReportedFailure.
  void together(const std::function<void()>& step);
  /// Every rank calls it, and gets the master's value.
  std::uint64_t from_master(std::uint64_t value);

  /// Returns at once.
  void send(Message message);
  std::optional<Message> poll();

  /// Ends all ranks, with a message, if the step throws. It is for failures of which the others know nothing,
  /// and it runs no destructor, as those of an open archive would wait for them.
  void or_abort(const std::function<void()>& step) const;

 private:
  struct Sending;

  bool uses_mpi_;
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
  std::vector<std::unique_ptr<Sending>> sendings_;
};

/// How long to sleep between two polls, after this long without news: briefly at first, and then longer.
double polling_pause(double quiet_seconds, double longest);

}  // namespace dynasweep::cluster
