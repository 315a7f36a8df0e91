// A program as x86-64 vector code for one pack, with most slots in registers.

#include "machine.hpp"

#if defined(DYNASWEEP_HAS_XBYAK) && defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

namespace dynasweep::equations {
namespace {

using Vector = std::conditional_t<pack_width == 8, Xbyak::Zmm, Xbyak::Ymm>;
constexpr int register_count = pack_width == 8 ? 32 : 16;

/// Registers 0 and 1 hold no slot. They are also where functions take their arguments.
constexpr int accumulator_register = 0;
constexpr int scratch_register = 1;
constexpr int first_slot_register = 2;

/// The workspace holds the scale, the time and then the slots.
constexpr std::size_t scale_index = 0;
constexpr std::size_t time_index = 1;
constexpr std::size_t first_slot_index = 2;

using Kernel = void (*)(const Pack* values, const Pack* constants, Pack* results, Pack* workspace,
                        std::size_t tangents, std::size_t bytes_per_tangent, Pack scale, Pack time);

template <std::size_t... ops>
auto function_for(Op op, std::index_sequence<ops...> /*all*/) {
  constexpr std::array<Pack (*)(Pack, Pack), sizeof...(ops)> all{
      +[](Pack a, Pack b) { return apply(static_cast<Op>(ops), a, b); }...};
  return all[static_cast<std::size_t>(op)];
}

bool calls_function(const Instruction& instruction) {
  constexpr std::array inline_ops{Op::sqrt,    Op::abs,      Op::power_of_two, Op::negate_if_odd,
                                  Op::keep_if, Op::at_least, Op::at_most};
  return instruction.code == Code::function &&
         std::find(inline_ops.begin(), inline_ops.end(), instruction.function) == inline_ops.end();
}

/// The register for each instruction's slot, if it gets one. This is linear scan: when registers run out, the
/// value that is needed longest lives in memory.
std::vector<std::optional<int>> allocate_registers(const std::vector<Instruction>& instructions) {
  std::vector<std::optional<int>> registers(instructions.size());
  std::array<std::optional<std::size_t>, register_count> owners;
  const auto busy_until = [&](const std::optional<std::size_t>& owner) {
    return owner ? instructions[*owner].last_read : 0;
  };
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    if (calls_function(instructions[i])) {
      // A function may overwrite every vector register.
      for (std::optional<std::size_t>& owner : owners) {
        if (busy_until(owner) > i) registers[*owner].reset();
        owner.reset();
      }
    }
    if (!instructions[i].stores) continue;
    const auto [freest, busiest] =
        std::minmax_element(owners.begin() + first_slot_register, owners.end(),
                            [&](const auto& a, const auto& b) { return busy_until(a) < busy_until(b); });
    const bool is_full = busy_until(*freest) > i;
    if (is_full && busy_until(*busiest) <= instructions[i].last_read) continue;
    const auto chosen = is_full ? busiest : freest;
    if (is_full) registers[**chosen].reset();
    *chosen = i;
    registers[i] = static_cast<int>(chosen - owners.begin());
  }
  return registers;
}

class Assembler : public Xbyak::CodeGenerator {
 public:
  explicit Assembler(const Program& program)
      : CodeGenerator(room_for(program), Xbyak::DontSetProtectRWE), slot_registers_(program.slots) {
    std::vector<Instruction> all = program.head;
    all.insert(all.end(), program.tail.begin(), program.tail.end());
    const std::vector<std::optional<int>> registers = allocate_registers(all);

    if (std::any_of(all.begin(), all.end(), calls_function)) protect_arguments();
    vmovapd(ptr[in_memory(workspace_, scale_index).address], Vector(0));
    vmovapd(ptr[in_memory(workspace_, time_index).address], Vector(1));
    for (std::size_t i = 0; i < program.head.size(); ++i) assemble(all[i], registers[i]);
    if (!program.tail.empty()) {
      Xbyak::Label next_tangent;
      L(next_tangent);
      add(values_, bytes_per_tangent_);
      add(results_, bytes_per_tangent_);
      for (std::size_t i = program.head.size(); i < all.size(); ++i) assemble(all[i], registers[i]);
      dec(tangents_);
      jnz(next_tangent, T_NEAR);
    }
    for (std::size_t i = pushed_.size(); i-- > 0;) pop(pushed_[i]);
    ret();
  }

 private:
  /// A register, or else a pack in memory.
  struct Source {
    std::optional<int> held_in;
    Xbyak::RegExp address;
  };

