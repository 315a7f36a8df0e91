// What Chromium, LaTeX and gnuplot make of our output.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "dynasweep/report/commands/html_report.hpp"
#include "dynasweep/report/commands/plot.hpp"
#include "dynasweep/report/commands/tabulate.hpp"
#include "memory_store.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using namespace report;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const Words awkward_names{"<script>",
                          "=1+1",
                          "a_b%\"",
                          "</script><script>throw 1</script>",
                          "''1`touch ran`'\n@x \\",
                          "[#1] $^~&{`touch ran`@x\\"};

/// A spot of the first map, as shares of its frame from the bottom left.
struct Spot {
  double across;
  double up;
};

/// Opens the page, points at each spot, and gives the tips and any script error, each on a line.
std::string point_at(std::string html, const std::vector<Spot>& spots) {
  html.insert(
      html.find("<title>"),
      "<script>const seen = []; addEventListener('error', e => seen.push('ERROR ' + e.message));</script>");
  std::string driver = R"(<script>
    function point(across, up) {
      const canvas = document.querySelector('canvas');
      const box = canvas.getBoundingClientRect();
      const scale = 2 * box.width / canvas.width;
      const clientX = box.left + scale * (margin.left + across * (canvas.width / 2 - margin.left - margin.right));
      const clientY = box.bottom - scale * (margin.bottom + up * (canvas.height / 2 - margin.top - margin.bottom));
      canvas.dispatchEvent(new PointerEvent('pointermove', {clientX, clientY}));
      seen.push(document.getElementById('tip').textContent.replaceAll('\n', '; '));
    })";
  for (const Spot& spot : spots) driver += fmt::format("point({}, {});", spot.across, spot.up);
  driver += R"(
    for (const select of document.querySelectorAll('select')) {
      select.selectedIndex = 1;
      select.dispatchEvent(new Event('change'));
    }
    document.documentElement.textContent = seen.join('\n');</script>)";
  const Workspace workspace;
  workspace.write("page.html", html.insert(html.rfind("</body>"), driver));
  const Finished browser = workspace.shell(fmt::format(
      "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --user-data-dir=profile --window-size=1200,900 {} "
      "--dump-dom page.html",
      geteuid() == 0 ? "--no-sandbox" : ""));
  EXPECT_EQ(browser.exit_code, 0) << browser.err;
  EXPECT_THAT(browser.out, AllOf(Not(HasSubstr("ERROR")), Not(HasSubstr("<body>"))));
  return browser.out;
}

MemoryStore awkward_regimes(const std::string& first, const std::string& second) {
  MemoryStore store;
  store.origin = {.studies = awkward_names, .subject = first, .equations = second, .builds = awkward_names};
  add_regime_job(store, first, second);
  for (const double x : {1.0, 2.0}) {
    store.add_task({{first, x}, {second, 5.0}, {"regime", "chaotic"}, {"lyapunov_1", 0.25}});
    store.add_task({{first, x}, {second, 6.0}, {"status", x == 1 ? "error" : "pending"}, {"message", first}});
  }
  return store;
}

TEST(Page, ACellOfARealMapShowsItsTask) {
  const Workspace workspace;
  const std::vector<CsvRow> rows = workspace.run_study(
      "system: lorenz\nparameters: {sigma: [8, 10], rho: [10, 28, 40]}\njobs: [{kind: regime, t_end: 300}]\n",
      "regime");
  workspace.output_of("report study.h5 -o page.html");
  const std::string tips = point_at(read_file(workspace.path("page.html")), {{0.75, 0.5}, {0.25, 0.1}});
  std::size_t found = 0;
  for (const CsvRow& row : rows) {
    const std::string point = fmt::format("sigma = {}; rho = {}", row.text("sigma"), row.text("rho"));
    if (point != "sigma = 10; rho = 28" && point != "sigma = 8; rho = 10") continue;
    ++found;
    EXPECT_THAT(tips, HasSubstr(fmt::format("{}; regime: {}; lyapunov_1: {:.6g}; task: {}", point,
                                            row.text("regime"), row.number("lyapunov_1"), row.text("task"))));
  }
  EXPECT_EQ(found, 2);
}

