// List scheduling on a rough model of a processor: in each cycle, the earliest instructions that are ready.

#include "issue_order.hpp"

#include <algorithm>
#include <limits>

namespace dynasweep::equations {
namespace {

/// Looking further ahead keeps more values alive than there are registers.
constexpr std::size_t window = 48;
constexpr std::size_t issued_in_a_cycle = 3;

std::size_t latency_of(const Instruction& instruction) {
  constexpr std::size_t of_sum = 2, of_product = 4, of_quotient = 14;
  if (is_load(instruction.code)) return 0;
  if (instruction.code == Code::divide || instruction.function == Op::sqrt) return of_quotient;
  return instruction.code == Code::multiply || is_fused(instruction.code) ? of_product : of_sum;
}

class Issuer {
 public:
  explicit Issuer(const Program& program)
      : given_(program.instructions), ready_at_(given_.size(), never), moved_to_(given_.size()) {}

  void issue_all(std::size_t first, std::size_t stop) {
    std::vector<std::size_t> waiting;
    for (std::size_t next = first; next < stop || !waiting.empty(); ++cycle_) {
      for (; next < stop && waiting.size() < window; ++next) waiting.push_back(next);
      std::size_t room = issued_in_a_cycle;
      std::erase_if(waiting, [&](std::size_t index) {
        if (room == 0 || !is_ready(index)) return false;
        issue(index);
        if (!is_load(given_[index].code) && given_[index].code != Code::emit) --room;
        return true;
      });
    }
  }

  std::vector<Instruction> issued;

 private:
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

  bool is_ready(std::size_t index) const {
    return std::ranges::all_of(given_[index].operands(),
                               [&](std::uint32_t source) { return ready_at_[source] <= cycle_; });
  }

  void issue(std::size_t index) {
    ready_at_[index] = cycle_ + latency_of(given_[index]);
    moved_to_[index] = static_cast<std::uint32_t>(issued.size());
    for (std::uint32_t& source : issued.emplace_back(given_[index]).sources) source = moved_to_[source];
  }

  const std::vector<Instruction>& given_;
  std::vector<std::size_t> ready_at_;
  std::vector<std::uint32_t> moved_to_;
  std::size_t cycle_ = 0;
};

}  // namespace

Program in_issue_order(const Program& program) {
  Issuer issuer(program);
  issuer.issue_all(0, program.tail_start);
  issuer.issue_all(program.tail_start, program.instructions.size());
  return {std::move(issuer.issued), program.tail_start, program.tangent_inputs, program.tangent_results};
}

}  // namespace dynasweep::equations