  static std::size_t room_for(const Program& program) {
    constexpr std::size_t most_bytes_per_instruction = 64;
    return (program.head.size() + program.tail.size() + 4) * most_bytes_per_instruction;
  }

  static Source in_memory(const Xbyak::Reg64& base, std::size_t index) {
    return {std::nullopt, base + index * sizeof(Pack)};
  }

  /// Moves the arguments to registers that function calls leave alone.
  void protect_arguments() {
    const std::array arguments{&values_,    &constants_, &results_,
                               &workspace_, &tangents_,  &bytes_per_tangent_};
    for (const Xbyak::Reg64& kept : {rbx, rbp, r12, r13, r14, r15}) {
      Xbyak::Reg64& argument = *arguments[pushed_.size()];
      push(pushed_.emplace_back(kept));
      mov(kept, argument);
      argument = kept;
    }
    // Calls need a stack that is aligned to 16 bytes.
    push(pushed_.emplace_back(rax));
  }

  Source source_of(const Operand& operand) const {
    if (operand.place == Place::accumulator) return {accumulator_};
    if (operand.place == Place::constant) return in_memory(constants_, operand.index);
    return {slot_registers_[operand.index], in_memory(workspace_, first_slot_index + operand.index).address};
  }

  /// Emits an instruction whose last operand may be in memory.
  template <class Emit>
  void with(const Source& source, Emit emit) {
    if (source.held_in) return emit(Vector(*source.held_in));
    emit(ptr[source.address]);
  }

  void move(int target, const Source& source) {
    if (source.held_in != target)
      with(source, [&](const Xbyak::Operand& value) { vmovapd(Vector(target), value); });
  }

  Vector in_register(const Source& source) {
    if (!source.held_in) move(scratch_register, source);
    return Vector(source.held_in.value_or(scratch_register));
  }

  void arithmetic(Code code, const Vector& target, Source a, Source b) {
    if (!a.held_in && (code == Code::add || code == Code::multiply)) std::swap(a, b);
    const Vector left = in_register(a);
    with(b, [&](const Xbyak::Operand& right) {
      if (code == Code::add) vaddpd(target, left, right);
      if (code == Code::subtract) vsubpd(target, left, right);
      if (code == Code::multiply) vmulpd(target, left, right);
      if (code == Code::divide) vdivpd(target, left, right);
    });
  }

  /// A fused instruction overwrites one of its three operands.
  void fused(Code code, int target, Source a, Source b, const Source& c) {
    if (b.held_in == target || (!a.held_in && b.held_in)) std::swap(a, b);
    const Vector result(target);
    if (a.held_in == target) {
      const Vector factor = in_register(b);
      return with(c, [&](const Xbyak::Operand& term) {
        if (code == Code::multiply_add) vfmadd213pd(result, factor, term);
        if (code == Code::multiply_subtract) vfmsub213pd(result, factor, term);
        if (code == Code::subtract_product) vfnmadd213pd(result, factor, term);
      });
    }
    move(target, c);
    const Vector first = in_register(a);
    with(b, [&](const Xbyak::Operand& second) {
      if (code == Code::multiply_add) vfmadd231pd(result, first, second);
      if (code == Code::multiply_subtract) vfmsub231pd(result, first, second);
      if (code == Code::subtract_product) vfnmadd231pd(result, first, second);
    });
  }

  void keep_if(const Vector& target, const Source& value, const Source& condition) {
    const Vector scratch(scratch_register);
    vxorpd(scratch, scratch, scratch);
    if constexpr (pack_width == 8) {
      with(condition, [&](const Xbyak::Operand& tested) { vcmpltpd(k1, scratch, tested); });
      with(value, [&](const Xbyak::Operand& kept) { vmovapd(target | k1 | T_z, kept); });
    } else {
      with(condition, [&](const Xbyak::Operand& tested) { vcmpltpd(scratch, scratch, tested); });
      with(value, [&](const Xbyak::Operand& kept) { vandpd(target, scratch, kept); });
    }
  }

  void load_number(int target, double number) {
    const Xbyak::Xmm lowest(scratch_register);
    mov(rax, std::bit_cast<std::uint64_t>(number));
    vmovq(lowest, rax);
    vbroadcastsd(Vector(target), lowest);
  }

