#include "forms_property.h"
#include "support/expect.h"

namespace tensorbits::testing {
namespace {

TEST(Forms, GgmlBlocksMoveAsTheirNumbersDo) { expectForSeeds(600, movedBlocksAgrees); }

TEST(Forms, AGroupIndexMovesWithItsCodes) { expectForSeeds(1500, movedIndexedAgrees); }

TEST(Forms, TheViewsAndBuffersConvert) {
  const std::vector<float> floats(64, 127);
  const std::array ranges{Range{1}};
  TensorBuffer plain;
  ASSERT_TRUE(succeeds(slice(SpanTensor(floats, {2, 32}), ranges, plain)));
  EXPECT_EQ(plain.elements<float>().size(), 32U);

  QuantizedBuffer quantized;
  ASSERT_TRUE(succeeds(quantize(plain.view(), kInt8, {}, quantized)));
  const QuantizedView codes = quantized.view();
  EXPECT_TRUE(refused(copy(codes, plain), ErrorCode::kArgument, "scale would be lost"));

  AnyBuffer blocks;
  AnyBuffer row;
  ASSERT_TRUE(succeeds(quantizeGgml(SpanTensor(floats, {2, 32}), GgmlType::kQ8_0, blocks)));
  ASSERT_TRUE(succeeds(slice(blocks.view(), ranges, row)));
  ASSERT_TRUE(succeeds(dequantize(row.view(), kFloat64, plain)));
  EXPECT_EQ(Numbers(plain.elements<double>().begin(), plain.elements<double>().end()), Numbers(32, 127));
  EXPECT_TRUE(refused(pad(row.view(), {}, std::nullopt, blocks), ErrorCode::kArgument, "dequantize() first"));

  SparseBuffer sparse;
  ASSERT_TRUE(succeeds(sparsify(SpanTensor(floats, {2, 32}), {}, sparse)));
  const SparseTensor entries = sparse.view();
  ASSERT_TRUE(succeeds(copy(entries, row)));
  ASSERT_TRUE(succeeds(densify(row.view(), plain)));
  EXPECT_TRUE(std::ranges::equal(plain.elements<float>(), floats));
  EXPECT_TRUE(refused(slice(entries, ranges, plain), ErrorCode::kArgument, "levels would be lost"));
}

/// Has no room for codes, and notes whether anything else was asked of it.
class NoRoomForCodes final : public AnyOutput {
 public:
  Status setGrouping(const Grouping& /*grouping*/, bool /*followsEntries*/) override { return {}; }
  Output& part(Part part, size_t /*level*/) override {
    wasAskedForParameters |= part != Part::kCodes;
    return part == Part::kCodes ? static_cast<Output&>(full_) : discard;
  }

  bool wasAskedForParameters = false;

 private:
  TensorBuffer full_{std::span<uint8_t>()};
};

TEST(Forms, CodesThatCannotBeAllocatedAreRefusedBeforeAnyWorkOnScales) {
  Stored codes(zeros(kInt8, {2, 2}));
  Stored scales(of(kFloat32, {1, 2}));
  const AnyTensor tensor{codes, Quantization{.scale = scales.broken(), .grouping = {.axis = 0}}};
  NoRoomForCodes result;
  EXPECT_TRUE(refused(concat(std::array{tensor, tensor}, 0, result), ErrorCode::kArgument, "destination"));
  EXPECT_TRUE(
      refused(pad(tensor, std::array{PadWidths{0, 2}}, std::nullopt, result), ErrorCode::kArgument, "destination"));
  EXPECT_FALSE(result.wasAskedForParameters);
}

}  // namespace
}  // namespace tensorbits::testing
