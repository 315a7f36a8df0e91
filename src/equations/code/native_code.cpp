// A program as x86-64 vector code.

#include "machine.hpp"

#if defined(DYNASWEEP_HAS_XBYAK) && defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include "allocation.hpp"
#include "issue_order.hpp"

namespace dynasweep::equations {
namespace {

using Vector = std::conditional_t<pack_width == 8, Xbyak::Zmm, Xbyak::Ymm>;
/// The last register holds no value.
constexpr int scratch_register = pack_width == 8 ? 31 : 15;

/// What the code gets. It loops over the packs itself, moving the pointers on by the strides, which are in
/// bytes.
struct Call {
  const Pack *values, *values_end, *constants;
  Pack *results, *workspace;
  const Pack *scale, *time;
  std::size_t tangents;
  std::size_t values_stride, constants_stride, results_stride, scale_stride, time_stride;
};

template <std::size_t... ops>
auto function_for(Op op, std::index_sequence<ops...> /*all*/) {
  constexpr std::array<Pack (*)(Pack, Pack), sizeof...(ops)> all{
      +[](Pack a, Pack b) { return apply(static_cast<Op>(ops), a, b); }...};
  return all[static_cast<std::size_t>(op)];
}

class Assembler : public Xbyak::CodeGenerator {
 public:
  Assembler(const Program& program, const Allocation& code)
      : CodeGenerator(room_for(code), Xbyak::DontSetProtectRWE) {
    const std::array kept{rbx, rbp, r12, r13, r14, r15};
    for (const Xbyak::Reg64& saved : kept) push(saved);
    // Calls need a stack that is aligned to 16 bytes.
    push(rax);
    mov(call_, rdi);
    for (const auto& [base, offset] : {std::pair(workspace_, offsetof(Call, workspace)),
                                       {constants_, offsetof(Call, constants)},
                                       {values_, offsetof(Call, values)},
                                       {results_, offsetof(Call, results)},
                                       {scale_, offsetof(Call, scale)}}) {
      mov(base, field(offset));
    }
    add(workspace_, workspace_bias);

    Xbyak::Label next_pack;
    L(next_pack);
    set_volatile_bases();
    for (const PlacedInstruction& instruction : code.head) assemble(instruction);
    if (program.has_tail()) assemble_tail(program, code.tail);
    add(constants_, field(offsetof(Call, constants_stride)));
    add(results_, field(offsetof(Call, results_stride)));
    add(scale_, field(offsetof(Call, scale_stride)));
    add(time_, field(offsetof(Call, time_stride)));
    mov(field(offsetof(Call, time)), time_);
    add(values_, field(offsetof(Call, values_stride)));
    cmp(values_, field(offsetof(Call, values_end)));
    jnz(next_pack, T_NEAR);

    pop(rax);
    for (std::size_t i = kept.size(); i-- > 0;) pop(kept[i]);
    ret();

    align(sizeof(Pack));
    L(number_pool_);
    for (const double number : code.numbers) {
      for (std::size_t lane = 0; lane < pack_width; ++lane) dq(std::bit_cast<std::uint64_t>(number));
    }
  }

 private:
  /// Offsets within this of a base, on either side, have a short encoding.
  static constexpr std::uint32_t workspace_bias = 128 * sizeof(Pack);

  static std::size_t room_for(const Allocation& code) {
    constexpr std::size_t most_bytes_per_instruction = 32, around_them = 512;
    return (code.head.size() + code.tail.size()) * most_bytes_per_instruction +
           code.numbers.size() * sizeof(Pack) + around_them;
  }

  Xbyak::Address field(std::size_t offset) const { return qword[call_ + offset]; }

  void set_volatile_bases() {
    mov(time_, field(offsetof(Call, time)));
    lea(numbers_, ptr[rip + number_pool_]);
  }

