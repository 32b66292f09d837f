#include "packing_property.h"

#include <algorithm>
#include <cmath>

#include "elements/element_writer.h"
#include "support/reference.h"

namespace tensorbits::testing {
namespace {

using Exact = __int128_t;

uint64_t codeFor(Exact value, DType dtype) {
  if (dtype.isFloat()) return reference::codeOf(static_cast<double>(value), dtype);
  return static_cast<uint64_t>(value) & ~uint64_t{0} >> (64 - dtype.bits);
}

Exact exactOf(uint64_t code, DType dtype) {
  return dtype.isInteger() ? reference::integerOf(code, dtype) : static_cast<Exact>(reference::numberOf(code, dtype));
}

DType containerOf(DType dtype) { return {dtype.kind, std::max<uint8_t>(8, std::bit_ceil(dtype.bits))}; }

DType anyInteger(Choices& choices) { return choices.oneIn(4) ? choices.wideInteger() : choices.packableInteger(); }

Sample converted(const Sample& integers, DType dtype) {
  Sample result{dtype, integers.shape, {}};
  for (const uint64_t code : integers.codes) result.codes.push_back(codeFor(exactOf(code, integers.dtype), dtype));
  return result;
}

}  // namespace

std::string unpackingAgrees(Choices& choices) {
  const DType dtype = anyInteger(choices);
  Sample packed = choices.tensor(dtype, choices.shape(0, 3, 700));
  packed.bitOrder = choices.bitOrder();
  packed.byteOrder.reset();
  Result result;
  return differenceOf(unpack(Stored(packed, choices.window()), result), result, converted(packed, containerOf(dtype)));
}

std::string packingAgrees(Choices& choices) {
  const DType dtype = anyInteger(choices);
  const DType from = choices.pick<DType>(
      {containerOf(dtype), containerOf(dtype), anyInteger(choices), kInt64, kUint8, kFloat32, kFloat64});
  Sample values = converted(choices.tensor(dtype, choices.shape(0, 3, 700)), from);
  if (!values.codes.empty() && choices.oneIn(2)) {
    const Exact stray = exactOf(choices.bits(64), kInt64) * 16 >> choices.between(0, 67);
    values.codes[choices.index(values.codes.size())] = codeFor(stray, from);
  }
  PackOptions options{choices.bitOrder(), static_cast<Overflow>(choices.between(0, 2))};
  Sample expected{dtype, values.shape, {}, options.bitOrder};
  if (choices.oneIn(3)) {
    const int64_t alignment = choices.pick<int64_t>({1, 2, 4, 50});
    options.rowAlignment = alignment;
    expected.rowBytes = ((values.shape.empty() ? 1 : values.shape.back()) * dtype.bits + 8 * alignment - 1) /
                        (8 * alignment) * alignment;
  }
  const Exact lowest = dtype.isSigned() ? -(Exact{1} << (dtype.bits - 1)) : 0;
  bool fits = true;
  for (const uint64_t code : values.codes) {
    const Exact value = exactOf(code, from);
    const Exact clamped = std::clamp(value, lowest, lowest + (Exact{1} << dtype.bits) - 1);
    fits = fits && clamped == value;
    expected.codes.push_back(codeFor(options.overflow == Overflow::kClamp ? clamped : value, dtype));
  }
  Result result;
  const Status status = pack(Stored(choices.laidOut(values), choices.window()), dtype, options, result);
  return !fits && options.overflow == Overflow::kRefuse ? refusalOf(status, ErrorCode::kValue)
                                                        : differenceOf(status, result, expected);
}

std::string thresholdAgrees(Choices& choices) {
  const DType dtype = choices.oneIn(6) ? kBool : anyInteger(choices);
  const Sample values = choices.tensor(dtype, choices.shape(0, 2, 200));
  const uint64_t nearby = values.codes.empty() ? 0 : choices.pick(values.codes);
  const double threshold =
      reference::numberOf(nearby, dtype) + choices.pick<double>({0, 0, -1, 0.5, -0.5, 1e30, -1e30});
  Sample expected{uintType(1), values.shape, {}};
  for (const uint64_t code : values.codes)
    expected.codes.push_back(exactOf(code, dtype) > static_cast<Exact>(std::floor(threshold)) ? 1 : 0);
  Result result;
  return differenceOf(pack(Stored(values, choices.window()), uintType(1), {.threshold = threshold}, result), result,
                      expected);
}

std::string appendingAgrees(Choices& choices) {
  const DType dtype = choices.dtype();
  const int64_t longest = choices.oneIn(50) ? 60000 : 1500;
  const Sample source = choices.tensor(dtype, choices.shape(1, 2, longest));
  Sample expected{dtype, {choices.between(0, longest)}, {}, choices.laidOut({dtype, {}, {}}).bitOrder};
  if (source.bitOrder && choices.oneIn(2)) expected.bitOrder = source.bitOrder;
  Stored stored(source, choices.window());
  Operand operand;
  ElementWriter writer;
  Result result;
  if (!operand.open(stored, "source").ok() || !writer.open(result, {dtype, expected.shape, expected.bitOrder}).ok())
    return "not opened";

  ElementReader reader(operand);
  for (int64_t left = expected.shape[0]; left > 0; left = expected.shape[0] - std::ssize(expected.codes)) {
    int64_t count = choices.between(1, std::min(left, choices.pick<int64_t>({3, 40, left})));
    if (operand.count == 0 || choices.oneIn(4)) {
      const uint64_t code = choices.oneIn(2) ? 0 : choices.bits(dtype.bits);
      writer.fill(code, count);
      expected.codes.insert(expected.codes.end(), static_cast<size_t>(count), code);
      continue;
    }
    count = std::min(count, operand.count);
    const int64_t first = choices.between(0, operand.count - count);
    if (choices.oneIn(4)) reader.hold(first / 2, operand.count - first);
    if (choices.oneIn(3)) {
      const auto length = static_cast<size_t>(count);
      writer.write(reader.read(first, length, writer.buffer(length)), length);
    } else {
      writer.copy(reader, first, count);
    }
    const auto begin = source.codes.begin() + static_cast<ptrdiff_t>(first);
    expected.codes.insert(expected.codes.end(), begin, begin + static_cast<ptrdiff_t>(count));
  }
  return result.differenceFrom(expected);
}

}  // namespace tensorbits::testing
