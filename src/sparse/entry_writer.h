#pragma once

#include "elements/element_writer.h"
#include "sparse/entry_list.h"
#include "sparse/level_walk.h"

namespace tensorbits {

/// Writes entries in the order of their positions. What is written for a position is left to the subclasses.
class EntryWriter : public PositionSink {
 public:
  /// Writes a sorted list, whose entries have `blockElements` of `values` each. Those at one position are added.
  Status writeList(const EntryList& list, const Operand& values, int64_t blockElements, Output& valueResult);
  /// The same for the nodes of the last of some checked levels, whose positions are below `limit`. It sorts them only
  /// if they are not in order.
  Status writeLevels(std::span<const Level> levels, int64_t limit, const Operand& values, int64_t blockElements,
                     Output& valueResult);

 protected:
  ~EntryWriter() = default;

  /// Prepares for `count` positions, up to `batchSize` at a time.
  virtual Status open(int64_t count, size_t batchSize) = 0;
  virtual Status finish() = 0;
};

/// Writes the segments and indices of a csr level of `columns` under `rows` positions.
class RowWriter final : public EntryWriter {
 public:
  RowWriter(int64_t rows, int64_t columns, size_t level, AnyOutput& result)
      : segmentCount_(rows + 1), columns_(columns), level_(level), result_(result) {}

  Status open(int64_t count, size_t batchSize) override;
  void take(std::span<const int64_t> positions) override;
  Status finish() override;

 private:
  /// Starts all rows before `end` that have not been started, at `entry`.
  void startRows(int64_t end, uint64_t entry);

  int64_t segmentCount_;
  int64_t columns_;
  size_t level_;
  AnyOutput& result_;
  Appender segments_;
  Appender indices_;
  int64_t rowsStarted_ = 0;
  uint64_t written_ = 0;
};

/// Chooses the levels of a tensor of rank 1 or more, and writes them. Only the last is csr, unless pointers for all
/// rows would dwarf the entries or the rows are too long for 32 bits: then all are.
class LevelWriter final : public EntryWriter {
 public:
  /// Positions count through the axes in `order`, by default row-major.
  LevelWriter(IntList shape, std::optional<IntList> order, AnyOutput& result)
      : shape_(shape), order_(order), result_(result) {}

 private:
  Status open(int64_t count, size_t batchSize) override;
  void take(std::span<const int64_t> positions) override;
  Status finish() override;

  IntList shape_;
  std::optional<IntList> order_;
  AnyOutput& result_;
  std::optional<RowWriter> rows_;
  Buffer positions_;
  size_t count_ = 0;
};

/// Writes `[count, rank]` coordinates.
class CoordinateWriter final : public EntryWriter {
 public:
  CoordinateWriter(IntList shape, Output& result) : shape_(shape), result_(result) {}

  /// `writeLevels` for a CSR matrix whose indices ascend and whose coordinates fit 32 bits.
  Status writeRows(const CsrLevel& columns, const Operand& values, Output& valueResult);

 private:
  Status open(int64_t count, size_t batchSize) override;
  void take(std::span<const int64_t> positions) override;
  Status finish() override;
  void enterRow(int64_t position);

  IntList shape_;
  Output& result_;
  Appender written_;
  size_t coordinateBytes_ = 0;
  /// The coordinates of an entry in the current row, as they are written.
  std::array<uint8_t, kMaxRank * sizeof(int64_t)> row_{};
  int64_t rowStart_ = 0;
};

}  // namespace tensorbits
