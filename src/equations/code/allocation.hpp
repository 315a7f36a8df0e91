#pragma once

// A program for a machine with few registers, whose instructions take at most one operand from memory.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "program.hpp"

namespace dynasweep::equations {

enum class Space : std::uint8_t { registers, workspace, values, results, constants, numbers, time, scale };

struct Location {
  Space space = Space::registers;
  std::uint32_t index = 0;

  bool is_register() const { return space == Space::registers; }
  bool operator==(const Location&) const = default;
};

/// `Code::load` copies its operand. Only a copy has its target in memory, and only a copy or arithmetic an
/// operand. A fused instruction has its target among its operands. A called function takes its arguments
/// in registers 0 and 1, leaves its result in 0, and may overwrite all.
struct PlacedInstruction {
  Code code = Code::load;
  Op function = Op::number;
  Location target;
  std::array<Location, 3> operands;
};

struct Allocation {
  std::vector<PlacedInstruction> head, tail;
  /// What `Space::numbers` holds.
  std::vector<double> numbers;
  std::size_t workspace = 0;
};

/// Whether the function is a call, and not a few instructions in line.
bool is_called(Op function);

Allocation allocate_registers(const Program& program, std::size_t registers);

}  // namespace dynasweep::equations
