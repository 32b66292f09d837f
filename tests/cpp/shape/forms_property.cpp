#include "forms_property.h"

#include <algorithm>
#include <functional>

namespace tensorbits::testing {
namespace {

/// An operation with its arguments, and whether it leaves the form's own axis as the form needs it.
struct Move {
  std::function<Status(std::span<const AnyTensor>, AnyOutput&)> run;
  bool keepsForm;
};

/// The axis that the form ties elements to, and how many of them stay together on it.
struct Tie {
  Ints shape;
  size_t axis;
  int64_t block;
  bool staysLast;
};

Move chooseSlice(Choices& choices, const Tie& tie) {
  std::vector<Range> ranges;
  bool keepsForm = true;
  for (size_t axis = 0; axis < tie.shape.size(); ++axis) {
    const int64_t step = axis == tie.axis && !choices.oneIn(6) ? tie.block : 1;
    const int64_t begin = step * choices.between(0, tie.shape[axis] / step / 2);
    const int64_t end = step * choices.between(begin / step, tie.shape[axis] / step);
    ranges.push_back({begin, end});
    if (axis == tie.axis) keepsForm = begin == end || (begin % tie.block == 0 && end % tie.block == 0);
  }
  return {[=](auto tensors, AnyOutput& result) { return slice(tensors[0], ranges, result); }, keepsForm};
}

Move chooseTake(Choices& choices, const Tie& tie) {
  const size_t axis = choices.index(tie.shape.size());
  const int64_t size = tie.shape[axis];
  const int64_t run = axis == tie.axis ? tie.block : 1;
  Ints shape = choices.pick<Ints>({{}, {3}, {1}, {0}, {2, 2}});
  Ints picks;
  for (int64_t i = 0; i < countOf(shape); ++i) {
    const int64_t start = run * choices.between(-size / run, size / run - 1);
    for (int64_t offset = 0; offset < run; ++offset) picks.push_back(start + offset);
  }
  bool keepsForm = axis != tie.axis || tie.staysLast || shape.size() == 1;
  if (run > 1) {
    if (shape.empty()) shape = {1};
    shape.back() *= run;
    if (!picks.empty() && choices.oneIn(4)) {
      std::swap(picks.back(), picks[picks.size() - 2]);
      keepsForm = false;
    }
  }
  Sample indices = ofInts(kInt32, picks);
  indices.shape = shape;
  return {[=](auto tensors, AnyOutput& result) {
            return take(tensors[0], Stored(indices), static_cast<int64_t>(axis), result);
          },
          keepsForm};
}

Move chooseTranspose(Choices& choices, const Tie& tie) {
  const Ints order = choices.permutation(tie.shape.size());
  return {[=](auto tensors, AnyOutput& result) { return transpose(tensors[0], IntList(order), result); },
          !tie.staysLast || order.back() == std::ssize(order) - 1};
}

/// Fuses the axes on each side of the tied one, and may then split that in two.
Move chooseReshape(Choices& choices, const Tie& tie) {
  const auto tied = tie.shape.begin() + static_cast<ptrdiff_t>(tie.axis);
  Ints shape{countOf({tie.shape.begin(), tied}), *tied};
  bool keepsForm = true;
  if (*tied % 2 == 0 && *tied > 2 && choices.oneIn(3)) {
    shape = {2 * shape[0], *tied / 2};
    keepsForm = tie.staysLast && shape[1] % tie.block == 0;
  }
  if (!tie.staysLast) shape.push_back(countOf({tied + 1, tie.shape.end()}));
  return {[=](auto tensors, AnyOutput& result) { return reshape(tensors[0], shape, ZeroSize::kLiteral, result); },
          keepsForm};
}

Move chooseMove(Choices& choices, const Tie& tie, size_t concatAxis) {
  if (choices.oneIn(5)) {
    return {[=](auto tensors, AnyOutput& result) { return concat(tensors, static_cast<int64_t>(concatAxis), result); },
            true};
  }
  return choices.pick<Move (*)(Choices&, const Tie&)>({chooseSlice, chooseTake, chooseTranspose, chooseReshape})(
      choices, tie);
}

std::string commutes(const Move& move, std::span<const AnyTensor> tensors) {
  AnyBuffer moved;
  const Status status = move.run(tensors, moved);
  if (!move.keepsForm) {
    const bool namesCall = std::string(status.message()).find("dequantize()") != std::string::npos;
    return namesCall ? refusalOf(status, ErrorCode::kArgument) : "not refused by naming dequantize()";
  }
  if (!status.ok()) return status.message();
  if (moved.view().ggmlType != tensors[0].ggmlType) return "another type";

  std::deque<TensorBuffer> numbers;
  std::vector<AnyTensor> dense;
  for (const AnyTensor& tensor : tensors) {
    if (!dequantize(tensor, kFloat32, numbers.emplace_back()).ok()) return "the argument is unsound";
    dense.push_back(numbers.back().view());
  }
  Result expected;
  if (!move.run(dense, expected).ok()) return "the move is unsound";
  Result actual;
  return differenceOf(dequantize(moved.view(), kFloat32, actual), actual, expected.sample(), true);
}

Ints chooseShape(Choices& choices) {
  Ints shape(1 + choices.index(3));
  for (int64_t& size : shape) size = choices.between(1, 4);
  return shape;
}

}  // namespace

std::string movedBlocksAgrees(Choices& choices) {
  struct Type {
    GgmlType type;
    int64_t values;
    int64_t bytes;
  };
  const auto [type, values, bytes] = choices.pick<Type>(
      {{GgmlType::kQ4_0, 32, 18}, {GgmlType::kMXFP4, 32, 17}, {GgmlType::kNVFP4, 64, 36}, {GgmlType::kQ6_K, 256, 210}});
  Ints shape = chooseShape(choices);
  shape.back() *= values;
  const size_t window = choices.window();
  std::deque<Stored> inputs;
  std::vector<AnyTensor> tensors;
  for (int i = 0; i < 2; ++i) {
    Bytes blocks(static_cast<size_t>(countOf(shape) / values * bytes));
    for (uint8_t& byte : blocks) byte = static_cast<uint8_t>(choices.bits(8));
    tensors.push_back({.codes = inputs.emplace_back(blocks, Sample{kUint8, shape, {}}, window), .ggmlType = type});
  }
  return commutes(chooseMove(choices, {shape, shape.size() - 1, values, true}, choices.index(shape.size())), tensors);
}

std::string movedIndexedAgrees(Choices& choices) {
  Ints shape = chooseShape(choices);
  const size_t axis = choices.index(shape.size());
  const size_t concatAxis = choices.index(shape.size());
  shape[axis] = choices.between(1, 9);
  Ints parameterShape = shape;
  const int64_t groups = parameterShape[axis] = choices.between(2, 4);
  const size_t window = choices.window();
  const auto indexType = choices.pick<DType>({kInt32, kInt64, uintType(3)});
  std::deque<Stored> inputs;
  const auto random = [&](DType dtype, const Ints& own) {
    return inputs.emplace_back(choices.tensor(dtype, own), window).view();
  };

  std::vector<AnyTensor> tensors;
  Quantization quantization{.grouping = {.axis = static_cast<int64_t>(axis)}};
  for (int i = 0; i < 2; ++i) {
    // Tensors that are joined share the parameters along the indexed axis, and the index along any other.
    if (i == 0 || concatAxis != axis) {
      quantization.scale = random(kFloat16, parameterShape);
      quantization.zeroPoint = random(uintType(4), choices.oneIn(3) ? Ints{} : parameterShape);
    }
    if (i == 0 || concatAxis == axis) {
      Ints index(static_cast<size_t>(shape[axis]));
      for (int64_t& group : index) group = choices.between(0, groups - 1);
      quantization.groupIndex = inputs.emplace_back(choices.laidOut(ofInts(indexType, index)), window).view();
    }
    tensors.push_back({random(uintType(4), shape), quantization});
  }
  return commutes(chooseMove(choices, {shape, axis, 1, false}, concatAxis), tensors);
}

}  // namespace tensorbits::testing
