#pragma once

#include <memory>

#include "command.hpp"

namespace dynasweep::cli {

std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_submit_command();
std::unique_ptr<Command> make_status_command();
std::unique_ptr<Command> make_export_command();
std::unique_ptr<Command> make_table_command();
std::unique_ptr<Command> make_plot_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_predict_command();
std::unique_ptr<Command> make_merge_command();
std::unique_ptr<Command> make_list_command();

struct CommandEntry {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> (*make)();
};

/// In the order of `--help`.
std::vector<CommandEntry> command_entries();

}  // namespace dynasweep::cli
