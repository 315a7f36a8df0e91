#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "dynasweep/config/study_file.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/builtin.hpp"
#include "dynasweep/sweep/plan.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {

/// Loads studies from text.
class Studies : public testing::Test {
 protected:
  config::LoadedStudy load(std::string_view yaml) const {
    return config::load_study(workspace.write("study.yaml", yaml), builtin_catalogue());
  }

  /// The message that refuses the study, without the folder's name.
  std::string refusal(std::string_view yaml) const {
    try {
      load(yaml);
    } catch (const InputError& error) {
      std::string message = error.what();
      const std::string folder = workspace.path().string();
      return message.starts_with(folder) ? message.substr(folder.size()) : message;
    }
    return "(accepted)";
  }

  Words ids(std::string_view yaml) const {
    const sweep::Plan plan(load(yaml).study);
    Words all;
    for (const sweep::Block& block : plan.blocks()) {
      for (const TaskId& id : plan.tasks(block.tasks).ids) all.push_back(id.hex());
    }
    return all;
  }

  /// Each point's parameters and then its start.
  std::vector<Numbers> points(std::string_view yaml) const {
    const sweep::PointSet set = load(yaml).study.points;
    std::vector<Numbers> all(set.size(), Numbers(set.width()));
    for (std::size_t i = 0; i < all.size(); ++i) set.fill(i, all[i]);
    return all;
  }

  Workspace workspace;
};

struct Refused {
  std::string input;
  /// How the message starts.
  std::string place;
  std::string cause;
};

inline auto reports(const Refused& refused) {
  return testing::AllOf(testing::StartsWith(refused.place), testing::HasSubstr(refused.cause));
}

}  // namespace dynasweep::test
