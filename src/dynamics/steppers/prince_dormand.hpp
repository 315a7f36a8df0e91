#pragma once

#include <array>
#include <cstddef>

#include <boost/fusion/include/value_at.hpp>
#include <boost/numeric/odeint/algebra/algebra_dispatcher.hpp>
#include <boost/numeric/odeint/algebra/default_operations.hpp>
#include <boost/numeric/odeint/algebra/operations_dispatcher.hpp>
#include <boost/numeric/odeint/stepper/explicit_error_generic_rk.hpp>

namespace dynasweep::dynamics {

/// Odeint's linear combinations of the start and the stages, less the terms that are zero in the tableau
/// below: its second and third stage only lead up to the fourth and fifth. That saves a fifth of the loads.
struct PrinceDormandOperations : boost::numeric::odeint::default_operations {
  template <std::size_t Terms>
  struct Sum {
    template <class... Factors>
    explicit Sum(Factors... given) : factors{given...} {}

    template <class T, class... Operands>
    void operator()(T& result, const T& first, const Operands&... rest) const {
      T sum = factors[0] * first;
      std::size_t term = 0;
      ((++term, sum = is_zero(term) ? sum : sum + factors[term] * rest), ...);
      result = sum;
    }

    /// Thirteen terms are either the last stage's input or the error; these are zero in both.
    static constexpr bool is_zero(std::size_t term) { return term >= 2 && term <= (Terms == 14 ? 5 : 3); }

    std::array<double, Terms> factors;
  };

  // clang-format off
  template <class...> using scale_sum6 = Sum<6>;
  template <class...> using scale_sum7 = Sum<7>;
  template <class...> using scale_sum8 = Sum<8>;
  template <class...> using scale_sum9 = Sum<9>;
  template <class...> using scale_sum10 = Sum<10>;
  template <class...> using scale_sum11 = Sum<11>;
  template <class...> using scale_sum12 = Sum<12>;
  template <class...> using scale_sum13 = Sum<13>;
  template <class...> using scale_sum14 = Sum<14>;
  // clang-format on
};

template <class State>
using ThirteenStages = boost::numeric::odeint::explicit_error_generic_rk<
    13, 8, 8, 7, State, double, State, double,
    typename boost::numeric::odeint::algebra_dispatcher<State>::algebra_type, PrinceDormandOperations>;

/// The RK8(7)13M pair of Prince and Dormand (1981) as an Odeint error stepper. It has the stages of Odeint's
/// own Fehlberg 7(8) and a smaller error, and its error estimate, unlike Fehlberg's, does not vanish where
/// the slope depends on the time alone.
template <class State>
class PrinceDormand87 : public ThirteenStages<State> {
  using Base = ThirteenStages<State>;
  using Weights = typename Base::coef_b_type;
  template <int Index>
  using Row = typename boost::fusion::result_of::value_at_c<typename Base::coef_a_type, Index>::type;

 public:
  PrinceDormand87() : Base(couplings(), eighth_order(), error_weights(), nodes()) {}

 private:
  // clang-format off
  static typename Base::coef_a_type couplings() {
    return typename Base::coef_a_type(
        Row<0>{1. / 18},
        Row<1>{1. / 48, 1. / 16},
        Row<2>{1. / 32, 0, 3. / 32},
        Row<3>{5. / 16, 0, -75. / 64, 75. / 64},
        Row<4>{3. / 80, 0, 0, 3. / 16, 3. / 20},
        Row<5>{29443841. / 614563906, 0, 0, 77736538. / 692538347, -28693883. / 1125000000,
               23124283. / 1800000000},
        Row<6>{16016141. / 946692911, 0, 0, 61564180. / 158732637, 22789713. / 633445777,
               545815736. / 2771057229, -180193667. / 1043307555},
        Row<7>{39632708. / 573591083, 0, 0, -433636366. / 683701615, -421739975. / 2616292301,
               100302831. / 723423059, 790204164. / 839813087, 800635310. / 3783071287},
        Row<8>{246121993. / 1340847787, 0, 0, -37695042795. / 15268766246, -309121744. / 1061227803,
               -12992083. / 490766935, 6005943493. / 2108947869, 393006217. / 1396673457,
               123872331. / 1001029789},
        Row<9>{-1028468189. / 846180014, 0, 0, 8478235783. / 508512852, 1311729495. / 1432422823,
               -10304129995. / 1701304382, -48777925059. / 3047939560, 15336726248. / 1032824649,
               -45442868181. / 3398467696, 3065993473. / 597172653},
        Row<10>{185892177. / 718116043, 0, 0, -3185094517. / 667107341, -477755414. / 1098053517,
               -703635378. / 230739211, 5731566787. / 1027545527, 5232866602. / 850066563,
               -4093664535. / 808688257, 3962137247. / 1805957418, 65686358. / 487910083},
        Row<11>{403863854. / 491063109, 0, 0, -5068492393. / 434740067, -411421997. / 543043805,
               652783627. / 914296604, 11173962825. / 925320556, -13158990841. / 6184727034,
               3936647629. / 1978049680, -160528059. / 685178525, 248638103. / 1413531060, 0});
  }

  static Weights eighth_order() {
    return {14005451. / 335480064, 0, 0, 0, 0, -59238493. / 1068277825, 181606767. / 758867731,
            561292985. / 797845732, -1041891430. / 1371343529, 760417239. / 1151165299,
            118820643. / 751138087, -528747749. / 2220607170, 1. / 4};
  }

  static Weights seventh_order() {
    return {13451932. / 455176623, 0, 0, 0, 0, -808719846. / 976000145, 1757004468. / 5645159321,
            656045339. / 265891186, -3867574721. / 1518517206, 465885868. / 322736535,
            53011238. / 667516719, 2. / 45, 0};
  }

  static typename Base::coef_c_type nodes() {
    return {0, 1. / 18, 1. / 12, 1. / 8, 5. / 16, 3. / 8, 59. / 400, 93. / 200, 5490023248. / 9719169821,
            13. / 20, 1201146811. / 1299019798, 1, 1};
  }
  // clang-format on

  static Weights error_weights() {
    Weights difference = eighth_order();
    const Weights lower = seventh_order();
    for (std::size_t stage = 0; stage < difference.size(); ++stage) difference[stage] -= lower[stage];
    return difference;
  }
};

}  // namespace dynasweep::dynamics
