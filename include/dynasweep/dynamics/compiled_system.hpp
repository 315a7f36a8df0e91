#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "dynasweep/equations/symbol.hpp"

namespace dynasweep {

/// Makes a System of equations in C++:
///
///     static constexpr std::size_t dimension = 3, parameter_count = 3;
///     static SystemInfo info();
///     template <class T, class K>
///     static std::array<T, 3> rhs(const std::array<T, 3>& state, const std::array<K, 3>& constants, K time);
///
/// `rhs` is called once, on Symbols, so it cannot branch on its arguments. The constants are the parameters,
/// unless there is a member `hoist`, which gets the parameters as an array of doubles and returns the
/// constants.
template <class Equations>
std::shared_ptr<const System> make_system() {
  using Parameters = std::array<double, Equations::parameter_count>;
  SystemInfo info = Equations::info();
  if (info.variables.size() != Equations::dimension || info.parameters.size() != Equations::parameter_count) {
    throw std::logic_error("the names of system '" + info.name + "' do not match its sizes");
  }

  const auto record = [&info]<std::size_t ConstantCount>(Hoist hoist) {
    const auto rhs = [](const Symbols& state, const Symbols& constants, const Symbol& time) {
      std::array<Symbol, Equations::dimension> x;
      std::array<Symbol, ConstantCount> k;
      std::ranges::copy(state, x.begin());
      std::ranges::copy(constants, k.begin());
      const auto slopes = Equations::rhs(x, k, time);
      return Symbols(slopes.begin(), slopes.end());
    };
    return record_system(std::move(info), rhs, std::move(hoist));
  };
  if constexpr (requires(Parameters parameters) { Equations::hoist(parameters); }) {
    using Constants = decltype(Equations::hoist(Parameters{}));
    return record.template operator()<std::tuple_size_v<Constants>>([](std::span<const double> given) {
      Parameters parameters;
      std::ranges::copy(given, parameters.begin());
      const Constants constants = Equations::hoist(parameters);
      return Numbers(constants.begin(), constants.end());
    });
  } else {
    return record.template operator()<Equations::parameter_count>({});
  }
}

}  // namespace dynasweep
