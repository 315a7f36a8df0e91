#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "dynasweep/core/value.hpp"
#include "dynasweep/optim/search.hpp"

namespace dynasweep::optim {

struct Optimiser {
  std::string_view name;
  /// Its part of the budget, against the others in a chain. A local method has none: it takes what it needs.
  std::size_t share;
  void (*run)(Search&);

  bool is_local() const { return share == 0; }
};

/// Optimisers that run one after another, each from what the last one left.
using Chain = std::vector<Optimiser>;

Words optimiser_names();
/// Throws for a name that is not among `optimiser_names`.
Chain chain_of(const Words& names);

/// Divides the search's budget. What a stage leaves unspent goes to those after it.
void run_chain(std::span<const Optimiser> chain, Search& search);

}  // namespace dynasweep::optim
