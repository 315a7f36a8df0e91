#include "dynasweep/sweep/refinement.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include <gmock/gmock.h>

namespace dynasweep::sweep {
namespace {

using Cells = std::set<std::uint64_t>;
using Place = std::vector<double>;

/// A grid whose true map is known.
struct Map {
  std::vector<GridAxis> axes;
  /// Of a cell's place on each axis, from 0 to 1.
  std::function<double(const Place&)> value;

  std::uint64_t size() const {
    std::uint64_t cells = 1;
    for (const GridAxis& axis : axes) cells *= axis.size;
    return cells;
  }
  Outcome at(std::uint64_t cell) const {
    Place place(axes.size());
    for (std::size_t axis = axes.size(); axis-- > 0; cell /= axes[axis].size)
      place[axis] = static_cast<double>(cell % axes[axis].size) / static_cast<double>(axes[axis].size - 1);
    const double own = value(place);
    return {own < 0 ? Status::error : Status::ok, {own, missing}};
  }
};

Map map_of(const std::vector<std::uint64_t>& sizes, std::function<double(const Place&)> value) {
  Map map{{}, std::move(value)};
  for (const std::uint64_t size : sizes) map.axes.push_back(refined_axis(size));
  return map;
}

Cells run_rounds(const Map& map, Refinement& refinement) {
  Cells computed;
  for (auto round = refinement.advance(); !round.empty(); round = refinement.advance()) {
    EXPECT_TRUE(std::ranges::is_sorted(round));
    for (const std::uint64_t cell : round) {
      EXPECT_TRUE(computed.insert(cell).second);
      refinement.record(cell, map.at(cell));
    }
  }
  return computed;
}

struct Score {
  double computed_share = 0;
  std::uint64_t wrong = 0;
};

Score score_of(const Map& map) {
  Refinement refinement(map.axes);
  const Cells computed = run_rounds(map, refinement);
  EXPECT_EQ(refinement.infer() + computed.size(), map.size());
  Score score{static_cast<double>(computed.size()) / static_cast<double>(map.size())};
  for (std::uint64_t cell = 0; cell < map.size(); ++cell) {
    const Outcome* inferred = refinement.inferred(cell);
    EXPECT_NE(inferred != nullptr, computed.contains(cell));
    if (inferred != nullptr && inferred->values[0] != map.at(cell).values[0]) ++score.wrong;
  }
  return score;
}

double side_of_plane(const Place& place) {
  double height = 0;
  for (std::size_t axis = 0; axis < place.size(); ++axis)
    height += (place[axis] - 0.4321) * (1 + 0.7 * static_cast<double>(axis));
  return height > 0 ? 1 : 0;
}

double speckled_rings(const Place& place) {
  const double radius = std::hypot(place[0] - 0.3, place[1] - 0.6);
  const bool is_speck = std::sin(1e4 * (place[0] + 3 * place.back())) > 0.99;
  return is_speck ? 9 : std::floor(5 * radius * radius);
}

TEST(Refinement, FindsAFlatBorderExactlyOnGridsOfAnySize) {
  for (std::uint64_t across = 9; across < 45; ++across) {
    for (const std::uint64_t up : {2U, 9U, 10U, 34U, 35U, 203U})
      EXPECT_EQ(score_of(map_of({across, up}, side_of_plane)).wrong, 0) << across << " by " << up;
  }
  const std::vector<std::pair<std::vector<std::uint64_t>, double>> most_computed{
      {{1000}, 0.14}, {{250, 301}, 0.04}, {{50, 43, 64}, 0.12}, {{12, 3, 17, 11, 20}, 0.4}};
  for (const auto& [sizes, share] : most_computed) {
    const Score score = score_of(map_of(sizes, side_of_plane));
    EXPECT_EQ(score.wrong, 0) << sizes.size();
    EXPECT_LT(score.computed_share, share) << sizes.size();
  }
}

TEST(Refinement, ComputesOnlyTheCoarseCellsOfAPlainMap) {
  const Map map = map_of({3, 204, 33}, [](const Place& place) { return 2 * place[0]; });
  Refinement refinement(map.axes);
  EXPECT_EQ(run_rounds(map, refinement).size(), 3 * 27 * 9);
  EXPECT_EQ((Refine{{}, map.axes}.coarse_cells()), 3 * 27 * 9);
}

TEST(Refinement, FollowsABandThatRunsBetweenTheCoarseCells) {
  // Rows 98 to 102 lie between the coarse rows 96 and 104, and meet a region that the coarse cells find.
  const Score score = score_of(map_of({257, 257}, [](const Place& place) {
    return place[0] < 0.1 || std::abs(256 * place[1] - 100) < 2.5 ? 1 : 0;
  }));
  EXPECT_EQ(score.wrong, 0);
  EXPECT_LT(score.computed_share, 0.06);
}

TEST(Refinement, NeedsTheSameCellsWhateverTheOrderOfResults) {
  for (const Map& map : {map_of({70, 211}, speckled_rings), map_of({19, 40, 35}, speckled_rings)}) {
    Refinement in_rounds(map.axes);
    const Cells expected = run_rounds(map, in_rounds);
    ASSERT_LT(expected.size(), map.size());

    std::mt19937 random(1);
    Refinement piecemeal(map.axes);
    Cells computed;
    for (std::vector<std::uint64_t> waiting = piecemeal.advance(); !waiting.empty();) {
      std::swap(waiting[random() % waiting.size()], waiting.back());
      computed.insert(waiting.back());
      piecemeal.record(waiting.back(), map.at(waiting.back()));
      waiting.pop_back();
      std::ranges::copy(piecemeal.advance(), std::back_inserter(waiting));
    }
    EXPECT_EQ(computed, expected);

    // Rows that another study left spare their own cells, and call for no others.
    Refinement resumed(map.axes);
    Cells lacking = expected;
    for (std::uint64_t cell = 0; cell < map.size(); cell += 3) {
      resumed.record(cell, map.at(cell));
      lacking.erase(cell);
    }
    EXPECT_EQ(run_rounds(map, resumed), lacking);
  }
}

TEST(Refinement, InfersNothingFromErrorsOrFromMissingResults) {
  const Map failing = map_of({33, 40}, [](const Place&) { return -1; });
  EXPECT_EQ(score_of(failing).computed_share, 1);

  const Map plain = map_of({9}, [](const Place&) { return 1; });
  Refinement refinement(plain.axes);
  for (const std::uint64_t cell : {0U, 2U, 4U, 8U}) refinement.record(cell, plain.at(cell));
  refinement.expect(3);
  EXPECT_THAT(refinement.advance(), testing::ElementsAre(6));
  EXPECT_EQ(refinement.infer(), 1);
  EXPECT_NE(refinement.inferred(1), nullptr);
}

}  // namespace
}  // namespace dynasweep::sweep
