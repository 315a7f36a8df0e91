#include "dynasweep/sweep/messages.hpp"

#include <charconv>

namespace dynasweep::sweep {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_part_of_name(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

/// The digits in a name such as x2 are no number.
bool number_starts_at(std::string_view text, std::size_t at) {
  const std::size_t first_digit = text[at] == '-' ? at + 1 : at;
  return first_digit < text.size() && is_digit(text[first_digit]) &&
         (at == 0 || !is_part_of_name(text[at - 1]));
}

}  // namespace

std::string_view default_message(Status status) {
  switch (status) {
    case Status::pending:
    case Status::ok:
      break;
    case Status::escaped:
      return "the orbit escaped";
    case Status::non_finite:
      return "a value was not finite";
    case Status::step_limit:
      return "the steps ran out";
    case Status::not_converged:
      return "the method did not converge";
    case Status::error:
      return "the job failed, and gave no reason";
  }
  return "";
}

std::string cause_of(std::string_view message) {
  std::string cause;
  cause.reserve(message.size());
  for (std::size_t at = 0; at < message.size();) {
    if (number_starts_at(message, at)) {
      double number = 0;
      const char* end = std::from_chars(&message[at], message.data() + message.size(), number).ptr;
      at = static_cast<std::size_t>(end - message.data());
      cause += '#';
    } else {
      cause += message[at++];
    }
  }
  return cause;
}

}  // namespace dynasweep::sweep
