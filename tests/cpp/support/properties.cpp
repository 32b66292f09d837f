#include "properties.h"

#include <algorithm>
#include <cmath>

#include "reference.h"

namespace tensorbits::testing {
namespace {

using reference::codeOf;
using reference::numberOf;

std::string refusalOf(const Status& status, ErrorCode expected) {
  return status.code() == expected ? "" : std::string("not refused as expected: ") + status.message();
}

SparseSample chooseLevels(Choices& choices, Ints& shape, Ints& blockShape) {
  SparseSample layout;
  Ints sizes = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    blockShape.push_back(countOf(shape) < 600 ? choices.pick<int64_t>({1, 1, 2, 3, 4}) : 1);
    shape[axis] *= blockShape[axis];
    if (blockShape[axis] > 1) layout.blockMap.push_back(static_cast<int64_t>(axis));
    if (blockShape[axis] > 1) sizes.push_back(blockShape[axis]);
  }
  layout.traversalOrder = choices.permutation(shape.size());
  if (choices.oneIn(2)) std::sort(layout.traversalOrder.begin(), layout.traversalOrder.end());
  for (const int64_t block : choices.permutation(layout.blockMap.size(), std::ssize(shape)))
    layout.traversalOrder.push_back(block);
  for (const int64_t dimension : layout.traversalOrder) {
    layout.levels.push_back(
        {choices.oneIn(dimension < std::ssize(shape) ? 2 : 4), sizes[static_cast<size_t>(dimension)]});
  }
  return layout;
}

/// Swaps, changes, adds or drops an entry somewhere. The result may or may not be sound.
void disturb(Choices& choices, SparseSample& sparse) {
  SparseSample::Level& level = sparse.levels[choices.index(sparse.levels.size())];
  Ints& list = choices.oneIn(4) ? level.segments : level.indices;
  if (list.empty()) return;
  const size_t i = choices.index(list.size());
  switch (choices.between(0, 5)) {
    case 0:
      list[i] = choices.between(-1, level.size + 1);
      break;
    case 1:
      list.resize(choices.oneIn(2) ? list.size() - 1 : list.size() + 1);
      break;
    default:
      std::swap(list[i], list[i == 0 ? 0 : i - 1]);
  }
}

Sample chooseParameter(Choices& choices, const Groups& groups, DType dtype, double lowest, double highest) {
  const Ints shape = choices.oneIn(5) ? Ints{} : groups.parameterShape;
  Numbers numbers(static_cast<size_t>(countOf(shape)));
  for (double& number : numbers) number = choices.real(lowest, highest);
  return choices.laidOut(of(dtype, numbers, shape));
}

}  // namespace

std::string differenceOf(const Status& status, const Result& result, const Sample& expected, bool anyNaN) {
  return status.ok() ? result.differenceFrom(expected, anyNaN) : status.message();
}

