#pragma once

#include "elements/window.h"
#include "sparse/level_rules.h"
#include "sparse/matrix_kernels.h"

namespace tensorbits {

/// Sorts the entries of a matrix into rows in two passes, if each row's come from left to right, as they do by columns.
/// It gives up on any others, unsound ones too, and leaves them to an `EntryList`.
class CountingSort {
 public:
  /// There is an entry for each of `values`.
  CountingSort(int64_t rows, int64_t columns, const Operand& values)
      : rows_(rows),
        columns_(columns),
        values_(values),
        valueWindow_(values, values.dtype, values.window(values.elementSize())) {}

  /// Whether the coordinates fit, and a tally for each row takes no more memory than sorting would.
  bool isWorthTrying() const;

  /// Starts the first pass over all entries, and then the second.
  Status startPass();
  /// Takes about a window of entries. Returns false if it gives up.
  bool take(const kernels::MatrixEntries& entries);

  /// Writes the segments and indices of level 1, and the values.
  Status write(AnyOutput& result) const;

 private:
  size_t recordBytes() const { return sizeof(uint32_t) + values_.elementSize(); }
  std::span<kernels::RowTally> tallies() const {
    return {tallies_.as<kernels::RowTally>() + 1, static_cast<size_t>(rows_)};
  }
  Status writeField(const uint8_t* first, size_t stride, const Layout& layout, Output& result) const;

  int64_t rows_;
  int64_t columns_;
  const Operand& values_;
  ElementWindow valueWindow_;
  /// One before the first row's stays 0, so that they end as the segments.
  Buffer tallies_;
  Buffer records_;
  int pass_ = 0;
  int64_t placed_ = 0;
};

}  // namespace tensorbits
