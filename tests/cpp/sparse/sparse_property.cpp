#include "sparse_property.h"

#include <algorithm>
#include <cmath>

#include "sparse_choices.h"
#include "support/reference.h"

namespace tensorbits::testing {
namespace {

using reference::codeOf;

/// The row-major layout with a csr level on the last axis, of the elements that are stored.
SparseSample rowsOf(const Sample& dense, const std::vector<bool>& isStored) {
  SparseSample rows{{dense.dtype, {0}, {}, dense.bitOrder}, {}, {}};
  for (const int64_t size : dense.shape) rows.levels.push_back({false, size});
  SparseSample::Level& last = rows.levels.back();
  last = {true, last.size, {0}};
  size_t position = 0;
  for (int64_t row = countOf({dense.shape.begin(), dense.shape.end() - 1}); row > 0; --row) {
    for (int64_t column = 0; column < last.size; ++column, ++position) {
      if (!isStored[position]) continue;
      last.indices.push_back(column);
      rows.values.codes.push_back(dense.codes[position]);
    }
    last.segments.push_back(std::ssize(last.indices));
  }
  rows.values.shape = {std::ssize(last.indices)};
  return rows;
}

std::string sparseDifference(const char* name, const Status& status, const SparseResult& result,
                             const SparseSample& expected) {
  if (!status.ok()) return std::string(name) + ": " + status.message();
  const SparseSample actual = result.sample();
  if (actual.levels != expected.levels) return std::string(name) + ": other levels";
  const bool matches = actual.values.codes == expected.values.codes && actual.values.dtype == expected.values.dtype;
  return matches ? "" : std::string(name) + ": other values";
}

std::vector<bool> nonZerosOf(const Sample& sample) { return {sample.codes.begin(), sample.codes.end()}; }

}  // namespace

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

  if (choices.oneIn(4)) reverseLastLevel(sparse);
  for (int64_t changes = choices.between(0, 3); changes > 0; --changes) disturb(choices, sparse);
  const std::optional<Sample> expected = reference::densify(sparse);
  Result result;
  const Status status = densify(StoredSparse(sparse, chooseIndexType(choices), window).tensor, result);
  return expected ? differenceOf(status, result, *expected) : refusalOf(status, ErrorCode::kFormat);
}

std::string listingAgrees(Choices& choices) {
  const bool isMatrix = choices.oneIn(2);
  Ints shape = choices.shape(isMatrix ? 2 : 1, isMatrix ? 2 : 4, choices.pick<int64_t>({60, 1500}));
  Ints blockShape;
  const SparseSample layout = chooseLevels(choices, shape, blockShape);
  Sample pattern{kUint8, shape, Codes(static_cast<size_t>(countOf(shape)))};
  const int64_t odds = choices.pick<int64_t>({1, 2, 10, 200});
  for (uint64_t& code : pattern.codes) code = choices.bits(16) % odds == 0 ? 1 : 0;
  SparseSample sparse = reference::sparsify(pattern, layout);
  if (choices.oneIn(2)) reverseLastLevel(sparse);
  // With ones for values, the dense tensor shows what is stored, the zeros of blocks too.
  std::ranges::fill(sparse.values.codes, 1);
  pattern = reference::densify(sparse).value_or(Sample());
  sparse.values = choices.tensor(choices.dtype(), sparse.values.shape);
  const Sample dense = reference::densify(sparse).value_or(Sample());
  const StoredSparse stored(sparse, chooseIndexType(choices), choices.window());

  const SparseSample rows = rowsOf(dense, nonZerosOf(pattern));
  Ints coordinates;
  for (size_t i = 0; i < pattern.codes.size(); ++i) {
    if (pattern.codes[i] == 0) continue;
    for (const int64_t coordinate : reference::coordinatesOf(static_cast<int64_t>(i), shape))
      coordinates.push_back(coordinate);
  }
  Sample expected = ofInts(kInt32, coordinates);
  expected.shape = {rows.values.shape[0], std::ssize(shape)};
  Result sizes;
  Result indices;
  Result values;
  const Status status = toCoo(stored.tensor, {sizes, indices, values});
  const std::string difference = differenceOf(status, sizes, ofInts(kInt64, shape)) +
                                 differenceOf(status, indices, expected) + differenceOf(status, values, rows.values);
  SparseResult byRows;
  SparseResult byColumns;
  if (shape.size() != 2) return difference + refusalOf(toCsr(stored.tensor, byRows), ErrorCode::kShape);
  const SparseSample columns =
      rowsOf(reference::transpose(dense, {1, 0}), nonZerosOf(reference::transpose(pattern, {1, 0})));
  return difference + sparseDifference("toCsr", toCsr(stored.tensor, byRows), byRows, rows) +
         sparseDifference("toCsc", toCsc(stored.tensor, byColumns), byColumns, columns);
}

