// The explicit stepper. Odeint takes a step of 1 on slopes that are multiplied by the lanes' step sizes.

#include <array>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/small_size.hpp"
#include "prince_dormand.hpp"
#include "stepper.hpp"

namespace dynasweep::dynamics {
namespace {

constexpr std::size_t stages = 13;
constexpr std::size_t degree = 8;

// A continuous extension of order 7. Its weights meet the order conditions of every tree of up to seven
// nodes, and otherwise minimise the error terms of order 8, which leaves those at an eighth of the pair's
// estimate. They apply to the first stage, the sixth to the last, the slope at the end, and four more stages.
constexpr std::size_t first_later_stage = 5;
constexpr std::size_t own_slopes = 10;
constexpr std::array extra_nodes{0.85, 0.7, 0.35, 0.5};
using Weights = std::array<double, own_slopes + extra_nodes.size()>;
// clang-format off
constexpr std::array<Weights, extra_nodes.size()> extra_couplings{{
    {0.043226810291791505, 0.19583989019788162, 0.22495607679353094, 0.036624687541745214,
     0.031428931251462344, 0.26183413003437334, 0.08542497644103693, -0.14733697078028085,
     0.11728972041236099, 0.0007117478160979552},
    {0.044229341494687595, 0.17978831600960685, 0.22250707372736556, 0.0810930029274422,
     0.04375872480778358, 0.14248075297037383, 0.044016837931787116, -0.10353011609897358,
     0.08052468456098512, 0.011095813953486713, -0.045964432284545005},
    {0.0418248745307586, 0.03497775495251629, 0.23525475127842924, 0.06127277051705718, 0.0690251222457653,
     -0.14403276900254314, -0.1268132466591445, 0.23710109629122103, -0.24683847089308386,
     0.04024619646970538, 0.15156879574250592, -0.003586875473187399},
    {0.044435287779627644, 0.08586836508035929, 0.22078765100402536, 0.056131570901790974,
     0.04091852104581308, -0.0050237612806918975, -0.028576290534295452, 0.045959887230095926,
     -0.05547562142500227, 0.015120345139032066, 0.04335608385856318, -0.04149809181564909,
     0.07799605301633117},}};
/// Of the control points 2 to 6. The others follow from the values and slopes at the ends.
constexpr std::array<Weights, degree - 3> inner_controls{{
    {-0.03047200170613936, -0.27749902144157573, 0.5866571862174864, 1.5394934933918314,
     -1.4530987612583277, 0.9527242073287615, 0.06298983028228387, -0.014334660108050911,
     0.02565691621076714, -0.03893199223794328, 1.796093454875627e-15, -0.4523085830076686,
     -0.8831835233281902, 0.23230690965676354},
    {0.0778549521063299, 1.0472730824271854, 0.009385162254699866, -2.5497784980056846, 2.757434289557234,
     -1.4763086197438602, -0.0869114001273318, -0.05229733199952088, -0.00815619704823479,
     0.10125632738748686, -8.134113066815474e-16, 0.5815396067241473, 0.7149580903132955,
     -0.7412494638457457},
    {0.05027234813070043, -1.1023358014886782, 0.22311861968497446, 2.8334358050445876, -2.905028178433208,
     1.4626762348426412, -0.014322318968421567, 0.247051506880701, -0.1946649009404693,
     -0.053220098870511656, 8.13848062669331e-15, -0.25846204743294887, 0.3364508660297958,
     -0.12497203447917092},
    {0.025158095244515347, 0.7178309574295013, 0.3134408322857558, -0.8585476783530968, 0.8664541386136116,
     -0.003087702686270574, 0.23921149806752812, -0.5148895182838678, 0.4924641670665764,
     -0.07429494825132522, -1.618193852826066e-14, -0.7107706304406408, -0.5467326572984205,
     0.6787634466061492},
    {0.054922316495376336, 0.07965521388857116, 0.16294642005570276, -0.5034605989351437,
     0.8177287101666918, -0.8507639925032329, -0.3422282410402696, 0.5673174316657889, -0.5999679922684548,
     0.19019071197229726, 1.450956144206504e-14, 0.8400016541571195, 0.3785072242835285,
     -0.04484885793798983},}};
// clang-format on

class RungeKutta final : public Stepper {
 public:
  RungeKutta(Lanes& lanes, const equations::Field& field)
      : Stepper({.error_order = 8,
                 .safety = 0.85,
                 .degree = degree,
                 .cost = cost_of_runge_kutta(lanes, field),
                 .estimate_dips = true}),
        lanes_(lanes),
        stage_time_(lanes.packs),
        extra_((1 + extra_nodes.size()) * lanes.width),
        extra_state_(lanes.width) {}

