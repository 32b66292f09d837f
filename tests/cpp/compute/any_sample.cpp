#include "any_sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ggml/ggml_reference.h"
#include "support/reference.h"

namespace tensorbits::testing {
namespace {

Numbers numbersOf(const Sample& sample) {
  Numbers numbers;
  for (const uint64_t code : sample.codes) numbers.push_back(reference::numberOf(code, sample.dtype));
  return numbers;
}

Numbers magnitudesOf(Numbers numbers) {
  for (double& number : numbers) number = std::abs(number);
  return numbers;
}

DType chooseCodeType(Choices& choices) {
  return choices.pick<DType>({kInt8, kInt8, kUint8, intType(4), intType(4), uintType(4), uintType(4), uintType(1),
                              intType(3), uintType(7), intType(12), kNF4, kFloat4E2M1});
}

SparseSample chooseLayout(Choices& choices, const Ints& shape) {
  const size_t rank = shape.size();
  const bool isByRows = choices.oneIn(2);
  SparseSample layout;
  Ints sizes = shape;
  for (size_t axis = 0; axis < rank; ++axis) {
    const auto block = choices.pick<int64_t>({1, 1, 2, 3, 4, 8});
    if (block == 1 || shape[axis] == 0 || shape[axis] % block != 0) continue;
    sizes[axis] /= block;
    sizes.push_back(block);
    layout.blockMap.push_back(static_cast<int64_t>(axis));
  }
  layout.traversalOrder = choices.permutation(rank);
  for (const int64_t inner : choices.permutation(layout.blockMap.size(), static_cast<int64_t>(rank)))
    layout.traversalOrder.push_back(inner);
  if (isByRows) std::sort(layout.traversalOrder.begin(), layout.traversalOrder.end());
  for (size_t i = 0; i < sizes.size(); ++i)
    layout.levels.push_back(
        {isByRows ? i + 1 == rank : choices.oneIn(2), sizes[static_cast<size_t>(layout.traversalOrder[i])]});
  return layout;
}

}  // namespace

Sample chooseNumbers(Choices& choices, DType dtype, const Ints& shape, bool mayBeSpoilt) {
  if (!dtype.isFloat() || dtype.bits < 16) return choices.tensor(dtype, shape);
  const int64_t kind = choices.between(0, 5);
  const int64_t range = dtype == kFloat16 ? 4 : 100;
  const double size = choices.oneIn(3) ? std::ldexp(1, static_cast<int>(choices.between(-range, range))) : 1;
  Numbers numbers(static_cast<size_t>(countOf(shape)));
  for (double& number : numbers) {
    const double noise = choices.real(-1, 1);
    number =
        size *
        std::array{
            noise, noise, std::round(2 * noise), 1 + noise / 1000, std::pow(noise, 31), 0.1}[static_cast<size_t>(kind)];
  }
  for (int64_t left = mayBeSpoilt && choices.oneIn(5) && !numbers.empty() ? choices.between(1, 3) : 0; left > 0; --left)
    numbers[choices.bits(32) % numbers.size()] = choices.pick<double>({NAN, HUGE_VAL, -HUGE_VAL, 0, 3e38});
  return choices.laidOut(of(dtype, numbers, shape));
}

AnySample::AnySample(Choices& choices, const Ints& wantedShape) : shape(wantedShape) {
  const int64_t form = choices.between(0, 3);
  if (form == 0) {
    const DType dtype =
        choices.oneIn(2) ? choices.dtype() : choices.pick<DType>({kFloat32, kFloat32, kFloat64, kFloat16});
    codes_ = chooseNumbers(choices, dtype, shape, true);
    numbers = numbersOf(codes_);
    sizes = magnitudesOf(numbers);
  } else if (form == 1) {
    codes_ = choices.tensor(chooseCodeType(choices), shape);
    if (codes_.dtype.bits == 4 && choices.oneIn(2)) codes_ = {codes_.dtype, shape, codes_.codes};
    makeQuantized(choices, shape, true);
  } else {
    form == 2 ? makeBlocks(choices) : makeSparse(choices);
  }
  isVisited.resize(numbers.size(), true);
}

void AnySample::makeQuantized(Choices& choices, const Ints& groupedShape, bool mayHaveIndex) {
  Groups& groups = groups_.emplace(choices, groupedShape);
  const size_t last = groupedShape.size() - 1;
  const bool isIndexed = mayHaveIndex && choices.oneIn(8);
  if (isIndexed || choices.oneIn(2)) {
    const auto block = choices.pick<int64_t>({32, 32, 64, 128, 16});
    groups.blocks.assign(groupedShape.size(), 1);
    groups.blocks[last] = block;
    groups.parameterShape = groupedShape;
    groups.parameterShape[last] = (groupedShape[last] + block - 1) / block;
    groups.grouping = isIndexed ? Grouping() : Grouping{.blockSize = block};
  }
  parameters_.resize(5);
  parameters_[0] = chooseNumbers(choices, choices.pick<DType>({kFloat32, kFloat16}), groups.parameterShape, true);
  if (codes_.dtype.isInteger() && choices.oneIn(2)) {
    parameters_[1] = choices.oneIn(4) ? of(kFloat64, {choices.pick<double>({8, 128, 7.5, -1000})}, Ints())
                                      : choices.tensor(choices.oneIn(2) ? codes_.dtype : kUint8, groups.parameterShape);
  }
  if (choices.oneIn(3)) parameters_[2] = chooseNumbers(choices, kFloat32, groups.parameterShape, true);
  if (codes_.dtype.bits <= 4 && choices.oneIn(8))
    parameters_[3] = chooseNumbers(choices, kFloat32, {1 << codes_.dtype.bits}, false);
  Ints index(static_cast<size_t>(groupedShape[last]));
  if (isIndexed) {
    for (int64_t& group : index) group = static_cast<int64_t>(choices.bits(16)) % groups.parameterShape[last];
    parameters_[4] = ofInts(kInt32, index);
  }

  numbers.clear();
  sizes.clear();
  for (size_t i = 0; i < codes_.codes.size(); ++i) {
    const size_t group = isIndexed ? i / index.size() * static_cast<size_t>(groups.parameterShape[last]) +
                                         static_cast<size_t>(index[i % index.size()])
                                   : groups.groupOf(i);
    const auto parameter = [&](size_t which, size_t at, double absent) {
      const std::optional<Sample>& given = parameters_[which];
      return given ? reference::numberOf(given->codes[given->codes.size() == 1 ? 0 : at], given->dtype) : absent;
    };
    const double code =
        parameter(3, static_cast<size_t>(codes_.codes[i]), reference::numberOf(codes_.codes[i], codes_.dtype));
    const float scaled = static_cast<float>(code - parameter(1, group, 0)) * static_cast<float>(parameter(0, group, 1));
    const auto offset = static_cast<float>(parameter(2, group, -0.0));
    numbers.push_back(scaled + offset);
    sizes.push_back(double{std::abs(scaled)} + std::abs(offset));
  }
}

void AnySample::makeBlocks(Choices& choices) {
  using enum GgmlType;
  const reference::BlockFormat format =
      choices.oneIn(3) ? choices.pick(reference::blockFormats())
                       : reference::blockFormat(choices.pick<GgmlType>({kQ4_0, kQ8_0, kQ4_K, kQ5_K, kQ6_K, kMXFP4}));
  const auto values = static_cast<int64_t>(format.values);
  if (countOf(shape) % values != 0) shape.back() = (shape.back() + values - 1) / values * values;
  ggmlType_ = format.type;
  codes_ = {kUint8, shape, {}};
  const bool mayBeSpoilt = choices.oneIn(5);
  while (std::ssize(numbers) < countOf(shape)) {
    Bytes block(format.bytes);
    for (uint8_t& byte : block) byte = static_cast<uint8_t>(choices.bits(8));
    const Numbers decoded = reference::decodeBlocks(block, format.type);
    if (!mayBeSpoilt &&
        !std::all_of(decoded.begin(), decoded.end(), [](double number) { return std::abs(number) < 1e12; }))
      continue;
    blocks_.insert(blocks_.end(), block.begin(), block.end());
    numbers.insert(numbers.end(), decoded.begin(), decoded.end());
    // With a scale of 0, these types decode to their offsets.
    block[0] = block[1] = 0;
    const bool hasOffsets = format.type == kQ4_K || format.type == kQ5_K;
    const Numbers offsets = hasOffsets ? reference::decodeBlocks(block, format.type) : Numbers(format.values);
    for (size_t i = 0; i < format.values; ++i)
      sizes.push_back(std::abs(decoded[i] - offsets[i]) + std::abs(offsets[i]));
  }
}

void AnySample::makeSparse(Choices& choices) {
  // Sparsifying each element's place, counted from 1, tells where the entries lie. Stored zeros are then told apart.
  const auto count = static_cast<size_t>(countOf(shape));
  const uint64_t odds = choices.pick<uint64_t>({1, 2, 10, 100});
  Sample marks{kUint8, shape, Codes(count)};
  for (uint64_t& mark : marks.codes) mark = choices.bits(16) % odds == 0 ? 1 : 0;
  SparseSample& sparse = sparse_.emplace(reference::sparsify(marks, chooseLayout(choices, shape)));
  SparseSample::Level& lowest = sparse.levels.back();
  for (size_t i = 1; i < lowest.segments.size() && choices.oneIn(2); ++i)
    std::reverse(lowest.indices.begin() + lowest.segments[i - 1], lowest.indices.begin() + lowest.segments[i]);
  const Ints entries{std::ssize(sparse.values.codes)};
  sparse.values = {kUint32, entries, Codes(sparse.values.codes.size())};
  std::iota(sparse.values.codes.begin(), sparse.values.codes.end(), 1);
  const Codes entryAt = reference::densify(sparse).value_or(Sample()).codes;

  const int64_t kind = entries[0] < 2 ? 0 : choices.between(0, 4);
  if (kind <= 2) {
    codes_ =
        chooseNumbers(choices, choices.pick<DType>({kFloat32, kFloat32, kFloat64, kFloat16, kInt8}), entries, true);
    if (choices.oneIn(3)) sparse.fill = codes_.dtype.isFloat() ? choices.pick<double>({1.5, -2, NAN, -HUGE_VAL}) : 3;
    numbers = numbersOf(codes_);
    sizes = magnitudesOf(numbers);
  } else {
    groupsFollowEntries_ = kind == 3;
    codes_ = choices.tensor(chooseCodeType(choices), groupsFollowEntries_ ? entries : shape);
    makeQuantized(choices, codes_.shape, false);
    if (const auto& scale = parameters_[0]; groupsFollowEntries_ && scale && scale->codes.size() == 1) {
      // One scale would make the fill a code.
      parameters_.clear();
      numbers = numbersOf(codes_);
      sizes = magnitudesOf(numbers);
    }
  }

  const bool areDense = kind == 4;
  Sample values{codes_.dtype, entries, Codes(sparse.values.codes.size())};
  Numbers dense(count, sparse.fill);
  Numbers denseSizes = magnitudesOf(dense);
  for (size_t i = 0; i < count; ++i) {
    isVisited.push_back(entryAt[i] != 0 || sparse.fill != 0);
    if (entryAt[i] == 0) continue;
    const auto entry = static_cast<size_t>(entryAt[i] - 1);
    const size_t source = areDense ? i : entry;
    values.codes[entry] = codes_.codes[source];
    dense[i] = numbers[source];
    denseSizes[i] = sizes[source];
  }
  sparse.values = areDense ? values : codes_;
  numbers = dense;
  sizes = denseSizes;
}

AnyTensor AnySample::store(size_t window) {
  AnyTensor tensor;
  if (sparse_) {
    tensor = storedSparse_.emplace_back(*sparse_, kInt32, window).tensor;
    if (tensor.sparsity) tensor.sparsity->groupsFollowEntries = groupsFollowEntries_;
  } else {
    tensor = {
        .codes =
            (ggmlType_ ? stored_.emplace_back(blocks_, codes_, window) : stored_.emplace_back(codes_, window)).view(),
        .ggmlType = ggmlType_};
  }
  if (parameters_.empty() || !groups_) return tensor;
  const Grouping& grouping = groups_->grouping;
  const auto part = [&](size_t which) -> std::optional<TensorView> {
    if (!parameters_[which]) return std::nullopt;
    return stored_.emplace_back(*parameters_[which], window).view();
  };
  tensor.quantization = {part(0).value_or(TensorView()), part(1), part(2), part(3), grouping, part(4)};
  return tensor;
}

}  // namespace tensorbits::testing
