#include <algorithm>
#include <cmath>

#include "dequantize_property.h"
#include "support/expect.h"

namespace tensorbits::testing {
namespace {

using reference::codeOf;
using reference::numberOf;

struct Quantized final : AnyOutput {
  Status from(const Sample& values, DType dtype, const QuantizeOptions& options, size_t window = kTinyWindow) {
    return quantize(Stored(values, window), dtype, options, *this);
  }

  Status setGrouping(const Grouping& /*grouping*/, bool /*followsEntries*/) override { return {}; }
  Output& part(Part part, size_t /*level*/) override {
    return part == Part::kCodes ? codes : part == Part::kScale ? scale : part == Part::kOffset ? offset : zeroPoint;
  }

  Result codes;
  Result scale;
  Result zeroPoint;
  Result offset;
};

struct Range {
  double lowest;
  double highest;
};

Range rangeOf(DType dtype) {
  if (dtype.isFloat()) return {numberOf(codeOf(-1e9, dtype), dtype), numberOf(codeOf(1e9, dtype), dtype)};
  const double lowest = dtype.isSigned() ? -std::ldexp(1, dtype.bits - 1) : 0;
  return {lowest, lowest + std::ldexp(1, dtype.bits) - 1};
}

/// A group's scale and zero point, by ONNX's DynamicQuantizeLinear or from its largest magnitude.
std::pair<float, double> derive(Range values, DType dtype, bool symmetric, DType scaleDType) {
  const auto lowest = static_cast<float>(values.lowest);
  const auto highest = static_cast<float>(values.highest);
  const Range codes = rangeOf(symmetric && dtype.isInteger() ? intType(dtype.bits) : dtype);
  float scale = symmetric ? std::max(highest, -lowest) / static_cast<float>(codes.highest)
                          : (highest - lowest) / static_cast<float>(codes.highest - codes.lowest);
  if (scale == 0) scale = 1;
  scale = static_cast<float>(numberOf(std::max<uint64_t>(codeOf(scale, scaleDType), 1), scaleDType));
  if (symmetric) return {scale, dtype.kind == Kind::kUnsigned ? -codes.lowest : 0};
  return {scale, std::min<double>(std::nearbyint(static_cast<float>(codes.lowest) - lowest / scale), codes.highest)};
}

std::string quantizeAgrees(Choices& choices) {
  const DType dtype =
      choices.pick<DType>({intType(4), kUint8, choices.packableInteger(), choices.packableInteger(), kNF4, kFloat4E2M1,
                           choices.pick<DType>({kFloat8E4M3FN, kFloat8E4M3FNUZ, kFloat8E5M2FNUZ})});
  const bool symmetric = dtype.isFloat() || (dtype.bits > 1 && choices.oneIn(2));
  const Ints shape = chooseGroupedShape(choices);
  const DType scaleDType = choices.pick<DType>({kFloat32, kFloat32, kFloat16, kBFloat16});
  const Groups groups(choices, shape);
  Numbers numbers(static_cast<size_t>(countOf(shape)));
  std::vector<Range> ranges(static_cast<size_t>(countOf(groups.parameterShape)), {0, 0});
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = choices.bits(3) == 0 ? 0 : std::round(choices.real(-200, 255)) / 8;
    Range& range = ranges[groups.groupOf(i)];
    range = {std::min(range.lowest, numbers[i]), std::max(range.highest, numbers[i])};
  }

  // Given scales are powers of two, which makes ties and saturates.
  const bool given = choices.oneIn(2);
  Numbers scales;
  Numbers zeroPoints;
  for (const Range& range : ranges) {
    const auto [scale, zeroPoint] = derive(range, dtype, symmetric, scaleDType);
    scales.push_back(given ? std::ldexp(1, static_cast<int>(choices.bits(3)) - 4) : scale);
    zeroPoints.push_back(zeroPoint);
  }
  const bool hasZeroPoint = !symmetric || dtype.kind == Kind::kUnsigned;
  const Sample scale = of(scaleDType, scales, groups.parameterShape);
  const Sample zeroPoint = of(dtype, zeroPoints, groups.parameterShape);
  Sample expected{dtype, shape, {}};
  for (size_t i = 0; i < numbers.size(); ++i) {
    const float quotient = static_cast<float>(numbers[i]) / static_cast<float>(scales[groups.groupOf(i)]);
    const double code = dtype.isFloat() ? quotient : std::nearbyint(quotient) + zeroPoints[groups.groupOf(i)];
    expected.codes.push_back(codeOf(std::clamp(code, rangeOf(dtype).lowest, rangeOf(dtype).highest), dtype));
  }