std::string packingAgrees(Choices& choices) {
  const DType dtype = choices.packableInteger();
  const size_t window = choices.window();
  Sample packed = choices.tensor(dtype, choices.shape(0, 3, 700));
  packed.bitOrder = choices.bitOrder();
  Numbers numbers;
  for (const uint64_t code : packed.codes) numbers.push_back(numberOf(code, dtype));
  Result unpacked;
  const Status status = unpack(Stored(packed, window), unpacked);
  const DType container{dtype.kind, static_cast<uint8_t>(dtype.bits <= 8 ? 8 : dtype.bits <= 16 ? 16 : 32)};
  if (auto found = differenceOf(status, unpacked, of(container, numbers, packed.shape)); !found.empty())
    return "unpack: " + found;

  // Now the other way, from any dtype, and now and then with a value out of range.
  const DType from = choices.pick<DType>({container, container, choices.packableInteger(), kInt64, kFloat32, kFloat64});
  if (!numbers.empty() && choices.oneIn(2))
    numbers[choices.index(numbers.size())] = numberOf(choices.bits(33), intType(33));
  const Sample values = choices.laidOut(of(from, numbers, packed.shape));
  PackOptions options{choices.bitOrder(), static_cast<Overflow>(choices.between(0, 2))};
  Sample expected{dtype, packed.shape, {}, options.bitOrder};
  if (choices.oneIn(3)) {
    const int64_t alignment = choices.pick<int64_t>({1, 2, 4, 50});
    options.rowAlignment = alignment;
    expected.rowBytes = ((packed.shape.empty() ? 1 : packed.shape.back()) * dtype.bits + 8 * alignment - 1) /
                        (8 * alignment) * alignment;
  }
  const double lowest = dtype.isSigned() ? -std::ldexp(1, dtype.bits - 1) : 0;
  bool fits = true;
  for (const uint64_t code : values.codes) {
    const double value = numberOf(code, from);
    const double clamped = std::clamp(value, lowest, lowest + std::ldexp(1, dtype.bits) - 1);
    fits = fits && clamped == value;
    expected.codes.push_back(codeOf(options.overflow == Overflow::kClamp ? clamped : value, dtype));
  }
  Result result;
  const Status packing = pack(Stored(values, window), dtype, options, result);
  return !fits && options.overflow == Overflow::kRefuse ? refusalOf(packing, ErrorCode::kValue)
                                                        : differenceOf(packing, result, expected);
}

std::string transposeAgrees(Choices& choices) {
  const Sample tensor = choices.tensor(choices.dtype(), choices.shape(0, 5, 2500));
  const Ints permutation = choices.permutation(tensor.shape.size());
  Result result;
  const Status status = transpose(Stored(tensor, choices.window()), IntList(permutation), result);
  return differenceOf(status, result, reference::transpose(tensor, permutation));
}

std::string sparseAgrees(Choices& choices) {
  Ints shape = choices.shape(1, 4, choices.pick<int64_t>({60, 60, 1500}));
  Ints blockShape;
  SparseSample layout = chooseLevels(choices, shape, blockShape);
  Sample dense = choices.tensor(choices.dtype(), shape);
  layout.fill = choices.oneIn(3) && dense.dtype != intType(1) ? 1 : 0;
  const int64_t odds = choices.pick<int64_t>({1, 2, 10, 200});
  for (uint64_t& code : dense.codes) {
    if (choices.bits(16) % odds != 0) code = codeOf(layout.fill, dense.dtype);
  }

  std::vector<LevelFormat> formats;
  formats.reserve(layout.levels.size());
  for (const SparseSample::Level& level : layout.levels)
    formats.push_back(level.isCsr ? LevelFormat::kCsr : LevelFormat::kDense);
  const size_t window = choices.window();
  SparseResult made;
  const SparsifyOptions options{std::span(formats), IntList(blockShape), IntList(layout.traversalOrder),
                                Scalar::ofDouble(layout.fill)};
  if (const Status status = sparsify(Stored(dense, window), options, made); !status.ok()) return status.message();
  SparseSample sparse = reference::sparsify(dense, layout);
  const SparseSample actual = made.sample();
  if (actual.levels != sparse.levels || actual.blockMap != sparse.blockMap) return "sparsify: other levels";
  if (actual.values.codes != sparse.values.codes || actual.values.bitOrder != dense.bitOrder)
    return "sparsify: other values";

  for (int64_t changes = choices.between(0, 3); changes > 0; --changes) disturb(choices, sparse);
  const std::optional<Sample> expected = reference::densify(sparse);
  Result result;
  const Status status = densify(
      StoredSparse(sparse, choices.pick<DType>({kInt32, kInt64, kInt16, kUint16, kUint32, kFloat64}), window).tensor,
      result);
  return expected ? differenceOf(status, result, *expected) : refusalOf(status, ErrorCode::kFormat);
}

