#pragma once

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
    const std::lock_guard lock(mutex_);
    if (!value_) value_.reset(new T(make_()));
    return *value_;
  }
  const T* operator->() const { return &**this; }

 private:
  std::function<T()> make_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const T> value_;
};

}  // namespace dynasweep::equations
