#include <algorithm>
#include <numbers>
#include <random>

#include <fmt/format.h>

#include "dynasweep/core/text.hpp"
#include "studies.hpp"

namespace dynasweep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string dynamo = "system: dynamo\n";
const std::string orbit = "\njobs: [{kind: orbit}]\n";

class StudyFile : public Studies {
 protected:
  Numbers values_of_r(const std::string& axis) const {
    Numbers values;
    for (const Numbers& point : points(dynamo + "parameters: {R: " + axis + "}" + orbit))
      values.push_back(point[0]);
    return values;
  }
  std::vector<Settings> variants(const std::string& job) const {
    return load(dynamo + "jobs: [" + job + "]").study.jobs[0].variants;
  }
};

TEST_F(StudyFile, ReadsNumbersAsPeopleTypeThem) {
  EXPECT_EQ(variants("{kind: ffnn, epochs: 1e3}")[0].count("epochs"), 1000);
  EXPECT_EQ(load(dynamo + "seed: 0010" + orbit).study.seed, 10);
  EXPECT_EQ(load(dynamo + "seed: 18446744073709551615" + orbit).study.seed, UINT64_MAX);
  EXPECT_THAT(values_of_r("[8/3, 2*pi, -2^2, 2^3^2, .5, +7., '1e-3']"),
              ElementsAre(8.0 / 3, 2 * std::numbers::pi, -4, 512, 0.5, 7, 1e-3));
}

TEST_F(StudyFile, GeneratesTheDecimalsThatOneWouldType) {
  const Words stepped = ids(dynamo + "parameters: {R: {from: 0.2, to: 4, step: 0.2}}" + orbit);
  ASSERT_EQ(stepped.size(), 20);
  EXPECT_EQ(stepped[6], ids(dynamo + "parameters: {R: 1.4}" + orbit)[0]);
  EXPECT_THAT(values_of_r("{from: -0.3, to: 0.1, count: 5}"), ElementsAre(-0.3, -0.2, -0.1, 0, 0.1));
  EXPECT_THAT(values_of_r("{from: 1, to: 0, step: -1/3}"), ElementsAre(1, 2.0 / 3, 1.0 / 3, 0));
  EXPECT_THAT(values_of_r("{from: 3e-4, to: 30, count: 6, scale: log}"),
              ElementsAre(3e-4, 3e-3, 0.03, 0.3, 3, 30));
  EXPECT_THAT(values_of_r("{from: -1, to: -8, count: 4, scale: log}"), ElementsAre(-1, -2, -4, -8));
  EXPECT_THAT(values_of_r("[{from: 0, to: 1, step: 0.3}, 5]"), ElementsAre(0, 0.3, 0.6, 0.9, 5));
}

TEST_F(StudyFile, RandomAxesHitTheirDecimalsAndKeepThemWhenRefined) {
  std::mt19937 random(1);
  const auto draw = [&](int count) { return static_cast<int>(random() % static_cast<unsigned>(count)); };
  for (int trial = 0; trial < 150; ++trial) {
    const int first = draw(20001) - 10000;
    const int step = (1 + draw(999)) * (draw(2) == 0 ? 1 : -1);
    const int count = 2 + draw(40);
    const int exponent = draw(30) - 20;
    const auto decimal = [&](int units) { return fmt::format("{}e{}", units, exponent); };
    Numbers expected;
    for (int i = 0; i < count; ++i) expected.push_back(*parse_number(decimal(first + i * step)));
    const std::string ends = "{from: " + decimal(first) + ", to: " + decimal(first + (count - 1) * step);
    ASSERT_EQ(values_of_r(fmt::format("{}, step: {}}}", ends, decimal(step))), expected) << ends;
    ASSERT_EQ(values_of_r(fmt::format("{}, count: {}}}", ends, count)), expected) << ends;

    const std::string scale = first * (first + (count - 1) * step) > 0 && trial % 2 == 0 ? "log" : "linear";
    const Numbers coarse = values_of_r(fmt::format("{}, count: 8, scale: {}}}", ends, scale));
    const Numbers fine = values_of_r(fmt::format("{}, count: 22, scale: {}}}", ends, scale));
    for (std::size_t i = 0; i < coarse.size(); ++i) ASSERT_EQ(coarse[i], fine[3 * i]) << ends;
  }
}

