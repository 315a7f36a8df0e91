#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "studies.hpp"

namespace dynasweep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string points_study = "system: dynamo\npoints: table.csv\njobs: [{kind: orbit}]\n";

std::string data_study(const std::string& choice = "time: t, columns: [x, y]") {
  return "data: {file: table.csv, " + choice + "}\njobs: [{kind: legendre, degree: 1}]\n";
}

class Tables : public Studies {
 protected:
  void write(std::string_view table) const { workspace.write("table.csv", table); }
  Series series(const std::string& study = data_study()) const { return *load(study).study.subject.data; }

  /// A hundred rows of t, x and y, with the times that `time` gives.
  template <class Time>
  void write_series(Time time) const {
    std::string text = "t,x,y\n";
    for (int i = 0; i < 100; ++i) text += fmt::format("{},{},{}\n", time(i), i, -i);
    write(text);
  }
};

TEST_F(Tables, SavedFormsGiveTheCleanPoints) {
  write("R,Pm,x_0\n5.5,0.001,-1\n2,1.25,0.5\n");
  const std::vector<Numbers> clean = points(points_study);
  ASSERT_THAT(clean,
              ElementsAre(Numbers{5.5, 0.001, 1, 1, 0.01, 0.01, 0.001, 0.001, -1, clean[0][9], 0.01, 0.01},
                          testing::Contains(1.25)));
  for (const char* table : {
           "R;Pm;x_0\n5,5;0,001;-1\n2;1,25;0,5",
           "R\tPm\tx_0\tnote\r5,5\t0,001\t-1\r2\t1,25\t0,5\ta b\r",
           "   R      Pm  x_0\n 5.5  1.0D-3   -1\n   2\t1.25  +.5  \n",
           "\xEF\xBB\xBF\"R\",\"Pm\",\"x_0\"\r\n\"5,5\",\"0,001\",\"-1\"\r\n\"2\",\"1,25\",\"0,5\"\r\n",
           "Sweep over R, Pm and \"x\nRuns,2\n# R first\n,,\nR,Pm,x_0\n5.5,0.001,-1\n2,1.25,0.5\n",
           "R , Pm , x_0,\n\n5.5 , 0.001 , \u22121,\n,,,\n# 3,3,3\n2,1.25,0.5,\n\n",
           "sep=;\nr;PM;x 0\n5.5;0.001;-1\nr;PM;x 0\n2;1.25;0.5\n",
           "# saved by NumPy\n# R Pm x_0\n5.5e+00 1.0e-03 -1\n2 1.25 0.5\n",
           ",x_0,message,Pm,'=1+1,R\n0,-1,\"a, \"\"b\"\"\n;c\",0.001,,5.5\n1,0.5,,1.25,'-x,2\n",
       }) {
    write(table);
    EXPECT_EQ(points(points_study), clean) << table;
  }
  EXPECT_THAT(load(points_study).notices, ElementsAre(HasSubstr("ignores the columns 'message', '=1+1'")));
}

TEST_F(Tables, RandomDialectsRoundTrip) {
  std::mt19937_64 random(2);
  const auto pick = [&](const Words& options) { return options[random() % options.size()]; };
  for (int trial = 0; trial < 300; ++trial) {
    const std::string separator = pick({",", ";", "\t", "   ", " , ", "|"});
    const std::string quote = pick({"", "", "\""});
    const std::string end = pick({"\n", "\r\n", "\r", "\n\n", separator + "\n", "\n# note\n"});
    const bool decimal_comma = separator.find(',') == std::string::npos && random() % 2 == 0;
    const auto cell = [&](std::string text) {
      if (decimal_comma) std::replace(text.begin(), text.end(), '.', ',');
      return quote + text + quote;
    };
    std::string table =
        pick({"", "\xEF\xBB\xBF", "Run 7, second try" + end, "# R: Rayleigh" + end, "R values" + end});
    table += cell("Q") + separator + cell("label") + separator + cell("R") + end;
    std::vector<std::pair<double, double>> expected(1 + random() % 5);
    for (auto& [r, q] : expected) {
      r = std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 200) - 160);
      q = -static_cast<double>(random() % 1000) / 4;
      table += cell(fmt::format("{}", q)) + separator + pick({"a", "\"b; c, d\"", "7", "NaN"}) + separator +
               cell(fmt::format("{}", r)) + end;
    }
    write(table);
    std::vector<std::pair<double, double>> found;
    for (const Numbers& point : points(points_study)) found.emplace_back(point[0], point[3]);
    ASSERT_EQ(found, expected) << table;
  }
}

