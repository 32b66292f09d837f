#pragma once

#include "core/dims.h"
#include "core/fail.h"
#include "elements/bit_stream.h"
#include "tensorbits/tensor.h"

namespace tensorbits {

/// Checks that a dtype exists and may have the bit order, and gives an always packed one its default order.
Status resolveBitOrder(DType dtype, const char* name, std::optional<BitOrder>& order);

/// A tensor argument whose bytes are known to fit its dtype and shape.
class Operand {
 public:
  /// What to make of bytes after the last value of a vector.
  enum class Excess : uint8_t { kRefuse, kIgnore };

  /// Checks the view, which must outlive this. Messages call it `argumentName`.
  Status open(const TensorView& view, const char* argumentName, Excess excess = Excess::kRefuse);
  /// Opens a list of positions, which may be integers or float64.
  Status openIndices(const TensorView& view, const char* argumentName);
  /// Opens a tensor of 16-, 32- or 64-bit floats.
  Status openFloats(const TensorView& view, const char* argumentName);

  /// Takes `expected` as the count if there is no shape and the values past it are only the last byte's spare bits.
  void dropSpareValues(int64_t expected);

  /// Takes the elements from `unpacked`, which holds them without packing or padding. Results stay packed.
  void readUnpackedFrom(Input& unpacked);

  /// Whether the input's bytes are the unpacked elements and nothing else, so that they need no `ElementReader`.
  bool isPlain() const { return !isBitStream && !isBigEndian && rowBytes == 0 && bitOffset == 0; }
  IntList shape() const { return shape_.value_or(IntList(&count, 1)); }
  size_t rank() const { return shape().size(); }
  size_t elementSize() const { return dtype.unpackedSize(); }
  /// The bits that an element takes in `bytes`.
  unsigned storedBits() const { return isBitStream ? footprint.bits : 8 * elementSize(); }
  size_t windowBytes() const { return bytes->windowBytes(); }
  /// How many elements to work on at once when each takes `size` bytes. It is a multiple of 16.
  size_t window(size_t size) const { return std::max<size_t>(16, windowBytes() / size / 16 * 16); }
  /// A result with this tensor's elements in another shape.
  Layout layoutAs(IntList resultShape) const { return {dtype, resultShape, bitOrder}; }

  /// One element, for a message.
  Scalar valueAt(int64_t index) const;
  /// "name has value at position; expected ...", with the `{}` of `expected` filled in.
  template <class... Parts>
  Status refuseValue(ErrorCode code, int64_t index, const char* expected, const Parts&... parts) const {
    return refuseValue(index, valueAt(index), fail(code, expected, parts...));
  }
  /// The same for a caller that has the value. `expected` gives the code and the end of the message.
  Status refuseValue(int64_t index, Scalar value, const Status& expected) const;

  const char* name = "";
  Input* bytes = nullptr;
  DType dtype;
  std::optional<BitOrder> bitOrder;
  /// Whether the bytes must be unpacked. Whole bytes in `kLsb` order are plain elements already.
  bool isBitStream = false;
  kernels::Footprint footprint;
  bool isBigEndian = false;
  /// The bits before the first value of the tensor, or of each row where there are gaps.
  int64_t bitOffset = 0;
  int64_t count = 0;
  int64_t rowLength = 0;
  /// 0 unless there are gaps between the rows.
  int64_t rowBytes = 0;

 private:
  Status openBitOffset(int64_t offset);
  Status openByteOrder(ByteOrder order);
  Status countWholeValues();
  /// The bytes up to the end of `length` values.
  int64_t bytesFor(int64_t length) const { return divideRoundingUp(bitOffset + footprint.bitsOf(length), 8); }
  /// A window on a longer stream may have further bytes.
  Status checkRows(int64_t stride, bool isWindow);
  Status checkLength(Excess excess, bool isWindow) const;
  Status refuseShortWindow(int64_t least) const;

  std::optional<IntList> shape_;
};

}  // namespace tensorbits
