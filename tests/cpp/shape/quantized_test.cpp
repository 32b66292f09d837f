#include <algorithm>

#include "quantized_sample.h"
#include "support/expect.h"

namespace tensorbits::testing {
namespace {

/// Deals the prime factors of a shape's sizes to other axes, mostly in their order.
Ints chooseReshape(Choices& choices, const Ints& from) {
  Ints factors;
  for (int64_t size : from) {
    for (int64_t factor = 2; size > 1; ++factor) {
      for (; size % factor == 0; size /= factor) factors.push_back(factor);
    }
    if (size == 0) factors.push_back(0);
  }
  if (choices.oneIn(4)) std::reverse(factors.begin(), factors.end());
  Ints shape{1};
  for (const int64_t factor : factors) {
    while (choices.oneIn(3) && shape.size() < 8) shape.push_back(1);
    shape.back() *= factor;
  }
  return shape;
}

Numbers numbersOf(const QuantizedView& tensor) {
  Result result;
  EXPECT_TRUE(tensor.quantization && succeeds(dequantize(tensor.codes, *tensor.quantization, kFloat32, result)));
  return result.numbers();
}

TEST(Quantized, ReshapeKeepsTheGroupsWhereverTheyAreBlocks) {
  expectForSeeds(2000, [](Choices& choices) -> std::string {
    const Ints from = choices.shape(1, 4, 300);
    QuantizedSample tensor(choices, {uintType(4), kFloat32, uintType(4)}, from, choices.window());
    const Ints shape = chooseReshape(choices, from);
    QuantizedResult result;
    const Status status = reshape(tensor.view(), shape, ZeroSize::kLiteral, result);
    if (!status.ok())
      return areBlocks(tensor.groupIds(), shape) ? status.message() : refusalOf(status, ErrorCode::kArgument);
    std::vector<Meaning> expected;
    expected.reserve(static_cast<size_t>(countOf(from)));
    for (int64_t i = 0; i < countOf(from); ++i) expected.push_back(tensor.meaningAt(reference::coordinatesOf(i, from)));
    return result.differenceFrom(tensor.codes(), shape, expected);
  });
}

TEST(Quantized, TransposeMovesTheGroups) {
  expectForSeeds(600, [](Choices& choices) -> std::string {
    const Ints from = choices.shape(0, 4, 300);
    QuantizedSample tensor(choices, {kInt8, kFloat16, uintType(4), kFloat32}, from, choices.window());
    const Ints order = choices.permutation(from.size());
    Sample positions{kUint64, from, {}};
    for (int64_t i = 0; i < countOf(from); ++i) positions.codes.push_back(static_cast<uint64_t>(i));
    const Sample moved = reference::transpose(positions, order);
    std::vector<Meaning> expected;
    for (const uint64_t position : moved.codes)
      expected.push_back(tensor.meaningAt(reference::coordinatesOf(static_cast<int64_t>(position), from)));
    QuantizedResult result;
    const Status status = transpose(tensor.view(), IntList(order), result);
    return status.ok() ? result.differenceFrom(tensor.codes(), moved.shape, expected) : status.message();
  });
}

class TwoRows : public ::testing::Test {
 protected:
  Stored codes{of(kUint8, {8, 9, 10, 11}, Ints{2, 2})};
  Stored scales{of(kFloat32, {1, 2})};
  Stored half{of(kFloat32, {0.5})};
  Stored eight{of(kUint8, {8})};
  Ints tile{1, 2};
  QuantizedView perRow{codes, Quantization{.scale = scales, .zeroPoint = eight, .grouping = {.axis = 0}}};
  QuantizedView perTensor{codes, Quantization{.scale = half, .zeroPoint = eight, .grouping = {.blockShape = tile}}};
  QuantizedBuffer buffer;
};

TEST_F(TwoRows, ABufferHoldsOnlyItsLastResult) {
  ASSERT_TRUE(succeeds(transpose(perRow, std::nullopt, buffer)));
  EXPECT_EQ(numbersOf(buffer.view()), (Numbers{0, 4, 1, 6}));
  if (perTensor.quantization) perTensor.quantization->zeroPoint.reset();
  ASSERT_TRUE(succeeds(copy(perTensor, buffer)));
  tile = {0, 0};
  EXPECT_EQ(numbersOf(buffer.view()), (Numbers{4, 4.5, 5, 5.5}));
  ASSERT_TRUE(succeeds(copy({codes}, buffer)));
  EXPECT_FALSE(buffer.view().quantization);
}

TEST_F(TwoRows, OnlyOneScaleSurvivesAGather) {
  Stored indices(of(kInt32, {1, 0}, Ints{1, 2}));
  ASSERT_TRUE(succeeds(gatherElements(perTensor, indices, 0, buffer)));
  EXPECT_EQ(numbersOf(buffer.view()), (Numbers{1, 0.5}));
  EXPECT_TRUE(refused(gatherElements(perRow, indices, 0, buffer), ErrorCode::kArgument, "data is quantized per axis"));
}

TEST_F(TwoRows, TheDefaultFillIsTheZeroPoint) {
  AnyBuffer sparse;
  ASSERT_TRUE(succeeds(sparsify(perTensor, {}, sparse)));
  EXPECT_EQ(sparse.view().sparsity.value_or(Sparsity()).fill.value_or(Scalar()).pattern, Scalar::ofDouble(8).pattern);
}

TEST_F(TwoRows, AVariableKeepsItsScale) {
  VariableStore store;
  ASSERT_TRUE(succeeds(store.assign("w", perRow)));
  ASSERT_TRUE(succeeds(store.readValue("w", std::nullopt, {}, buffer)));
  EXPECT_EQ(numbersOf(buffer.view()), (Numbers{0, 1, 4, 6}));
  EXPECT_TRUE(refused(store.readValue("w", std::nullopt, {}, discard), ErrorCode::kArgument, "scale would be lost"));
}

TEST_F(TwoRows, AParameterThatFailedIsReported) {
  scales.broken();
  EXPECT_TRUE(refused(copy(perRow, buffer), ErrorCode::kIo));
  EXPECT_TRUE(refused(slice(perRow, {}, buffer), ErrorCode::kIo));
  EXPECT_TRUE(refused(VariableStore().assign("w", perRow), ErrorCode::kIo));
}

}  // namespace
}  // namespace tensorbits::testing
