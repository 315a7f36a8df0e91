#pragma once

// Equations as straight-line instructions on packs. Each leaves its result in the accumulator; only a value
// that a later instruction needs as well goes to a numbered slot.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/operation.hpp"

namespace dynasweep::equations {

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
  load_number,
  emit,  ///< a result, times the scale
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
  /// The last instruction that reads it there, counted through head and tail.
  std::size_t last_read = 0;
  /// For loads and results, the place among a pack's values.
  std::uint32_t position = 0;
  double number = 0;
};

struct Program {
  /// Runs once.
  std::vector<Instruction> head;
  /// Runs for each tangent, with positions counted from that tangent's start.
  std::vector<Instruction> tail;
  std::size_t slots = 0;
};

}  // namespace dynasweep::equations
