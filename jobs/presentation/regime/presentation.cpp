#include "dynasweep/report/presentation.hpp"

#include "../integration.hpp"
#include "../kinds.hpp"

namespace dynasweep::jobs {

using namespace report;

void present_regime(Presentation& shown) {
  shown.score = "regime";
  shown.number_behind_score = "lyapunov_1";
  shown.listed_results = {"regime", "lyapunov_1", "lyapunov_1_error", "period", "peaks", "t_reached"};
  // Revision 1 called a failed task undecided.
  shown.void_on_failure = {"regime"};
  shown.explained_by_score = {"period", "peaks", "forcing_periods", "multiplier"};
  shown.small_counts = {"peaks", "forcing_periods"};
  shown.symbols = {{"lyapunov", "λ"}};
  shown.colours = {{"fixed_point", "#009e73"}, {"periodic", "#56b4e9"}, {"quasiperiodic", "#0072b2"},
                   {"chaotic", "#d55e00"},     {"escaped", "#3b3b3b"},  {"undecided", "#f0e442"}};
  shown.leading_settings = {"t_end"};
  shown.first_choice_for = {"map"};
  shown.fill_page = [](Page& page, const JobGroup& group) {
    if (!page.add_live_maps(group)) page.add_figure(group, {.figure = "map"});
  };
  shown.methods = after_integration(
      {{"Lyapunov exponents (the largest {exponents}) come from the tangent equations, averaged after a "
        "transient of "
        "{transient}. An orbit was called chaotic where its tangent grew exponentially and regular where "
        "it grew at most like a power, and was left undecided where t = {t_max} could not tell."}});
}

}  // namespace dynasweep::jobs
