#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>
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
      {[](int i) { return i < 40   ? 1.0 * i
                          : i < 65 ? 39.0 + 2 * (i - 39)
                                   : i + 25.0; },
       "many long steps in time from 39 to 41"},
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

/// The day that many days after 1 January 2001, in the notation of `strftime`.
std::string day(int days, const char* format, int hours = 0) {
  std::tm moment{.tm_hour = hours, .tm_mday = 1 + days, .tm_year = 101};
  timegm(&moment);
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), format, &moment);
  return text.data();
}

TEST_F(Tables, ADateIsTheTimeAndNoVariable) {
  struct Case {
    std::string header;
    std::function<std::string(int)> time;
    double step = 1;
  };
  const auto daily = [](const char* format) { return [=](int i) { return day(i, format); }; };
  const auto hourly = [](const char* format) { return [=](int i) { return day(0, format, i); }; };
  const auto monthly = [](const char* format) {
    return [=](int i) { return day(14 + static_cast<int>(30.44 * i), format); };
  };
  const std::vector<Case> cases{
      {"date", daily("%Y-%m-%d")},
      {"date", daily("%Y%m%d")},
      {"", daily("%Y-%m-%d")},
      {"when", daily("%Y%m%d")},
      {"Datum", daily("%d.%m.%Y")},
      {"Date", daily("%d/%m/%Y")},
      {"Date", daily("%m/%d/%y")},
      {"Date", daily("\"%b %d, %Y\"")},
      {"Date", daily("%d-%b-%y")},
      {"Year,Month,Day", daily("%Y,%m,%d")},
      {"year,doy", daily("%Y,%j")},
      {"stamp", hourly("%Y-%m-%dT%H:%M:%SZ")},
      {"time", hourly("%Y-%m-%d %H:%M:%S.000+01:00")},
      {"Date,Time", hourly("%d.%m.%Y,%H:%M")},
      {"time", hourly("%H:%M:%S")},
      {"Date", hourly("%m/%d/%Y %I:%M %p")},
      {"Month", monthly("%Y-%m")},
      {"Month", monthly("%Y%m")},
      {"Month", monthly("%b %Y")},
      {"Month", monthly("%m")},
      {"Month", monthly("%B")},
      {"date", monthly("01/%m/%Y")},
      {"date", monthly("%m/01/%Y")},
      {"Year,Month", monthly("%Y,%m")},
      {"Year,Month", monthly("%Y,%b")},
      {"period", [](int i) { return fmt::format("{}Q{}", 1960 + i / 4, 1 + i % 4); }, 3},
      {"Year", [](int i) { return fmt::format("{}", 1700 + i); }},
      {"date", [](int i) { return fmt::format("{}-12-31", 1700 + i); }},
      {"Year", [](int i) { return fmt::format("{:.2f}", 1749 + i / 12.0); }, 1 / 12.0},
      {"Year", [](int i) { return fmt::format("{:.4f}", 2000 + std::floor(15 + 30.44 * i) / 365.25); },
       1 / 12.0},
      {"Year", [](int i) { return fmt::format("{:.3f}", 1818 + i / 365.0); }, 1 / 365.0},
      {"id,Date", [](int i) { return fmt::format("{},{}", i, day(i, "%F")); }},
      {"n", [](int i) { return fmt::format("{}", i + 1); }}};
  for (const auto& [header, time, step] : cases) {
    std::string text = header + ",x\n";
    for (int i = 0; i < 400; ++i) text += fmt::format("{},{}\n", time(i), i % 7);
    SCOPED_TRACE(text.substr(0, 80));
    write(text);
    const Subject subject = load(data_study("")).study.subject;
    EXPECT_THAT(subject.variables(), ElementsAre("x"));
    EXPECT_THAT(subject.gaps, testing::IsEmpty());
    ASSERT_EQ(subject.data->size(), 400);
    EXPECT_NEAR(subject.data->times[300] - subject.data->times[299], step, 2e-3 * step);
  }
}

TEST_F(Tables, MissingDaysAndBlankCellsSplitTheSeries) {
  std::string text = "date,x,y\n";
  for (int i = 0; i < 200; ++i) {
    if (i >= 50 && i < 53) continue;
    text += fmt::format("{},{},{}\n", day(i, "%F"), i == 0 || i == 100 ? "" : "1",
                        i == 120   ? "NA"
                        : i == 150 ? "-99.99"
                                   : "2");
  }
  write(text);
  const config::LoadedStudy loaded = load(data_study("missing: -99.99"));
  const Subject& subject = loaded.study.subject;
  Numbers resumed;
  for (const std::size_t gap : subject.gaps) resumed.push_back(subject.data->times[gap]);
  EXPECT_THAT(resumed, ElementsAre(53, 101, 121, 151));
  EXPECT_EQ(subject.data->size(), 193);
  EXPECT_THAT(loaded.notices, testing::Contains(HasSubstr("table.csv:52: the series is split at 4 gaps")));
  EXPECT_EQ(load(data_study("time: none")).study.subject.gaps.size(), 2);

  text = "x\n";
  for (int i = 0; i < 100; ++i) text += i == 30 ? "\n" : fmt::format("{}\n", i % 5);
  write(text);
  EXPECT_THAT(load(data_study("")).study.subject.gaps, ElementsAre(30));
}