  void inline_function(Op op, const Vector& target, const Source& a, const Source& b) {
    if (op == Op::power_of_two) return vpsllq(target, in_register(a), 52);
    if (op == Op::keep_if) return keep_if(target, a, b);
    if (op == Op::abs) {
      vpsllq(target, in_register(a), 1);
      return vpsrlq(target, target, 1);
    }
    if (op == Op::negate_if_odd) {
      const Vector sign(scratch_register);
      vpsllq(sign, in_register(b), 63);
      return with(a, [&](const Xbyak::Operand& value) { vxorpd(target, sign, value); });
    }
    with(b, [&](const Xbyak::Operand& value) {
      if (op == Op::sqrt) vsqrtpd(target, value);
      if (op == Op::at_least) vmaxpd(target, in_register(a), value);
      if (op == Op::at_most) vminpd(target, in_register(a), value);
    });
  }

  void call_function(Op op, int target, const Source& a, const Source& b) {
    // The second goes first, as it may be in the register that the first needs.
    if (operand_count(op) == 2) move(1, b);
    move(0, a);
    mov(rax, reinterpret_cast<std::uintptr_t>(function_for(op, std::make_index_sequence<op_count>())));
    call(rax);
    move(target, {0});
  }

  void assemble(const Instruction& instruction, std::optional<int> slot_register) {
    const int target = slot_register.value_or(accumulator_register);
    const auto operand = [&](std::size_t index) { return source_of(instruction.operands[index]); };
    switch (instruction.code) {
      case Code::emit:
        arithmetic(Code::multiply, Vector(scratch_register), operand(0), in_memory(workspace_, scale_index));
        return vmovapd(ptr[in_memory(results_, instruction.position).address], Vector(scratch_register));
      case Code::load:
        move(target, in_memory(values_, instruction.position));
        break;
      case Code::load_time:
        move(target, in_memory(workspace_, time_index));
        break;
      case Code::load_number:
        load_number(target, instruction.number);
        break;
      case Code::function:
        if (calls_function(instruction)) {
          call_function(instruction.function, target, operand(0), operand(1));
        } else {
          inline_function(instruction.function, Vector(target), operand(0), operand(1));
        }
        break;
      case Code::multiply_add:
      case Code::multiply_subtract:
      case Code::subtract_product:
        fused(instruction.code, target, operand(0), operand(1), operand(2));
        break;
      default:
        arithmetic(instruction.code, Vector(target), operand(0), operand(1));
    }
    accumulator_ = target;
    if (!instruction.stores) return;
    slot_registers_[instruction.target] = slot_register;
    if (!slot_register) vmovapd(ptr[source_of({Place::slot, instruction.target}).address], Vector(target));
  }

  // The kernel's arguments, as the System V convention passes them.
  Xbyak::Reg64 values_ = rdi;
  Xbyak::Reg64 constants_ = rsi;
  Xbyak::Reg64 results_ = rdx;
  Xbyak::Reg64 workspace_ = rcx;
  Xbyak::Reg64 tangents_ = r8;
  Xbyak::Reg64 bytes_per_tangent_ = r9;
  std::vector<Xbyak::Reg64> pushed_;
  std::vector<std::optional<int>> slot_registers_;
  /// The register with the latest result.
  int accumulator_ = accumulator_register;
};

class NativeCode final : public Machine {
 public:
  explicit NativeCode(const Program& program)
      : code_(program), workspace_size_(first_slot_index + program.slots) {}

  /// The memory is never writable and executable at once.
  bool make_executable() { return code_.setProtectModeRE(false); }

  void run(const LaneInput& input, const Shape& shape, Pack* results) const override {
    thread_local std::vector<Pack> workspace;
    if (workspace.size() < workspace_size_) workspace.resize(workspace_size_);
    const auto kernel = code_.getCode<Kernel>();
    for (std::size_t pack = 0; pack < input.packs; ++pack) {
      kernel(input.values + pack * shape.inputs, input.constants + pack * input.constants_stride,
             results + pack * shape.results, workspace.data(), input.tangents, shape.variables * sizeof(Pack),
             input.scale != nullptr ? input.scale[pack] : broadcast(1),
             input.time != nullptr ? input.time[pack] : Pack{});
    }
  }

  std::size_t fewest_packs() const override { return 2; }

 private:
  Assembler code_;
  std::size_t workspace_size_;
};

}  // namespace

std::unique_ptr<const Machine> make_native_code(const Program& program) {
  auto code = std::make_unique<NativeCode>(program);
  return code->make_executable() ? std::move(code) : nullptr;
}

}  // namespace dynasweep::equations

#else

std::unique_ptr<const dynasweep::equations::Machine> dynasweep::equations::make_native_code(
    const Program& /*program*/) {
  return nullptr;
}

#endif