std::string summingAgrees(Choices& choices) {
  const Ints shape = choices.shape(1, 3, choices.pick<int64_t>({12, 3000}));
  const int64_t count = countOf(shape) == 0 ? 0 : choices.between(0, 150);
  const auto dtype = choices.pick<DType>({kFloat32, kFloat64, kFloat16, kBFloat16, kInt64, kInt16, intType(13), kBool});
  Ints positions;
  Numbers numbers;
  Sample dense{dtype, shape, Codes(static_cast<size_t>(countOf(shape)))};
  std::vector<bool> isStored(dense.codes.size());
  for (int64_t i = 0; i < count; ++i) {
    const size_t position = choices.index(dense.codes.size());
    const double drawn = dtype == kBool ? static_cast<double>(choices.bits(1)) : choices.real(-20, 20);
    const double number = reference::numberOf(codeOf(dtype.isFloat() ? drawn : std::trunc(drawn), dtype), dtype);
    const double before = reference::numberOf(dense.codes[position], dtype);
    dense.codes[position] = codeOf(dtype == kBool ? std::max(before, number) : before + number, dtype);
    isStored[position] = true;
    positions.push_back(static_cast<int64_t>(position));
    numbers.push_back(number);
  }
  const SparseSample expected = rowsOf(dense, isStored);
  const Duplicates duplicates = choices.oneIn(4) ? Duplicates::kRefuse : Duplicates::kSum;
  const auto compare = [&](const char* name, auto make) {
    SparseResult result;
    const Status status = make(result);
    if (duplicates == Duplicates::kRefuse && expected.values.shape[0] < count)
      return refusalOf(status, ErrorCode::kFormat);
    return sparseDifference(name, status, result, expected);
  };

  const size_t window = choices.window();
  std::deque<Stored> inputs;
  const auto store = [&](const Sample& sample) { return inputs.emplace_back(choices.laidOut(sample), window).view(); };
  std::vector<Ints> axes(shape.size());
  Ints interleaved;
  for (const int64_t position : positions) {
    const Ints coordinates = reference::coordinatesOf(position, shape);
    interleaved.insert(interleaved.end(), coordinates.begin(), coordinates.end());
    for (size_t axis = 0; axis < shape.size(); ++axis) axes[axis].push_back(coordinates[axis]);
  }
  CooTensor entries{.shape = shape, .values = {store(of(dtype, numbers))}, .duplicates = duplicates};
  std::vector<TensorView> views;
  views.reserve(axes.size());
  for (const Ints& axis : axes) views.push_back(store(ofInts(chooseIndexType(choices), axis)));
  if (choices.oneIn(2)) {
    entries.coordinates = views;
  } else if (choices.oneIn(2)) {
    entries.indices = store(ofInts(chooseIndexType(choices), positions));
  } else {
    entries.indices = store({kInt32, {count, std::ssize(shape)}, ofInts(kInt32, interleaved).codes});
  }
  std::string difference = compare("fromCoo", [&](SparseResult& result) { return fromCoo(entries, result); });
  if (shape.size() != 2) return difference;

  Ints pointers{0};
  Ints indices;
  Numbers byRows;
  for (int64_t row = 0; row < shape[0]; ++row) {
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (axes[0][i] != row) continue;
      indices.push_back(axes[1][i]);
      byRows.push_back(numbers[i]);
    }
    pointers.push_back(std::ssize(indices));
  }
  // The arrays of a matrix by rows are those of its transpose by columns.
  const bool byColumns = choices.oneIn(2);
  const Ints matrixShape = byColumns ? Ints{shape[1], shape[0]} : shape;
  const CompressedMatrix matrix{matrixShape,
                                store(ofInts(chooseIndexType(choices), pointers)),
                                store(ofInts(chooseIndexType(choices), indices)),
                                {store(of(dtype, byRows))},
                                std::nullopt,
                                duplicates};
  return difference +
         compare("fromCsr", [&](SparseResult& result) { return (byColumns ? fromCsc : fromCsr)(matrix, result); });
}

std::string bitmaskAgrees(Choices& choices) {
  const Ints shape = choices.shape(1, 4, choices.pick<int64_t>({60, 3000}));
  Sample mask = choices.tensor(choices.oneIn(2) ? uintType(1) : kBool, shape);
  const int64_t odds = choices.pick<int64_t>({1, 2, 30});
  for (uint64_t& code : mask.codes) code = choices.bits(16) % odds == 0 ? 1 : 0;
  const SparseSample expected = rowsOf(choices.tensor(choices.dtype(), shape), nonZerosOf(mask));
  const size_t window = choices.window();
  SparseResult result;
  const Status status = fromBitmask(Stored(mask, window), Stored(expected.values, window), {}, result);
  return sparseDifference("fromBitmask", status, result, expected);
}

}  // namespace tensorbits::testing