TEST_F(Tables, ColumnsReplaceTheStudysValuesAndOtherAxesRemain) {
  write("R,x_0\n1,2\n3,4\n");
  const std::string study = points_study + "parameters: {R: [8, 9], Pm: [5, 6]}\ninitial: {x: 0, p: x}";
  std::vector<Numbers> found;
  for (const Numbers& point : points(study)) found.push_back({point[0], point[1], point[9]});
  EXPECT_EQ(found, (std::vector<Numbers>{{1, 5, 2}, {1, 6, 2}, {3, 5, 4}, {3, 6, 4}}));
  EXPECT_THAT(load(study).notices, ElementsAre(HasSubstr("R, x_0 replaces")));
}

TEST_F(Tables, RefusesWithLineAndCause) {
  const std::vector<Refused> cases{
      {"R,Pm\n1,2\n3,\n", "table.csv:3: ", "column 'Pm' is empty"},
      {"R,Pm\n,2\n3,4\n", "table.csv:2: ", "column 'R' is empty"},
      {"R\n1\n\"\"\n2\n", "table.csv:3: ", "is empty"},
      {"title\r\n\r\nR,Pm\r\nNaN,nan\r\n1,2", "table.csv:4: ", "'NaN' in column 'R' is not a finite number"},
      {"R,Pm\n1,2\n#N/A,2\n", "table.csv:3: ", "not a finite number"},
      {"R,Pm\nm,s\n1,2\n", "table.csv:2: ", "not a finite number"},
      {"R,note\n1,\"a\nb\"\n1e999,c\n", "table.csv:4: ", "not a finite number"},
      {"R Pm Pr\n1 2 3\n1   3\n", "table.csv:3: ", "has 2 cells"},
      {"R,Pm\n1,5,2,5\n", "table.csv:2: ", "decimal commas need semicolons"},
      {"R;Pm\n1,5;2\n1.000;2\n", "table.csv:3: ", "one decimal mark"},
      {"R,Pm\n\"1,500\",2\n", "table.csv:2: ", "thousands separator"},
      {"R,r,R\n1,2,3\n", "table.csv:1: ", "columns 1 and 3 both stand for 'R'"},
      {"R,X_0,P_0,X_0,P_0\n1,2,3,4,5\n", "table.csv:1: ", "both stand for 'X_0'"},
      {"a,b\n1,2\n", "table.csv:1: ", "none of the columns 'a', 'b'"},
      {"# starts\n0.8,0.8,0.01,0.01\n", "table.csv:2: ", "needs a header"},
      {"task,R,Pm\n", "table.csv:1: ", "no rows"},
      {"", "table.csv: ", "no header"},
      {std::string("\xFF\xFER\0\n\0", 6), "table.csv: ", "UTF-16"}};
  for (const Refused& refused : cases) {
    write(refused.input);
    EXPECT_THAT(refusal(points_study), reports(refused)) << refused.input;
  }
}

TEST_F(Tables, LetterCaseMattersOnlyBetweenLookalikes) {
  write("x,X,ab\n1,2,3\n");
  EXPECT_THAT(refusal(data_study("columns: [Ab, aB]")), HasSubstr("'ab' could be 'Ab' or 'aB'"));
  write_series([](int i) { return i; });
  EXPECT_THAT(series(data_study("time: T, columns: [Y]")).state(2), ElementsAre(-2));
  EXPECT_THAT(refusal(data_study("columns: [x, X]")), HasSubstr("has no column 'X'"));
}