  void assemble_tail(const Program& program, const std::vector<PlacedInstruction>& tail) {
    const Xbyak::Address tangents_left = qword[rsp];
    Xbyak::Label next_tangent;
    mov(rax, field(offsetof(Call, tangents)));
    mov(tangents_left, rax);
    L(next_tangent);
    for (const PlacedInstruction& instruction : tail) assemble(instruction);
    add(values_, static_cast<std::uint32_t>(program.tangent_inputs * sizeof(Pack)));
    add(results_, static_cast<std::uint32_t>(program.tangent_results * sizeof(Pack)));
    dec(tangents_left);
    jnz(next_tangent, T_NEAR);
  }

  Xbyak::Address address_of(Location location) const {
    const std::size_t offset = location.index * sizeof(Pack);
    if (location.space == Space::workspace) return ptr[workspace_ + offset - workspace_bias];
    // In the order of `Space`, from the values on.
    const std::array bases{values_, results_, constants_, numbers_, time_, scale_};
    return ptr[bases[static_cast<std::size_t>(location.space) - static_cast<std::size_t>(Space::values)] +
               offset];
  }

  static Vector vector_of(Location location) { return Vector(static_cast<int>(location.index)); }

  /// Emits an instruction whose last operand may be in memory.
  template <class Emit>
  void with(Location source, Emit emit) {
    if (source.is_register()) return emit(vector_of(source));
    emit(address_of(source));
  }

  void copy(Location target, Location source) {
    if (!target.is_register()) return vmovapd(address_of(target), vector_of(source));
    with(source, [&](const Xbyak::Operand& value) { vmovapd(vector_of(target), value); });
  }

  void arithmetic(Code code, const Vector& target, Location a, Location b) {
    if (!a.is_register() && (code == Code::add || code == Code::multiply)) std::swap(a, b);
    if (!a.is_register()) {
      const Location scratch{Space::registers, scratch_register};
      copy(scratch, std::exchange(a, scratch));
    }
    with(b, [&](const Xbyak::Operand& right) {
      if (code == Code::add) vaddpd(target, vector_of(a), right);
      if (code == Code::subtract) vsubpd(target, vector_of(a), right);
      if (code == Code::multiply) vmulpd(target, vector_of(a), right);
      if (code == Code::divide) vdivpd(target, vector_of(a), right);
    });
  }

  void fused(Code code, Location target, Location a, Location b, Location c) {
    const Vector result = vector_of(target);
    if (c == target) {
      if (!a.is_register()) std::swap(a, b);
      return with(b, [&](const Xbyak::Operand& factor) {
        if (code == Code::multiply_add) vfmadd231pd(result, vector_of(a), factor);
        if (code == Code::multiply_subtract) vfmsub231pd(result, vector_of(a), factor);
        if (code == Code::subtract_product) vfnmadd231pd(result, vector_of(a), factor);
      });
    }
    if (b == target) std::swap(a, b);
    if (b.is_register()) {
      return with(c, [&](const Xbyak::Operand& term) {
        if (code == Code::multiply_add) vfmadd213pd(result, vector_of(b), term);
        if (code == Code::multiply_subtract) vfmsub213pd(result, vector_of(b), term);
        if (code == Code::subtract_product) vfnmadd213pd(result, vector_of(b), term);
      });
    }
    if (code == Code::multiply_add) vfmadd132pd(result, vector_of(c), address_of(b));
    if (code == Code::multiply_subtract) vfmsub132pd(result, vector_of(c), address_of(b));
    if (code == Code::subtract_product) vfnmadd132pd(result, vector_of(c), address_of(b));
  }

  void keep_if(const Vector& target, const Vector& value, const Vector& condition) {
    const Vector scratch(scratch_register);
    vxorpd(scratch, scratch, scratch);
    if constexpr (pack_width == 8) {
      vcmpltpd(k1, scratch, condition);
      vmovapd(target | k1 | T_z, value);
    } else {
      vcmpltpd(scratch, scratch, condition);
      vandpd(target, scratch, value);
    }
  }

