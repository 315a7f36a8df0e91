#pragma once

#include <cstddef>

/// How large a typed-in system may be. docs/equations.md states these figures.
namespace dynasweep::equations::limit {

inline constexpr std::size_t variables = 1000;
inline constexpr std::size_t parameters = 2000;
inline constexpr std::size_t name_length = 64;
/// Brackets, signs and powers inside one another.
inline constexpr std::size_t nesting = 200;
/// Numbers, names and operators, over all formulas.
inline constexpr std::size_t tokens = 200'000;
/// Distinct operations, those of the derivatives included.
inline constexpr std::size_t operations = 2'000'000;

}  // namespace dynasweep::equations::limit
