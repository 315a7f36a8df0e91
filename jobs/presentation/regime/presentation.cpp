#include "dynasweep/report/presentation.hpp"

#include "../integration.hpp"
#include "../kinds.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

bool has_own_time(const Settings& variant) { return variant.is("t_end", "auto"); }

std::vector<Sentence> verdict_methods() {
  return {
      {.text = "Lyapunov exponents (the largest {exponents}) come from the tangent equations, averaged after "
               "a transient of {transient}.",
       .setting = "transient",
       .holds = [](const Settings& variant) { return variant.has("transient") && !has_own_time(variant); }},
      {.text = "Lyapunov exponents (the largest {exponents}) come from the tangent equations, averaged over "
               "the later part of each orbit. "
               "A chaotic orbit was followed, within a budget of turns, until the error of its largest "
               "exponent was at most {precision} of it.",
       .setting = "t_end",
       .value = "auto"},
      {.text = "The averages leave out a transient of at least {transient}.",
       .setting = "transient",
       .holds = [](const Settings& variant) { return variant.has("transient") && has_own_time(variant); }},
      {.text = "An orbit was called chaotic where its tangent grew exponentially and regular where "
               "it grew at most like a power, and was left undecided where t = {t_max} could not tell.",
       .setting = "job_revision",
       .holds = is_of_first_revision},
      {.text = "An orbit was called a fixed point where it came to rest, periodic where it kept returning to "
               "one state, "
               "chaotic where its tangent grew exponentially, and quasiperiodic where it kept passing near a "
               "state without closing, "
               "within a steady range and with a tangent that grew at most linearly. Without such evidence "
               "it was left undecided. "
               "The exponents of a cycle come from whole periods, and its peaks are the maxima of {maxima} "
               "in one period.",
       .setting = "job_revision",
       .holds = is_of_later_revision},
      {.text = "An orbit that was undecided was followed on, up to t = {t_max}.",
       .setting = "t_end",
       .holds =
           [](const Settings& variant) {
             return is_of_later_revision(variant) && !has_own_time(variant) && variant.has("t_max") &&
                    variant.real("t_max") > variant.real("t_end");
           }},
      {.text = "No orbit was followed beyond t = {t_max}.",
       .setting = "t_max",
       .holds = [](const Settings& variant) { return has_own_time(variant) && variant.has("t_max"); }}};
}

}  // namespace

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
  shown.methods = after_integration(Escape::blow_up_or_drift, verdict_methods());
}

}  // namespace dynasweep::jobs
