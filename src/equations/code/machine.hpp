#pragma once

#include <cstddef>
#include <memory>

#include "dynasweep/equations/lane_input.hpp"
#include "program.hpp"

namespace dynasweep::equations {

/// The number of values that each pack has.
struct Shape {
  /// The variables and all that follows them.
  std::size_t inputs;
  std::size_t constants;
  std::size_t results;
};

/// A program that is ready to run. All machines give the same bits.
class Machine {
 public:
  virtual ~Machine() = default;
  /// Without `input.scale`, the scale is 1. The results must not overlap the input.
  virtual void run(const LaneInput& input, const Shape& shape, Pack* results) const = 0;
  /// For full speed.
  virtual std::size_t fewest_packs() const = 0;
};

/// The program as machine code. Null unless the build has a code generator for this processor and the
/// operating system lets the program make memory executable.
std::unique_ptr<const Machine> make_native_code(const Program& program);

/// Works everywhere, and is several times slower.
std::unique_ptr<const Machine> make_interpreter(const Program& program);

}  // namespace dynasweep::equations
