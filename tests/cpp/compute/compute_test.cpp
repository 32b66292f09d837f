#include "compute_property.h"
#include "support/expect.h"

namespace tensorbits::testing {
namespace {

using enum ErrorCode;

TEST(Compute, LinearIsWithinItsBound) { expectForSeeds(2500, linearAgrees); }
TEST(Compute, NearestScoresAndSelects) { expectForSeeds(1200, nearestAgrees); }
TEST(Compute, HammingCountsBitsInAnyLayout) { expectForSeeds(500, hammingAgrees); }
TEST(Compute, TopKSortsStably) { expectForSeeds(1000, topKAgrees); }
TEST(Compute, SummarizeAgreesWithTwoPasses) { expectForSeeds(800, summarizeAgrees); }
TEST(Compute, DamagedLevelsAreRefused) { expectForSeeds(1000, damagedProductAgrees); }

TEST(Compute, ReportsAnInputThatFails) {
  Stored x(zeros(kFloat32, {4}));
  Stored table(zeros(kFloat32, {3, 4}));
  Summary summary;
  EXPECT_TRUE(refused(linear(Stored(zeros(kFloat32, {4})).broken(), table.view(), std::nullopt, discard), kIo));
  EXPECT_TRUE(refused(linear(x, table.view(), Stored(zeros(kFloat32, {3})).broken().view(), discard), kIo));
  EXPECT_TRUE(
      refused(nearest(x, table.view(), {.among = Stored(zeros(kBool, {3})).broken().view()}, discard, discard), kIo));
  table.broken();
  EXPECT_TRUE(refused(topK(table.view(), 1, {}, discard, discard), kIo));
  EXPECT_TRUE(refused(summarize(table.view(), summary), kIo));
  EXPECT_EQ(summary.count, 0);
}

}  // namespace
}  // namespace tensorbits::testing
