#pragma once

#include <array>

#include "dynasweep/equations/symbol.hpp"
#include "one_tangent.hpp"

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
            .events_per_time = 0.25,
            // Its quotients fall off so slowly that a step feels their peaks and poles from afar.
            .may_be_narrow = false,
            .one_tangent = evaluate_with_one_tangent<Dynamo>};
  }

  template <class K>
  static std::array<K, 16> hoist(const std::array<K, 8>& parameters) {
    const auto& [R, Pm, Pr, Q, c1, c2, c3, c4] = parameters;
    // In the order in which `coefficients` names them.
    return {c1,
            c2,
            c3,
            c4,
            R,
            Pm,
            Q,
            Pm * Pm,
            Pr * Pr,
            (1 + Pm) * (1 + Pm),
            Pm * Pm - Pr,
            -Pr * Pm * Pm,
            Pr * Pm,
            R * (1 + Pr) / 2,
            R * (Pr - Pm) / 2,
            2 * R * Pm * (1 - Pr)};
  }

  template <class T, class K>
  static std::array<T, 4> rhs(const std::array<T, 4>& state, const std::array<K, 16>& constants, K /*time*/) {
    const auto& [x, p, X, P] = state;
    const K &c1 = constants[0], &c2 = constants[1], &c3 = constants[2], &c4 = constants[3];
    const auto [alpha_p, beta_p] = coefficients(p, P, constants);
    const auto [alpha_x, beta_x] = coefficients(x, X, constants);
    return {alpha_p * p + c1, c2 - alpha_x * x, c3 - beta_p * P, beta_x * X + c4};
  }

 private:
  /// Alpha and beta, multiplied through by G so that each takes one division.
  template <class T, class K>
  static std::array<T, 2> coefficients(const T& w, const T& h, const std::array<K, 16>& constants) {
    [[maybe_unused]] const auto& [c1, c2, c3, c4, R, Pm, Q, Pm2, Pr2, A_w2, GS_w2, GS_w4, GS_qw2, alpha_G,
                                  alpha_q, d_qw2] = constants;
    using math::square;
    const T w2 = square(w);
    const T q = scaled_square(Q, h);
    const T G = 1 + Pm2 * w2;
    const T A = square(1 - Pm * w2 + q) + A_w2 * w2;
    const T qw2 = q * w2;
    const T GS = 1 + q + GS_qw2 * qw2 + (GS_w2 + GS_w4 * w2) * w2;
    const T beta_numerator = A * (1 + Pr2 * w2) + R * GS;
    const T GM = beta_numerator + R * (GS + R * G);
    const T d = form == DynamoForm::published ? GM + d_qw2 * qw2 : GM;
    return {(alpha_G * G + alpha_q * q) * (G - Pm * q) / (A * d), Pm2 * beta_numerator / (A * GM)};
  }
};

}  // namespace dynasweep::systems
