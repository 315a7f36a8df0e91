#pragma once

// A program for the interpreter. Each instruction leaves its result in the accumulator; only a value that a
// later instruction needs as well goes to a numbered slot.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "program.hpp"

namespace dynasweep::equations {

enum class Place : std::uint8_t { accumulator, slot, constant };

struct Operand {
  Place place = Place::accumulator;
  std::uint32_t index = 0;
};

struct SlotInstruction {
  Code code = Code::stop;
  Op function = Op::number;
  std::uint32_t position = 0;
  double number = 0;
  std::array<Operand, 3> operands;
  /// Whether the result also goes to the slot `target`.
  bool stores = false;
  std::uint32_t target = 0;
};

struct SlotProgram {
  std::vector<SlotInstruction> head, tail;
  std::size_t slots = 0;
};

SlotProgram assign_slots(const Program& program);

}  // namespace dynasweep::equations
