// Each instruction works on a group of packs, to spread the cost of finding it. The accumulator is a set of
// SIMD registers, and the slots are in memory.

#include <algorithm>
#include <utility>

#include "machine.hpp"
#include "slots.hpp"

namespace dynasweep::equations {
namespace {

/// Enough to hide the latency of a chain of multiply-adds, and few enough for the integrator to stay in L1.
constexpr std::size_t group_packs = 4;
using Group = std::array<Pack, group_packs>;

/// What only loads, results and functions need.
struct Frame {
  /// Holds the accumulator between runs of steps, and a function's operands.
  Group accumulator;
  Group second;
  Group scale;
  Group time;
  std::array<const Pack*, group_packs> values;
  std::array<Pack*, group_packs> results;
  /// The packs from here on repeat the last one that counts.
  std::size_t live;
};

struct Step;

template <std::size_t>
using PackFor = Pack;

/// Each handler ends by calling the next, which compilers turn into a jump. Everything that the arithmetic
/// needs is an argument, and so stays in registers from one instruction to the next.
template <class Indices>
struct Handlers;

template <std::size_t... pack>
struct Handlers<std::index_sequence<pack...>> {
  using Handler = void (*)(const Step* step, char* slots, const char* constants, std::size_t stride,
                           Frame& frame, PackFor<pack>... accumulator);

  template <Code code, Place a, Place b, Place c, bool stores>
  static void execute(const Step* step, char* slots, const char* constants, std::size_t stride, Frame& frame,
                      PackFor<pack>... accumulator);

  static void start(const Step* step, char* slots, const char* constants, std::size_t stride, Frame& frame);
};
using GroupHandlers = Handlers<std::make_index_sequence<group_packs>>;
using Handler = GroupHandlers::Handler;

/// An instruction with its indices turned into offsets in bytes.
struct Step {
  Handler handler;
  std::array<std::uint32_t, 3> operands;
  std::uint32_t target;
  std::uint32_t position;
  Op function;
  double number;
};

/// Where calls do not become jumps, as in a debug build, returning this often bounds the stack.
constexpr std::size_t steps_per_run = 256;

/// The costly functions skip the packs that only fill the group.
[[gnu::noinline]] void apply_function(Op op, Group& values, const Group& second, std::size_t live) {
  for (std::size_t pack = 0; pack < group_packs; ++pack) {
    values[pack] = pack < live ? apply(op, values[pack], second[pack]) : values[pack - 1];
  }
}

template <Code code>
Pack compute(Pack a, Pack b, Pack c) {
  if constexpr (code == Code::add) return a + b;
  if constexpr (code == Code::subtract) return a - b;
  if constexpr (code == Code::multiply) return a * b;
  if constexpr (code == Code::divide) return a / b;
  if constexpr (code == Code::multiply_add) return math::multiply_add(a, b, c);
  if constexpr (code == Code::multiply_subtract) return math::multiply_add(a, b, -c);
  return math::multiply_add(-a, b, c);
}

template <std::size_t... pack>
template <Code code, Place a, Place b, Place c, bool stores>
void Handlers<std::index_sequence<pack...>>::execute(const Step* step, char* slots, const char* constants,
                                                     std::size_t stride, Frame& frame,
                                                     PackFor<pack>... accumulator) {
  const auto operand = [&]<Place place>(std::size_t which, std::size_t index, Pack held) {
    const std::size_t offset = step->operands[which];
    if constexpr (place == Place::slot) return reinterpret_cast<const Pack*>(slots + offset)[index];
    if constexpr (place == Place::constant)
      return *reinterpret_cast<const Pack*>(constants + offset + index * stride);
    return held;
  };
  if constexpr (code == Code::stop) {
    frame.accumulator = {accumulator...};
    return;
  } else if constexpr (code == Code::load) {
    ((accumulator = frame.values[pack][step->position]), ...);
  } else if constexpr (code == Code::load_time) {
    ((accumulator = frame.time[pack]), ...);
  } else if constexpr (code == Code::load_scale) {
    ((accumulator = frame.scale[pack]), ...);
  } else if constexpr (code == Code::load_number) {
    ((static_cast<void>(pack), accumulator = broadcast(step->number)), ...);
  } else if constexpr (code == Code::emit) {
    const std::size_t position = step->position;
    const Group results{operand.template operator()<a>(0, pack, accumulator)...};
    ((frame.results[pack][position] = results[pack]), ...);
  } else if constexpr (code == Code::function) {
    frame.accumulator = {operand.template operator()<a>(0, pack, accumulator)...};
    frame.second = {operand.template operator()<b>(1, pack, accumulator)...};
    apply_function(step->function, frame.accumulator, frame.second, frame.live);
    ((accumulator = frame.accumulator[pack]), ...);
  } else {
    ((accumulator = compute<code>(operand.template operator()<a>(0, pack, accumulator),
                                  operand.template operator()<b>(1, pack, accumulator),
                                  operand.template operator()<c>(2, pack, accumulator))),
     ...);
  }
  if constexpr (stores) {
    Pack* const target = reinterpret_cast<Pack*>(slots + step->target);
    ((target[pack] = accumulator), ...);
  }
  step[1].handler(step + 1, slots, constants, stride, frame, accumulator...);
}

template <std::size_t... pack>
void Handlers<std::index_sequence<pack...>>::start(const Step* step, char* slots, const char* constants,
                                                   std::size_t stride, Frame& frame) {
  step->handler(step, slots, constants, stride, frame, frame.accumulator[pack]...);
}

constexpr bool commutes(Code code) { return code == Code::add || code == Code::multiply || is_fused(code); }

/// Finds the instance for an instruction, one operand at a time.
template <Code code, Place... places>
Handler select_handler(const SlotInstruction& instruction) {
  constexpr std::size_t known = sizeof...(places);
  constexpr std::array<Place, known> chosen{places...};
  if constexpr (known == 3) {
    // Operands that commute come sorted.
    if constexpr (commutes(code) && chosen[0] > chosen[1]) {
      return nullptr;
    } else if constexpr (code >= Code::load_constant) {
      return &GroupHandlers::execute<code, places..., false>;
    } else {
      return instruction.stores ? &GroupHandlers::execute<code, places..., true>
                                : &GroupHandlers::execute<code, places..., false>;
    }
  } else if constexpr (known >= operand_count(code)) {
    return select_handler<code, places..., Place::accumulator>(instruction);
  } else {
    const Place place = instruction.operands[known].place;
    if (place == Place::slot) return select_handler<code, places..., Place::slot>(instruction);
    if (place == Place::constant) return select_handler<code, places..., Place::constant>(instruction);
    return select_handler<code, places..., Place::accumulator>(instruction);
  }
}

template <std::size_t... codes>
Handler handler_for(const SlotInstruction& instruction, std::index_sequence<codes...> /*all*/) {
  constexpr std::array selectors{&select_handler<static_cast<Code>(codes)>...};
  return selectors[static_cast<std::size_t>(instruction.code)](instruction);
}

Step step_for(SlotInstruction instruction) {
  auto& operands = instruction.operands;
  if (commutes(instruction.code) && operands[0].place > operands[1].place)
    std::swap(operands[0], operands[1]);
  const auto offset = [](const Operand& operand) {
    return static_cast<std::uint32_t>(operand.index *
                                      (operand.place == Place::slot ? sizeof(Group) : sizeof(Pack)));
  };
  return {handler_for(instruction, std::make_index_sequence<static_cast<std::size_t>(Code::stop) + 1>()),
          {offset(operands[0]), offset(operands[1]), offset(operands[2])},
          offset({Place::slot, instruction.target}),
          instruction.position,
          instruction.function,
          instruction.number};
}

std::vector<Step> steps_for(const std::vector<SlotInstruction>& instructions) {
  std::vector<Step> steps;
  for (const SlotInstruction& instruction : instructions) {
    steps.push_back(step_for(instruction));
    if ((steps.size() + 1) % steps_per_run == 0 || &instruction == &instructions.back()) {
      steps.push_back(step_for({.code = Code::stop}));
    }
  }
  return steps;
}

void run_steps(const std::vector<Step>& steps, Pack* slots, const Pack* constants, std::size_t stride,
               Frame& frame) {
  for (std::size_t first = 0; first < steps.size(); first += steps_per_run) {
    GroupHandlers::start(&steps[first], reinterpret_cast<char*>(slots),
                         reinterpret_cast<const char*>(constants), stride * sizeof(Pack), frame);
  }
}

class Interpreter final : public Machine {
 public:
  Interpreter(const Program& program, const SlotProgram& code)
      : head_(steps_for(code.head)),
        tail_(steps_for(code.tail)),
        slots_(code.slots),
        tangent_inputs_(program.tangent_inputs),
        tangent_results_(program.tangent_results) {}

