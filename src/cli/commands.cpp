#include "commands.hpp"

namespace dynasweep::cli {

std::vector<CommandEntry> command_entries() {
  return {
      {"check", "Validate a study and estimate its cost", make_check_command},
      {"run", "Run, resume or extend a study, alone or under mpirun or srun", make_run_command},
      {"submit", "Validate a study and submit it to SLURM", make_submit_command},
      {"status", "Count an archive's done, failed and pending tasks", make_status_command},
      {"merge", "Join archives of one system by task id", make_merge_command},

      {"export", "Write finished tasks, or one task's array, as CSV", make_export_command},
      {"table", "Summarise an archive as a table", make_table_command},
      {"plot", "Draw one figure as PNG, SVG or PDF", make_plot_command},
      {"report", "Write a self-contained HTML report", make_report_command},

      {"predict", "Evaluate a trained model, as CSV", make_predict_command},

      {"list", "Show the systems and jobs, or one of them in full", make_list_command},
  };
}

}  // namespace dynasweep::cli
