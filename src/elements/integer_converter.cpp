#include "elements/integer_converter.h"

#include <cmath>

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/encode_kernels.h"

namespace tensorbits {
namespace {

using kernels::bytesOf;
using kernels::loadAt;

/// A whole number as its low 64 bits, and where it lies beside the target's range.
struct Whole {
  uint64_t pattern;
  bool below;
  bool above;
};

Whole wholeFromInteger(uint64_t pattern, bool isSigned, DType to) {
  const bool negative = isSigned && static_cast<int64_t>(pattern) < 0;
  return {pattern, negative && static_cast<int64_t>(pattern) < lowestOf(to), !negative && pattern > highestOf(to)};
}

Whole wholeFromDouble(double value, DType to) {
  const double magnitude = std::fabs(value);
  const uint64_t low =
      std::isinf(value) ? 0 : static_cast<uint64_t>(magnitude - std::floor(magnitude * 0x1p-64) * 0x1p64);
  return {value < 0 ? 0 - low : low, value < static_cast<double>(lowestOf(to)),
          value >= 0x1p64 || (value > 0 && low > highestOf(to))};
}

/// The element that stands for a 64-bit integer or a double, or nothing if it is refused.
std::optional<uint64_t> elementFor(Scalar value, const IntegerConverter::Target& target) {
  Whole whole{};
  if (value.dtype.isInteger()) {
    whole = wholeFromInteger(value.pattern, value.dtype.isSigned(), target.dtype);
  } else {
    const auto number = std::bit_cast<double>(value.pattern);
    if (std::isnan(number) || (number != std::trunc(number) && !target.allowFractions)) return std::nullopt;
    if (std::isinf(number) && target.overflow == Overflow::kWrap) return std::nullopt;
    whole = wholeFromDouble(std::trunc(number), target.dtype);
  }
  if ((!whole.below && !whole.above) || target.overflow == Overflow::kWrap) return whole.pattern;
  if (target.overflow == Overflow::kRefuse) return std::nullopt;
  return whole.below ? static_cast<uint64_t>(lowestOf(target.dtype)) : highestOf(target.dtype);
}

}  // namespace

Status IntegerConverter::convert(int64_t first, size_t count, const uint8_t*& elements, uint8_t* scratch) {
  DType from = from_;
  const uint8_t* in = elements;
  if (from == kBool) {
    kernels::clampIntegers(in, decoded_.reserve(count), count, kUint8, 0, 1);
    from = uintType(1);
  } else if (isSmallFloat(from)) {
    decode_(in, decoded_.reserve(count * sizeof(float)), count, from);
    from = kFloat32;
  }
  if (from != from_) in = decoded_.as();
  elements = inBulk(from, count, in, scratch);
  if (elements != nullptr) return {};
  elements = scratch;
  return oneByOne(from, first, count, in, scratch);
}

const uint8_t* IntegerConverter::inBulk(DType from, size_t count, const uint8_t* in, uint8_t* out) {
  const DType to = target_.dtype;
  const size_t length = count * from.unpackedSize();
  if (from.isFloat()) {
    const auto truncate = from == kFloat32 ? kernels::truncateToInt32 : kernels::truncateToInt64;
    if (!truncate(in, stage_.reserve(length), count, target_.allowFractions)) return nullptr;
    from = intType(from.bits);
    in = stage_.as();
  }

  const int64_t lowest = std::max(lowestOf(from), lowestOf(to));
  const auto highest = static_cast<int64_t>(std::min(highestOf(from), highestOf(to)));
  if (lowest != lowestOf(from) || highestOf(to) < highestOf(from)) {
    if (target_.overflow == Overflow::kRefuse && !kernels::allWithin(in, count, from, lowest, highest)) return nullptr;
    if (target_.overflow == Overflow::kClamp) {
      kernels::clampIntegers(in, stage_.reserve(length), count, from, lowest, highest);
      in = stage_.as();
    }
  }
  if (from.unpackedSize() == to.unpackedSize()) return in;
  kernels::resizeIntegers(in, out, count, from, to.unpackedSize());
  return out;
}

Status IntegerConverter::oneByOne(DType from, int64_t first, size_t count, const uint8_t* in, uint8_t* out) {
  const DType to = target_.dtype;
  auto* patterns = stage_.reserve<uint64_t>(count);
  if (from.isInteger()) kernels::resizeIntegers(in, bytesOf(patterns), count, from, sizeof(uint64_t));
  for (size_t i = 0; i < count; ++i) {
    const Scalar value = from.isInteger()
                             ? Scalar{{from.kind, 64}, patterns[i]}
                             : Scalar::ofDouble(from == kFloat32 ? loadAt<float>(in, i) : loadAt<double>(in, i));
    const auto element = elementFor(value, target_);
    if (!element) {
      return source_.refuseValue(
          first + static_cast<int64_t>(i), value,
          fail(ErrorCode::kValue, "a {}number from {} to {} for {}", target_.allowFractions ? "" : "whole ",
               lowestOf(to), Scalar::ofUint64(highestOf(to)), to));
    }
    patterns[i] = *element;
  }
  kernels::resizeIntegers(bytesOf(patterns), out, count, kUint64, to.unpackedSize());
  return {};
}

}  // namespace tensorbits
