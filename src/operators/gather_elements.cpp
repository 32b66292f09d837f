#include <utility>

#include "core/copy_kernels.h"
#include "core/read_status.h"
#include "elements/element_writer.h"
#include "elements/window.h"
#include "forms/result_parameters.h"
#include "operators/column_strip.h"
#include "operators/gather_kernels.h"
#include "shape/slab_reader.h"
#include "shape/take_entries.h"
#include "tensorbits/operators.h"

namespace tensorbits {
namespace {

/// Rows of the last axis this long are picked from one at a time, with the indices as they are.
constexpr int64_t kLongRow = 256;
/// A strip of columns is about this large, unless its rows would be too short to be worth their reads.
constexpr int64_t kStripWindows = 16;
constexpr int64_t kNarrowestStripsPerWindow = 64;

Status checkShapes(const Operand& data, const Operand& indices, size_t axis) {
  bool fits = indices.rank() == data.rank();
  for (size_t i = 0; fits && i < data.rank(); ++i) fits = i == axis || indices.shape()[i] <= data.shape()[i];
  if (fits) return checkIndexable(data, {data.shape(), axis});
  return fail(ErrorCode::kShape,
              "indices has the shape {}; expected the rank of data, {}, and no larger size except on axis {}",
              indices.shape(), data.shape(), axis);
}

/// Goes through the indices in batches: several entries of one axis, with all that lies inside them. An index picks the
/// element at `origin + base + index * stride`, where the bases are the same in every batch, however short the rows.
class Picker {
 public:
  Picker(const Operand& data, const Operand& indices, size_t axis, ElementWriter& writer)
      : indices_(indices),
        along_{data.shape(), axis},
        writer_(writer),
        size_(data.elementSize()),
        steps_(stridesOf(data.shape())),
        stride_(std::exchange(steps_[axis], 0)),
        slab_(stride_ * along_.length()),
        window_(indices, along_.length(), IndexWindow::Negatives::kCountFromEnd),
        slabs_(data),
        mostData_(static_cast<int64_t>(data.window(size_))),
        picksRows_(axis + 1 == data.rank() && indices.rowLength >= kLongRow) {}

  Status run() {
    TB_TRY(slabs_.open(slab_, productOf(indices_.shape().subspan(along_.axis))));
    const bool gathers = slabs_.holdsSlabs() && slab_ <= kMaxIndexed;
    chooseBatch(gathers ? 0 : indices_.rank() - 1);
    if (gathers) listBases();
    Odometer outer;  // `first` is the start of the data to hold, and `second` the origin within that.
    for (size_t i = 0; i < batchAxis_; ++i)
      outer.addAxis(indices_.shape()[i], i < along_.axis ? steps_[i] : 0, i < along_.axis ? 0 : steps_[i]);
    const int64_t step = steps_[batchAxis_];
    int64_t done = 0;
    do {
      for (const auto [first, entries] : Pieces(0, indices_.shape()[batchAxis_], batchEntries_)) {
        const size_t count = entries * entryIndices_;
        const uint32_t* picks = window_.at(done, count);
        if (const auto bad = window_.firstBad()) return refuseIndex(indices_, *bad, along_);
        done += static_cast<int64_t>(count);
        if (!gathers) {
          pickOneByOne(outer.first + outer.second + first * step, picks, count);
        } else if (batchAxis_ < along_.axis) {
          gather(slabs_.at(outer.first + first * step, static_cast<int64_t>(entries) * step), picks, count);
        } else {
          gather(slabs_.at(outer.first, slab_) + static_cast<size_t>(outer.second + first * step) * size_, picks,
                 count);
        }
      }
    } while (outer.next());
    return {};
  }

 private:
  /// Takes the first axis from `outermost` on of which a window holds an entry, with its data.
  void chooseBatch(size_t outermost) {
    const auto mostIndices = static_cast<int64_t>(window_.capacity());
    const IntList shape = indices_.shape();
    for (size_t axis = outermost; batchEntries_ == 0; ++axis) {
      const int64_t inside = productOf(shape.subspan(axis + 1));
      const int64_t most = std::min(shape[axis], axis < along_.axis ? mostData_ / steps_[axis] : mostIndices);
      batchAxis_ = axis;
      batchEntries_ = static_cast<size_t>(std::min(most, mostIndices / inside));
      entryIndices_ = static_cast<size_t>(inside);
    }
  }

  /// Lists the base of each index in a batch, or only of each row where rows are picked from.
  void listBases() {
    bases_ = basesBuffer_.reserve<uint32_t>(batchEntries_ * entryIndices_);
    bases_[0] = 0;
    size_t count = 1;
    for (size_t axis = indices_.rank() - (picksRows_ ? 1 : 0); axis-- > batchAxis_;) {
      const size_t inner = count;
      count *= axis == batchAxis_ ? batchEntries_ : static_cast<size_t>(indices_.shape()[axis]);
      for (size_t i = inner; i < count; ++i) bases_[i] = bases_[i - inner] + static_cast<uint32_t>(steps_[axis]);
    }
  }

