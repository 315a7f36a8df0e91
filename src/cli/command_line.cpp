#include "dynasweep/cli/command_line.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "commands.hpp"
#include "dynasweep/core/build_info.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep {
namespace cli {

void Arguments::required(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->required();
}

void Arguments::optional(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help);
}

void Arguments::optional(const std::string& name, std::optional<std::size_t>& value,
                         const std::string& help) {
  // Read as in a study, where 1e3 is a count and 010 is ten.
  const auto assign = [&value, name](const std::string& text) {
    const std::optional<double> number = parse_number(text);
    if (!number || *number < 0 || *number > 1e15 || *number != std::floor(*number)) {
      throw CLI::ValidationError(name, fmt::format("'{}' is not a whole number from 0 to 1e15", text));
    }
    value = static_cast<std::size_t>(*number);
  };
  app_.add_option_function<std::string>(name, assign, help)->type_name("N");
}

void Arguments::choice(const std::string& name, std::string& value, const Words& choices,
                       const std::string& help) {
  app_.add_option(name, value, help)->check(CLI::IsMember(choices));
}

void Arguments::list(const std::string& name, Words& values, const std::string& help) {
  const auto trimmed = [](const std::string& word) { return boost::algorithm::trim_copy(word); };
  app_.add_option(name, values, help)->delimiter(',')->allow_extra_args(false)->transform(trimmed);
}

void Arguments::rest(const std::string& name, Words& values, const std::string& help) {
  app_.add_option(name, values, help);
}

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

}  // namespace cli

namespace {

ExitCode parse_and_run(int argc, char** argv, const Catalogue& catalogue) {
  const BuildInfo& build = build_info();
  CLI::App app("Parameter sweeps of chaotic systems and the networks that model them", "dynasweep");
  app.set_version_flag("--version",
                       fmt::format("dynasweep {} ({}; {})", build.version, build.commit, build.build));
  app.require_subcommand(0, 1);

  Words names;
  std::vector<std::unique_ptr<cli::Command>> commands;
  for (const cli::CommandEntry& entry : cli::command_entries()) {
    cli::Arguments arguments(*app.add_subcommand(entry.name, entry.summary), catalogue);
    names.push_back(entry.name);
    commands.emplace_back(entry.make())->declare(arguments);
  }
  if (argc > 1 && argv[1][0] != '-' && !contains(names, argv[1])) {
    throw InputError(fmt::format("unknown command '{}'{}", argv[1], suggestion(argv[1], names)));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_complete : exit_bad_input;
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (app.got_subcommand(names[index])) return commands[index]->run(catalogue);
  }
  fmt::print(stderr, "{}", app.help());
  return exit_bad_input;
}

}  // namespace

int run_command_line(int argc, char** argv, const Catalogue& catalogue) {
  try {
    const ExitCode code = parse_and_run(argc, argv, catalogue);
    // Results that did not reach a full disk must not pass for complete.
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return code;
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    fmt::print(stderr, "dynasweep: {}\n", error.what());
    return exit_failure;
  }
}

}  // namespace dynasweep
