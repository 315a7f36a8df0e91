#include "archive/probe_job.hpp"
#include "dynasweep/cli/command_line.hpp"

int main(int argc, char** argv) {
  return dynasweep::run_command_line(argc, argv, dynasweep::test::probe_catalogue());
}
