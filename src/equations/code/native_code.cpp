// A program as x86-64 vector code, with most slots in registers.

#include "machine.hpp"

#if defined(DYNASWEEP_HAS_XBYAK) && defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)

#include <algorithm>
#include <bit>
#include <cstddef>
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

/// What the code gets. It loops over the packs itself, moving the pointers on by the strides, which are in
/// bytes.
struct Call {
  const Pack *values, *values_end, *constants;
  Pack *results, *workspace;
  const Pack *scale, *time;
  std::size_t tangents;
  std::size_t values_stride, constants_stride, results_stride, scale_stride, time_stride, tangent_stride;
};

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

bool is_fused(Code code) { return code >= Code::multiply_add && code <= Code::subtract_product; }

/// The register for each instruction's result, if it gets one. This is linear scan: when registers run out,
/// the value that is needed longest lives in memory.
class RegisterAllocation {
 public:
  RegisterAllocation(const std::vector<Instruction>& instructions, std::size_t slots)
      : instructions_(instructions), registers_(instructions.size()), writers_(slots) {
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      const Instruction& instruction = instructions[i];
      if (calls_function(instruction)) give_up_all(i);
      if (instruction.code == Code::emit) continue;
      if (!reuse_operand(i) && instruction.stores) take_register(i);
      latest_ = i;
      if (instruction.stores) writers_[instruction.target] = i;
    }
  }

  std::optional<int> operator[](std::size_t instruction) const { return registers_[instruction]; }

 private:
  using Owner = std::optional<std::size_t>;

  std::size_t busy_until(const Owner& owner) const { return owner ? instructions_[*owner].last_read : 0; }

  /// A function may overwrite every vector register.
  void give_up_all(std::size_t now) {
    for (Owner& owner : owners_) {
      if (busy_until(owner) > now) registers_[*owner].reset();
      owner.reset();
    }
  }

  /// A fused instruction overwrites an operand, which needs no copy if nothing reads that again.
  bool reuse_operand(std::size_t now) {
    if (!is_fused(instructions_[now].code)) return false;
    for (const Operand& operand : instructions_[now].operands) {
      if (operand.place == Place::constant) continue;
      const std::size_t writer = operand.place == Place::slot ? writers_[operand.index] : latest_;
      if (!registers_[writer] || busy_until(writer) > now) continue;
      registers_[now] = registers_[writer];
      owners_[static_cast<std::size_t>(*registers_[now])] = now;
      return true;
    }
    return false;
  }

  void take_register(std::size_t now) {
    const auto [freest, busiest] =
        std::minmax_element(owners_.begin() + first_slot_register, owners_.end(),
                            [&](const Owner& a, const Owner& b) { return busy_until(a) < busy_until(b); });
    const bool is_full = busy_until(*freest) > now;
    if (is_full && busy_until(*busiest) <= instructions_[now].last_read) return;
    const auto chosen = is_full ? busiest : freest;
    if (is_full) registers_[**chosen].reset();
    *chosen = now;
    registers_[now] = static_cast<int>(chosen - owners_.begin());
  }

  const std::vector<Instruction>& instructions_;
  std::vector<std::optional<int>> registers_;
  std::array<Owner, register_count> owners_;
  /// The instructions that made each slot's value, and the accumulator's.
  std::vector<std::size_t> writers_;
  std::size_t latest_ = 0;
};

class Assembler : public Xbyak::CodeGenerator {
 public:
  explicit Assembler(const Program& program)
      : CodeGenerator(room_for(program), Xbyak::DontSetProtectRWE), slot_registers_(program.slots) {
    std::vector<Instruction> all = program.head;
    all.insert(all.end(), program.tail.begin(), program.tail.end());
    const RegisterAllocation registers(all, program.slots);

    const std::array kept{rbx, rbp, r12, r13, r14, r15};
    for (const Xbyak::Reg64& saved : kept) push(saved);
    // Calls need a stack that is aligned to 16 bytes.
    push(rax);
    mov(call_, rdi);
    mov(workspace_, field(offsetof(Call, workspace)));
    mov(constants_, field(offsetof(Call, constants)));
    mov(values_, field(offsetof(Call, values)));
    mov(results_, field(offsetof(Call, results)));
    mov(scale_, field(offsetof(Call, scale)));

    Xbyak::Label next_pack, next_tangent;
    L(next_pack);
    for (std::size_t i = 0; i < program.head.size(); ++i) assemble(all[i], registers[i]);
    if (!program.tail.empty()) {
      const Xbyak::Address tangents_left = qword[rsp];
      mov(rax, field(offsetof(Call, tangents)));
      mov(tangents_left, rax);
      L(next_tangent);
      add(values_, field(offsetof(Call, tangent_stride)));
      add(results_, field(offsetof(Call, tangent_stride)));
      for (std::size_t i = program.head.size(); i < all.size(); ++i) assemble(all[i], registers[i]);
      dec(tangents_left);
      jnz(next_tangent, T_NEAR);
    }
    add(constants_, field(offsetof(Call, constants_stride)));
    add(results_, field(offsetof(Call, results_stride)));
    add(scale_, field(offsetof(Call, scale_stride)));
    if (std::ranges::count(all, Code::load_time, &Instruction::code) > 0) {
      mov(rax, field(offsetof(Call, time_stride)));
      add(field(offsetof(Call, time)), rax);
    }
    add(values_, field(offsetof(Call, values_stride)));
    cmp(values_, field(offsetof(Call, values_end)));
    jnz(next_pack, T_NEAR);

    pop(rax);
    for (std::size_t i = kept.size(); i-- > 0;) pop(kept[i]);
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
    return (program.head.size() + program.tail.size() + 8) * most_bytes_per_instruction;
  }

