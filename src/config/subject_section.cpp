#include <fmt/format.h>

#include "dynasweep/core/text.hpp"
#include "sections.hpp"
#include "text_file.hpp"

namespace dynasweep::config {

Subject read_subject(Reading& reading) {
  const Node& node = reading.study.require("system", "a study");
  const std::string& name = node.scalar("'system'");
  Subject subject{.system = reading.catalogue.find_system(name)};
  if (!subject.system) {
    node.fail(
        fmt::format("unknown system {}{}", cited(name), suggestion(name, reading.catalogue.system_names())));
  }
  reading.resolved.add("system", node);
  return subject;
}

}  // namespace dynasweep::config
