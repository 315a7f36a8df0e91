// Belady's rule: when the registers run out, the value that is needed last gives up its own.

#include "allocation.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace dynasweep::equations {
namespace {

constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

struct Value {
  /// The instructions that have yet to read it, the next one last.
  std::vector<std::uint32_t> readers;
  std::optional<std::uint32_t> held_in;
  std::optional<Location> home;

  std::uint32_t next_read() const { return readers.empty() ? never : readers.back(); }
  Location location() const { return held_in ? Location{Space::registers, *held_in} : home.value(); }
};

class Allocator {
 public:
  Allocator(const Program& program, std::size_t registers)
      : program_(program), values_(program.instructions.size()), owners_(registers) {
    for (auto i = static_cast<std::uint32_t>(values_.size()); i-- > 0;) {
      for (const std::uint32_t source : program.instructions[i].operands())
        values_[source].readers.push_back(i);
    }
  }

  Allocation run() && {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (i == program_.tail_start) start_tail();
      place(program_.instructions[i], values_[i]);
    }
    return std::move(result_);
  }

 private:
  using Operands = std::vector<Value*>;

  void copy(Location target, Location source) { code_->push_back({.target = target, .operands = {source}}); }

  Location free_slot() {
    if (free_slots_.empty()) return {Space::workspace, static_cast<std::uint32_t>(result_.workspace++)};
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    return {Space::workspace, slot};
  }

  void vacate(std::uint32_t index) {
    Value* const owner = std::exchange(owners_[index], nullptr);
    if (owner == nullptr) return;
    if (!owner->home && !owner->readers.empty()) {
      owner->home = free_slot();
      copy(*owner->home, owner->location());
    }
    owner->held_in.reset();
  }

  void vacate_all() {
    for (std::uint32_t index = 0; index < owners_.size(); ++index) vacate(index);
  }

  std::uint32_t next_read_of(std::uint32_t index) const {
    return owners_[index] == nullptr ? never : owners_[index]->next_read();
  }

  /// The register that is needed last, apart from those of the operands.
  std::uint32_t least_needed(const Operands& operands) const {
    std::optional<std::uint32_t> found;
    for (std::uint32_t index = 0; index < owners_.size(); ++index) {
      if (std::ranges::count(operands, owners_[index]) > 0) continue;
      if (!found || next_read_of(index) > next_read_of(*found)) found = index;
    }
    return found.value();
  }

  void occupy(std::uint32_t index, Value& value) {
    vacate(index);
    owners_[index] = &value;
    value.held_in = index;
  }

  void fetch(Value& value, const Operands& operands) {
    if (value.held_in) return;
    occupy(least_needed(operands), value);
    copy(value.location(), value.home.value());
  }

  /// Leaves in memory the operand that is needed last, unless a register is needed later still.
  void fetch_all_but_one(const Operands& operands) {
    Value* left = nullptr;
    for (Value* value : operands) {
      const bool may_stay = !value->held_in && std::ranges::count(operands, value) == 1;
      if (may_stay && (left == nullptr || value->next_read() > left->next_read())) left = value;
    }
    for (Value* value : operands) {
      if (value != left) fetch(*value, operands);
    }
    if (left != nullptr && left->next_read() < next_read_of(least_needed(operands))) fetch(*left, operands);
  }

  /// An operand's register if that is the best to overwrite, as a fused instruction then needs no copy.
  std::uint32_t target_for(const Operands& operands) const {
    std::uint32_t target = least_needed(operands);
    for (const Value* value : operands) {
      if (value->held_in && value->next_read() >= next_read_of(target)) target = *value->held_in;
    }
    return target;
  }

  void compute(const Instruction& instruction, const Operands& operands, Value& value) {
    if (instruction.code == Code::function) {
      for (Value* operand : operands) fetch(*operand, operands);
    } else {
      fetch_all_but_one(operands);
    }
    PlacedInstruction placed{instruction.code, instruction.function};
    std::ranges::transform(operands, placed.operands.begin(), &Value::location);
    occupy(target_for(operands), value);
    placed.target = value.location();
    if (is_fused(placed.code) && std::ranges::count(placed.operands, placed.target) == 0) {
      const auto in_memory = std::ranges::find(placed.operands, false, &Location::is_register);
      Location& copied = in_memory == placed.operands.end() ? placed.operands.back() : *in_memory;
      copy(placed.target, std::exchange(copied, placed.target));
    }
    code_->push_back(placed);
  }

  void call(Op function, const Operands& operands, Value& value) {
    const Location first = operands[0]->location(), argument{Space::registers, 0};
    Location second = operands[1]->location();
    vacate_all();
    if (operand_count(function) == 2 && second == argument && first != argument)
      copy(second = {Space::registers, first.index == 2 ? 3U : 2U}, argument);
    if (first != argument) copy(argument, first);
    if (operand_count(function) == 2) copy({Space::registers, 1}, second);
    code_->push_back({Code::function, function});
    occupy(0, value);
  }

  /// A result can be read back, so it needs no slot.
  void emit(Value& value, std::uint32_t position) {
    fetch(value, {});
    const Location result{Space::results, position};
    copy(result, value.location());
    if (!value.home) value.home = result;
  }

  Location home_of(const Instruction& load) {
    if (load.code == Code::load) return {Space::values, load.position};
    if (load.code == Code::load_constant) return {Space::constants, load.position};
    if (load.code != Code::load_number) return {load.code == Code::load_time ? Space::time : Space::scale};
    result_.numbers.push_back(load.number);
    return {Space::numbers, static_cast<std::uint32_t>(result_.numbers.size() - 1)};
  }

  void place(const Instruction& instruction, Value& value) {
    Operands operands;
    for (const std::uint32_t source : instruction.operands()) {
      operands.push_back(&values_[source]);
      operands.back()->readers.pop_back();
    }
    if (is_load(instruction.code)) {
      value.home = home_of(instruction);
    } else if (instruction.code == Code::emit) {
      emit(*operands[0], instruction.position);
    } else if (instruction.code == Code::function && is_called(instruction.function)) {
      call(instruction.function, operands, value);
    } else {
      compute(instruction, operands, value);
    }
    for (Value* operand : operands) release_if_dead(*operand);
  }

  void release_if_dead(Value& value) {
    if (!value.readers.empty()) return;
    if (value.held_in) vacate(*value.held_in);
    // Each round of the tail reads the head's values anew.
    const bool is_kept = code_ == &result_.tail && &value < &values_[program_.tail_start];
    if (value.home && value.home->space == Space::workspace && !is_kept)
      free_slots_.push_back(value.home->index);
    value.home.reset();
  }

  /// The tail starts with empty registers, and moves the bases of the values and the results.
  void start_tail() {
    for (Value& value : std::span(values_).first(program_.tail_start)) {
      if (!value.home || (value.home->space != Space::values && value.home->space != Space::results))
        continue;
      fetch(value, {});
      value.home.reset();
    }
    vacate_all();
    code_ = &result_.tail;
  }

  const Program& program_;
  std::vector<Value> values_;
  std::vector<Value*> owners_;
  std::vector<std::uint32_t> free_slots_;
  Allocation result_;
  std::vector<PlacedInstruction>* code_ = &result_.head;
};

}  // namespace

bool is_called(Op function) {
  constexpr std::array in_line{Op::sqrt,    Op::abs,      Op::power_of_two, Op::negate_if_odd,
                               Op::keep_if, Op::at_least, Op::at_most};
  return std::ranges::count(in_line, function) == 0;
}

Allocation allocate_registers(const Program& program, std::size_t registers) {
  return Allocator(program, registers).run();
}

}  // namespace dynasweep::equations