TEST_F(Tables, NinesFarFromTheOtherValuesAreBlankCells) {
  const auto write_with = [&](double odd, double scale) {
    std::string text = "t,x\n";
    for (int i = 0; i < 100; ++i) text += fmt::format("{},{}\n", i, i == 40 ? odd : scale * (i % 7));
    write(text);
  };
  const auto gaps = [&](const std::string& keys) { return load(data_study(keys)).study.subject.gaps; };
  for (const auto& [filler, scale] : {std::pair(-999.0, 1.0), {-99.99, 500.0}, {9999.9, -3.0}}) {
    write_with(filler, scale);
    EXPECT_THAT(gaps(""), ElementsAre(40));
    EXPECT_THAT(load(data_study("")).notices,
                testing::Contains(HasSubstr(fmt::format("taking {} in column 'x'", filler))));
    EXPECT_THAT(gaps("missing: none"), testing::IsEmpty());
  }
  for (const auto& [reading, scale] :
       {std::pair(999.0, 150.0), {-99.0, -10.0}, {-998.0, 1.0}, {999.0, 0.0}}) {
    write_with(reading, scale);
    EXPECT_THAT(gaps(""), testing::IsEmpty()) << reading;
  }
}

TEST_F(Tables, NoticesHelpWithWorkingDaysAndAnUnnamedIndex) {
  write_series([](int i) { return day(i / 5 * 7 + i % 5, "%F"); });
  EXPECT_THAT(load(data_study("")).notices, testing::Contains(HasSubstr("'time: none' joins the rows")));
  write_series([](int i) { return day(i < 50 ? i : i + 3, "%F"); });
  EXPECT_THAT(load(data_study("")).notices, testing::Contains(testing::EndsWith("crosses a gap")));
  std::string text = ",x\n";
  for (int i = 0; i < 100; ++i) text += fmt::format("{},{}\n", i, i % 7);
  write(text);
  EXPECT_THAT(load(data_study("")).notices,
              testing::Contains(HasSubstr("column without a name as the time")));
}

TEST_F(Tables, DatesThatWillNotDoAreRefusedAtTheirLine) {
  write_series([](int i) { return i == 40 ? "2001-02-30" : day(i, "%F"); });
  EXPECT_THAT(refusal(data_study()), reports({"", "table.csv:42: ", "'2001-02-30' is no date"}));
  write_series([](int i) { return day(-i, "%F"); });
  EXPECT_THAT(refusal(data_study("")), reports({"", "table.csv:3: ", "oldest first"}));
  write_series([](int i) { return day(i, "day %j of %Y"); });
  EXPECT_THAT(refusal(data_study()), HasSubstr("'time_format'"));
  EXPECT_EQ(series(data_study("time: t, time_format: 'day %j of %Y'")).times[99], 99);
}

TEST_F(Tables, ALoneDecimalCommaIsNeverTwoColumns) {
  const auto write_rows = [&](auto row) {
    std::string text;
    for (int i = 0; i < 100; ++i) text += row(i) + "\n";
    write(text);
  };
  write_rows([](int i) { return fmt::format("0,{:05}", 95233 - 900 * i); });
  EXPECT_THAT(series(data_study("")).state(0), ElementsAre(0.95233));
  write_rows([](int i) { return fmt::format("{},{}", i % 3, 95233 - 7 * i); });
  EXPECT_THAT(refusal(data_study("")), reports({"", "table.csv:1: ", "could be a decimal mark"}));
  write_rows([](int i) { return fmt::format("{},{}", i, 86 + i % 7); });
  EXPECT_THAT(series(data_study("")).state(1), ElementsAre(87));
}

TEST_F(Tables, PointsMatchOtherSpellingsAndRefuseLookalikes) {
  write("R,Pm,x_0,X_0\n5.5,2,-1,3\n");
  const std::vector<Numbers> clean = points(points_study);
  for (const char* header : {"R (-),Pm [1],x0,X0", "r,Pm,x(0),X_0 (m)"}) {
    write(header + std::string("\n5.5,2,-1,3\n"));
    EXPECT_EQ(points(points_study), clean) << header;
  }
  for (const char* column : {"x", "x_init", "initial x"}) {
    write(fmt::format("R,{}\n1,2\n", column));
    EXPECT_THAT(refusal(points_study), reports({"", "table.csv:1: ", "did you mean 'x_0'"}));
  }
  EXPECT_THAT(refusal("{system: lorenz, points: [{rho: 1, sigam: 2}], jobs: [{kind: orbit}]}"),
              HasSubstr("did you mean 'sigma'"));
  write("id,run,R,x_end\n1,2,3,4\n");
  EXPECT_EQ(points(points_study).at(0).at(0), 3);
}

TEST_F(Tables, FilesAreAnAxisAndEachKeepsItsTasks) {
  write_series([](int i) { return 2 * i; });
  workspace.write("other.csv", read_file(workspace.path("table.csv")));
  const std::string both = "data: {file: [other.csv, table.csv]}\njobs: [{kind: legendre, degree: 1}]";
  EXPECT_THAT(refusal(both), HasSubstr("holds the same series"));
  write_series([](int i) { return i; });
  EXPECT_THAT(ids(both), ElementsAre(testing::Ne(ids(data_study())[0]), ids(data_study())[0]));
  workspace.write("other.csv", "t,z\n0,1\n1,2\n");
  EXPECT_THAT(refusal(both), HasSubstr("choose shared ones"));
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