  const size_t window = choices.window();
  Stored storedScale(scale, window);
  Stored storedZeroPoint(zeroPoint, window);
  QuantizeOptions options{.grouping = groups.grouping, .symmetric = symmetric, .scaleDType = scaleDType};
  if (given) options.scale = storedScale.view();
  if (given && hasZeroPoint) options.zeroPoint = storedZeroPoint.view();
  Quantized result;
  const Status status = result.from(
      choices.laidOut(of(choices.pick<DType>({kFloat32, kFloat16, kFloat64}), numbers, shape)), dtype, options, window);
  if (!status.ok()) return status.message();
  if (result.zeroPoint.allocated != hasZeroPoint) return "a zero point too many or too few";
  return result.codes.differenceFrom(expected) + result.scale.differenceFrom(scale) +
         (hasZeroPoint ? result.zeroPoint.differenceFrom(zeroPoint) : "");
}

TEST(Quantize, AgreesWithTheReference) { expectForSeeds(1500, quantizeAgrees); }

TEST(Quantize, FollowsTheExampleOfDynamicQuantizeLinear) {
  Quantized result;
  ASSERT_TRUE(succeeds(result.from(of(kFloat32, {0, 2, -3, -2.5, 1.34, 0.5}), kUint8, {})));
  EXPECT_EQ(result.codes.numbers(), (Numbers{153, 255, 0, 26, 221, 179}));
  EXPECT_EQ(result.zeroPoint.numbers(), Numbers{153});
}

TEST(Quantize, DerivesUsableScalesAtTheEndsOfFloat32) {
  for (const Numbers& values : std::vector<Numbers>{{0, 0}, {1e-45, 0}, {3e38, -3e38}}) {
    Quantized result;
    ASSERT_TRUE(succeeds(result.from(of(kFloat32, values), kUint8, {})));
    const double scale = result.scale.numbers()[0];
    EXPECT_TRUE(scale > 0 && std::isfinite(scale));
    EXPECT_NEAR((result.codes.numbers()[0] - result.zeroPoint.numbers()[0]) * scale, values[0], scale);
  }
}

TEST(Quantize, RefusesWhatHasNoCode) {
  Stored one(of(kFloat32, {1}));
  Stored zero(of(kFloat32, {0}));
  Stored sixteen(of(kUint8, {16}));
  const Sample withNaN = of(kFloat32, {1, 2, 3, 4, 5, 6, 7, 8, 9, std::nan("")});
  for (const DType dtype : {kInt8, kInt32, kNF4}) {
    EXPECT_TRUE(refused(Quantized().from(withNaN, dtype, {.scale = one}), ErrorCode::kValue, "NaN at index 9"));
  }
  EXPECT_TRUE(
      refused(Quantized().from(of(kFloat32, {1, HUGE_VAL}), kInt8, {}), ErrorCode::kValue, "Infinity at index 1"));
  EXPECT_TRUE(refused(Quantized().from(of(kFloat32, {1}), kInt8, {.scale = zero}), ErrorCode::kValue, "scale"));
  for (const DType dtype : {uintType(4), kFloat4E2M1}) {
    EXPECT_TRUE(refused(Quantized().from(of(kFloat32, {1}), dtype, {.scale = one, .zeroPoint = sixteen}),
                        ErrorCode::kValue, "zeroPoint"));
  }
}

TEST(Quantize, ChoosesCodesWithTheScaleAsItIsStored) {
  // 1.003 rounds to 1 as bfloat16, and 100.6 / 1.003 is below 100.5.
  Stored scale(of(kFloat32, {1.003}));
  Quantized result;
  ASSERT_TRUE(succeeds(result.from(of(kFloat32, {100.6}), kInt8, {.scale = scale, .scaleDType = kBFloat16})));
  EXPECT_EQ(result.scale.numbers(), Numbers{1});
  EXPECT_EQ(result.codes.numbers(), Numbers{101});
}

TEST(Quantize, RefusesAScaleThatItsDtypeCannotHold) {
  Stored tiny(of(kFloat32, {1e-9}));
  const Sample values = of(kFloat32, {1, 1e7});
  EXPECT_TRUE(refused(Quantized().from(values, kInt8, {.grouping = {0}, .scaleDType = kFloat16}), ErrorCode::kValue,
                      "group 1"));
  EXPECT_TRUE(
      refused(Quantized().from(values, kInt8, {.scale = tiny, .scaleDType = kFloat16}), ErrorCode::kValue, "float16"));
  EXPECT_TRUE(refused(Quantized().from(values, kInt8, {.scaleDType = kFloat64}), ErrorCode::kDType, "scaleDtype"));
}

template <class Float>
std::string offsetAgrees(Choices& choices) {
  const DType dtype = choices.packableInteger();
  const Range range = rangeOf(dtype);
  const Ints shape = chooseGroupedShape(choices);
  const Groups groups(choices, shape);
  const auto random = [&](const Ints& sizes, double lowest, double highest) {
    Numbers numbers(static_cast<size_t>(countOf(sizes)));
    for (double& number : numbers) number = choices.real(lowest, highest);
    return of(kDTypeOf<Float>, numbers, sizes);
  };
  const Sample values = random(shape, range.lowest - 9, range.highest + 9);
  const Sample scale = random(groups.parameterShape, 0.5, 2);
  const Sample offset = random(groups.parameterShape, -9, 9);
  const auto at = [](const Sample& from, size_t i) { return static_cast<Float>(numberOf(from.codes[i], from.dtype)); };
  Sample expected{dtype, shape, {}};
  for (size_t i = 0; i < values.codes.size(); ++i) {
    const size_t group = groups.groupOf(i);
    const double whole = std::nearbyint((at(values, i) - at(offset, group)) / at(scale, group));
    expected.codes.push_back(codeOf(std::clamp(whole, range.lowest, range.highest), dtype));
  }
  const size_t window = choices.window();
  Stored storedScale(scale, window);
  Stored storedOffset(offset, window);
  Quantized result;
  const Status status =
      result.from(values, dtype, {.scale = storedScale, .grouping = groups.grouping, .offset = storedOffset}, window);
  if (!status.ok()) return status.message();
  return result.codes.differenceFrom(expected) + result.scale.differenceFrom(scale) +
         result.offset.differenceFrom(offset);
}

TEST(Quantize, TakesAnOffsetInFloat32) { expectForSeeds(300, offsetAgrees<float>); }
TEST(Quantize, TakesAnOffsetInFloat64) { expectForSeeds(300, offsetAgrees<double>); }

TEST(Quantize, FindsWhatIsNotFiniteUnderAnyGrouping) {
  expectForSeeds(300, [](Choices& choices) -> std::string {
    const Ints shape = chooseGroupedShape(choices);
    const Groups groups(choices, shape);
    Sample values = zeros(kFloat32, shape);
    if (shape.empty() || values.codes.empty()) return "";
    const size_t bad = choices.index(values.codes.size());
    values.codes[bad] = choices.pick<uint64_t>({0x7f800000, 0xff800000, 0x7fc00000, 0xffc00000});
    const Status status =
        Quantized().from(values, choices.oneIn(2) ? kInt8 : kUint8, {.grouping = groups.grouping}, choices.window());
    return refused(status, ErrorCode::kValue, "index " + std::to_string(bad)) ? "" : "not refused at its place";
  });
}

TEST(Quantize, GivesOneResultThatStatesItsAxisAndDequantizes) {
  Stored values(of(kFloat32, {-7, 2, 0.5, 3.5}, Ints{1, 4}));
  QuantizedBuffer quantized;
  ASSERT_TRUE(succeeds(quantize(values, intType(4), {.grouping = {.blockSize = 2}}, quantized)));
  EXPECT_EQ(quantized.view().quantization.value_or(Quantization()).grouping.axis, 1);
  Result numbers;
  ASSERT_TRUE(succeeds(dequantize(quantized.view(), kFloat32, numbers)));
  EXPECT_EQ(numbers.numbers(), (Numbers{-7, 2, 0.5, 3.5}));
  EXPECT_TRUE(refused(dequantize(QuantizedView{values}, kFloat32, discard), ErrorCode::kArgument, "no scale"));
}

TEST(Quantize, RefusesIntegersOfOver32Bits) {
  for (const DType dtype : {intType(33), kUint64})
    EXPECT_TRUE(refused(Quantized().from(of(kFloat32, {1}), dtype, {}), ErrorCode::kDType, "up to 32 bits"));
}

TEST(Quantize, EndsWithTheFailureOfAnInput) {
  Stored values(of(kFloat32, {1}));
  Stored broken(of(kFloat32, {1}));
  broken.broken();
  AnyBuffer result;
  EXPECT_TRUE(refused(quantize(broken, kInt8, {}, result), ErrorCode::kIo));
  EXPECT_TRUE(refused(quantize(values, kInt8, {.scale = broken}, result), ErrorCode::kIo));
}

TEST(Quantize, RefusesOptionsThatContradict) {
  Stored one(of(kUint8, {1}));
  const Sample values = of(kFloat32, {1});
  EXPECT_TRUE(refused(Quantized().from(values, kUint8, {.zeroPoint = one}), ErrorCode::kArgument));
  EXPECT_TRUE(refused(Quantized().from(values, uintType(1), {.symmetric = true}), ErrorCode::kArgument));
  EXPECT_TRUE(refused(Quantized().from(values, kNF4, {.symmetric = false}), ErrorCode::kArgument));
}

}  // namespace
}  // namespace tensorbits::testing
