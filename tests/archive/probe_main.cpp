#include <cstdlib>
#include <string>

#include "archive/probe_job.hpp"
#include "dynasweep/cli/command_line.hpp"

int main(int argc, char** argv) {
  using namespace dynasweep;
  const char* number = std::getenv("PROBE_VERSION");
  const auto version = static_cast<test::ProbeVersion>(number != nullptr ? std::stoi(number) : 0);
  return run_command_line(argc, argv, test::probe_catalogue(version));
}
