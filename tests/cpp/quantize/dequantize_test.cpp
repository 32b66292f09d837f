#include "dequantize_property.h"
#include "support/expect.h"

namespace tensorbits::testing {
namespace {

TEST(Dequantize, AgreesWithTheReference) { expectForSeeds(2000, dequantizeAgrees); }

TEST(Dequantize, RoundsOnlyTheDifferenceOf64BitIntegers) {
  Stored one(of(kFloat32, {1}));
  Stored zeroPoint(Sample{kUint64, {}, {(1ULL << 60) + 1}});
  Result result;
  ASSERT_TRUE(succeeds(
      dequantize(Stored(Sample{kInt64, {2}, {(1ULL << 60) + 4, 1ULL << 60}}), {one, zeroPoint}, kFloat32, result)));
  EXPECT_EQ(result.numbers(), (Numbers{3, -1}));
}

TEST(Dequantize, RefusesParametersOfTheWrongShape) {
  Stored codes(zeros(kInt8, {2, 5}));
  Stored two(of(kFloat32, {1, 2}));
  Stored one(of(kFloat32, {1}));
  EXPECT_TRUE(succeeds(dequantize(codes, {.scale = two, .grouping = {0}}, kFloat32, discard)));
  for (const Grouping& grouping : std::vector<Grouping>{{}, {1}, {2}, {1, 3}, {1, 0}}) {
    EXPECT_TRUE(refused(dequantize(codes, {.scale = two, .grouping = grouping}, kFloat32, discard), ErrorCode::kShape));
  }
  EXPECT_TRUE(
      refused(dequantize(codes, {.scale = one, .codebook = two}, kFloat32, discard), ErrorCode::kShape, "codebook"));
}

TEST(Dequantize, RoundsADifferenceOfOver64Bits) {
  Stored one(of(kFloat32, {1}));
  Stored zeroPoint(Sample{kInt64, {}, {1ULL << 63}});
  Result result;
  ASSERT_TRUE(succeeds(dequantize(Stored(Sample{kUint64, {4}, {UINT64_MAX, 0, 1ULL << 39, (1ULL << 39) + 1}}),
                                  {one, zeroPoint}, kFloat32, result)));
  // The third difference is a tie, and the fourth is 1 above it.
  EXPECT_EQ(result.numbers(), (Numbers{0x1.8p64, 0x1p63, 0x1p63, 0x1.000002p63}));
}

TEST(Dequantize, RefusesAGroupIndexThatDoesNotFit) {
  Stored codes(zeros(kInt8, {2, 3}));
  const auto attempt = [&](const Ints& scaleShape, const Ints& index, const Grouping& grouping = {}) {
    Stored scale(zeros(kFloat32, scaleShape));
    return dequantize(codes, {.scale = scale, .grouping = grouping, .groupIndex = Stored(ofInts(kInt32, index))},
                      kFloat32, discard);
  };
  EXPECT_TRUE(succeeds(attempt({2, 2}, {1, 0, 1})));
  EXPECT_TRUE(refused(attempt({2, 2}, {1, 2, 1}), ErrorCode::kIndex, "2 at index 1"));
  EXPECT_TRUE(refused(attempt({2, 2}, {1, 0, -1}), ErrorCode::kIndex, "-1 at index 2"));
  EXPECT_TRUE(refused(attempt({2, 2}, {1, 0}), ErrorCode::kShape, "groupIndex"));
  EXPECT_TRUE(refused(attempt({3, 2}, {1, 0, 1}), ErrorCode::kShape, "scale"));
  EXPECT_TRUE(refused(attempt({2}, {1, 0, 1}), ErrorCode::kShape, "scale"));
  EXPECT_TRUE(refused(attempt({2, 2}, {1, 0, 1}, {.blockSize = 2}), ErrorCode::kArgument, "blockSize"));
  EXPECT_TRUE(refused(attempt({2, 65537}, {1, 0, 1}), ErrorCode::kLimit));
}

TEST(Dequantize, EndsWithTheFailureOfAnInput) {
  Stored sound(of(kUint8, {0}));
  Stored broken(of(kUint8, {0}));
  broken.broken();
  EXPECT_TRUE(refused(dequantize(broken, {sound}, kFloat32, discard), ErrorCode::kIo));
  EXPECT_TRUE(refused(dequantize(sound, {broken}, kFloat32, discard), ErrorCode::kIo));
  EXPECT_TRUE(refused(dequantize(sound, {.scale = sound, .groupIndex = broken}, kFloat32, discard), ErrorCode::kIo));
}

}  // namespace
}  // namespace tensorbits::testing
