// Runs each case of tests/data/hard_equations.json through the command line. Its right values are analytic,
// or from SciPy at 1e-11 or tighter. A number must hold to 1e-5 of itself, a pair is a value and its margin,
// and a text must be part of the cell.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

/// The order of the equations is that of the state.
using Json = nlohmann::ordered_json;

std::vector<Json> cases() { return Json::parse(read_file(source_file("tests/data/hard_equations.json"))); }

class HardEquations : public testing::TestWithParam<Json> {};

TEST_P(HardEquations, AreRight) {
  const Json& given = GetParam();
  Json study{{"initial", given["initial"]}, {"jobs", Json::array({given["job"]})}};
  for (const char* key : {"parameters", "let", "equations"}) {
    if (given.contains(key)) study["system"][key] = given[key];
  }
  const CsvRow row = Workspace().run_study(study.dump(1), given["job"]["kind"]).at(0);
  const Json& expected = given["expect"];
  EXPECT_EQ(row.text("status"), expected.value("status", "ok"));
  // A task that failed has no verdict.
  EXPECT_TRUE(row.text("status") == "ok" || !row.cells.contains("regime") || row.text("regime").empty());
  for (const auto& [column, value] : expected.items()) {
    if (value.is_string()) {
      EXPECT_THAT(row.text(column), testing::HasSubstr(value.get<std::string>()));
    } else {
      const double right = value.is_array() ? value[0] : value;
      EXPECT_NEAR(row.number(column), right,
                  value.is_array() ? value[1].get<double>() : 1e-5 * std::abs(right))
          << column;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, HardEquations, testing::ValuesIn(cases()), [](const auto& instance) {
  std::string name = instance.param["name"];
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace dynasweep::test
