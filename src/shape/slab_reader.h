#pragma once

#include "elements/element_reader.h"

namespace tensorbits {

/// Serves picks from slabs: the parts of a tensor that share their coordinates before some axis.
class SlabReader {
 public:
  explicit SlabReader(const Operand& tensor) : tensor_(tensor), reader_(tensor) {}

  /// Decides whether to hold slabs of `elements`, each of which is picked from `picks` times.
  Status open(int64_t elements, int64_t picks);

  /// Whether `at` serves slabs. If not, they are too large for so few picks or for any memory: use `elements`.
  bool holdsSlabs() const { return holdsSlabs_; }
  /// The unpacked elements of a slab, or of about a window of slabs. They last until another range is asked for.
  const uint8_t* at(int64_t first, int64_t count);
  ElementReader& elements() { return reader_; }

 private:
  const Operand& tensor_;
  ElementReader reader_;
  Buffer buffer_;
  const uint8_t* resident_ = nullptr;
  bool holdsSlabs_ = false;
  int64_t first_ = 0;
  int64_t count_ = 0;
};

}  // namespace tensorbits