TEST_F(StudyFile, DropsDuplicatesWithANotice) {
  for (const std::string& text :
       {"parameters: {R: [5, 5.0, 5e0]}" + orbit, "parameters: {R: [0, -0]}" + orbit,
        "initial: [[1, 2, 3, 4], [1.0, 2, 3, 4]]" + orbit, "points: [{R: 2}, {R: 4/2}]" + orbit,
        std::string("jobs: [{kind: orbit, t_end: [10, 1e1]}]"),
        std::string("jobs: [{kind: orbit}, {kind: orbit, transient: 0}]"),
        std::string("jobs: [{kind: orbit, section: [{variable: x}, {variable: x, value: 0}]}]")}) {
    EXPECT_EQ(ids(dynamo + text).size(), 1) << text;
    EXPECT_THAT(load(dynamo + text).notices, ElementsAre(HasSubstr("study.yaml:2: dropped"))) << text;
  }
}

TEST_F(StudyFile, SpellingsOfOneStudyGiveTheSameTasks) {
  const std::string plain =
      "system: dynamo\nparameters:\n  R: [2, 3]\n  Pm: [1, 2]\njobs:\n"
      "  - {kind: regime, t_end: [10, 20], exponents: [1, 2]}\n  - {kind: orbit, t_end: [10, 20]}\n";
  std::string windows = "\xEF\xBB\xBF---\r\n";
  for (const char letter : plain) windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  const Words expected = ids(plain);
  ASSERT_EQ(expected.size(), 24);
  EXPECT_EQ(ids(windows), expected);
  EXPECT_EQ(ids("jobs: # two\n- {exponents: [1, 2], t_end: [10, 20], kind: regime}\n"
                "- {t_end: [10, 20], transient: 0, kind: orbit}\n"
                "parameters: {Q: 1, Pm: [1, 2], R: [2, 3]}\nsystem: 'dynamo'\nseed: 0\n---\n"),
            expected);
  EXPECT_EQ(ids(dynamo +
                ".shared: &shared {kind: lenn, t_end: [10, 20]}\nparameters: {R: [2, 3], Pm: &two [1, 2]}\n"
                "jobs:\n- {<<: [{exponents: *two}, *shared], kind: regime}\n- {kind: orbit, <<: *shared}\n"),
            expected);
}

TEST_F(StudyFile, ReadsEveryFormOfStart) {
  const std::string lorenz = "system: lorenz\nparameters: {sigma: 1, rho: 2, beta: sigma}\ninitial: ";
  const std::vector<Numbers> two{{1, 2, 1, 4, 4, 6}, {1, 2, 1, 5, 5, 6}};
  EXPECT_EQ(points(lorenz + "[[4, 4, 6], [5, 5, 6]]" + orbit), two);
  EXPECT_EQ(points(lorenz + "[{x: 4, y: 4, z: 6}, {z: 6, y: 5, x: 5}]" + orbit), two);
  EXPECT_EQ(points(lorenz + "{x: y, y: [4, 5], z: 6}" + orbit), two);
  EXPECT_EQ(points(lorenz + "[{from: 4, to: 5, count: 2}, x, 6]" + orbit), two);
  EXPECT_THAT(points(lorenz + "{x: y, y: z, z: 7}" + orbit), ElementsAre(Numbers{1, 2, 1, 7, 7, 7}));
}

