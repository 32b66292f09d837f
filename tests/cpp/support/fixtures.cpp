#include "fixtures.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "reference.h"

namespace tensorbits::testing {
namespace {

void insistWithin(int64_t offset, size_t length, const Bytes& bytes) {
  if (offset < 0 || static_cast<uint64_t>(offset) + length > bytes.size()) std::abort();
}

Ints integersOf(const Result& result) {
  const Numbers numbers = result.numbers();
  return {numbers.begin(), numbers.end()};
}

}  // namespace

Stored::Stored(const Sample& sample, size_t window) : Stored(reference::store(sample, true), sample, window) {}

Stored::Stored(Bytes bytes, Sample description, size_t window)
    : bytes_(std::move(bytes)), description_(std::move(description)), window_(window) {}

const uint8_t* Stored::read(int64_t offset, size_t length, uint8_t* scratch) {
  insistWithin(offset, length, bytes_);
  hasFailed_ = isBroken_;
  if (isBroken_) {
    std::fill_n(scratch, length, 0);
    return scratch;
  }
  if (access_ != Access::kCopied) return bytes_.data() + offset;
  std::copy_n(bytes_.data() + offset, length, scratch);
  return scratch;
}

Status Result::allocate(const Layout& layout, int64_t size) {
  if (allocated) std::abort();
  if (size > 1 << 26) return {ErrorCode::kLimit, "too large for a test"};
  allocated = true;
  description = {layout.dtype, {layout.shape.begin(), layout.shape.end()}, {}, layout.bitOrder, layout.rowBytes};
  bytes.assign(static_cast<size_t>(size), startsZeroed() ? 0 : 0xa5);
  return {};
}

uint8_t* Result::window(int64_t offset, uint8_t* scratch) {
  insistWithin(offset, 0, bytes);
  return access == Access::kCopied ? scratch : bytes.data() + offset;
}

void Result::write(int64_t offset, const uint8_t* from, size_t length) {
  insistWithin(offset, length, bytes);
  if (from != bytes.data() + offset) std::copy_n(from, length, bytes.data() + offset);
}

bool Result::transfer(int64_t offset, Input& from, int64_t fromOffset, int64_t length) {
  if (access != Access::kCopied || (offset + length) % 3 == 0) return false;
  Bytes run(static_cast<size_t>(length));
  write(offset, from.read(fromOffset, run.size(), run.data()), run.size());
  return true;
}

Sample Result::sample() const {
  Sample sample = description;
  if (allocated) sample.codes = reference::load(bytes, description);
  return sample;
}

Numbers Result::numbers() const {
  Numbers numbers;
  for (const uint64_t code : sample().codes) numbers.push_back(reference::numberOf(code, description.dtype));
  return numbers;
}

std::string Result::differenceFrom(const Sample& expected, bool anyNaN) const {
  const auto order = expected.dtype.isAlwaysPacked() ? expected.bitOrder.value_or(BitOrder::kLsb) : expected.bitOrder;
  if (description.dtype != expected.dtype || description.shape != expected.shape) return "another dtype or shape";
  if (description.bitOrder != order || description.rowBytes != expected.rowBytes) return "another layout";
  const Sample actual = sample();
  for (size_t i = 0; i < actual.codes.size(); ++i) {
    const auto isNaN = [&](const Sample& side) { return std::isnan(reference::numberOf(side.codes[i], side.dtype)); };
    if (actual.codes[i] == expected.codes[i] || (anyNaN && isNaN(actual) && isNaN(expected))) continue;
    return "code " + std::to_string(actual.codes[i]) + " at " + std::to_string(i) + ", not " +
           std::to_string(expected.codes[i]);
  }
  return bytes == reference::store(actual, false) ? "" : "another length, or spare bits that are not zero";
}

StoredSparse::StoredSparse(SparseSample sample, DType indexType, size_t window) : sample_(std::move(sample)) {
  for (const SparseSample::Level& level : sample_.levels) {
    levels_.push_back({level.isCsr ? LevelFormat::kCsr : LevelFormat::kDense, level.size,
                       inputs_.emplace_back(ofInts(indexType, level.segments), window),
                       inputs_.emplace_back(ofInts(indexType, level.indices), window)});
  }
  tensor = {inputs_.emplace_back(sample_.values, window),
            levels_,
            IntList(sample_.traversalOrder),
            sample_.blockMap,
            std::nullopt,
            Scalar::ofDouble(sample_.fill)};
}

Status SparseResult::setLevels(const SparseLevels& levels) {
  for (size_t i = 0; i < levels.sizes.size(); ++i)
    described_.levels.push_back({levels.formats[i] == LevelFormat::kCsr, levels.sizes[i]});
  described_.traversalOrder.assign(levels.traversalOrder.begin(), levels.traversalOrder.end());
  described_.blockMap.assign(levels.blockMap.begin(), levels.blockMap.end());
  arrays_.resize(2 * levels.sizes.size());
  return {};
}

void SparseResult::setFill(Scalar fill) { described_.fill = reference::numberOf(fill.pattern, fill.dtype); }

SparseSample SparseResult::sample() const {
  SparseSample sample = described_;
  sample.values = values_.sample();
  for (size_t i = 0; i < sample.levels.size(); ++i) {
    sample.levels[i].segments = integersOf(arrays_[2 * i]);
    sample.levels[i].indices = integersOf(arrays_[2 * i + 1]);
  }
  return sample;
}

int64_t countOf(const Ints& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

Sample of(DType dtype, const Numbers& numbers, std::optional<Ints> shape) {
  Sample sample{dtype, std::move(shape).value_or(Ints{static_cast<int64_t>(numbers.size())}), {}};
  for (const double number : numbers) sample.codes.push_back(reference::codeOf(number, dtype));
  return sample;
}

Sample ofInts(DType dtype, const Ints& integers) { return of(dtype, {integers.begin(), integers.end()}); }

}  // namespace tensorbits::testing