TEST_F(Tables, ASeriesTakesItsColumnsAndTimeFromTheHeader) {
  write_series([](int i) { return 5 + i / 4.0; });
  const Series all = series(data_study(""));
  EXPECT_THAT(all.variables, ElementsAre("x", "y"));
  EXPECT_THAT(all.state(3), ElementsAre(3, -3));
  EXPECT_EQ(all.times[3], 5.75);
  EXPECT_THAT(series(data_study("columns: [y, x]")).state(3), ElementsAre(-3, 3));

  std::string logged = "date,Time (s),x,remark\n";
  for (int i = 0; i < 100; ++i) logged += fmt::format("2024-01-01,{},{},fine\n", 2 * i, i);
  write(logged);
  EXPECT_THAT(series(data_study("")).variables, ElementsAre("x"));
  EXPECT_EQ(series(data_study("")).times[1], 2);

  std::string bare;
  for (int i = 0; i < 100; ++i) bare += fmt::format("{}\n", 7 + i);
  write(bare);
  const Series numbered = series(data_study(""));
  EXPECT_THAT(numbered.variables, ElementsAre("c1"));
  EXPECT_EQ(numbered.states[0], 7);
  EXPECT_EQ(numbered.times[99], 99);
}

TEST_F(Tables, RoundedTimesAreEvenlySpaced) {
  for (const char* digits : {"{:.6g}", "{:.2f}", "{:.1f}", "{:.3g}"}) {
    write_series([&](int i) { return fmt::format(fmt::runtime(digits), 1.234 + i * 0.3737); });
    const Numbers times = series().times;
    for (std::size_t i = 1; i < times.size(); ++i)
      ASSERT_NEAR(times[i] - times[i - 1], times[1] - times[0], 1e-12);
    EXPECT_NEAR(times[1] - times[0], 0.3737, 1e-3) << digits;
  }
}

TEST_F(Tables, UnevenTimesAreRefusedAtTheirLine) {
  const std::vector<std::pair<double (*)(int), std::string>> cases{
      {[](int i) { return i < 40 ? i : i + 1.0; }, "a gap in time from 39 to 41"},
      {[](int i) { return i == 39   ? 40.0
                          : i == 40 ? 39.0
                                    : i; }, "goes back from 40 to 39"},
      {[](int i) { return i < 40 ? i : i - 1.0; }, "repeats"},
      {[](int i) { return i == 40 ? 40.25 : i; }, "evenly spaced"},
      {[](int i) { return i < 40 ? i : 40 + 1.1 * (i - 40); }, "evenly spaced"}};
  for (const auto& [time, cause] : cases) {
    write_series(time);
    EXPECT_THAT(refusal(data_study()), reports({"", "table.csv:42: ", cause}));
  }
}

TEST_F(Tables, TheContentIdentifiesTheTasks) {
  write_series([](int i) { return i; });
  const Words before = ids(data_study());
  std::string text = read_file(workspace.path("table.csv"));
  write("# a remark\n" + text);
  EXPECT_EQ(ids(data_study()), before);
  write(text.replace(text.find("-50"), 3, "-51"));
  EXPECT_NE(ids(data_study()), before);
}

TEST_F(Tables, ASeriesExcludesWhatNeedsEquations) {
  write_series([](int i) { return i; });
  EXPECT_THAT(refusal("data: table.csv\njobs: [{kind: regime}]"),
              reports({"", "study.yaml:2: ", "needs equations"}));
  EXPECT_THAT(refusal(data_study() + "initial: [1, 2]"),
              reports({"", "study.yaml:3: ", "takes no 'initial'"}));
}

}  // namespace
}  // namespace dynasweep::test