  // Flattened, Odeint's loops keep their coefficients in registers.
  [[gnu::flatten]] void attempt(LaneTable& error) override {
    const State& start = lanes_.previous_values.all();
    if (first_slopes_.size() != start.size()) {
      first_slopes_.resize(start.size());
      method_.adjust_size(start);
    }
    const std::size_t width = lanes_.width, packs = lanes_.packs;
    const Pack* steps = lanes_.taken[0];
    for (std::size_t pack = 0; pack < packs; ++pack) {
      for (std::size_t i = 0; i < width; ++i)
        first_slopes_[pack * width + i] = steps[pack] * lanes_.previous_slopes[pack][i];
    }

    LaneInput input = lanes_.input();
    input.time = stage_time_.data();
    input.scale = steps;
    std::size_t stage = 0;
    slopes_[stage] = first_slopes_.data();
    const auto scaled_system = [&](const State& state, State& slope, double fraction) {
      for (std::size_t pack = 0; pack < packs; ++pack)
        stage_time_[pack] = *lanes_.previous_time[pack] + fraction * steps[pack];
      input.values = state.data();
      lanes_.evaluate(input, slope.data());
      slopes_[++stage] = slope.data();
    };
    method_.do_step(scaled_system, start, first_slopes_, 0.0, lanes_.values.all(), 1.0, error.all());
    last_stage_ = input.values;
  }

  void complete(LaneTable& /*error*/) override {
    with_small_size(lanes_.dimension, [this](auto dimension) {
      for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
        const Pack step = *lanes_.taken[pack];
        const Pack *first = slopes_[0] + pack * lanes_.width, *last = lanes_.slopes[pack];
        Pack* rises = lanes_.rises[pack];
        for (std::size_t i = 0; i < dimension; ++i) {
          rises[i] = first[i];
          rises[dimension + i] = step * last[i];
          rises[2 * dimension + i] = Pack{};
        }
      }
    });
  }

  void write_controls(std::size_t pack, Pack* controls) override {
    const std::size_t width = lanes_.width;
    const Pack step = *lanes_.taken[pack];
    const Pack* start = lanes_.previous_values[pack];
    Slopes slopes{slopes_[0] + pack * width};
    for (std::size_t k = 1; k + 1 < own_slopes; ++k)
      slopes[k] = slopes_[first_later_stage + k - 1] + pack * width;
    for (std::size_t k = own_slopes - 1; k < slopes.size(); ++k)
      slopes[k] = &extra_[(k + 1 - own_slopes) * width];
    for (std::size_t i = 0; i < width; ++i) extra_[i] = step * lanes_.slopes[pack][i];

    Pack time;
    LaneInput input = lanes_.input(pack);
    input.values = extra_state_.data();
    input.time = &time;
    input.scale = &step;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < extra_nodes.size(); ++k) {
      time = *lanes_.previous_time[pack] + extra_nodes[k] * step;
      for (std::size_t i = 0; i < width; ++i)
        extra_state_[i] = start[i] + combination(extra_couplings[k], slopes, own_slopes + k, i);
      lanes_.evaluate(input, &extra_[(1 + k) * width]);
    }
    for (std::size_t i = 0; i < width; ++i) {
      const Pack change = lanes_.values[pack][i] - start[i];
      controls[i] = Pack{};
      controls[width + i] = slopes[0][i] * (1.0 / degree);
      for (std::size_t k = 0; k < inner_controls.size(); ++k)
        controls[(2 + k) * width + i] = combination(inner_controls[k], slopes, slopes.size(), i);
      controls[(degree - 1) * width + i] = change - extra_[i] * (1.0 / degree);
      controls[degree * width + i] = change;
    }
  }

  /// The last stage and the step's end share their time, and differ mostly in the fastest mode (Hairer and
  /// Wanner 1996, section IV.2).
  Pack stiffness(std::size_t pack) const override {
    Pack slope_gap{}, state_gap{};
    for (std::size_t i = 0, at = pack * lanes_.width; i < lanes_.dimension; ++i, ++at) {
      const Pack weight = 1 / lanes_.allowed[pack][i];
      slope_gap = math::max(weight * math::abs(lanes_.rises[pack][lanes_.dimension + i] - slopes_.back()[at]),
                            slope_gap);
      state_gap = math::max(weight * math::abs(lanes_.values[pack][i] - last_stage_[at]), state_gap);
    }
    return slope_gap / state_gap;
  }

 private:
  using State = std::vector<Pack>;
  using Slopes = std::array<const Pack*, std::tuple_size_v<Weights>>;

  static Pack combination(const Weights& weights, const Slopes& slopes, std::size_t count, std::size_t i) {
    Pack sum{};
    for (std::size_t k = 0; k < count; ++k) sum += weights[k] * slopes[k][i];
    return sum;
  }

  Lanes& lanes_;
  PrinceDormand87<State> method_;
  State first_slopes_, stage_time_;
  /// Where Odeint keeps each stage's slopes, and the last one's state.
  std::array<const Pack*, stages> slopes_{};
  const Pack* last_stage_ = nullptr;
  /// For one pack: the slopes at the end, and those of the extra stages.
  State extra_, extra_state_;
};

}  // namespace

double cost_of_runge_kutta(const Lanes& lanes, const equations::Field& field) {
  constexpr std::size_t for_each_value = 10, for_each_call = 30;
  return cost_of_control(lanes) +
         static_cast<double>(stages *
                             (field.cost(lanes.tangents) + for_each_value * lanes.width + for_each_call));
}

std::unique_ptr<Stepper> make_runge_kutta(Lanes& lanes, const equations::Field& field) {
  return std::make_unique<RungeKutta>(lanes, field);
}

}  // namespace dynasweep::dynamics
