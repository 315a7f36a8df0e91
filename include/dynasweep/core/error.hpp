#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

namespace dynasweep {

enum ExitCode : int { exit_complete = 0, exit_failure = 1, exit_bad_input = 2, exit_stopped_early = 75 };

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
};

/// A fault in what the user gave us. The program prints it and ends with `exit_bad_input`.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// Reads "file:line:column: cause".
  InputError(const Location& where, const std::string& cause);
};

/// A job refuses a setting. Whoever read the study adds the file and the setting's line.
class SettingError : public InputError {
 public:
  SettingError(std::string setting, const std::string& cause)
      : InputError(cause), setting_(std::move(setting)) {}
  const std::string& setting() const { return setting_; }

 private:
  std::string setting_;
};

}  // namespace dynasweep