  void gather(const uint8_t* origin, const uint32_t* picks, size_t count) {
    uint8_t* out = writer_.buffer(count);
    if (picksRows_) {
      const size_t length = pieceOf(indices_.rowLength, count);
      for (size_t row = 0, at = 0; at < count; ++row, at += length)
        kernels::gatherItems(origin + bases_[row] * size_, picks + at, out + at * size_, length, size_);
    } else {
      auto* positions = positionsBuffer_.reserve<uint32_t>(count);
      kernels::placeIndices(picks, bases_, static_cast<uint32_t>(stride_), positions, count);
      kernels::gatherItems(origin, positions, out, count, size_);
    }
    writer_.write(out, count);
  }

  /// The indices lie in one row.
  void pickOneByOne(int64_t origin, const uint32_t* picks, size_t count) {
    for (size_t i = 0; i < count; ++i, origin += steps_.back())
      writer_.copy(slabs_.elements(), origin + picks[i] * stride_, 1);
  }

  const Operand& indices_;
  Along along_;
  ElementWriter& writer_;
  size_t size_;
  /// How far the data moves with each coordinate of an index: not at all with that on the axis.
  Dims steps_;
  int64_t stride_;
  int64_t slab_;
  IndexWindow window_;
  SlabReader slabs_;
  int64_t mostData_;
  bool picksRows_;
  size_t batchAxis_ = 0;
  size_t batchEntries_ = 0;
  size_t entryIndices_ = 0;
  Buffer basesBuffer_;
  Buffer positionsBuffer_;
  uint32_t* bases_ = nullptr;
};

/// How many columns after `axis` to gather at a time, so that picks stay within the cache. 0 stands for all.
int64_t stripWidthFor(const Operand& data, const Operand& indices, size_t axis) {
  const IntList inner = data.shape().subspan(axis + 1);
  const auto window = static_cast<int64_t>(data.window(data.elementSize()));
  const int64_t length = data.shape()[axis];
  const int64_t width = std::max(kStripWindows * window / length, divideRoundingUp(window, kNarrowestStripsPerWindow));
  const bool isDense = indices.shape()[axis] >= length / 4 && sameShape(indices.shape().subspan(axis + 1), inner) &&
                       sameShape(indices.shape().first(axis), data.shape().first(axis));
  return isDense && data.isPlain() && indices.isPlain() && productOf(inner) >= 4 * width ? width : 0;
}

/// Returns whether that worked. If not, gathering in order finds the first bad index.
bool gatherInStrips(const Operand& data, const Operand& indices, size_t axis, int64_t width, Output& result) {
  const int64_t slabs = productOf(data.shape().first(axis));
  const int64_t columns = productOf(data.shape().subspan(axis + 1));
  for (const auto [first, count] : Pieces(0, columns, static_cast<size_t>(width))) {
    const Columns strip{columns, first, static_cast<int64_t>(count)};
    const std::array dataShape{slabs, data.shape()[axis], strip.count};
    const std::array indexShape{slabs, indices.shape()[axis], strip.count};
    StripInput dataStrip(data, strip);
    StripInput indexStrip(indices, strip);
    StripOutput resultStrip(result, data.elementSize(), strip);
    Operand source;
    Operand picks;
    ElementWriter writer;
    if (!source.open({&dataStrip, data.dtype, dataShape}, data.name).ok() ||
        !picks.open({&indexStrip, indices.dtype, indexShape}, indices.name).ok() ||
        !writer.open(resultStrip, source.layoutAs(indexShape)).ok() || !Picker(source, picks, 1, writer).run().ok()) {
      return false;
    }
  }
  return true;
}

Status gatherFromTensor(const AnyTensor& data, const TensorView& indices, int64_t axis, AnyOutput& result) {
  AnyOperand source;
  Operand picks;
  TB_TRY(source.openPerTensor(data, "data"));
  TB_TRY(picks.openIndices(indices, "indices"));
  const Operand& codes = source.codes;
  size_t along = 0;
  TB_TRY(resolveAxis(axis, codes.rank(), "axis", along));
  TB_TRY(checkShapes(codes, picks, along));
  result.start();
  TB_TRY(ResultParameters(source, Sharing::kUnpadded, result).open(picks.shape(), source.blocks));
  ElementWriter writer;
  Output& output = result.part(Part::kCodes);
  TB_TRY(writer.open(output, codes.layoutAs(picks.shape())));
  if (picks.count == 0) return {};
  if (codes.count == 0) return refuseIndex(picks, 0, {codes.shape(), along});
  const int64_t width = stripWidthFor(codes, picks, along);
  if (width > 0 && gatherInStrips(codes, picks, along, width, output)) return {};
  return Picker(codes, picks, along, writer).run();
}

}  // namespace

Status gatherElements(const AnyTensor& data, const TensorView& indices, int64_t axis, AnyOutput& result) {
  return afterReading(gatherFromTensor(data, indices, axis, result), data, indices);
}

}  // namespace tensorbits
