#pragma once

#include <atomic>

namespace dynasweep {

/// Unwinds a computation that was asked to stop. It is no std::exception, so that it never becomes an
/// `error` row.
struct Interrupted {};

/// Set by a signal handler or another thread. Long loops look at it several times a second.
class StopFlag {
 public:
  void request() noexcept { requested_.store(true, std::memory_order_relaxed); }
  bool requested() const noexcept { return requested_.load(std::memory_order_relaxed); }
  void throw_if_requested() const {
    if (requested()) throw Interrupted{};
  }

 private:
  std::atomic<bool> requested_{false};
};

/// The default for callers that never interrupt.
inline const StopFlag never_stop{};

}  // namespace dynasweep
