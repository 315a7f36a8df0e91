#include <gtest/gtest.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/hash.hpp"
#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/value.hpp"

namespace dynasweep {
namespace {

TEST(Text, NumbersAreDecimalFiniteAndWhole) {
  EXPECT_EQ(parse_number("0010"), 10);
  EXPECT_EQ(parse_number("+1e3"), 1000);
  for (const char* text : {"", "+-1", "1 ", "nan", "inf", "0x10", "1e999"})
    EXPECT_FALSE(parse_number(text)) << text;
}

TEST(Text, SuggestsTheNearestNameOrListsTheChoices) {
  const Words known{"R", "Pm", "Pr", "Q"};
  EXPECT_EQ(suggestion("Pmm", known), "; did you mean 'Pm'?");
  EXPECT_EQ(suggestion("r", known), "; did you mean 'R'?");
  EXPECT_EQ(suggestion("sigma", known), "; choose from R, Pm, Pr, Q");
}

TEST(Value, ListsAreWrittenAsInThePaper) { EXPECT_EQ(format_value(Numbers{32, 16, 4}), "[32 16 4]"); }

TEST(InputError, NamesThePlace) { EXPECT_STREQ(InputError({"a.yaml", 4}, "bad").what(), "a.yaml:4: bad"); }

TEST(Hasher, SeparatesItsValuesAndIgnoresTheSignOfZero) {
  EXPECT_NE(Hasher().text("ab").text("c").finish(), Hasher().text("a").text("bc").finish());
  EXPECT_EQ(Hasher().real(-0.0).finish(), Hasher().real(0.0).finish());
}

TEST(PackMath, ALaneIsAccurateAndBlindToItsNeighbours) {
  for (const double neighbour : {0.0, 1e300, -40.0, std::nan("")}) {
    Pack mixed = broadcast(neighbour);
    mixed[1] = 0.7;
    const Pack alone = broadcast(0.7);
    EXPECT_EQ(math::sin(mixed)[1], math::sin(alone)[0]);
    EXPECT_EQ(math::exp(mixed)[1], math::exp(alone)[0]);
    EXPECT_EQ(math::pow(mixed, mixed)[1], math::pow(alone, alone)[0]);
    EXPECT_NEAR(math::tanh(mixed)[1], std::tanh(0.7), 1e-15);
    EXPECT_NEAR(math::log(mixed)[1], std::log(0.7), 1e-15);
  }
}

}  // namespace
}  // namespace dynasweep
