#pragma once

#include <array>

#include "dynasweep/equations/symbol.hpp"

namespace dynasweep::systems {

/// The published d equals G M but for a factor Pr in one term. `consistent` restores the factor.
enum class DynamoForm { published, consistent };

/// The magneto-vortex dynamo of Kopp (2025).
template <DynamoForm form>
struct Dynamo {
  static constexpr std::size_t dimension = 4, parameter_count = 8;

  static SystemInfo info() {
    constexpr bool published = form == DynamoForm::published;
    return {.name = published ? "dynamo" : "dynamo-consistent",
            .summary = published ? "magneto-vortex dynamo (Kopp 2025), as published"
                                 : "the dynamo with d = G M, which differs only for Pr != 1",
            .equations = std::string("x' = alpha(p, P) p + c1\n"
                                     "p' = -alpha(x, X) x + c2\n"
                                     "X' = -beta(p, P) P + c3\n"
                                     "P' = beta(x, X) X + c4\n"
                                     "alpha(w, h) = R G ((1 + Pr) G + q (Pr - Pm)) (1 - q Pm / G) / (2 A d)\n"
                                     "beta(w, h) = (Pm^2 / A) (1 - R (S + R) / M)\n"
                                     "q = Q h^2\n"
                                     "G = 1 + Pm^2 w^2\n"
                                     "A = (1 - Pm w^2 + q)^2 + w^2 (1 + Pm)^2\n"
                                     "S = 1 - Pr w^2 + q (1 + Pr Pm w^2) / G\n"
                                     "M = A (1 + Pr^2 w^2) / G + 2 R S + R^2\n") +
                         (published ? "d = A (1 + Pr^2 w^2) + 2 R ((1 - Pr w^2) G + q (1 + Pm w^2)) + R^2 G\n"
                                    : "d = G M\n"),
            .variables = {"x", "p", "X", "P"},
            .parameters = {{"R", 5},
                           {"Pm", 1},
                           {"Pr", 1},
                           {"Q", 1},
                           {"c1", 0.01},
                           {"c2", 0.01},
                           {"c3", 0.001},
                           {"c4", 0.001}},
            .initial = {0.9, 0.9, 0.01, 0.01},
            .horizons = {.series = 3000, .regime = 1e4, .solution = 100},
            .escape_radius = 20,
            .events_per_time = 0.25};
  }

  template <class T, class K>
  static std::array<T, 4> rhs(const std::array<T, 4>& state, const std::array<K, 8>& parameters, K /*time*/) {
    const auto& [x, p, X, P] = state;
    const K &c1 = parameters[4], &c2 = parameters[5], &c3 = parameters[6], &c4 = parameters[7];
    const auto [alpha_p, beta_p] = coefficients(p, P, parameters);
    const auto [alpha_x, beta_x] = coefficients(x, X, parameters);
    return {alpha_p * p + c1, c2 - alpha_x * x, c3 - beta_p * P, beta_x * X + c4};
  }

 private:
  /// Alpha and beta, multiplied through by G so that each takes one division.
  template <class T, class K>
  static std::array<T, 2> coefficients(const T& w, const T& h, const std::array<K, 8>& parameters) {
    const K &R = parameters[0], &Pm = parameters[1], &Pr = parameters[2], &Q = parameters[3];
    const K Pm2 = Pm * Pm;
    const T w2 = math::square(w);
    const T q = Q * math::square(h);
    const T G = 1 + Pm2 * w2;
    const T A = math::square(1 - Pm * w2 + q) + math::square(1 + Pm) * w2;
    const T qw2 = q * w2;
    const T GS = 1 + q + Pr * Pm * qw2 + (Pm2 - Pr - Pr * Pm2 * w2) * w2;
    const T beta_numerator = A * (1 + Pr * Pr * w2) + R * GS;
    const T GM = beta_numerator + R * (GS + R * G);
    const T d = form == DynamoForm::published ? GM + 2 * R * Pm * (1 - Pr) * qw2 : GM;
    const T alpha_numerator = (R * (1 + Pr) / 2 * G + R * (Pr - Pm) / 2 * q) * (G - Pm * q);
    return {alpha_numerator / (A * d), Pm2 * beta_numerator / (A * GM)};
  }
};

}  // namespace dynasweep::systems
