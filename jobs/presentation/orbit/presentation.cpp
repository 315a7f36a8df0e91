#include "dynasweep/report/presentation.hpp"

#include "../integration.hpp"
#include "../kinds.hpp"
#include "figures.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

void fill_page(Page& page, const JobGroup& group) {
  constexpr std::size_t fewest_for_diagram = 20;
  for (const StoredJob* stored : group.jobs()) {
    const JobGroup job = group.with_jobs({stored});
    if (job.tasks() >= fewest_for_diagram && job.tasks() <= Page::most_arrays)
      page.add_figure(job, {.figure = "bifurcation"});
    page.add_examples(job, {"series", "portrait", "section"}, "t_reached");
  }
}

}  // namespace

void present_orbit(Presentation& shown) {
  shown.leading_settings = {"t_end", "samples"};
  shown.array_needs_setting = {{"section", "section.variable"}, {"maxima", "maxima"}};
  shown.limited_arrays = {stored_crossings(), stored_maxima()};
  shown.figures = {
      {.name = "bifurcation",
       .draw = draw_bifurcation,
       .options = {"--x", "--y", "--log"},
       .arrays = {"maxima", "section"}},
      {.name = "series", .draw = draw_series, .options = {"--y"}, .arrays = {"series"}},
      {.name = "portrait", .draw = draw_portrait, .options = {"--x", "--y", "--z"}, .arrays = {"series"}},
      {.name = "section", .draw = draw_section, .options = {"--x", "--y"}, .arrays = {"section"}}};
  shown.fill_page = fill_page;
  shown.methods = after_integration(
      Escape::blow_up,
      {{.text = "After a transient of {transient}, each was sampled at {samples} even times.",
        .array = "series"},
       {"Its Poincare section lies at {section.variable} = {section.value} (direction: "
        "{section.direction})."},
       {"The local maxima of {maxima} were located."}});
}

}  // namespace dynasweep::jobs
