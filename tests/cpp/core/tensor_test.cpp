#include <hwy/highway.h>

#include "support/expect.h"

namespace tensorbits::testing {
namespace {

TEST(Build, UsesASimdTarget) {
  EXPECT_NE(HWY_TARGET & (HWY_WASM | HWY_SSE4 | HWY_ALL_NEON), 0) << hwy::TargetName(HWY_TARGET);
}

Status check(size_t bytes, const Sample& description) { return copy(Stored(Bytes(bytes), description), discard); }

TEST(CheckTensor, WantsExactlyTheBytesOfTheShape) {
  EXPECT_TRUE(succeeds(check(2, {uintType(3), {5}})));
  EXPECT_TRUE(refused(check(3, {uintType(3), {5}}), ErrorCode::kShape,
                      "tensor has 3 bytes; expected 2 for uint3 of shape [5]"));
  EXPECT_TRUE(refused(check(0, {kUint8, {0, -1}}), ErrorCode::kShape));
  EXPECT_TRUE(refused(check(0, {kUint8, {0, 1LL << 40, 1LL << 40}}), ErrorCode::kLimit));
  EXPECT_TRUE(refused(check(1, {kBool, {1}, {}, BitOrder::kLsb}), ErrorCode::kDType));
}

TEST(CheckTensor, LetsTheLastRowLackItsPadding) {
  const Sample pixels{kUint8, {2, 3}, {}, std::nullopt, 4};
  for (size_t bytes = 6; bytes <= 9; ++bytes) EXPECT_EQ(check(bytes, pixels).ok(), bytes == 7 || bytes == 8) << bytes;
  EXPECT_TRUE(refused(check(5, {kUint8, {2, 3}, {}, std::nullopt, 2}), ErrorCode::kShape, "rowBytes"));
  EXPECT_TRUE(refused(check(5, {kUint8, {4, 1}, {}, std::nullopt, 1LL << 62}), ErrorCode::kLimit));
}

TEST(CheckTensor, WantsABitOffsetWithinAPackedStream) {
  const auto at = [](DType dtype, int64_t offset, std::optional<int64_t> rowBytes = std::nullopt) {
    return Sample{dtype, {2, 3}, {}, std::nullopt, rowBytes, offset};
  };
  EXPECT_TRUE(succeeds(check(4, at(uintType(4), 8))));
  EXPECT_TRUE(succeeds(check(99, at(uintType(4), 0, 2))));
  EXPECT_TRUE(refused(check(4, at(uintType(4), 9)), ErrorCode::kShape, "expected at least 5"));
  EXPECT_TRUE(refused(check(4, at(uintType(4), 5, 2)), ErrorCode::kShape, "expected at least 5"));
  EXPECT_TRUE(refused(check(4, at(uintType(4), -1)), ErrorCode::kShape, "bitOffset"));
  EXPECT_TRUE(refused(check(4, at(uintType(4), INT64_MAX)), ErrorCode::kShape, "bitOffset"));
  EXPECT_TRUE(refused(check(7, at(kUint8, 8)), ErrorCode::kArgument, "bitOrder"));
}

TEST(CheckTensor, WantsAByteOrderOnlyOnPlainWideDTypes) {
  const auto big = [](DType dtype) { return Sample{.dtype = dtype, .shape = {2}, .byteOrder = ByteOrder::kBig}; };
  EXPECT_TRUE(succeeds(check(4, big(kFloat16))));
  EXPECT_TRUE(refused(check(2, big(kUint8)), ErrorCode::kArgument, "byteOrder"));
  EXPECT_TRUE(refused(check(6, big(intType(24))), ErrorCode::kArgument, "'msb'"));
}

TEST(Memory, ReadsAndWritesInPlaceAtAnyAlignment) {
  Bytes in = reference::store(of(kFloat64, {1, 3, 5, 11}), false);
  in.insert(in.begin(), 0);
  MemoryInput input(in.data() + 1, in.size() - 1);
  Bytes out(in.size());
  TensorBuffer centred{std::span(out).subspan(1)};
  ASSERT_TRUE(succeeds(mvn({&input, kFloat64}, {Ints{0}, false}, centred)));
  Result result;
  ASSERT_TRUE(succeeds(cast(centred.view(), kInt8, {}, result)));
  EXPECT_EQ(result.numbers(), (Numbers{-4, -2, 0, 6}));
  EXPECT_TRUE(refused(cast({&input, kFloat64}, kInt8, {}, centred), ErrorCode::kArgument));
}

}  // namespace
}  // namespace tensorbits::testing