  void function(Op op, const Vector& target, const Vector& a, const Vector& b) {
    if (op == Op::sqrt) return vsqrtpd(target, a);
    if (op == Op::at_least) return vmaxpd(target, a, b);
    if (op == Op::at_most) return vminpd(target, a, b);
    if (op == Op::power_of_two) return vpsllq(target, a, 52);
    if (op == Op::keep_if) return keep_if(target, a, b);
    if (op == Op::abs) {
      vpsllq(target, a, 1);
      return vpsrlq(target, target, 1);
    }
    if (op == Op::negate_if_odd) {
      const Vector sign(scratch_register);
      vpsllq(sign, b, 63);
      return vxorpd(target, sign, a);
    }
    mov(rax, reinterpret_cast<std::uintptr_t>(function_for(op, std::make_index_sequence<op_count>())));
    call(rax);
    set_volatile_bases();
  }

  void assemble(const PlacedInstruction& instruction) {
    const auto& [code, op, target, operands] = instruction;
    const auto& [a, b, c] = operands;
    if (code == Code::load) return copy(target, a);
    if (code == Code::function) return function(op, vector_of(target), vector_of(a), vector_of(b));
    if (is_fused(code)) return fused(code, target, a, b, c);
    arithmetic(code, vector_of(target), a, b);
  }

  // Function calls leave these alone,
  Xbyak::Reg64 call_ = rbx;
  Xbyak::Reg64 values_ = rbp;
  Xbyak::Reg64 constants_ = r12;
  Xbyak::Reg64 results_ = r13;
  Xbyak::Reg64 workspace_ = r14;
  Xbyak::Reg64 scale_ = r15;
  // but not these.
  Xbyak::Reg64 time_ = rsi;
  Xbyak::Reg64 numbers_ = rdx;
  Xbyak::Label number_pool_;
};

[[gnu::noinline]] Pack* large_workspace(std::size_t size) {
  thread_local std::vector<Pack> workspace;
  if (workspace.size() < size) workspace.resize(size);
  return workspace.data();
}

class NativeCode final : public Machine {
 public:
  NativeCode(const Program& program, const Allocation& allocation)
      : code_(program, allocation),
        workspace_size_(allocation.workspace),
        tangent_inputs_(program.tangent_inputs),
        tangent_results_(program.tangent_results) {}

  /// The memory is never writable and executable at once.
  bool make_executable() { return code_.setProtectModeRE(false); }

  void run(const LaneInput& input, const Shape& shape, Pack* results) const override {
    static constexpr Pack no_time{}, one = no_time + 1;
    constexpr std::size_t most_on_stack = 256;
    if (input.packs == 0) return;
    std::array<Pack, most_on_stack> on_stack;
    Call call{
        .values = input.values,
        .values_end = input.values + input.packs * shape.inputs,
        .constants = input.constants,
        .results = results,
        .workspace = workspace_size_ <= most_on_stack ? on_stack.data() : large_workspace(workspace_size_),
        .scale = input.scale != nullptr ? input.scale : &one,
        .time = input.time != nullptr ? input.time : &no_time,
        .tangents = input.tangents,
        .values_stride = (shape.inputs - input.tangents * tangent_inputs_) * sizeof(Pack),
        .constants_stride = input.constants_stride * sizeof(Pack),
        .results_stride = (shape.results - input.tangents * tangent_results_) * sizeof(Pack),
        .scale_stride = input.scale != nullptr ? sizeof(Pack) : 0,
        .time_stride = input.time != nullptr ? sizeof(Pack) : 0};
    code_.getCode<void (*)(Call*)>()(&call);
  }

  std::size_t fewest_packs() const override { return 2; }

 private:
  Assembler code_;
  std::size_t workspace_size_;
  /// The loop over the tangents moves the pointers part of the way to the next pack.
  std::size_t tangent_inputs_, tangent_results_;
};

}  // namespace

std::unique_ptr<const Machine> make_native_code(const Program& program) {
  auto code =
      std::make_unique<NativeCode>(program, allocate_registers(in_issue_order(program), scratch_register));
  return code->make_executable() ? std::move(code) : nullptr;
}

}  // namespace dynasweep::equations

#else

std::unique_ptr<const dynasweep::equations::Machine> dynasweep::equations::make_native_code(
    const Program& /*program*/) {
  return nullptr;
}

#endif
