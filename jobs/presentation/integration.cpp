#include "integration.hpp"

namespace dynasweep::jobs {
namespace {

report::Sentence method_sentence(std::string method, std::string text) {
  return {.text = std::move(text),
          .setting = "method",
          .value = std::move(method),
          .holds = is_of_later_revision};
}

}  // namespace

/// Rows of revision 1 have no `method`, unless they are shown beside later ones and so have a `job_revision`.
bool is_of_first_revision(const Settings& variant) {
  return variant.has("job_revision") ? variant.real("job_revision") == 1 : !variant.has("method");
}

std::vector<report::Sentence> after_integration(Escape escape, const std::vector<report::Sentence>& own) {
  std::vector<report::Sentence> sentences{
      {.text =
           "Orbits were integrated to t = {t_end} by the Prince-Dormand 8(7) method, with an absolute and "
           "relative tolerance of {tolerance}.",
       .setting = "job_revision",
       .holds =
           [](const Settings& variant) {
             return is_of_first_revision(variant) && !variant.is("sampling", "ode45");
           }},
      {.text = "Orbits were integrated to t = {t_end} by the Dormand-Prince 5(4) method, with a tolerance of "
               "{tolerance}.",
       .setting = "sampling",
       .value = "ode45",
       .holds = is_of_first_revision},
      {.text = "Orbits were integrated from t = {t_start} to t = {t_end}, with a tolerance of {tolerance} "
               "relative to each variable, and any switch in the equations was located.",
       .setting = "job_revision",
       .holds =
           [](const Settings& variant) {
             return is_of_later_revision(variant) && !variant.is("t_end", "auto");
           }},
      {.text = "Each orbit was integrated from t = {t_start} until its verdict was settled, with a tolerance "
               "of {tolerance} "
               "relative to each variable, and any switch in the equations was located.",
       .setting = "t_end",
       .value = "auto"},
      method_sentence("auto",
                      "Steps were taken by the Prince-Dormand 8(7) method and, where an orbit was stiff, by "
                      "Steinebach's Rosenbrock method Rodas5P."),
      method_sentence("runge-kutta", "Steps were taken by the Prince-Dormand 8(7) method."),
      method_sentence("implicit", "Steps were taken by Steinebach's Rosenbrock method Rodas5P."),
      {.text = escape == Escape::blow_up
                   ? "An orbit counts as escaped only if it blows up."
                   : "An orbit counts as escaped if it blows up or drifts away for good.",
       .setting = "escape_radius",
       .value = "auto"},
      {.text = "An orbit counts as escaped once its maximum norm passes {escape_radius}.",
       .setting = "escape_radius",
       .holds = [](const Settings& variant) { return !variant.is("escape_radius", "auto"); }}};
  sentences.insert(sentences.end(), own.begin(), own.end());
  return sentences;
}

}  // namespace dynasweep::jobs