  static Source in_memory(const Xbyak::Reg64& base, std::size_t index) {
    return {std::nullopt, base + index * sizeof(Pack)};
  }

  Xbyak::Address field(std::size_t offset) const { return qword[call_ + offset]; }

  Source source_of(const Operand& operand) const {
    if (operand.place == Place::accumulator) return {accumulator_};
    if (operand.place == Place::constant) return in_memory(constants_, operand.index);
    return {slot_registers_[operand.index], in_memory(workspace_, operand.index).address};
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
        arithmetic(Code::multiply, Vector(scratch_register), operand(0), in_memory(scale_, 0));
        return vmovapd(ptr[in_memory(results_, instruction.position).address], Vector(scratch_register));
      case Code::load:
        move(target, in_memory(values_, instruction.position));
        break;
      case Code::load_time:
        mov(rax, field(offsetof(Call, time)));
        move(target, in_memory(rax, 0));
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

  // Function calls leave these alone.
  Xbyak::Reg64 call_ = rbx;
  Xbyak::Reg64 values_ = rbp;
  Xbyak::Reg64 constants_ = r12;
  Xbyak::Reg64 results_ = r13;
  Xbyak::Reg64 workspace_ = r14;
  Xbyak::Reg64 scale_ = r15;
  std::vector<std::optional<int>> slot_registers_;
  /// The register with the latest result.
  int accumulator_ = accumulator_register;
};

[[gnu::noinline]] Pack* large_workspace(std::size_t size) {
  thread_local std::vector<Pack> workspace;
  if (workspace.size() < size) workspace.resize(size);
  return workspace.data();
}

class NativeCode final : public Machine {
 public:
  explicit NativeCode(const Program& program)
      : code_(program), workspace_size_(program.slots), has_tail_(!program.tail.empty()) {}

  /// The memory is never writable and executable at once.
  bool make_executable() { return code_.setProtectModeRE(false); }

  void run(const LaneInput& input, const Shape& shape, Pack* results) const override {
    static constexpr Pack no_time{}, one = no_time + 1;
    constexpr std::size_t most_on_stack = 256;
    if (input.packs == 0) return;
    std::array<Pack, most_on_stack> on_stack;
    const std::size_t passed = has_tail_ ? input.tangents * shape.variables : 0;
    Call call{
        .values = input.values,
        .values_end = input.values + input.packs * shape.inputs,
        .constants = input.constants,
        .results = results,
        .workspace = workspace_size_ <= most_on_stack ? on_stack.data() : large_workspace(workspace_size_),
        .scale = input.scale != nullptr ? input.scale : &one,
        .time = input.time != nullptr ? input.time : &no_time,
        .tangents = input.tangents,
        .values_stride = (shape.inputs - passed) * sizeof(Pack),
        .constants_stride = input.constants_stride * sizeof(Pack),
        .results_stride = (shape.results - passed) * sizeof(Pack),
        .scale_stride = input.scale != nullptr ? sizeof(Pack) : 0,
        .time_stride = input.time != nullptr ? sizeof(Pack) : 0,
        .tangent_stride = shape.variables * sizeof(Pack)};
    code_.getCode<void (*)(Call*)>()(&call);
  }

  std::size_t fewest_packs() const override { return 2; }

 private:
  Assembler code_;
  std::size_t workspace_size_;
  /// The loop over the tangents moves the pointers part of the way to the next pack.
  bool has_tail_;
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
