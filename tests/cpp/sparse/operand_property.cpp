#include "operand_property.h"

#include <algorithm>
#include <functional>

#include "sparse_choices.h"
#include "support/reference.h"

namespace tensorbits::testing {
namespace {

using reference::codeOf;
using reference::coordinatesOf;
using reference::indexOf;

/// The tensor of `shape` that has at each coordinates the element of `source` at those that `origin` gives.
Sample rearranged(const Sample& source, const Ints& shape, const std::function<Ints(Ints)>& origin) {
  Sample result{source.dtype, shape, {}};
  for (int64_t i = 0; i < countOf(shape); ++i)
    result.codes.push_back(source.codes[static_cast<size_t>(indexOf(origin(coordinatesOf(i, shape)), source.shape))]);
  return result;
}

/// An operation that has been run, and what it gives for the dense tensor.
struct Move {
  Status status;
  Sample expected;
  bool usesAll = true;
};

Move sliceAny(Choices& choices, const AnyTensor& tensor, const Sample& dense, AnyOutput& result) {
  std::vector<Range> ranges;
  Ints shape;
  for (const int64_t size : dense.shape) {
    const bool isWhole = choices.oneIn(2) || size == 0;
    const int64_t begin = isWhole ? 0 : choices.between(0, size - 1);
    shape.push_back(isWhole ? size : choices.between(choices.oneIn(8) ? 0 : 1, size - begin));
    ranges.push_back({begin, begin + shape.back()});
  }
  const auto origin = [&](Ints at) {
    for (size_t axis = 0; axis < at.size(); ++axis) at[axis] += ranges[axis].begin;
    return at;
  };
  return {slice(tensor, ranges, result), rearranged(dense, shape, origin), shape == dense.shape && countOf(shape) > 0};
}

Move takeAny(Choices& choices, const AnyTensor& tensor, const Sample& dense, AnyOutput& result) {
  const size_t axis = choices.index(dense.shape.size());
  const int64_t size = dense.shape[axis];
  const Ints pickShape = size == 0          ? Ints{0}
                         : choices.oneIn(3) ? choices.shape(0, 2, 12)
                                            : Ints{choices.between(0, 40)};
  Ints picks;
  while (std::ssize(picks) < countOf(pickShape)) picks.push_back(choices.between(-size, size - 1));
  if (choices.oneIn(3)) std::ranges::sort(picks, {}, [&](int64_t pick) { return (pick + size) % size; });
  Sample indices = ofInts(choices.pick<DType>({kInt32, kInt64, kFloat64}), picks);
  indices.shape = pickShape;
  const auto begin = static_cast<ptrdiff_t>(axis);
  const auto end = static_cast<ptrdiff_t>(axis + pickShape.size());
  Ints shape = dense.shape;
  shape.insert(shape.erase(shape.begin() + begin), pickShape.begin(), pickShape.end());
  const auto origin = [&](Ints at) {
    const int64_t pick = picks[static_cast<size_t>(indexOf({at.begin() + begin, at.begin() + end}, pickShape))];
    at.insert(at.erase(at.begin() + begin, at.begin() + end), (pick + size) % size);
    return at;
  };
  return {take(tensor, Stored(indices), begin, result), rearranged(dense, shape, origin), false};
}

Move transposeAny(Choices& choices, const AnyTensor& tensor, const Sample& dense, AnyOutput& result) {
  const Ints order = choices.permutation(dense.shape.size());
  return {transpose(tensor, IntList(order), result), reference::transpose(dense, order)};
}

Move reshapeAny(Choices& choices, const AnyTensor& tensor, const Sample& dense, AnyOutput& result) {
  Sample expected{dense.dtype, {}, dense.codes};
  for (const int64_t axis : choices.permutation(dense.shape.size())) {
    const int64_t size = dense.shape[static_cast<size_t>(axis)];
    if (!expected.shape.empty() && choices.oneIn(2)) {
      expected.shape.back() *= size;
    } else if (size % 2 == 0 && choices.oneIn(2)) {
      expected.shape.insert(expected.shape.end(), {2, size / 2});
    } else if (size != 1) {
      expected.shape.push_back(size);
    }
  }
  return {reshape(tensor, expected.shape, ZeroSize::kLiteral, result), expected};
}

/// Joins the tensor, one in another layout, and the tensor again.
Move concatAny(Choices& choices, const AnyTensor& tensor, const Sample& dense, double fill, AnyOutput& result) {
  const size_t axis = choices.index(dense.shape.size());
  Ints shape = dense.shape;
  shape[axis] = choices.between(0, 3);
  SparseSample layout{{}, {}, choices.permutation(shape.size()), {}, fill};
  for (const int64_t dimension : layout.traversalOrder)
    layout.levels.push_back({choices.oneIn(2), shape[static_cast<size_t>(dimension)]});
  const SparseSample other = chooseSparse(choices, choices.tensor(dense.dtype, shape), layout);
  const Sample middle = reference::densify(other).value_or(Sample());

  Sample expected{dense.dtype, shape, {}};
  expected.shape[axis] += 2 * dense.shape[axis];
  for (int64_t i = 0; i < countOf(expected.shape); ++i) {
    Ints at = coordinatesOf(i, expected.shape);
    for (const Sample* part : {&dense, &middle, &dense}) {
      if (at[axis] >= 0 && at[axis] < part->shape[axis])
        expected.codes.push_back(part->codes[static_cast<size_t>(indexOf(at, part->shape))]);
      at[axis] -= part->shape[axis];
    }
  }
  const StoredSparse stored(other, chooseIndexType(choices), choices.window());
  const std::array<AnyTensor, 3> tensors{tensor, stored.tensor, tensor};
  return {concat(tensors, static_cast<int64_t>(axis), result), expected};
}

}  // namespace

std::string sparseMoveAgrees(Choices& choices) {
  const bool isMatrix = choices.oneIn(3);
  Ints shape = choices.shape(isMatrix ? 2 : 1, isMatrix ? 2 : 4, choices.pick<int64_t>({60, 60, 1500}));
  Ints blockShape;
  SparseSample layout = chooseLevels(choices, shape, blockShape);
  const DType dtype = choices.dtype();
  layout.fill = choices.oneIn(3) && dtype != intType(1) && dtype.bits > 0 ? 1 : 0;
  SparseSample sparse = chooseSparse(choices, choices.tensor(dtype, shape), layout);
  Sample dense = reference::densify(sparse).value_or(Sample());
  for (int64_t changes = choices.oneIn(3) ? choices.between(1, 3) : 0; changes > 0; --changes) disturb(choices, sparse);
  const std::optional<Sample> sound = reference::densify(sparse);
  if (sound) dense = *sound;

  const StoredSparse stored(sparse, chooseIndexType(choices), choices.window());
  SparseResult result;
  const size_t operation = choices.index(7);
  const std::array operations{sliceAny, sliceAny, takeAny, takeAny, transposeAny, reshapeAny};
  const Move move = operation < operations.size() ? operations[operation](choices, stored.tensor, dense, result)
                                                  : concatAny(choices, stored.tensor, dense, layout.fill, result);
  if (!sound && (move.usesAll || !move.status.ok())) return refusalOf(move.status, ErrorCode::kFormat);
  if (!move.status.ok()) return move.status.message();
  const std::optional<Sample> actual = reference::densify(result.sample());
  const std::string name = "operation " + std::to_string(operation);
  if (!actual) return name + ": an unsound result";
  if (actual->shape != move.expected.shape || actual->dtype != dtype) return name + ": another shape or dtype";
  return !sound || actual->codes == move.expected.codes ? "" : name + ": other elements";
}

std::string quantizedSparseAgrees(Choices& choices) {
  Ints shape = choices.shape(1, 3, choices.pick<int64_t>({60, 1500}));
  Ints blockShape;
  const SparseSample layout = chooseLevels(choices, shape, blockShape);
  const auto dtype = choices.pick<DType>({kInt8, kUint8, intType(4), uintType(3), kInt16});
  const SparseSample sparse = chooseSparse(choices, choices.tensor(dtype, shape), layout);
  // With its number for a value, the dense tensor shows where each entry lies.
  SparseSample numbered = sparse;
  numbered.values = {kUint32, sparse.values.shape, {}};
  while (numbered.values.codes.size() < sparse.values.codes.size())
    numbered.values.codes.push_back(numbered.values.codes.size() + 1);
  const Codes entries = reference::densify(numbered).value_or(Sample()).codes;

  const bool followsEntries = choices.oneIn(3);
  const Groups groups(choices, followsEntries ? sparse.values.shape : shape);
  const Sample zeroPoints = choices.tensor(dtype, groups.parameterShape);
  Numbers scales;
  while (scales.size() < zeroPoints.codes.size()) scales.push_back(static_cast<double>(choices.bits(6) + 1) / 8);
  Sample numbers{kFloat32, shape, {}};
  for (size_t i = 0; i < entries.size(); ++i) {
    numbers.codes.push_back(0);
    if (entries[i] == 0) continue;
    const auto entry = static_cast<size_t>(entries[i] - 1);
    const size_t group = groups.groupOf(followsEntries ? entry : i);
    const double steps =
        reference::numberOf(sparse.values.codes[entry], dtype) - reference::numberOf(zeroPoints.codes[group], dtype);
    numbers.codes.back() = codeOf(steps * scales[group], kFloat32);
  }

  const size_t window = choices.window();
  const StoredSparse stored(sparse, chooseIndexType(choices), window);
  Stored scale(of(choices.pick<DType>({kFloat32, kFloat16}), scales, groups.parameterShape), window);
  Stored zeroPoint(zeroPoints, window);
  const SparseTensor& plain = stored.tensor;
  const AnyTensor tensor{
      .codes = plain.values,
      .quantization = Quantization{.scale = scale, .zeroPoint = zeroPoint, .grouping = groups.grouping},
      .sparsity = Sparsity{plain.levels, plain.traversalOrder, plain.blockMap, {}, {}, followsEntries}};
  SparseResult dequantized;
  if (const Status status = dequantize(tensor, kFloat32, dequantized); !status.ok()) return status.message();
  if (dequantized.sample().levels != sparse.levels) return "dequantize: other levels";
  if (reference::densify(dequantized.sample()).value_or(Sample()).codes != numbers.codes)
    return "dequantize: other numbers";

  AnyBuffer dense;
  const Status status = densify(tensor, dense);
  if (followsEntries && scales.size() != 1) return refusalOf(status, ErrorCode::kArgument);
  if (!status.ok()) return status.message();
  Result result;
  const std::string difference = differenceOf(dequantize(dense.view(), kFloat32, result), result, numbers);
  return difference.empty() ? "" : "densify: " + difference;
}

}  // namespace tensorbits::testing
