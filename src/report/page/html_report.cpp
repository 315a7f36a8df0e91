#include "dynasweep/report/commands/html_report.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>

#include "dynasweep/core/build_info.hpp"
#include "dynasweep/report/commands/plot.hpp"
#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/commands/tabulate.hpp"
#include "dynasweep/report/words.hpp"
#include "dynasweep/sweep/messages.hpp"
#include "figures/general_figures.hpp"
#include "output/escape.hpp"
#include "page.hpp"
#include "page/live_map.hpp"
#include "page/methods.hpp"
#include "selection/job_choice.hpp"

namespace dynasweep::report {
namespace {

/// Figures stop short of this, so that a page stays within 10 MB.
constexpr std::size_t most_bytes = 9'500'000;
constexpr std::size_t most_table_rows = 200;
constexpr std::size_t longest_listing = 50'000;
constexpr std::size_t most_examples = 5;
constexpr int screen_dots_per_inch = 150;

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder =
      iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  return std::string(Encoder(bytes.begin()), Encoder(bytes.end())).append((3 - bytes.size() % 3) % 3, '=');
}

std::string note(std::string_view text) {
  return fmt::format("<p class=\"note\">{}</p>\n", escape_html(text));
}

std::string listing(const std::string& text) {
  const std::size_t end = text.size() > longest_listing ? text.rfind('\n', longest_listing) + 1 : text.size();
  return fmt::format("<pre>{}</pre>\n{}", escape_html(text.substr(0, end)),
                     end < text.size() ? note("The archive holds the rest.") : "");
}

std::vector<Rows> failures_by_cause(const Selection& selection) {
  const Column& messages = selection.column("message");
  std::map<std::pair<Status, std::string>, Rows> by_cause;
  for (std::size_t row = 0; row < selection.size(); ++row) {
    if (!is_failure(selection.status(row)) || selection.is_inferred(row)) continue;
    by_cause[{selection.status(row), sweep::cause_of(cell_text(messages.spec, messages.values[row]))}]
        .push_back(row);
  }
  std::vector<Rows> causes;
  for (auto& [cause, rows] : by_cause) causes.push_back(std::move(rows));
  return causes;
}

struct Progress {
  Table counts;
  Table failures;
  std::size_t tasks = 0;
  Tally overall;

  void add(const Selection& selection) {
    constexpr std::size_t most_causes = 10;
    const Rows all = selection.all_rows();
    const Tally own = tally(selection, all);
    const Numbers seconds = values_of(selection.column("seconds"), all);
    tasks += all.size();
    overall = {overall.finished + own.finished, overall.failed + own.failed, overall.pending + own.pending,
               overall.inferred + own.inferred};
    counts.add_row();
    counts.put(key_heading("job"), selection.group().name());
    counts.put(key_heading("kind"), selection.group().kind());
    counts.put(count_heading("tasks"), static_cast<double>(all.size()));
    counts.put(count_heading("ok"), static_cast<double>(own.finished - own.failed));
    counts.put(count_heading("failed"), static_cast<double>(own.failed));
    counts.put(count_heading("pending"), static_cast<double>(own.pending));
    if (own.inferred > 0) counts.put(count_heading("inferred"), static_cast<double>(own.inferred));
    counts.put({.name = "core-hours"}, std::accumulate(seconds.begin(), seconds.end(), 0.0) / 3600);

    std::vector<Rows> causes = failures_by_cause(selection);
    std::ranges::stable_sort(causes, std::greater(), &Rows::size);
    if (causes.size() > most_causes) {
      causes.resize(most_causes);
      add_once(failures.notes, "Only the commonest causes of each job are listed.");
    }
    for (const Rows& rows : causes) {
      failures.add_row();
      failures.put(key_heading("job"), selection.group().name());
      failures.put(key_heading("status"), cell_of(selection.column("status"), rows.front()));
      failures.put(count_heading("tasks"), static_cast<double>(rows.size()));
      failures.put(key_heading("first task"), selection.tasks()[rows.front()].hex());
      failures.put(key_heading("its message"), cell_of(selection.column("message"), rows.front()));
    }
  }
};

Progress progress_of(const ResultStore& store, const Presentations& presentations) {
  Progress progress;
  progress.counts.title = "Tasks";
  progress.failures.title = "Failed tasks";
  for (const StoredJob& job : store.jobs())
    progress.add(Selection(JobGroup(store, presentations, {&job}), "", {"seconds", "message"}));
  return progress;
}

/// The tables and figures of each family of jobs.
class Results final : public Page {
 public:
  void add(const JobGroup& group) {
    html_ += fmt::format("<h3>{}</h3>\n", escape_html(group.name()));
    add_tables(group, {});
    if (const auto& fill_page = group.presentation().fill_page) {
      fill_page(*this, group);
    } else {
      fill_by_default(group);
    }
  }

  const std::string& html() const { return html_; }
  const Words& notices() const { return notices_; }

 private:
  void fill_by_default(const JobGroup& group) {
    for (const TableKind& table : group.presentation().tables) add_tables(group, {.view = table.name});
    bool has_figure = false;
    for (const FigureKind& figure : group.presentation().figures) {
      if (add_figure(group, {.figure = figure.name})) has_figure = true;
    }
    if (has_figure || add_figure(group, {.figure = "map"})) return;
    add_figure(group, {.figure = "histogram"});
  }

