#pragma once

#include "core/buffer.h"
#include "elements/element_reader.h"

namespace tensorbits {

/// Writes a result from first to last, in pieces of any length. The output has all of it once the last element is
/// given.
class ElementWriter {
 public:
  /// Allocates the result. The layout has been checked, and has its `bitOrder` if it is packed.
  Status open(Output& output, const Layout& layout);

  /// Where the next `count` elements, about a window of them, are best built. `write` must be the next call.
  uint8_t* buffer(size_t count);
  /// Appends unpacked elements. Packing keeps the low bits of each.
  void write(const uint8_t* elements, size_t count);
  /// Appends a range of a tensor of the result's dtype, in any layout. The result has no `rowBytes`.
  void copy(ElementReader& source, int64_t first, int64_t count);
  /// Appends `count` copies of the element in the low bytes of `pattern`. The result has no `rowBytes`.
  void fill(uint64_t pattern, int64_t count);
  /// Steps over `count` elements if they are zero already.
  bool skipZeros(int64_t count);

  size_t elementSize() const { return dtype_.unpackedSize(); }
  /// Whether packing has lost nothing of any element that `write` was given.
  bool allFitted() const { return allFitted_; }

 private:
  /// These three return how many of the elements they took.
  size_t packWholeRows(const uint8_t* elements, size_t count);
  size_t packWithinRow(const uint8_t* elements, size_t count);
  size_t packPixels(const uint8_t* pixels, size_t count);
  /// Whether packed values can be appended bit by bit, without unpacking them.
  bool takesStreams() const { return !isPlain_ && dtype_.bits > 0 && !isCameraOrder(order_); }
  /// Has the output copy whole bytes straight from the input, if it will. Returns how many elements that took.
  int64_t transfer(const Operand& tensor, int64_t first, int64_t count);
  void copyStream(ElementReader& source, int64_t first, int64_t count);
  const uint8_t* streamOfCopies(uint64_t pattern);
  void appendStream(ElementReader::StoredRun run, size_t count);
  /// Accounts for `count` values that were packed at `out`, which `room` gave.
  void commit(const uint8_t* out, size_t count);
  /// Moves along the row, and pads it at its end.
  void advance(int64_t count);
  unsigned partialBits() const { return static_cast<unsigned>(footprint_.bitsOf(column_) & 7); }

  /// Where the next bytes go. `stage` counts them as written too.
  uint8_t* room(size_t length);
  uint8_t* stage(size_t length);
  void flush();
  void flushIfComplete();

  Output* output_ = nullptr;
  DType dtype_;
  BitOrder order_ = BitOrder::kLsb;
  kernels::Footprint footprint_;
  bool isPlain_ = true;
  bool allFitted_ = true;
  int64_t size_ = 0;
  int64_t offset_ = 0;
  Buffer elements_;

  // Without padding, the whole of a packed tensor is one row, and `rowBytes_` is 0.
  int64_t rowLength_ = 0;
  int64_t rowBytes_ = 0;
  int64_t column_ = 0;
  /// The byte that the values so far end in. It is staged once it is full.
  uint8_t partial_ = 0;
  /// The same for the group of pixels that they end in.
  std::array<uint16_t, kLongestPixelGroup> group_;
  Buffer staging_;
  size_t stagingCapacity_ = 0;
  uint8_t* staged_ = nullptr;
  size_t stagedLength_ = 0;
  Buffer copies_;
  std::optional<uint64_t> copied_;
};

/// Collects elements that come a few at a time, and writes them a window at a time.
class Appender {
 public:
  Status open(Output& output, const Layout& layout, size_t capacity);

  size_t capacity() const { return capacity_; }
  /// Room for up to `capacity()` elements; `commit` says how many were used.
  uint8_t* reserve(size_t count);
  void commit(size_t count) { count_ += count; }
  /// Appends `count` copies of the low bytes of `pattern`.
  void append(uint64_t pattern, int64_t count = 1);
  void flush();

 private:
  ElementWriter writer_;
  Buffer buffer_;
  size_t capacity_ = 0;
  size_t count_ = 0;
};

/// Writes the unpacked elements of `tensor` to a result with as many, of the same unpacked size.
Status copyElements(const Operand& tensor, const Layout& layout, Output& result);

}  // namespace tensorbits
