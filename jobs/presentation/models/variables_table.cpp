#include "variables_table.hpp"

namespace dynasweep::jobs {

using namespace report;

Table variables_table(const Selection& selection, const Words& keys, const Words& statistics) {
  const JobGroup& group = selection.group();
  Words scores;
  Words columns;
  for (const std::string score : {"mse", "rmse", "nmse", "tic"}) {
    if (group.variables().empty() || group.find(group.variables().front() + "_" + score) == nullptr) continue;
    scores.push_back(score);
    for (const std::string& variable : group.variables()) columns.push_back(variable + "_" + score);
  }
  if (scores.empty()) throw UnknownColumn(group.name() + " has no errors by variable");
  selection.load(columns);
  GroupedTable table(
      selection, keys,
      "errors by variable" + (statistics.size() == 1 ? ", " + statistics.front() + " over the runs" : ""));
  for (const Rows& rows : table.groups()) {
    for (const std::string& variable : group.variables()) {
      table.add_row(rows).starts_block = variable == group.variables().front();
      table.put(key_heading("variable"), variable);
      table.put_tally(rows);
      for (const std::string& score : scores) {
        const SampleSummary summary =
            table.summary(selection.job_column(variable + "_" + score), rows, statistics);
        for (const std::string& name : statistics) {
          table.put({.name = statistics.size() == 1 ? score : score + "_" + name}, statistic(summary, name));
        }
      }
    }
  }
  table.note_failed_values(columns);
  return table.finish();
}

}  // namespace dynasweep::jobs
