#include "sparse/entry_writer.h"

#include "core/bytes.h"
#include "sparse/entry_values.h"
#include "sparse/matrix_kernels.h"

namespace tensorbits {
namespace {

constexpr size_t kFewRows = 16;
/// A result has a pointer for each row unless its rows are more than these, and this many for each entry.
constexpr int64_t kOrdinaryRows = 1 << 20;
constexpr int64_t kRowsPerEntry = 8;

}  // namespace

Status EntryWriter::writeList(const EntryList& list, const Operand& values, int64_t blockElements,
                              Output& valueResult) {
  const std::span<const Entry> entries = list.entries();
  const size_t batchSize = entryBatchSize(values);
  Buffer buffer;
  auto* positions = buffer.reserve<int64_t>(batchSize);
  const auto listFrom = [&](size_t first) {
    return kernels::listDistinct(entries.subspan(first, std::min(batchSize, entries.size() - first)),
                                 first == 0 ? -1 : entries[first - 1].position, positions);
  };
  int64_t distinct = 0;
  for (size_t first = 0; first < entries.size(); first += batchSize) distinct += static_cast<int64_t>(listFrom(first));
  TB_TRY(open(distinct, batchSize));
  for (size_t first = 0; first < entries.size(); first += batchSize) take({positions, listFrom(first)});
  TB_TRY(finish());
  return writeEntryValues(entries, distinct, values, blockElements, valueResult);
}

Status EntryWriter::writeLevels(std::span<const Level> levels, int64_t limit, const Operand& values,
                                int64_t blockElements, Output& valueResult) {
  const int64_t count = values.count / blockElements;
  const size_t batchSize = entryBatchSize(values);
  if (count > 0 && !givesAscendingPositions(levels)) {
    EntryList list;
    TB_TRY(list.allocate(count));
    TB_TRY(walkLevels(levels, batchSize, list));
    TB_TRY(list.sort(limit));
    return writeList(list, values, blockElements, valueResult);
  }
  TB_TRY(open(count, batchSize));
  if (count > 0) TB_TRY(walkLevels(levels, batchSize, *this));
  TB_TRY(finish());
  return copyElements(values, values.layoutAs({&values.count, 1}), valueResult);
}

Status RowWriter::open(int64_t count, size_t batchSize) {
  TB_TRY(checkIndexable(columns_, count));
  const size_t window = kBatchesPerWindow * batchSize;
  TB_TRY(segments_.open(result_.part(Part::kSegments, level_), {indexTypeFor(count), {&segmentCount_, 1}}, window));
  return indices_.open(result_.part(Part::kIndices, level_), {indexTypeFor(columns_), {&count, 1}}, window);
}

void RowWriter::startRows(int64_t end, uint64_t entry) {
  const int64_t rows = end - std::exchange(rowsStarted_, end);
  if (rows > static_cast<int64_t>(kFewRows)) {
    segments_.append(entry, rows);
    return;
  }
  // Writing more than is kept spares a branch that thin rows would mispredict.
  uint8_t* const starts = segments_.reserve(kFewRows);
  for (size_t i = 0; i < kFewRows / 2; ++i) kernels::storeAt(starts, i, entry << 32 | entry);
  segments_.commit(static_cast<size_t>(rows));
}

void RowWriter::take(std::span<const int64_t> positions) {
  uint8_t* const indices = indices_.reserve(positions.size());
  int64_t rowEnd = rowsStarted_ * columns_;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] >= rowEnd) {
      startRows(positions[i] / columns_ + 1, written_ + i);
      rowEnd = rowsStarted_ * columns_;
    }
    kernels::storeAt(indices, i, static_cast<uint32_t>(positions[i] - rowEnd + columns_));
  }
  indices_.commit(positions.size());
  written_ += positions.size();
}

Status RowWriter::finish() {
  startRows(segmentCount_, written_);
  segments_.flush();
  indices_.flush();
  return {};
}

Status LevelWriter::open(int64_t count, size_t batchSize) {
  const size_t last = shape_.size() - 1;
  const LevelPlan rows = LevelPlan::unblocked(shape_, order_, last);
  const int64_t rowCount = productOf(rows.sizes.list().first(last));
  if (rows.sizes[last] <= kMaxIndexed && rowCount <= kOrdinaryRows + kRowsPerEntry * count) {
    TB_TRY(rows.describe(shape_, result_));
    return rows_.emplace(rowCount, rows.sizes[last], last, result_).open(count, batchSize);
  }
  TB_TRY(checkEntryCount(count));
  return positions_.allocate(count * static_cast<int64_t>(sizeof(int64_t)));
}

