#pragma once

#include <functional>

#include "dynasweep/core/result_store.hpp"

namespace dynasweep::sweep {

/// A store that can give its rows a few thousand at a time, so that choosing among them takes little memory.
class WindowedStore : public ResultStore {
 public:
  using Visit = std::function<void(const Frame& window)>;

  /// Visits the rows of `read` in order. A label may have another number in each window.
  virtual void scan(const StoredJob& job, const Words& columns, const Visit& visit) const = 0;
};

/// Any other store gives one window with all rows.
inline void scan(const ResultStore& store, const StoredJob& job, const Words& columns,
                 const WindowedStore::Visit& visit) {
  if (const auto* windowed = dynamic_cast<const WindowedStore*>(&store)) {
    windowed->scan(job, columns, visit);
  } else {
    visit(store.read(job, columns));
  }
}

}  // namespace dynasweep::sweep
