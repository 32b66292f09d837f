#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tensorbits/dtype.h"
#include "tensorbits/status.h"

namespace tensorbits {

inline constexpr size_t kMaxRank = 32;
inline constexpr int64_t kMaxElements = int64_t{1} << 40;

/// A shape, a permutation or a list of axes. The caller owns the numbers.
using IntList = std::span<const int64_t>;

/// Bytes that an operation reads a window at a time. `MemoryInput` serves the usual case.
class Input {
 public:
  static constexpr size_t kDefaultWindowBytes = size_t{64} << 10;

  /// The number of bytes. It does not change during an operation.
  virtual int64_t size() const = 0;

  /// Returns the bytes from `offset`, which lie within `size()`: where they are, or copied to `scratch`.
  /// An input that fails gives zeros, and from then on a failure from `readStatus`.
  virtual const uint8_t* read(int64_t offset, size_t length, uint8_t* scratch) = 0;

  /// Whether every read so far succeeded. An operation ends with this failure, usually `kIo`, in place of its own
  /// status.
  virtual Status readStatus() const { return {}; }

  /// All the bytes, if they lie in memory, so that an operation need not stage them. Otherwise null.
  virtual const uint8_t* residentBytes() const { return nullptr; }

  /// About how many bytes an operation works on at once.
  virtual size_t windowBytes() const { return kDefaultWindowBytes; }

 protected:
  ~Input() = default;
};

struct AnyTensor;
struct Grouping;
struct SparseLevels;
enum class GgmlType : uint8_t;
class Output;

/// A row-major tensor that is given to an operation. Nothing is owned, and no alignment is needed.
struct TensorView {
  Input* bytes = nullptr;
  DType dtype = kUint8;
  /// Without a shape, the tensor is a vector of every whole value in the bytes.
  std::optional<IntList> shape = std::nullopt;
  /// Marks the tensor as packed. A dtype that is always packed defaults to `kLsb`.
  std::optional<BitOrder> bitOrder = std::nullopt;
  /// The distance between rows of the last axis, where rows are padded.
  std::optional<int64_t> rowBytes = std::nullopt;
  /// For a packed tensor: the bits before the first value, or before that of every row where there is `rowBytes`. With
  /// a shape, it makes the tensor a window on a longer stream, whose further bytes are ignored.
  std::optional<int64_t> bitOffset = std::nullopt;
  /// For a plain dtype of 16 bits or more. Results are always little-endian.
  std::optional<ByteOrder> byteOrder = std::nullopt;

  operator AnyTensor() const;  // NOLINT(google-explicit-constructor)
};

/// What a result holds. `shape` is valid only during the call that receives the layout.
struct Layout {
  DType dtype = kUint8;
  IntList shape = {};
  std::optional<BitOrder> bitOrder = std::nullopt;
  std::optional<int64_t> rowBytes = std::nullopt;
};

/// The arrays that a tensor consists of. `kCodes` is what `AnyTensor::codes` is, and each level has the last two.
enum class Part : uint8_t { kCodes, kScale, kZeroPoint, kOffset, kCodebook, kGroupIndex, kSegments, kIndices };
/// How many parts belong to no level.
inline constexpr size_t kTensorPartCount = 6;

/// Receives a result of any form, as forms.h describes them. `AnyBuffer` serves the usual case. After `start`, an
/// operation states what the form needs before it asks for the parts concerned. Lists last only for the call.
class AnyOutput {
 public:
  /// A new result begins, which is plain unless more is stated.
  virtual void start() {}
  /// The result is quantized. Unless this is overridden, that is `kArgument`, as the scale would be lost.
  virtual Status setGrouping(const Grouping& grouping, bool followsEntries);
  /// The result is GGML blocks for numbers of `shape`. Its codes are uint8, with the bytes of a row as their last axis.
  virtual void setGgmlType(GgmlType /*type*/, IntList /*shape*/) {}
  /// The result is sparse. Unless this is overridden, that is `kArgument`.
  virtual Status setLevels(const SparseLevels& levels);
  virtual void setFill(Scalar /*fill*/) {}

  /// Where a part goes. It is asked for at most once, and not at all if the result lacks it.
  virtual Output& part(Part part, size_t level = 0) = 0;
  /// Offers the bytes of the argument's own part, read in `shape`, in place of a copy. Returns whether they are taken.
  virtual bool share(Part /*part*/, IntList /*shape*/, size_t /*level*/ = 0) { return false; }

 protected:
  ~AnyOutput() = default;
};

/// Where an operation puts one array, or a result that is no more than that. `TensorBuffer` serves the usual case. It
/// must not overlap an input, and it may be partly written when the operation fails.
class Output : public AnyOutput {
 public:
  Output& part(Part /*part*/, size_t /*level*/ = 0) final { return *this; }

  /// Makes room for `size` bytes. Called once, before any write.
  virtual Status allocate(const Layout& layout, int64_t size) = 0;

  /// Returns where to build the bytes from `offset`: their final place, or `scratch`. `write` must follow.
  virtual uint8_t* window(int64_t /*offset*/, uint8_t* scratch) { return scratch; }

  /// Puts `length` bytes at `offset`. Writes may come in any order, and `bytes` may be what `window` gave.
  virtual void write(int64_t offset, const uint8_t* bytes, size_t length) = 0;

  /// Puts bytes of an input at `offset`, if this has a shorter way than through a window. Returns whether it did.
  virtual bool transfer(int64_t /*offset*/, Input& /*from*/, int64_t /*fromOffset*/, int64_t /*length*/) {
    return false;
  }

  /// All the allocated bytes, if they lie in memory; what is put there needs no `write`. Otherwise null.
  virtual uint8_t* residentResult() { return nullptr; }

  /// Whether bytes that are never written read as zero.
  virtual bool startsZeroed() const { return false; }

 protected:
  ~Output() = default;
};

}  // namespace tensorbits
