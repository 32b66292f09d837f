#pragma once

#include "elements/element_reader.h"

// Rows for kernels that read whole vectors, and so a little past the last row.
namespace tensorbits {

class PaddedBuffer {
 public:
  Status allocate(int64_t size) { return buffer_.allocateZeroed(size + kPadding); }
  uint8_t* bytes() const { return buffer_.as(); }

  /// Returns what was read from `input`, with this as scratch space, in a place that may be read past.
  const uint8_t* pad(const uint8_t* read, size_t length, const Input& input) const;

 private:
  static constexpr int64_t kPadding = 32;

  Buffer buffer_;
};

/// Reads whole rows of a matrix of up to 8 bits an element: as they are stored, or with a byte for each element.
class RowReader {
 public:
  explicit RowReader(const Operand& matrix) : matrix_(matrix), reader_(matrix) {}

  /// Rows are left as they are stored if `mayStayPacked` and each starts on a byte.
  Status open(bool mayStayPacked);
  /// Up to `rowsAtOnce` rows. They last until the next read.
  const uint8_t* read(Pieces::Piece rows);

  bool isPacked = false;
  size_t stride = 0;
  size_t rowsAtOnce = 0;

 private:
  const Operand& matrix_;
  ElementReader reader_;
  PaddedBuffer buffer_;
  size_t rowSize_ = 0;
};

}  // namespace tensorbits