TEST_F(StudyFile, SamplesKeepTheirPointsWhenTheCountRises) {
  for (const std::string method : {"sobol", "random"}) {
    const auto sampled = [&](const std::string& rest) {
      return points(dynamo +
                    "parameters: {R: {from: 2, to: 6}, Pm: {from: 0.01, to: 1, scale: log}, Pr: Pm}\n" +
                    "sample: {method: " + method + ", " + rest + orbit);
    };
    const std::vector<Numbers> many = sampled("count: 64}");
    EXPECT_EQ(sampled("count: 16}\nseed: 5"), std::vector(many.begin(), many.begin() + 16));
    EXPECT_NE(sampled("count: 64, seed: 1}"), many);
    for (const Numbers& point : many) {
      EXPECT_TRUE(point[0] >= 2 && point[0] <= 6 && point[1] >= 0.01 && point[1] <= 1 &&
                  point[2] == point[1]);
    }
    const auto low =
        std::count_if(many.begin(), many.end(), [](const Numbers& point) { return point[1] < 0.1; });
    EXPECT_NEAR(static_cast<double>(low), 32, method == "sobol" ? 0 : 12);
  }
}

TEST_F(StudyFile, AFlatListIsOneValueOfAListSetting) {
  EXPECT_EQ(variants("{kind: ffnn, hidden: [32, 16]}").size(), 1);
  EXPECT_EQ(variants("{kind: ffnn, hidden: 16}"), variants("{kind: ffnn, hidden: [[16]]}"));
  EXPECT_EQ(variants("{kind: ffnn, hidden: [{from: 8, to: 16, step: 8}, 4]}"),
            variants("{kind: ffnn, hidden: [[8, 4], [16, 4]]}"));
  EXPECT_EQ(variants("{kind: lenn, optimisers: [[lm], [firefly, lm]], windows: [auto, 2, 3]}").size(), 6);
}

TEST_F(StudyFile, NamesJobsApart) {
  const sweep::Study study =
      load(dynamo + "jobs: [{kind: orbit}, {kind: orbit, t_end: 1, name: orbit}, {kind: regime}]").study;
  EXPECT_THAT((Words{study.jobs[0].name, study.jobs[1].name, study.jobs[2].name}),
              ElementsAre("orbit-2", "orbit", "regime"));
}

TEST_F(StudyFile, TheResolvedTextLoadsToTheSamePlan) {
  std::vector<std::filesystem::path> studies{
      workspace.write("awkward.yaml",
                      "system: {name: '=1+1: #', parameters: {k: [1, 2], 'null': k}, let: ~, equations: {x: "
                      "-k*x, y: 'max(x, y)'}}\n"
                      "initial: [[1, 2], [3, 4]]\npoints: [{y_0: 1}]\n"
                      "jobs: [{kind: orbit, name: 'null', section: {variable: x, value: [0, 1/3]}, keep: "
                      "[]}, {kind: lenn, repeats: 2},\n"
                      "  {kind: regime, t_end: [10, 20]}, {kind: ffnn, recipe: [paper, tuned]}, {kind: ffnn, "
                      "recipe: paper, epochs: 1}]")};
  for (const auto& file : std::filesystem::directory_iterator(source_file("configs"))) {
    if (file.path().extension() == ".yaml") studies.push_back(file.path());
  }
  for (const std::filesystem::path& path : studies) {
    const sweep::Study study = config::load_study(path, builtin_catalogue()).study;
    EXPECT_EQ(sweep::Plan(load(study.resolved_text).study).fingerprint(), sweep::Plan(study).fingerprint())
        << study.resolved_text;
    EXPECT_LT(study.resolved_text.size(), 4000) << path;
  }
}

