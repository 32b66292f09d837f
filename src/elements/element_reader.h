#pragma once

#include "core/buffer.h"
#include "elements/operand.h"

namespace tensorbits {

/// Reads any range of a tensor as unpacked, little-endian elements, however they are stored.
class ElementReader {
 public:
  /// Elements as they are stored, from `firstBit` bits (below 8) into `bytes`.
  struct StoredRun {
    const uint8_t* bytes;
    unsigned firstBit;
  };

  explicit ElementReader(const Operand& tensor) : tensor_(tensor) {}

  const Operand& tensor() const { return tensor_; }

  /// Returns the elements where they are, or in `scratch`, which has room for them.
  const uint8_t* read(int64_t first, size_t count, uint8_t* scratch);
  /// The same for about a window of elements, with scratch space that lasts until the next read.
  const uint8_t* read(int64_t first, size_t count) {
    return read(first, count, scratch_.reserve(count * tensor_.elementSize()));
  }
  /// Puts the elements in `destination`.
  void copy(int64_t first, size_t count, uint8_t* destination);

  /// Fetches about a window of elements at once, so that reads among them need not ask the input. It does nothing where
  /// padding makes them far longer than that. What such reads return lasts until the next `hold` at most.
  void hold(int64_t first, int64_t count);

  /// About a window of elements with no padding among them, and not in a camera's order. A run that starts on a byte
  /// may be put in `scratch`, if that is given. Any other lasts until the next read.
  StoredRun readStored(int64_t first, size_t count, uint8_t* scratch);

 private:
  BitOrder order() const { return tensor_.bitOrder.value_or(BitOrder::kLsb); }
  /// Where an element starts in the input, in bits.
  int64_t positionOf(int64_t index) const;
  /// The bytes with `bits` bits from `position`: where they are, in `scratch`, or without that in `stored_`.
  StoredRun fetch(int64_t position, size_t bits, uint8_t* scratch = nullptr);
  const uint8_t* fetchBytes(int64_t offset, size_t length, uint8_t* scratch);
  void unpackRun(int64_t first, size_t count, uint8_t* destination);
  /// These three leave the bytes of a plain element in their stored order.
  const uint8_t* readRun(int64_t first, size_t count, uint8_t* scratch);
  void copyPaddedRows(int64_t first, size_t count, uint8_t* destination);
  void copyWholeRows(int64_t position, size_t rows, uint8_t* destination);

  const Operand& tensor_;
  Buffer stored_;
  Buffer scratch_;
  Buffer holding_;
  const uint8_t* held_ = nullptr;
  int64_t heldBegin_ = 0;
  int64_t heldEnd_ = 0;
};

}  // namespace tensorbits