Groups::Groups(Choices& choices, const Ints& tensorShape) : shape(tensorShape), blocks(tensorShape.size(), 1 << 20) {
  const int64_t kind = shape.empty() ? 0 : choices.between(0, 3);
  if (kind == 0) return;
  const size_t axis = choices.index(shape.size());
  if (kind != 3) grouping.axis = static_cast<int64_t>(axis) - (choices.oneIn(2) ? std::ssize(shape) : 0);
  if (kind == 1) {
    blocks[axis] = 1;
    parameterShape = {shape[axis]};
    return;
  }
  for (size_t i = 0; i < shape.size(); ++i) {
    blocks[i] = kind == 3 || i == axis ? choices.pick<int64_t>({1, 2, 3, 4, 16, 32, 100}) : 1;
    parameterShape.push_back((shape[i] + blocks[i] - 1) / blocks[i]);
  }
  if (kind == 2) grouping.blockSize = blocks[axis];
  if (kind == 3) grouping.blockShape = IntList(blocks);
}

size_t Groups::groupOf(size_t element) const {
  const Ints coordinates = reference::coordinatesOf(static_cast<int64_t>(element), shape);
  int64_t group = 0;
  for (size_t i = 0; i < shape.size(); ++i)
    group = group * ((shape[i] + blocks[i] - 1) / blocks[i]) + coordinates[i] / blocks[i];
  return static_cast<size_t>(group);
}

std::string dequantizeAgrees(Choices& choices) {
  const DType dtype =
      choices.oneIn(2) ? choices.pick<DType>({intType(4), uintType(4), kInt8, kUint8}) : choices.dtype();
  const Sample codes = choices.tensor(dtype, choices.shape(0, 4, 1200));
  const Groups groups(choices, codes.shape);
  const size_t window = choices.window();
  const Sample scale =
      chooseParameter(choices, groups, choices.pick<DType>({kFloat32, kFloat16, kFloat8E8M0}), 0.01, 4);
  const Sample zeroPoint =
      chooseParameter(choices, groups, choices.pick<DType>({uintType(4), kInt32, kFloat32, kFloat64}), 0, 15);
  const Sample offset = chooseParameter(choices, groups, kFloat32, -1, 1);
  const Sample codebook = choices.tensor(kFloat32, {dtype.isPackable() && dtype.bits <= 9 ? 1 << dtype.bits : 0});
  std::array stored{Stored(scale, window), Stored(zeroPoint, window), Stored(offset, window), Stored(codebook, window)};
  Quantization quantization{.scale = stored[0], .grouping = groups.grouping};
  if (choices.oneIn(2)) quantization.zeroPoint = stored[1].view();
  if (choices.oneIn(3)) quantization.offset = stored[2].view();
  if (choices.oneIn(3) && !codebook.codes.empty()) quantization.codebook = stored[3].view();

  Sample expected{choices.pick<DType>({kFloat32, kFloat32, kFloat16, kBFloat16, kFloat64}), codes.shape, {}};
  for (size_t i = 0; i < codes.codes.size(); ++i) {
    const auto parameter = [&](const Sample& from) {
      return numberOf(from.codes[from.shape.empty() ? 0 : groups.groupOf(i)], from.dtype);
    };
    const uint64_t code = codes.codes[i];
    const double x =
        quantization.codebook ? numberOf(codebook.codes[static_cast<size_t>(code)], kFloat32) : numberOf(code, dtype);
    float value = static_cast<float>(x - (quantization.zeroPoint ? parameter(zeroPoint) : 0)) *
                  static_cast<float>(parameter(scale));
    if (quantization.offset) value += static_cast<float>(parameter(offset));
    expected.codes.push_back(codeOf(value, expected.dtype));
  }
  Result result;
  const Status status = dequantize(Stored(codes, window), quantization, expected.dtype, result);
  return differenceOf(status, result, expected, true);
}

}  // namespace tensorbits::testing
