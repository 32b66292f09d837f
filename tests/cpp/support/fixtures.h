#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tensorbits/tensorbits.h"

namespace tensorbits::testing {

using Bytes = std::vector<uint8_t>;
using Ints = std::vector<int64_t>;
using Codes = std::vector<uint64_t>;
using Numbers = std::vector<double>;

/// A tensor as the tests think of it: the bit pattern of each element, and how it is to be stored.
struct Sample {
  DType dtype;
  Ints shape;
  Codes codes;
  std::optional<BitOrder> bitOrder = std::nullopt;
  std::optional<int64_t> rowBytes = std::nullopt;
  std::optional<int64_t> bitOffset = std::nullopt;
  std::optional<ByteOrder> byteOrder = std::nullopt;
};

/// The smallest window that operations are tested with. It puts window edges all through a small tensor.
inline constexpr size_t kTinyWindow = 32;

/// How the fixtures that are made from now on hand over their bytes.
enum class Access : uint8_t {
  kCopied,         ///< Through scratch windows, into junk, as with JavaScript's arrays and `out`.
  kInPlace,        ///< Where they lie, into junk, as in an arena.
  kInPlaceZeroed,  ///< Where they lie, into zeros, as with a `TensorBuffer`.
};
inline Access currentAccess = Access::kCopied;

/// An input that ends the program on a read out of bounds.
class Stored final : public Input {
 public:
  Stored(const Sample& sample, size_t window = kTinyWindow);  // NOLINT(google-explicit-constructor)
  Stored(Bytes bytes, Sample description, size_t window = kTinyWindow);

  TensorView view() {
    return {this,
            description_.dtype,
            IntList(description_.shape),
            description_.bitOrder,
            description_.rowBytes,
            description_.bitOffset,
            description_.byteOrder};
  }
  operator TensorView() { return view(); }   // NOLINT(google-explicit-constructor)
  operator AnyTensor() { return {view()}; }  // NOLINT(google-explicit-constructor)

  int64_t size() const override { return static_cast<int64_t>(bytes_.size()); }
  const uint8_t* read(int64_t offset, size_t length, uint8_t* scratch) override;
  const uint8_t* residentBytes() const override {
    return access_ == Access::kCopied || isBroken_ ? nullptr : bytes_.data();
  }
  size_t windowBytes() const override { return window_; }
  Status readStatus() const override { return hasFailed_ ? Status(ErrorCode::kIo, "the disk failed") : Status(); }

  /// Makes every read fail, as a broken file's would.
  Stored& broken() {
    isBroken_ = true;
    return *this;
  }

 private:
  Access access_ = currentAccess;
  bool isBroken_ = false;
  bool hasFailed_ = false;
  Bytes bytes_;
  Sample description_;
  size_t window_;
};

/// An output that ends the program on a write out of bounds.
class Result final : public Output {
 public:
  Status allocate(const Layout& layout, int64_t size) override;
  uint8_t* window(int64_t offset, uint8_t* scratch) override;
  void write(int64_t offset, const uint8_t* from, size_t length) override;
  /// Takes two runs in three, so that both ways are mixed in one result.
  bool transfer(int64_t offset, Input& from, int64_t fromOffset, int64_t length) override;
  uint8_t* residentResult() override { return access == Access::kCopied ? nullptr : bytes.data(); }
  bool startsZeroed() const override { return access == Access::kInPlaceZeroed; }

  Sample sample() const;
  Numbers numbers() const;
  /// Empty if this holds exactly `expected`, spare bits and padding included. Any NaN equals any NaN if `anyNaN`.
  std::string differenceFrom(const Sample& expected, bool anyNaN = false) const;

  Access access = currentAccess;
  bool allocated = false;
  Sample description;
  Bytes bytes;
};

/// A sparse tensor that owns its arrays.
struct SparseSample {
  struct Level {
    bool isCsr;
    int64_t size;
    Ints segments = {};
    Ints indices = {};

    friend bool operator==(const Level&, const Level&) = default;
  };

  Sample values;
  std::vector<Level> levels;
  Ints traversalOrder;
  Ints blockMap = {};
  double fill = 0;
};

/// Keeps the inputs that a `SparseTensor` refers to.
class StoredSparse {
 public:
  explicit StoredSparse(SparseSample sample, DType indexType = kInt32, size_t window = kTinyWindow);

  SparseTensor tensor;

 private:
  SparseSample sample_;
  std::deque<Stored> inputs_;
  std::vector<SparseLevel> levels_;
};

class SparseResult final : public AnyOutput {
 public:
  Status setLevels(const SparseLevels& levels) override;
  void setFill(Scalar fill) override;
  Output& part(Part part, size_t level) override {
    return part == Part::kCodes ? values_ : arrays_[2 * level + (part == Part::kIndices ? 1 : 0)];
  }

  SparseSample sample() const;

 private:
  SparseSample described_;
  Result values_;
  std::vector<Result> arrays_;
};

int64_t countOf(const Ints& shape);

/// A tensor of these numbers, which `dtype` must hold or round to. Without a shape it is a vector.
Sample of(DType dtype, const Numbers& numbers, std::optional<Ints> shape = std::nullopt);
Sample ofInts(DType dtype, const Ints& integers);

}  // namespace tensorbits::testing
