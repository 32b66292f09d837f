#include "compute_property.h"
#include "support/expect.h"

namespace tensorbits::testing {
namespace {

using enum ErrorCode;

TEST(Compute, LinearIsWithinItsBound) { expectForSeeds(1200, linearAgrees); }
TEST(Compute, NearestScoresAndSelects) { expectForSeeds(500, nearestAgrees); }
TEST(Compute, HammingCountsBitsInAnyLayout) { expectForSeeds(250, hammingAgrees); }
TEST(Compute, TopKSortsStably) { expectForSeeds(500, topKAgrees); }
TEST(Compute, SummarizeAgreesWithTwoPasses) { expectForSeeds(400, summarizeAgrees); }
TEST(Compute, DamagedLevelsAreRefused) { expectForSeeds(500, damagedProductAgrees); }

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
