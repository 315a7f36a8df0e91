// A study that loads must give the same plan when its resolved text is loaded in turn.

#include <cstdlib>
#include <fstream>

#include <unistd.h>

#include "dynasweep/config/study_file.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "dynasweep/sweep/plan.hpp"

namespace {

using namespace dynasweep;

/// Has a setting of every type, and spares building the real jobs with sanitizers.
class EveryType final : public Job {
 public:
  explicit EveryType(std::string kind) : kind_(std::move(kind)) {}

  JobInfo info() const override { return {.kind = kind_, .stochastic = true, .accepts_data = true}; }
  std::vector<SettingSpec> settings(const Subject& subject) const override {
    using enum SettingType;
    return {{"t_end", real, "", 1.0, positive},
            {"exponents", integer, "", 1.0, not_negative, {"auto"}},
            {"hidden", integers, "", Numbers{8}, positive},
            {"optimisers", words, "", Words{"lm"}, {}, {"firefly", "archimedes", "lm"}},
            {"section.variable", word, "", std::nullopt, {}, subject.variables()},
            {"section.value", real}};
  }
  Outputs outputs(const Subject& /*subject*/, const Settings& /*settings*/) const override {
    return {.arrays = {{"series", "", {"t"}, 1}}};
  }
  Demand demand(const Subject& /*subject*/, const Settings& /*settings*/) const override { return {}; }
  void run(const Batch& /*batch*/, Records& /*records*/) const override {}

 private:
  std::string kind_;
};

sweep::Study load(std::string_view text) {
  static const Catalogue catalogue = [] {
    Catalogue made{.systems = builtin_systems()};
    for (const char* kind : {"orbit", "regime", "ffnn", "lenn"})
      made.jobs.push_back(std::make_shared<EveryType>(kind));
    return made;
  }();
  static const auto folder =
      std::filesystem::temp_directory_path() / ("dynasweep-fuzz-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  std::ofstream(folder / "study.yaml") << text;
  return config::load_study(folder / "study.yaml", catalogue).study;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view text(data, size);
  // No input may name a file outside the fuzzer's folder.
  if (text.find_first_of("/\\") != std::string_view::npos) return 0;
  std::optional<sweep::Study> study;
  try {
    study = load(text);
  } catch (const InputError&) {
    return 0;
  }
  if (sweep::Plan(load(study->resolved_text)).fingerprint() != sweep::Plan(*study).fingerprint())
    std::abort();
  return 0;
}
