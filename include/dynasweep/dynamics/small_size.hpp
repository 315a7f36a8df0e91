#pragma once

#include <cstddef>
#include <type_traits>

namespace dynasweep {

/// Calls `body(size)`, with the size as a constant if it is that of a small system. Loops over the variables
/// are then unrolled, without which they would cost more than the arithmetic in them.
template <class Body>
[[gnu::always_inline]] inline decltype(auto) with_small_size(std::size_t size, Body&& body) {
  if (size == 3) return body(std::integral_constant<std::size_t, 3>());
  if (size == 4) return body(std::integral_constant<std::size_t, 4>());
  if (size == 2) return body(std::integral_constant<std::size_t, 2>());
  return body(size);
}

}  // namespace dynasweep
