#include "slots.hpp"

#include <limits>
#include <optional>

namespace dynasweep::equations {
namespace {

/// Says where each operand is found, and returns for each value the last instruction that reads it from a
/// slot; 0 if none does.
std::vector<std::size_t> place_operands(const Program& program, std::vector<SlotInstruction>& placed) {
  const std::vector<Instruction>& all = program.instructions;
  std::vector<std::size_t> last_read(all.size());
  std::optional<std::size_t> held;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == program.tail_start) held.reset();
    placed.push_back({all[i].code, all[i].function, all[i].position, all[i].number});
    for (std::size_t k = 0; k < all[i].operands().size(); ++k) {
      const std::uint32_t source = all[i].sources[k];
      if (all[source].code == Code::load_constant) {
        placed[i].operands[k] = {Place::constant, all[source].position};
      } else if (source != held) {
        placed[i].operands[k].place = Place::slot;
        const bool outlives_tail = i >= program.tail_start && source < program.tail_start;
        last_read[source] = outlives_tail ? std::numeric_limits<std::size_t>::max() : i;
      }
    }
    if (all[i].code != Code::emit && all[i].code != Code::load_constant) held = i;
  }
  return last_read;
}

}  // namespace

// The slot freed last is reused first, as it is the likeliest to be in the cache.
SlotProgram assign_slots(const Program& program) {
  std::vector<SlotInstruction> placed;
  std::vector<std::size_t> last_read = place_operands(program, placed);
  std::vector<std::uint32_t> free;
  SlotProgram result;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    SlotInstruction& instruction = placed[i];
    for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
      if (instruction.operands[k].place != Place::slot) continue;
      const std::uint32_t source = program.instructions[i].sources[k];
      instruction.operands[k].index = placed[source].target;
      if (last_read[source] != i) continue;
      free.push_back(placed[source].target);
      last_read[source] = 0;
    }
    if (last_read[i] > 0) {
      if (free.empty()) free.push_back(static_cast<std::uint32_t>(result.slots++));
      instruction.stores = true;
      instruction.target = free.back();
      free.pop_back();
    }
    if (instruction.code != Code::load_constant)
      (i < program.tail_start ? result.head : result.tail).push_back(instruction);
  }
  return result;
}

}  // namespace dynasweep::equations
