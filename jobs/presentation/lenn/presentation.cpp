#include "dynasweep/report/presentation.hpp"

#include "../kinds.hpp"
#include "figures.hpp"
#include "tables.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

void fill_page(Page& page, const JobGroup& group) {
  constexpr std::size_t fewest_for_histogram = 10;
  page.add_tables(group, {.view = "variables"});
  if (group.tasks() >= fewest_for_histogram) page.add_figure(group, {.figure = "histogram"});
  page.add_examples(group, {"solution", "convergence", "weights"}, "fitness");
}

}  // namespace

void present_lenn(Presentation& shown) {
  shown.score = "max_error";
  shown.distributed_results = {"mse", "tic"};
  shown.error_endings = {"mse", "tic", "max_error", "fitness"};
  shown.symbols = {{"mse", "MSE"}, {"tic", "TIC"}, {"max_error", "largest error"}};
  shown.variant_name = "optimisers";
  shown.leading_settings = {"recipe", "optimisers", "neurons", "windows", "t_end", "samples"};
  shown.default_table = {.make = solver_table,
                         .columns = {"optimisers", "neurons", "max_error", "fitness", "windows_used",
                                     "evaluations_used", "seconds"}};
  shown.tables = {{.name = "variables", .make = solver_variables_table, .options = {"--by", "--stats"}},
                  {.name = "solution", .make = solution_table, .options = {"--by", "--stats", "--task"}},
                  {.name = "errors", .make = errors_table, .options = {"--by", "--stats"}}};
  shown.figures = {{.name = "solution", .draw = draw_solution, .options = {"--y"}, .arrays = {"solution"}},
                   {.name = "convergence",
                    .draw = draw_convergence,
                    .options = {"--log"},
                    .arrays = {"history"},
                    .column = "fitness"},
                   {.name = "weights",
                    .draw = draw_weights,
                    .options = {"--y"},
                    .arrays = {"weights"},
                    .column = "fitness"}};
  shown.first_choice_for = {"histogram", "runs"};
  shown.second_choice_for = {"architectures"};
  shown.fill_page = fill_page;
  shown.paragraph_setting = "recipe";
  shown.methods = {
      {"The equations were solved to t = {t_end}, without data, by a Legendre network of {neurons} neurons "
       "for each variable (recipe: {recipe}). Their mean squared residual at collocation points was "
       "minimised by the chain {optimisers}, within {evaluations} evaluations for each try at a window."},
      {.text = "The windows were adapted to a residual of {tolerance}.",
       .setting = "windows",
       .value = "auto"},
      {"Errors are against an independent reference integration, and a run is ok only if its relative error "
       "and residual stay within {error_limit}."}};
}

}  // namespace dynasweep::jobs
