#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace dynasweep::equations {

/// A value that is made when it is first asked for, from whichever thread.
template <class T>
class Lazy {
 public:
  template <class Make>
  Lazy(Make make) : make_(std::move(make)) {}

  const T& operator*() const {
    if (!is_made_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      // The value may be one that cannot be moved.
      if (!value_) value_.reset(new T(make_()));
      is_made_.store(true, std::memory_order_release);
    }
    return *value_;
  }
  const T* operator->() const { return &**this; }

 private:
  std::function<T()> make_;
  mutable std::atomic<bool> is_made_ = false;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const T> value_;
};

}  // namespace dynasweep::equations
