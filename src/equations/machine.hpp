#pragma once

// An interpreter for packs. Each instruction works on several packs, to spread the cost of finding it, and
// leaves its result in the accumulator, which is a set of SIMD registers. Only a value that a later
// instruction needs as well goes to a slot in memory.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dynasweep/dynamics/system.hpp"
#include "operation.hpp"

namespace dynasweep::equations {

/// Enough to hide the latency of a chain of multiply-adds, and few enough for the integrator to stay in L1.
inline constexpr std::size_t group_packs = 4;

enum class Code : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  multiply_add,       ///< a b + c
  multiply_subtract,  ///< a b - c
  subtract_product,   ///< c - a b
  function,           ///< any other Op
  load,               ///< a value of the state or the tangent
  load_time,
  emit,  ///< a result, times the scale
  emit_negated,
  stop
};

enum class Place : std::uint8_t { accumulator, slot, constant };

struct Operand {
  Place place = Place::accumulator;
  std::uint32_t index = 0;
};

struct Instruction {
  Code code = Code::stop;
  Op function = Op::number;
  std::array<Operand, 3> operands;
  /// Whether the result also goes to the slot `target`.
  bool stores = false;
  std::uint32_t target = 0;
  /// For loads and results, the place among a pack's values.
  std::uint32_t position = 0;
};

struct Program {
  /// Runs once.
  std::vector<Instruction> head;
  /// Runs for each tangent, with positions counted from that tangent's start.
  std::vector<Instruction> tail;
  std::size_t slots = 0;
};

/// A program that is ready to run.
class Machine {
 public:
  struct Step;

  explicit Machine(const Program& program);
  Machine(Machine&&) noexcept;
  Machine& operator=(Machine&&) noexcept;
  ~Machine();

  struct Shape {
    std::size_t dimension;
    std::size_t constants;
    std::size_t results_per_pack;
  };
  /// Without `input.scale`, the scale is 1.
  void run(const LaneInput& input, const Shape& shape, Pack* results) const;

 private:
  std::vector<Step> head_;
  std::vector<Step> tail_;
  std::size_t slots_;
};

}  // namespace dynasweep::equations