void LevelWriter::take(std::span<const int64_t> positions) {
  if (rows_) return rows_->take(positions);
  std::ranges::copy(positions, positions_.as<int64_t>() + count_);
  count_ += positions.size();
}

Status LevelWriter::finish() {
  if (rows_) return rows_->finish();
  const LevelPlan plan = LevelPlan::unblocked(shape_, order_, 0);
  TB_TRY(plan.describe(shape_, result_));
  Buffer indices;
  Buffer segments;
  TB_TRY(indices.allocate(static_cast<int64_t>(count_ + 1) * static_cast<int64_t>(sizeof(int64_t))));
  TB_TRY(segments.allocate(static_cast<int64_t>(count_ + 2) * static_cast<int64_t>(sizeof(uint32_t))));
  for (size_t level = shape_.size(); level-- > 0;) {
    const DType dtype = indexTypeFor(plan.sizes[level]);
    const auto entries = static_cast<int64_t>(count_);
    count_ = kernels::splitLevel({positions_.as<int64_t>(), count_}, plan.sizes[level], indices.as(),
                                 dtype.unpackedSize(), segments.as<uint32_t>());
    // The root is there even without entries.
    if (level == 0 && count_ == 0) segments.as<uint32_t>()[++count_] = 0;
    TB_TRY(writeVector(indices.as(), entries, dtype, result_.part(Part::kIndices, level)));
    TB_TRY(writeVector(segments.as(), static_cast<int64_t>(count_) + 1, indexTypeFor(entries),
                       result_.part(Part::kSegments, level)));
  }
  return {};
}

Status CoordinateWriter::open(int64_t count, size_t batchSize) {
  int64_t longest = 0;
  for (const int64_t size : shape_) longest = std::max(longest, size);
  const DType dtype = indexTypeFor(longest == UINT32_MAX ? kMaxIndexed : longest);
  coordinateBytes_ = dtype.unpackedSize();
  const std::array<int64_t, 2> shape{count, std::ssize(shape_)};
  return written_.open(result_, {dtype, shape}, batchSize * std::max(kBatchesPerWindow, shape_.size()));
}

Status CoordinateWriter::finish() {
  written_.flush();
  return {};
}

Status CoordinateWriter::writeRows(const CsrLevel& columns, const Operand& values, Output& valueResult) {
  const size_t batchSize = entryBatchSize(values);
  TB_TRY(open(values.count, batchSize));
  CsrReader reader(columns, IndexOrder::kAscending, batchSize);
  for (CsrReader::Batch batch{}; reader.next(columns.parents(), 1, 0, batch); written_.commit(2 * batch.count)) {
    kernels::pairCoordinates(batch.offsets, static_cast<uint32_t>(batch.firstParent), batch.indices, batch.count,
                             written_.reserve(2 * batch.count));
  }
  TB_TRY(reader.finish());
  written_.flush();
  return copyElements(values, values.layoutAs({&values.count, 1}), valueResult);
}

void CoordinateWriter::enterRow(int64_t position) {
  for (size_t axis = shape_.size(); axis-- > 0;) {
    const int64_t coordinate = position % shape_[axis];
    position /= shape_[axis];
    kernels::copyShort(row_.data() + axis * coordinateBytes_, kernels::bytesOf(&coordinate), coordinateBytes_);
  }
}

void CoordinateWriter::take(std::span<const int64_t> positions) {
  if (shape_.empty()) return;
  const size_t entryBytes = shape_.size() * coordinateBytes_;
  const int64_t columns = shape_.back();
  uint8_t* out = written_.reserve(positions.size() * shape_.size());
  for (const int64_t position : positions) {
    if (position - rowStart_ >= columns) {
      rowStart_ = position - position % columns;
      enterRow(position);
    }
    if (entryBytes == sizeof(uint64_t)) {
      std::memcpy(out, row_.data(), sizeof(uint64_t));
    } else {
      kernels::copyShort(out, row_.data(), entryBytes);
    }
    out += entryBytes;
    if (coordinateBytes_ == sizeof(int64_t)) {
      kernels::storeAt(out - sizeof(int64_t), 0, position - rowStart_);
    } else {
      kernels::storeAt(out - sizeof(uint32_t), 0, static_cast<uint32_t>(position - rowStart_));
    }
  }
  written_.commit(positions.size() * shape_.size());
}

}  // namespace tensorbits
