#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "dynasweep/report/grouped_table.hpp"
#include "dynasweep/report/limited_array.hpp"
#include "dynasweep/report/requests.hpp"
#include "dynasweep/report/scene.hpp"

namespace dynasweep::report {

/// A table that `table --view NAME` prints.
struct TableKind {
  std::string name;
  /// Throws an UnknownColumn for jobs that it does not suit.
  std::function<Table(const Selection&, const TableRequest&)> make;
  /// Those that it takes of --by, --stats, --metric, --rank and --task.
  Words options;
  /// The columns that it reads, besides the inputs. A view is made only for jobs that have them all.
  Words columns;
};

/// A figure that `plot ARCHIVE NAME` draws, for any job that has what it needs.
struct FigureKind {
  std::string name;
  std::function<Figure(const Scene&)> draw;
  /// Those that it takes of --x, --y, --z, --metric and --log.
  Words options;
  /// The jobs must keep one of these, if there are any.
  Words arrays;
  /// The jobs must have this column, if there is one.
  std::string column;
  /// So large that `Page::add_examples` always shows a single task.
  bool is_large = false;
};

/// A sentence of the methods text. `{t_end}` stands for the values that the setting `t_end` had.
/// The sentence is left out for a job that lacks a setting in braces.
struct Sentence {
  std::string text;
  /// With a `value`, the sentence holds only where this setting is that word. Where the sentence holds for
  /// only some variants, it starts by naming their values of this setting.
  std::string setting;
  std::string value;
  /// If there is one, the job must keep it.
  std::string array;
  /// If there is one, the sentence holds only for the variants that pass it.
  std::function<bool(const Settings&)> holds;
};

/// The part of the HTML report that holds results. What does not suit the study is left out.
class Page {
 public:
  /// A figure of all tasks reads an array of each, which takes too long beyond this many.
  static constexpr std::size_t most_arrays = 20'000;

  virtual ~Page() = default;

  virtual void add_tables(const JobGroup& group, const TableRequest& request) = 0;
  /// False if the figure does not suit these jobs.
  virtual bool add_figure(const JobGroup& group, const PlotRequest& request) = 0;
  /// Each figure for all tasks if they are few, and else for the task with the median of `score`.
  virtual void add_examples(const JobGroup& group, const Words& figures, const std::string& score) = 0;
  /// Maps of the score that show the task under the pointer. False unless two inputs vary, the score holds
  /// labels and there is a `number_behind_score`.
  virtual bool add_live_maps(const JobGroup& group) = 0;
};

}  // namespace dynasweep::report

namespace dynasweep {

/// How a kind of job is shown; `Job::present` fills it in. Everything may be left as it is.
///
/// Tables, figures, symbols, colours and error endings also serve other kinds that have the same columns or
/// arrays. Where two kinds use one name, each gets its own. Columns go by the names that the job declares.
struct Presentation {
  /// Both come from the job's `info`.
  std::string kind;
  bool stochastic = false;

  /// Kinds of one family share their tables and figures. They should declare the same scores, default table
  /// and page, as those of the study's first job are used.
  std::string family;

  // Results

  /// The result that says most about a task. By default the first.
  std::string score;
  /// For a score of labels, the number to show where a label will not do, as in a histogram.
  std::string number_behind_score;
  /// The columns of a list of tasks. By default the first six results.
  Words listed_results;
  /// Results that mean nothing where the task failed. Only `export` shows what such a row holds in them.
  Words void_on_failure;
  /// Results that only tasks with some labels of the score have. A map shows the label where there is no
  /// value.
  Words explained_by_score;
  /// Results that are mostly small whole numbers. A map gives each of those a colour.
  Words small_counts;
  /// What `histogram` and `runs` show. By default the score.
  Words distributed_results;
  /// Columns whose names end in one of these are errors, which go on a log scale.
  Words error_endings;
  /// What figures print for a name, in gnuplot's enhanced text. A name's ending `_1` becomes a subscript.
  std::map<std::string, std::string> symbols;
  /// "#rrggbb" by label. They apply to a column if all its labels are here.
  std::map<std::string, std::string> colours;
  /// For an array that is always declared but may stay empty, the setting without which it does.
  std::map<std::string, std::string> array_needs_setting;
  /// `export` gives a notice where one of these was cut short.
  std::vector<report::LimitedArray> limited_arrays;

  // Variants, which are a job's combinations of settings

  /// The column whose value names a variant by itself, so that titles need no "name = " before it.
  std::string variant_name;
  /// The settings that `variant_name` spells out.
  Words spelled_out_settings;
  /// Settings from which others take their defaults. Tables and titles name these first.
  Words leading_settings;

  // Tables and figures

  /// What `table` prints without options; it needs no name. By default, a summary of the score or of all
  /// results.
  report::TableKind default_table;
  std::vector<report::TableKind> tables;
  std::vector<report::FigureKind> figures;
  /// Without --job, `plot` prefers the kinds that add the figure or are its first choice, and then these.
  Words first_choice_for;
  Words second_choice_for;

  // The report

  /// Adds what follows the default table. By default: `tables` and `figures`, or else a map or a histogram.
  std::function<void(report::Page&, const report::JobGroup&)> fill_page;
  /// Settings that no sentence states are listed after them.
  std::vector<report::Sentence> methods;
  /// A setting that changes many others, so that each of its values needs a paragraph of its own.
  std::string paragraph_setting;
};

}  // namespace dynasweep