TEST(Page, ALargeMapIsPackedTightlyAndStillRight) {
  constexpr int side = 320;
  MemoryStore store;
  add_regime_job(store);
  TaskId wanted;
  for (int r = 0; r < side; ++r) {
    for (int q = 0; q < side; ++q) {
      const TaskId id = store.add_task({{"R", 1.0 * r},
                                        {"Q", 1.0 * q},
                                        {"regime", r > q ? "chaotic" : "periodic"},
                                        {"lyapunov_1", 1.001e-5 * (r - 3 * q)}});
      if (r == 100 && q == 300) wanted = id;
    }
  }
  const std::string html = make_html_report(store, builtin(), "large").html;
  EXPECT_LT(html.size(), 9 * side * side);
  EXPECT_THAT(point_at(html, {{100.5 / side, 300.5 / side}}),
              HasSubstr("R = 100; Q = 300; regime: periodic; lyapunov_1: -0.00801; task: " +
                        wanted.hex().substr(0, 8)));
}

TEST(Page, AScatteredSampleShowsTheNearestTask) {
  MemoryStore store;
  add_regime_job(store);
  for (int step = 0; step <= 40; ++step)
    store.add_task({{"R", 1.0 * step}, {"Q", 1.0 * (step * 3 % 41)}, {"regime", "chaotic"}});
  EXPECT_THAT(point_at(make_html_report(store, builtin(), "sample").html, {{0.5, 0.48}}),
              HasSubstr("R = 20; Q = 19; regime: chaotic; task"));
}

TEST(Page, NamesStayTextInAPartialArchive) {
  const std::string html =
      make_html_report(awkward_regimes(awkward_names[3], awkward_names[2]), builtin(), awkward_names[3]).html;
  EXPECT_THAT(html,
              AllOf(Not(HasSubstr("<script>throw")), HasSubstr("3 of 4 tasks finished, 1 of them failed")));
  EXPECT_THAT(
      point_at(html, {{0.75, 0.75}}),
      HasSubstr("&lt;/script&gt;&lt;script&gt;throw 1&lt;/script&gt; = 2; a_b%\" = 6; regime: pending"));
}

TEST(Latex, TablesCompileWhateverTheNames) {
  std::string document = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n";
  for (const std::string& name : awkward_names) {
    const MemoryStore store = awkward_regimes(name, "θé");
    document += to_latex(tabulate(store, builtin(), {.by = {"message", name, "θé"}}).tables.at(0));
    document += to_latex(tabulate(store, builtin(), {.by = {name}, .metrics = {"lyapunov_1"}}).tables.at(0)) +
                "\\clearpage\n";
  }
  EXPECT_THAT(document, HasSubstr("a\\_b\\%"));
  const Workspace workspace;
  workspace.write("tables.tex", document + "\\end{document}\n");
  const Finished latex = workspace.shell("pdflatex -interaction=nonstopmode -halt-on-error tables.tex");
  EXPECT_EQ(latex.exit_code, 0) << latex.out;
}

TEST(Gnuplot, NamesStayTextInLabelsTicsAndLegends) {
  const Words in_svg{"&lt;script>",
                     "=1+1",
                     "a_b%\"",
                     "&lt;/script>",
                     "''1`touch ran`' @x \\",
                     "[#1] $^~&amp;{`touch ran`@x\\"};
  for (std::size_t index = 0; index < awkward_names.size(); ++index) {
    const std::string& name = awkward_names[index];
    MemoryStore store;
    store.add_job(name, "mine",
                  {numbers(name, ColumnRole::parameter), labels("mode", ColumnRole::setting),
                   labels("verdict", ColumnRole::result)});
    for (const double x : {1.0, 2.0}) {
      for (const std::string& mode : {"tic " + name, std::string("other")})
        store.add_task({{name, x}, {"mode", mode}, {"verdict", "key " + name}});
    }
    const Workspace workspace;
    write_sources(draw(store, builtin(), {.figure = "map"}), "svg", workspace.path());
    const Finished gnuplot = workspace.shell("gnuplot figure.gp");
    ASSERT_EQ(gnuplot.exit_code, 0) << gnuplot.err;
    EXPECT_FALSE(std::filesystem::exists(workspace.path("ran")));
    const std::string svg = read_file(workspace.path("figure.svg"));
    EXPECT_THAT(svg, Not(HasSubstr("<script")));
    const std::string& text = in_svg[index];
    EXPECT_THAT(svg, AllOf(HasSubstr(">" + text), HasSubstr(">tic " + text), HasSubstr(">key " + text)));
  }
}

}  // namespace
}  // namespace dynasweep::test
