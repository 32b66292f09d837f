#include "sparse/counting_sort.h"

#include "core/copy_kernels.h"
#include "elements/element_writer.h"

namespace tensorbits {

bool CountingSort::isWorthTrying() const {
  // Below 2^31, a negative int32 is out of bounds as it stands.
  return values_.count > 0 && rows_ <= 2 * values_.count &&
         std::max(std::max(rows_, columns_), values_.count) <= INT32_MAX;
}

Status CountingSort::startPass() {
  if (++pass_ == 1) return tallies_.allocateZeroed((rows_ + 1) * static_cast<int64_t>(sizeof(kernels::RowTally)));
  kernels::startRows(tallies());
  return records_.allocate(values_.count * static_cast<int64_t>(recordBytes()));
}

bool CountingSort::take(const kernels::MatrixEntries& entries) {
  if (pass_ == 1)
    return kernels::tallyRows(entries, static_cast<uint32_t>(rows_), static_cast<uint32_t>(columns_), tallies().data());
  const uint8_t* const values = valueWindow_.at(placed_, entries.count);
  placed_ += static_cast<int64_t>(entries.count);
  return kernels::placeRecords(entries, values, values_.elementSize(), tallies(), records_.as(),
                               static_cast<uint32_t>(values_.count));
}

Status CountingSort::writeField(const uint8_t* first, size_t stride, const Layout& layout, Output& result) const {
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  const size_t size = writer.elementSize();
  for (const auto [done, count] : Pieces(0, layout.shape[0], values_.window(size))) {
    uint8_t* const out = writer.buffer(count);
    kernels::copyStrided(first + static_cast<size_t>(done) * stride, stride, out, size, count, size);
    writer.write(out, count);
  }
  return {};
}

Status CountingSort::write(AnyOutput& result) const {
  const int64_t segmentCount = rows_ + 1;
  const IntList shape(&values_.count, 1);
  TB_TRY(writeField(tallies_.as(), sizeof(kernels::RowTally), {kInt32, {&segmentCount, 1}},
                    result.part(Part::kSegments, 1)));
  TB_TRY(writeField(records_.as(), recordBytes(), {kInt32, shape}, result.part(Part::kIndices, 1)));
  return writeField(records_.as() + sizeof(uint32_t), recordBytes(), values_.layoutAs(shape),
                    result.part(Part::kCodes));
}

}  // namespace tensorbits
