#pragma once

// Equations as straight-line instructions on packs. An operand is the index of the instruction that makes it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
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
  load_scale,
  load_number,
  load_constant,
  emit,  ///< writes a result
  stop
};

constexpr bool is_fused(Code code) { return code >= Code::multiply_add && code <= Code::subtract_product; }
constexpr bool is_load(Code code) { return code >= Code::load && code <= Code::load_constant; }

constexpr std::size_t operand_count(Code code) {
  if (code <= Code::divide || code == Code::function) return 2;
  if (is_fused(code)) return 3;
  return code == Code::emit ? 1 : 0;
}

struct Instruction {
  Code code = Code::stop;
  /// One of a single operand has that twice.
  Op function = Op::number;
  std::array<std::uint32_t, 3> sources{};
  /// For loads and results, the place among a pack's values, constants or results.
  std::uint32_t position = 0;
  double number = 0;

  std::span<const std::uint32_t> operands() const { return std::span(sources).first(operand_count(code)); }
};

struct Program {
  std::vector<Instruction> instructions;
  /// The head runs once. The tail, from here on, runs for each tangent.
  std::size_t tail_start = 0;
  /// By how much the positions of the tail's loads and results move from one tangent to the next.
  std::size_t tangent_inputs = 0, tangent_results = 0;

  bool has_tail() const { return tail_start < instructions.size(); }
};

}  // namespace dynasweep::equations
