#include "dequantize_property.h"

#include <algorithm>
#include <cmath>

#include "support/reference.h"

namespace tensorbits::testing {
namespace {

using reference::codeOf;
using reference::numberOf;

/// A group for each position along one axis.
struct IndexedGroups {
  IndexedGroups(Choices& choices, const Ints& tensorShape)
      : shape(tensorShape), parameterShape(shape), axis(choices.index(shape.size())) {
    parameterShape[axis] = choices.between(1, choices.oneIn(2) ? 7 : 40);
    for (int64_t i = 0; i < shape[axis]; ++i)
      index.push_back(static_cast<int64_t>(choices.bits(16)) % parameterShape[axis]);
  }

  size_t groupOf(size_t element) const {
    Ints coordinates = reference::coordinatesOf(static_cast<int64_t>(element), shape);
    coordinates[axis] = index[static_cast<size_t>(coordinates[axis])];
    return static_cast<size_t>(reference::indexOf(coordinates, parameterShape));
  }

  Ints shape;
  Ints parameterShape;
  size_t axis;
  Ints index;
};

Sample chooseParameter(Choices& choices, const Ints& shape, DType dtype, double lowest, double highest) {
  Numbers numbers(static_cast<size_t>(countOf(shape)));
  for (double& number : numbers) number = choices.real(lowest, highest);
  return choices.laidOut(of(dtype, numbers, shape));
}

}  // namespace

Ints chooseGroupedShape(Choices& choices) {
  if (!choices.oneIn(25)) return choices.shape(0, choices.oneIn(4) ? 8 : 4, 900);
  return {choices.between(1, 2), choices.between(600, 1100), choices.between(2, 5)};
}

std::string dequantizeAgrees(Choices& choices) {
  const DType dtype =
      choices.oneIn(2) ? choices.pick<DType>({intType(4), uintType(4), kInt8, kUint8}) : choices.dtype();
  const Sample codes = choices.tensor(dtype, chooseGroupedShape(choices));
  const Groups groups(choices, codes.shape);
  std::optional<IndexedGroups> indexed;
  if (!codes.shape.empty() && choices.oneIn(4)) indexed.emplace(choices, codes.shape);
  const Ints& full = indexed ? indexed->parameterShape : groups.parameterShape;
  const auto fullOrSingle = [&] { return choices.oneIn(5) ? Ints{} : full; };
  const size_t window = choices.window();
  const Sample scale = chooseParameter(choices, indexed ? full : fullOrSingle(),
                                       choices.pick<DType>({kFloat32, kFloat16, kFloat8E8M0, kFloat64}), 0.01, 4);
  const DType zeroPointType = choices.pick<DType>({uintType(4), kInt32, kInt64, kFloat32, kFloat64});
  const Sample zeroPoint =
      chooseParameter(choices, fullOrSingle(), zeroPointType, 0, zeroPointType.bits > 4 && choices.oneIn(4) ? 2e9 : 15);
  const Sample offset = chooseParameter(choices, fullOrSingle(), choices.pick<DType>({kFloat32, kFloat64}), -1, 1);
  const Sample codebook = choices.tensor(kFloat32, {dtype.isPackable() && dtype.bits <= 9 ? 1 << dtype.bits : 0});
  std::array stored{Stored(scale, window), Stored(zeroPoint, window), Stored(offset, window), Stored(codebook, window)};
  Quantization quantization{.scale = stored[0], .grouping = groups.grouping};
  if (choices.oneIn(2)) quantization.zeroPoint = stored[1].view();
  if (choices.oneIn(3)) quantization.offset = stored[2].view();
  if (choices.oneIn(3) && !codebook.codes.empty()) quantization.codebook = stored[3].view();

  Sample expected{choices.pick<DType>({kFloat32, kFloat32, kFloat16, kBFloat16, kFloat64}), codes.shape, {}};
  for (size_t i = 0; i < codes.codes.size(); ++i) {
    const size_t group = indexed ? indexed->groupOf(i) : groups.groupOf(i);
    const auto parameter = [&](const Sample& from) {
      return numberOf(from.codes[from.shape.empty() ? 0 : group], from.dtype);
    };
    const uint64_t code = codes.codes[i];
    const double x =
        quantization.codebook ? numberOf(codebook.codes[static_cast<size_t>(code)], kFloat32) : numberOf(code, dtype);
    const auto valueIn = [&]<class Float>(Float difference) -> double {
      const Float product = difference * static_cast<Float>(parameter(scale));
      return quantization.offset ? product + static_cast<Float>(parameter(offset)) : product;
    };
    const auto valueOf = [&](auto difference) {
      return expected.dtype == kFloat64 ? valueIn(static_cast<double>(difference))
                                        : valueIn(static_cast<float>(difference));
    };
    const double origin = quantization.zeroPoint ? parameter(zeroPoint) : 0;
    const bool areIntegers = dtype.isInteger() && !quantization.codebook && zeroPointType.isInteger();
    const double value =
        areIntegers ? valueOf(reference::integerOf(code, dtype) - static_cast<int64_t>(origin)) : valueOf(x - origin);
    expected.codes.push_back(codeOf(value, expected.dtype));
  }
  Result result;
  Stored input(codes, window);
  if (!indexed) return differenceOf(dequantize(input, quantization, expected.dtype, result), result, expected, true);
  quantization.grouping = {.axis = static_cast<int64_t>(indexed->axis)};
  Stored index(choices.laidOut(ofInts(choices.pick<DType>({kInt32, kInt64, uintType(6)}), indexed->index)), window);
  quantization.groupIndex = index.view();
  return differenceOf(dequantize(input, quantization, expected.dtype, result), result, expected, true);
}

}  // namespace tensorbits::testing
