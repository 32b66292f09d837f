#pragma once

#include <memory>

#include "elements/element_reader.h"
#include "elements/element_writer.h"

namespace tensorbits {

/// Writes rows that each consist of a row of every one of several tensors.
class Joiner {
 public:
  /// Makes room for `most` tensors.
  Status open(size_t most);
  /// Adds a tensor with `length` elements in each row.
  void add(const Operand& tensor, int64_t length);
  /// Adds `length` copies of a tensor's one element to each row.
  void addRepeated(const Operand& tensor, int64_t length);

  /// Writes as many rows as make up `total` elements, to a result of the tensors' dtype.
  void write(int64_t total, ElementWriter& writer);

 private:
  struct Strip {
    Operand tensor;
    ElementReader reader{tensor};
    int64_t length = 0;
    std::optional<uint64_t> repeated;
  };

  std::span<Strip> strips() { return {strips_.get(), count_}; }
  void interleave(int64_t firstRow, size_t rows, ElementWriter& writer);
  void copyRuns(int64_t firstRow, size_t rows, ElementWriter& writer);

  std::unique_ptr<Strip[]> strips_;  // NOLINT(modernize-avoid-c-arrays): a vector cannot fail to allocate.
  size_t count_ = 0;
  int64_t rowLength_ = 0;
  bool hasRepeats_ = false;
  Buffer scratch_;
};

}  // namespace tensorbits