  void run(const LaneInput& input, const Shape& shape, Pack* results) const override;
  std::size_t fewest_packs() const override { return group_packs; }

 private:
  std::vector<Step> head_;
  std::vector<Step> tail_;
  std::size_t slots_, tangent_inputs_, tangent_results_;
};

void Interpreter::run(const LaneInput& input, const Shape& shape, Pack* results) const {
  thread_local std::vector<Pack> scratch;
  const std::size_t needed = (slots_ + shape.constants) * group_packs;
  if (scratch.size() < needed) scratch.resize(needed);
  Pack* const slots = scratch.data();

  for (std::size_t first = 0; first < input.packs; first += group_packs) {
    Frame frame;
    frame.live = std::min(group_packs, input.packs - first);
    for (std::size_t pack = 0; pack < group_packs; ++pack) {
      const std::size_t source = first + std::min(pack, frame.live - 1);
      frame.accumulator[pack] = Pack{};
      frame.scale[pack] = input.scale != nullptr ? input.scale[source] : broadcast(1);
      frame.time[pack] = input.time != nullptr ? input.time[source] : Pack{};
      frame.values[pack] = input.values + source * shape.inputs;
      frame.results[pack] = results + source * shape.results;
    }
    const Pack* constants = input.constants + first * input.constants_stride;
    std::size_t stride = frame.live == 1 ? 0 : input.constants_stride;
    if (stride > 0 && frame.live < group_packs) {
      // The packs that fill the group would read past the caller's constants.
      Pack* const filled = slots + slots_ * group_packs;
      for (std::size_t pack = 0; pack < group_packs; ++pack) {
        std::copy_n(constants + std::min(pack, frame.live - 1) * stride, shape.constants,
                    filled + pack * shape.constants);
      }
      constants = filled;
      stride = shape.constants;
    }

    run_steps(head_, slots, constants, stride, frame);
    for (std::size_t tangent = 0; !tail_.empty() && tangent < input.tangents; ++tangent) {
      run_steps(tail_, slots, constants, stride, frame);
      for (const Pack*& values : frame.values) values += tangent_inputs_;
      for (Pack*& written : frame.results) written += tangent_results_;
    }
  }
}

}  // namespace

std::unique_ptr<const Machine> make_interpreter(const Program& program) {
  return std::make_unique<Interpreter>(program, assign_slots(program));
}

}  // namespace dynasweep::equations
