#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "dynasweep/dynamics/dual.hpp"
#include "dynasweep/dynamics/system.hpp"

namespace dynasweep {

/// Makes a System of equations written once, for plain numbers, packs and dual numbers:
///
///     static constexpr std::size_t dimension = 3, parameter_count = 3;
///     static SystemInfo info();
///     template <class T, class K>
///     static std::array<T, 3> rhs(const std::array<T, 3>& state, const std::array<K, 3>& constants, K time);
///
/// Two more members are optional. `hoist(parameters)` returns the array of constants, which otherwise are
/// the parameters. `divergence(constants)` gives the trace of the Jacobian where it does not vary along an
/// orbit; otherwise it is found from `rhs` at every step.
template <class Equations>
class CompiledSystem final : public System {
 public:
  CompiledSystem() {
    if (info_.variables.size() != n || info_.parameters.size() != Equations::parameter_count) {
      throw std::logic_error("the names of system '" + info_.name + "' do not match its sizes");
    }
  }

  const SystemInfo& info() const override { return info_; }
  std::size_t constant_count() const override { return constants_size; }

  void prepare(std::span<const double> parameters, std::span<double> constants) const override {
    const auto hoisted = hoist(to_array<double, Equations::parameter_count>(parameters.data()));
    std::copy(hoisted.begin(), hoisted.end(), constants.begin());
  }

  void evaluate(const LaneInput& input, Pack* slopes) const override {
    if (input.tangents == 0) return evaluate_states(input, slopes);
    if constexpr (is_small) {
      if (input.tangents > 1) return evaluate_through_jacobian(input, slopes);
    }
    for (std::size_t tangent = 0; tangent < input.tangents; ++tangent)
      evaluate_tangent(input, tangent, slopes);
  }

  void divergence(const LaneInput& input, Pack* traces) const override {
    for (std::size_t pack = 0; pack < input.packs; ++pack) {
      traces[pack] =
          trace(input.values + pack * n * (1 + input.tangents), constants_of(input, pack), input.time[pack]);
    }
  }

  bool has_constant_divergence() const override { return constant_divergence; }

  void derivative(std::span<const double> parameters, long double time, std::span<const long double> state,
                  std::span<long double> slope) const override {
    const auto constants = hoist(to_array<long double, Equations::parameter_count>(parameters.data()));
    const auto result = Equations::rhs(to_array<long double, n>(state.data()), constants, time);
    std::copy(result.begin(), result.end(), slope.begin());
  }

 private:
  static constexpr std::size_t n = Equations::dimension;
  /// Whether the whole Jacobian roughly fits the registers.
  static constexpr bool is_small = n <= 6;

  template <class T, std::size_t Size, class From>
  static std::array<T, Size> to_array(const From* values) {
    std::array<T, Size> array;
    for (std::size_t i = 0; i != Size; ++i) array[i] = values[i];
    return array;
  }

  template <class K>
  static auto hoist(const std::array<K, Equations::parameter_count>& parameters) {
    if constexpr (requires { Equations::hoist(parameters); }) {
      return Equations::hoist(parameters);
    } else {
      return parameters;
    }
  }

  static constexpr std::size_t constants_size =
      std::tuple_size_v<decltype(hoist(std::array<double, Equations::parameter_count>{}))>;
  using Constants = std::array<Pack, constants_size>;
  static constexpr bool constant_divergence = requires(Constants constants) {
    Equations::divergence(constants);
  };

  /// Arrays this large would be copied through memory, so the packs are viewed in place.
  static const Constants& constants_of(const LaneInput& input, std::size_t pack) {
    static constexpr Constants none{};
    if constexpr (constants_size == 0) return none;
    return *reinterpret_cast<const Constants*>(input.constants + pack * input.constants_stride);
  }

  [[gnu::flatten]] static void evaluate_states(const LaneInput& input, Pack* __restrict slopes) {
    for (std::size_t pack = 0; pack < input.packs; ++pack) {
      const auto result = Equations::rhs(to_array<Pack, n>(input.values + pack * n),
                                         constants_of(input, pack), input.time[pack]);
      for (std::size_t i = 0; i < n; ++i) slopes[pack * n + i] = input.scale[pack] * result[i];
    }
  }

  /// The state, and one of the tangents.
  [[gnu::flatten]] static void evaluate_tangent(const LaneInput& input, std::size_t tangent,
                                                Pack* __restrict slopes) {
    const std::size_t stride = n * (1 + input.tangents);
    const std::size_t offset = n * (1 + tangent);
    for (std::size_t pack = 0; pack < input.packs; ++pack) {
      const Pack* in = input.values + pack * stride;
      std::array<Dual<1>, n> state;
      for (std::size_t i = 0; i < n; ++i) state[i] = {in[i], {in[offset + i]}};
      const auto result = Equations::rhs(state, constants_of(input, pack), input.time[pack]);
      const Pack scale = input.scale[pack];
      Pack* out = slopes + pack * stride;
      for (std::size_t i = 0; i < n; ++i) {
        out[i] = scale * result[i].value;
        out[offset + i] = scale * result[i].slopes[0];
      }
    }
  }

  /// The slopes, each with its row of the Jacobian.
  static std::array<Dual<n>, n> jacobian(const Pack* values, const Constants& constants, Pack time) {
    std::array<Dual<n>, n> state;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < n; ++i) {
      state[i] = {values[i], {}, 1U << i};
      state[i].slopes[i] = broadcast(1);
    }
    return Equations::rhs(state, constants, time);
  }

  [[gnu::flatten]] static void evaluate_through_jacobian(const LaneInput& input, Pack* __restrict slopes) {
    const std::size_t stride = n * (1 + input.tangents);
    for (std::size_t pack = 0; pack < input.packs; ++pack) {
      const Pack* in = input.values + pack * stride;
      Pack* out = slopes + pack * stride;
      auto rows = jacobian(in, constants_of(input, pack), input.time[pack]);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < n; ++i) {
        rows[i] = rows[i] * input.scale[pack];
        out[i] = rows[i].value;
      }
      for (std::size_t offset = n; offset < stride; offset += n) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < n; ++i) {
          Pack sum = -Pack{};  // The one zero that the compiler may drop from a sum.
#pragma GCC unroll 8
          for (std::size_t j = 0; j < n; ++j) {
            if (rows[i].varies(j)) sum += rows[i].slopes[j] * in[offset + j];
          }
          out[offset + i] = sum;
        }
      }
    }
  }

  [[gnu::flatten]] static Pack trace(const Pack* values, const Constants& constants, Pack time) {
    Pack sum{};
    if constexpr (constant_divergence) {
      sum += Equations::divergence(constants);
    } else if constexpr (is_small) {
      const auto rows = jacobian(values, constants, time);
      for (std::size_t i = 0; i < n; ++i) sum += rows[i].slopes[i];
    } else {
      for (std::size_t direction = 0; direction < n; ++direction) {
        std::array<Dual<1>, n> state;
        for (std::size_t i = 0; i < n; ++i) state[i] = {values[i], {broadcast(i == direction ? 1 : 0)}};
        sum += Equations::rhs(state, constants, time)[direction].slopes[0];
      }
    }
    return sum;
  }

  SystemInfo info_ = Equations::info();
};

template <class Equations>
std::shared_ptr<const System> make_system() {
  return std::make_shared<CompiledSystem<Equations>>();
}

}  // namespace dynasweep