TEST_F(StudyFile, RefusesWithLineAndCause) {
  const std::string line_3 = "study.yaml:3: ";
  const std::vector<Refused> points{
      {"parameters:\n  R: 1\n  R: 2", "study.yaml:4: ", "'R' appears twice, on line 3 and on line 4"},
      {"parameters:\n  Pmm: 1", line_3, "unknown parameter 'Pmm' for system 'dynamo'; did you mean 'Pm'?"},
      {"\nparamters: {}", line_3, "did you mean 'parameters'?"},
      {"parameters:\n  R: {from: 1, to: 2, step: 0}", line_3, "step of 'R' must not be 0"},
      {"parameters:\n  R: {from: 2, to: 1, step: 1}", line_3, "change its sign"},
      {"parameters:\n  R: {from: 1, to: 2, count: 0}", line_3,
       "count of 'R' must be a whole number of at least 1"},
      {"parameters:\n  R: {from: 1, to: 2, count: 2, step: 1}", line_3, "not both"},
      {"parameters:\n  R: {from: 1, to: 2}", line_3, "needs a count or a step"},
      {"parameters:\n  R: {from: -1, to: 1, count: 3, scale: log}", line_3, "cannot reach or cross 0"},
      {"parameters:\n  R: []", line_3, "empty list"},
      {"parameters:\n  R:\n\n", line_3, "is nothing"},
      {"parameters:\n  R: .nan", line_3, "finite"},
      {"parameters:\n  R: 1/0", line_3, "finite"},
      {"parameters:\n  R: 1,5", line_3, "a decimal a point"},
      {"parameters:\n  {R:5}", line_3, "space after the colon"},
      {"parameters:\n  R: Pm\n  Pm: R", line_3, "circle"},
      {"\ninitial: [1, 2, 3]", line_3, "3 initial values are given, but system 'dynamo' needs 4"},
      {"\nsample: {count: 4}", line_3, "nothing to draw"},
      {"\nseed: [1, 2]", line_3, "one value"},
      {"\nseed: -1", line_3, "whole number"},
      {"\npoints: absent.csv", line_3, "No such file"},
      {"parameters: {R: [1, 2]}\npoints: [{R: 1}, {Pm: 2}]", line_3, "lacks 'R'"},
      {"\nseed: 1: 2", "study.yaml:3:", "not valid YAML"},
      {"parameters:\n\tR: 1", "study.yaml:3:", "indented with a tab"},
      {"---\nseed: 1", line_3, "second YAML document"}};
  for (const Refused& refused : points)
    EXPECT_THAT(refusal(dynamo + refused.input + orbit), reports(refused));

  const std::vector<Refused> jobs{
      {"kind: fnn", line_3, "did you mean 'ffnn'?"},
      {"kind: ffnn\n  epochs: 2.5", "study.yaml:4: ", "'epochs' must be a whole number"},
      {"kind: regime\n  t_end: 10\n  t_max: 5", "study.yaml:5: ", "at least t_end"},
      {"kind: orbit\n  section:\n    value: 1", "study.yaml:5: ", "needs a 'variable'"},
      {"{kind: orbit, section: {variable: y}}", line_3, "unknown value 'y'"},
      {"{kind: orbit, tend: 1}", line_3, "did you mean 't_end'?"},
      {"{kind: orbit, t_end: 0}", line_3, "must differ from t_start"},
      {"{kind: orbit, repeats: 2}", line_3, "takes no 'repeats'"},
      {"{kind: orbit, keep: [serie]}", line_3, "did you mean 'series'?"},
      {"{kind: orbit, name: regime}", line_3, "another kind"},
      {"{kind: ffnn, repeats: [1, 2]}", line_3, "one value"},
      {"{kind: ffnn, hidden: [[8], 4]}", line_3, "mixes lists"}};
  for (const Refused& refused : jobs)
    EXPECT_THAT(refusal(dynamo + "jobs:\n- " + refused.input), reports(refused));

  EXPECT_THAT(refusal(""), HasSubstr("must be a mapping"));
  EXPECT_THAT(refusal(","), HasSubstr("not valid YAML"));
  EXPECT_THAT(refusal("system: lorentz" + orbit), HasSubstr("did you mean 'lorenz'?"));
}

