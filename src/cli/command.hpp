#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "dynasweep/core/error.hpp"
#include "dynasweep/sweep/catalogue.hpp"

namespace CLI {
class App;
}

namespace dynasweep::cli {

/// Declares a command's arguments. It keeps CLI11, which is slow to compile, within one file.
/// A name with dashes ("-o,--output") is an option, and one without ("ARCHIVE") is positional.
class Arguments {
 public:
  Arguments(CLI::App& app, const Catalogue& catalogue) : app_(app), catalogue_(catalogue) {}

  /// For the choices that jobs add.
  const Catalogue& catalogue() const { return catalogue_; }

  void required(const std::string& name, std::string& value, const std::string& help);
  /// Leaves the value as it is when the argument is not given.
  void optional(const std::string& name, std::string& value, const std::string& help);
  void optional(const std::string& name, std::optional<std::size_t>& value, const std::string& help);
  void choice(const std::string& name, std::string& value, const Words& choices, const std::string& help);
  /// Takes "a,b", "a, b", or the option several times.
  void list(const std::string& name, Words& values, const std::string& help);
  /// The remaining positional arguments, those after "--" included.
  void rest(const std::string& name, Words& values, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);

 private:
  CLI::App& app_;
  const Catalogue& catalogue_;
};

/// One subcommand. Its members hold the parsed arguments.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Throws an InputError for bad input.
  virtual ExitCode run(const Catalogue& catalogue) = 0;
};

}  // namespace dynasweep::cli
