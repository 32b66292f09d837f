#include "support/expect.h"
#include "transpose_property.h"

namespace tensorbits::testing {
namespace {

Ints inferred(const Ints& from, const Ints& requested, ZeroSize zero) {
  Result result;
  EXPECT_TRUE(succeeds(reshape(Stored(zeros(kUint8, from)), requested, zero, result)));
  return result.description.shape;
}

TEST(Reshape, InfersOneSize) {
  EXPECT_EQ(inferred({2, 6}, {-1, 4}, ZeroSize::kReject), (Ints{3, 4}));
  EXPECT_EQ(inferred({2, 6}, {0, 3, -1}, ZeroSize::kCopy), (Ints{2, 3, 2}));
  EXPECT_EQ(inferred({0, 6}, {5, 0}, ZeroSize::kLiteral), (Ints{5, 0}));
}

TEST(Reshape, RefusesShapesThatDoNotFit) {
  for (const Ints& shape : std::vector<Ints>{{3, -1}, {-1, -1}, {-2, -5}, {0, 10}, {11}}) {
    EXPECT_TRUE(refused(reshape(Stored(zeros(kUint8, {10})), shape, ZeroSize::kReject, discard), ErrorCode::kShape));
  }
  EXPECT_TRUE(
      refused(reshape(Stored(zeros(kUint8, {0})), Ints{0, -1}, ZeroSize::kLiteral, discard), ErrorCode::kShape));
}

TEST(Reshape, RefusesWhatIsPastTheLimits) {
  for (const Ints& shape : {Ints(kMaxRank + 1, 1), Ints{1LL << 32, 1LL << 32}, Ints{1LL << 62, 4, -1}}) {
    EXPECT_TRUE(refused(reshape(Stored(zeros(kUint8, {1})), shape, ZeroSize::kReject, discard), ErrorCode::kLimit));
  }
}

TEST(Reshape, CopiesWithoutRowPadding) {
  expectForSeeds(400, [](Choices& choices) {
    const Sample tensor = choices.tensor(choices.dtype(), choices.shape(0, 3, 500));
    Result result;
    const Status status = reshape(Stored(tensor, choices.window()), Ints{-1}, ZeroSize::kReject, result);
    return differenceOf(status, result, {tensor.dtype, {countOf(tensor.shape)}, tensor.codes, tensor.bitOrder});
  });
}

TEST(Transpose, AgreesWithTheReference) { expectForSeeds(1500, transposeAgrees); }

TEST(Transpose, AgreesAroundEveryRegisterTile) {
  Choices choices(2);
  const Ints sizes{2, 3, 4, 5, 8, 15, 16, 17, 67};
  for (const DType dtype : {kUint8, kUint16, kUint32, kUint64}) {
    for (size_t pair = 0; pair < sizes.size() * sizes.size(); ++pair) {
      const Sample matrix = choices.tensor(dtype, {sizes[pair / sizes.size()], sizes[pair % sizes.size()]});
      Result result;
      const Status status = transpose(Stored(matrix, Input::kDefaultWindowBytes), std::nullopt, result);
      ASSERT_EQ(differenceOf(status, result, reference::transpose(matrix, {1, 0})), "");
    }
  }
}

TEST(Transpose, AgreesAcrossPaddedTiles) {
  const Sample matrix{kUint64, {150, 140}, Choices(3).tensor(kUint64, {150, 140}).codes};
  Result result;
  const Status status = transpose(Stored(matrix, 2048), Ints{-1, 0}, result);
  EXPECT_EQ(differenceOf(status, result, reference::transpose(matrix, {1, 0})), "");
}

TEST(Transpose, RefusesWhatIsNotAPermutation) {
  for (const Ints& order : std::vector<Ints>{{0}, {0, 0}, {0, 2}, {-3, 0}, {1, -1}, {0, 1, 2}}) {
    EXPECT_TRUE(refused(transpose(Stored(zeros(kUint8, {2, 3})), IntList(order), discard), ErrorCode::kShape));
  }
}

}  // namespace
}  // namespace tensorbits::testing