TEST_F(StudyFile, NamesTheLimitThatAStudyPasses) {
  std::string aliases = ".a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 30; ++i)
    aliases += fmt::format(".a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  const std::string million = "{from: 1, to: 2, count: 1e6}";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"parameters: {R: " + million + ", Pm: " + million + "}" + orbit, "1e+12 tasks"},
      {"parameters: {R: " + million + "}\njobs: [{kind: ffnn, repeats: 1e6}]", "1e+12 tasks"},
      {"parameters: {R: {from: 0, to: 1, step: 1e-300}}" + orbit, "values on one axis"},
      {"jobs: [{kind: orbit, t_end: " + million + "}]", "combinations"},
      {"jobs: [{kind: ffnn, hidden: [2000, 2000]}]", "limit"},
      {"parameters: {R: " + std::string(100'000, '[') + std::string(100'000, ']') + "}" + orbit, "32 levels"},
      {"parameters: {R: " + std::string(100'000, '(') + "}" + orbit, "200 levels"},
      {aliases + orbit, "aliases"},
      {"#" + std::string(5 << 20, ' '), "4 MiB"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(refusal(dynamo + text), testing::AllOf(HasSubstr("limit"), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal("&self [*self]"), HasSubstr("inside the value that it names"));
}

TEST_F(StudyFile, PointsAtTheColumnOfAFaultyFormula) {
  const std::vector<Refused> cases{
      {"equations:\n    x: 1 + mu*x", "study.yaml:3:12: ", "unknown name 'mu'"},
      {"equations: {x: \"1 + mu\"}", "study.yaml:2:23: ", "unknown name 'mu'"},
      {"equations:\n    x: >\n      1 +\n      2*(x - 1", "study.yaml:5:9: ", "never closed"},
      {"equations:\n    x: 2 x", "study.yaml:3:10: ", "expected an operator"},
      {"equations:\n    x: x +", "study.yaml:3:11: ", "ends where a value"},
      {"let:\n    a: b\n    b: 1 + a\n  equations: {x: a}", "study.yaml:4:12: ", "a -> b -> a"},
      {"parameters: {x: 1}\n  equations: {x: 1}", "study.yaml:3: ", "it is a parameter"},
      {"equations: {t: 1}", "study.yaml:2: ", "it is the time"},
      {"equations: {x': 1}", "study.yaml:2: ", "cannot name a variable"},
      {"parameters: {x_0: 1}\n  equations: {x: 1}", "study.yaml:", "two columns named 'x_0'"}};
  for (const Refused& refused : cases) {
    EXPECT_THAT(refusal("system:\n  " + refused.input + "\ninitial: [1]" + orbit), reports(refused));
  }
  EXPECT_THAT(refusal("system: {equations: {x: 1}}" + orbit), HasSubstr("no default start"));
}

TEST_F(StudyFile, TheTypedDynamoHasTheReferenceSlopes) {
  const auto system =
      config::load_study(source_file("configs/dynamo-typed.yaml"), builtin_catalogue()).study.subject.system;
  const Words& variables = system->info().variables;
  int compared = 0;
  for (const CsvRow& row : parse_csv(read_file(source_file("tests/data/dynamo_values.csv")))) {
    if (row.text("system") != "dynamo") continue;
    // In alphabetical order.
    const Numbers parameters{
        row.number("Pm"), row.number("Pr"), row.number("Q"), row.number("R"), 0.01, 0.01, 0.001, 0.001};
    const std::vector<Pack> constants = system->as_written().shared_constants(parameters);
    std::vector<Pack> state, slopes(variables.size());
    for (const std::string& x : variables) state.push_back(broadcast(row.number(x + "_0")));
    system->as_written().field().evaluate({.values = state.data(), .constants = constants.data()},
                                          slopes.data());
    for (std::size_t i = 0; i < variables.size(); ++i)
      EXPECT_NEAR(slopes[i][0], row.number("d" + variables[i]), 1e-13);
    ++compared;
  }
  EXPECT_GE(compared, 4);
}

TEST_F(StudyFile, TypedSystemsAreIdentifiedByTheirContent) {
  const auto typed = [&](const std::string& system) {
    return ids("system: " + system + "\ninitial: [1]" + orbit);
  };
  const Words expected = typed("{parameters: {a: 1, b: 2}, let: {u: a*x, v: u^2}, equations: {x: b - v}}");
  EXPECT_EQ(
      typed("{name: other, equations: {x: (b)-v}, let: {v: u ** 2.0, u: a * x}, parameters: {b: 2, a: 1}}"),
      expected);
  EXPECT_EQ(
      typed("{parameters: {a: 7, b: 2}, let: {u: a*x, v: u^2}, equations: {x: b - v}}\nparameters: {a: 1}"),
      expected);
  EXPECT_NE(typed("{parameters: {a: 1, b: 2}, let: {u: a*x, v: u^3}, equations: {x: b - v}}"), expected);
}

}  // namespace
}  // namespace dynasweep::test
