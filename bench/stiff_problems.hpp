#pragma once

// Stiff problems of the Bari test set (Mazzia and Magherini 2008), as reactions with mass-action rates.

#include <array>
#include <cstddef>

namespace dynasweep::bench {

struct Change {
  /// From 1; 0 ends a list.
  std::size_t species = 0;
  double amount = 0;
};

/// Its rate is the constant times the reactants, of which 0 is none.
struct Reaction {
  double constant;
  std::array<std::size_t, 2> reactants;
  std::array<Change, 5> changes;
};

// clang-format off
struct Robertson {
  static constexpr const char* name = "ROBER";
  static constexpr double t_end = 1e5;
  static constexpr std::array<double, 3> start{1};
  static constexpr std::array<Reaction, 3> reactions{{
      {0.04, {1}, {{{1, -1}, {2, 1}}}},
      {3e7, {2, 2}, {{{2, -1}, {3, 1}}}},
      {1e4, {2, 3}, {{{1, 1}, {2, -1}}}}}};
};

struct Hires {
  static constexpr const char* name = "HIRES";
  static constexpr double t_end = 321.8122;
  static constexpr std::array<double, 8> start{1, 0, 0, 0, 0, 0, 0, 0.0057};
  static constexpr std::array<Reaction, 9> reactions{{
      {1.71, {1}, {{{1, -1}, {2, 1}}}},
      {1, {2}, {{{1, 0.43}, {2, -8.75}, {4, 8.32}}}},
      {1, {3}, {{{1, 8.32}, {3, -10.03}, {4, 1.71}}}},
      {1, {4}, {{{3, 0.43}, {4, -1.12}, {6, 0.69}}}},
      {1, {5}, {{{3, 0.035}, {5, -1.745}, {6, 1.71}}}},
      {0.43, {6}, {{{5, 1}, {6, -1}}}},
      {1, {7}, {{{5, 0.43}, {6, 0.69}, {7, -1.81}, {8, 1.81}}}},
      {280, {6, 8}, {{{6, -1}, {7, 1}, {8, -1}}}},
      {0.0007, {}, {{{1, 1}}}}}};
};

struct Pollution {
  static constexpr const char* name = "POLLU";
  static constexpr double t_end = 60;
  static constexpr std::array<double, 20> start{0, 0.2, 0, 0.04, 0, 0, 0.1, 0.3, 0.01, 0, 0, 0, 0, 0, 0, 0, 0.007};
  static constexpr std::array<Reaction, 25> reactions{{
      {0.35, {1}, {{{1, -1}, {2, 1}, {3, 1}}}},
      {26.6, {2, 4}, {{{1, 1}, {2, -1}, {4, -1}}}},
      {12300, {5, 2}, {{{1, 1}, {2, -1}, {5, -1}, {6, 1}}}},
      {8.6e-4, {7}, {{{5, 2}, {7, -1}, {8, 1}}}},
      {8.2e-4, {7}, {{{7, -1}, {8, 1}}}},
      {15000, {7, 6}, {{{5, 1}, {6, -1}, {7, -1}, {8, 1}}}},
      {1.3e-4, {9}, {{{5, 1}, {8, 1}, {9, -1}, {10, 1}}}},
      {24000, {9, 6}, {{{6, -1}, {9, -1}, {11, 1}}}},
      {16500, {11, 2}, {{{1, 1}, {2, -1}, {10, 1}, {11, -1}, {12, 1}}}},
      {9000, {11, 1}, {{{1, -1}, {11, -1}, {13, 1}}}},
      {0.022, {13}, {{{1, 1}, {11, 1}, {13, -1}}}},
      {12000, {10, 2}, {{{1, 1}, {2, -1}, {10, -1}, {14, 1}}}},
      {1.88, {14}, {{{5, 1}, {7, 1}, {14, -1}}}},
      {16300, {1, 6}, {{{1, -1}, {6, -1}, {15, 1}}}},
      {4.8e6, {3}, {{{3, -1}, {4, 1}}}},
      {3.5e-4, {4}, {{{4, -1}, {16, 1}}}},
      {0.0175, {4}, {{{3, 1}, {4, -1}}}},
      {1e8, {16}, {{{6, 2}, {16, -1}}}},
      {4.44e11, {16}, {{{3, 1}, {16, -1}}}},
      {1240, {17, 6}, {{{5, 1}, {6, -1}, {17, -1}, {18, 1}}}},
      {2.1, {19}, {{{2, 1}, {19, -1}}}},
      {5.78, {19}, {{{1, 1}, {3, 1}, {19, -1}}}},
      {0.0474, {1, 4}, {{{1, -1}, {4, -1}, {19, 1}}}},
      {1780, {19, 1}, {{{1, -1}, {19, -1}, {20, 1}}}},
      {3.12, {20}, {{{1, 1}, {19, 1}, {20, -1}}}}}};
};
// clang-format on

}  // namespace dynasweep::bench