  void leave_out(const std::string& notice) {
    if (!contains(notices_, notice)) html_ += note(notices_.emplace_back(notice));
  }

  void add_tables(const JobGroup& group, const TableRequest& request) override {
    try {
      for (const Table& table : tables_of(group, request)) {
        if (table.rows().size() <= most_table_rows) {
          html_ += to_html(table);
        } else {
          leave_out(fmt::format("Left out for its length: {}. The command table prints it.", table.title));
        }
      }
    } catch (const UnknownColumn&) {
      // The study has no such column, so the table would say nothing.
    }
  }

  bool add_figure(const JobGroup& group, const PlotRequest& request) override {
    return add_figure(group, request, "");
  }

  bool add_figure(const JobGroup& group, const PlotRequest& request, const std::string& remark) {
    try {
      const Drawing drawing = draw(group, request);
      const std::string image = base64(render(drawing, "png", screen_dots_per_inch));
      if (html_.size() + image.size() > most_bytes) {
        leave_out(fmt::format("Left out for its size: the figure {} of {}. The command plot draws it.",
                              request.figure, group.name()));
        return true;
      }
      html_ += fmt::format(
          "<figure><img alt=\"{}\" width=\"{:.0f}\" "
          "src=\"data:image/png;base64,{}\">\n<figcaption>{}</figcaption></figure>\n",
          request.figure, 105 * drawing.width, image, escape_html(joined(drawing.caption, " ") + remark));
    } catch (const GnuplotError& error) {
      leave_out(fmt::format("Left out: {}.", error.what()));
    } catch (const InputError&) {
      return false;
    }
    return true;
  }

  bool add_live_maps(const JobGroup& group) override {
    const std::string maps = live_maps(group);
    html_ += maps;
    return !maps.empty();
  }

  void add_examples(const JobGroup& group, const Words& figures, const std::string& score) override {
    const Selection selection(group, "", group.inputs() + Words{group.job_column(score)});
    const Rows all = selection.all_rows();
    const Numbers& scores = selection.job_column(score).values;
    Rows scored = all;
    std::erase_if(scored,
                  [&](std::size_t row) { return std::isnan(scores[row]) || selection.is_inferred(row); });
    if (scored.empty()) return;
    std::ranges::stable_sort(scored, {}, [&](std::size_t row) { return scores[row]; });
    const std::size_t typical = scored[scored.size() / 2];
    const std::string task = selection.tasks()[typical].hex();
    const Words keys = input_keys(selection, all, {});
    const bool are_few =
        all.size() <= most_arrays && group_rows(selection, all, keys).size() <= most_examples;
    const std::string inputs = describe(selection, typical, keys);
    const std::string remark = fmt::format(" Task {}{}, which has the median {}.", task,
                                           inputs.empty() ? "" : " (" + inputs + ")", score);
    for (const std::string& figure : figures) {
      const bool tries_all = are_few && !find_figure(group, figure).is_large;
      if (!tries_all || !add_figure(group, {.figure = figure}))
        add_figure(group, {.figure = figure, .task = task}, remark);
    }
  }

  std::string html_;
  Words notices_;
};

std::string provenance_of(const Provenance& provenance) {
  const BuildInfo& build = build_info();
  std::string html =
      fmt::format("<p>Archive format {}. Its rows were computed by:</p>\n<ul>\n", provenance.format_version);
  for (const std::string& line : provenance.builds) html += fmt::format("<li>{}</li>\n", escape_html(line));
  return html + "</ul>\n" +
         note(fmt::format("This page was made by dynasweep {} ({}).", build.version, build.commit));
}

}  // namespace

HtmlReport make_html_report(const ResultStore& store, const Presentations& presentations,
                            const std::string& archive_name) {
  const Provenance& provenance = store.provenance();
  const Progress progress = progress_of(store, presentations);
  const std::string state = fmt::format(
      "{} of {} finished, {} of them failed.{}{}", progress.overall.finished, counted(progress.tasks, "task"),
      progress.overall.failed,
      progress.overall.inferred > 0
          ? fmt::format(" Inferred from their neighbours, and not computed: {}.", progress.overall.inferred)
          : "",
      progress.overall.pending > 0 ? " The study is incomplete, so these results are provisional." : "");
  Results results;
  for (const JobGroup& group : comparable_jobs(store, presentations, "")) results.add(group);

  Words paragraphs{describe_points(store, presentations)};
  for (const StoredJob& job : store.jobs())
    paragraphs = paragraphs + describe_method(store, presentations.of(job.kind), job);
  std::string methods;
  for (const std::string& paragraph : paragraphs)
    methods += fmt::format("<p>{}</p>\n", escape_html(paragraph));
  if (!provenance.equations.empty()) methods += listing(provenance.equations);
  std::string study;
  for (const std::string& text : provenance.studies) study += listing(text);

  return {
      fmt::format(fmt::runtime(page::html), fmt::arg("subject", escape_html(provenance.subject)),
                  fmt::arg("archive", escape_html(archive_name)), fmt::arg("state", state),
                  fmt::arg("style", page::style), fmt::arg("script", page::script),
                  fmt::arg("progress", to_html(progress.counts) +
                                           (progress.overall.failed > 0 ? to_html(progress.failures) : "")),
                  fmt::arg("results", results.html()), fmt::arg("methods", methods), fmt::arg("study", study),
                  fmt::arg("provenance", provenance_of(provenance))),
      results.notices()};
}

}  // namespace dynasweep::report
