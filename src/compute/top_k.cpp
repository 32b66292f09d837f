#include "compute/selections.h"
#include "core/bytes.h"
#include "core/read_status.h"
#include "elements/decode_kernels.h"
#include "forms/entry_walk.h"
#include "forms/number_reader.h"
#include "tensorbits/compute.h"

namespace tensorbits {
namespace {

/// A tensor as `[outer, length, inner]`, of whose middle axis `k` are wanted.
struct Slices {
  int64_t outer;
  int64_t length;
  int64_t inner;
  int64_t k;
  bool wantsLargest;
};

/// Results are written once there are about this many.
constexpr int64_t kResultsAtOnce = 1024;

bool isPlainForm(const AnyOperand& tensor) { return !tensor.isQuantized() && !tensor.isGgml() && !tensor.isSparse(); }

Status selectDense(const AnyOperand& tensor, const Slices& slices, Selections& selections) {
  const auto [outer, length, inner, k, wantsLargest] = slices;
  const bool isPlain = isPlainForm(tensor);
  const DType dtype = isPlain ? tensor.codes.dtype : numberTypeOf(tensor);
  // Then only a slice that a window cuts needs a selection.
  const bool isArgMax = k == 1 && inner == 1 && wantsLargest && kernels::fitsFloat32(dtype);
  const int64_t held = isArgMax ? 1 : std::clamp<int64_t>(kResultsAtOnce / (k * inner), 1, outer) * inner;
  TB_TRY(selections.allocate(held, k, wantsLargest));
  NumberReader numbers(tensor);
  TB_TRY(numbers.open());
  ElementReader reader(tensor.codes);
  Buffer buffer;
  Buffer doubles;
  // The next element is at `index` of the slice `column` after `firstSlice`.
  size_t firstSlice = 0;
  size_t column = 0;
  int32_t index = 0;
  for (const auto [first, count] : Pieces(0, outer * length * inner, tensor.codes.window(sizeof(float)))) {
    uint8_t* const scratch = buffer.reserve(count * sizeof(float));
    const uint8_t* elements = dtype == kFloat32 ? numbers.read(first, count, dtype, scratch)
                              : isPlain         ? reader.read(first, count)
                                        : numbers.read(first, count, dtype, doubles.reserve(count * sizeof(double)));
    if (dtype != kFloat32) kernels::decodeToFloat32(elements, scratch, count, dtype);
    const uint8_t* floats = dtype == kFloat32 ? elements : scratch;
    for (size_t at = 0; at < count;) {
      const size_t rest = count - at;
      const size_t wholeSlices = isArgMax && index == 0 ? rest - rest % static_cast<size_t>(length) : 0;
      const size_t run = wholeSlices > 0
                             ? wholeSlices
                             : pieceOf(inner == 1 ? length - index : inner - static_cast<int64_t>(column), rest);
      const kernels::Offered offered{elements + at * dtype.unpackedSize(), floats + at * sizeof(float), dtype, run};
      at += run;
      if (wholeSlices > 0) {
        selections.writeLargest(offered, static_cast<size_t>(length));
      } else if (inner == 1) {
        selections[firstSlice].offerAlong(offered, index, nullptr);
        index += static_cast<int32_t>(run);
      } else {
        kernels::Selection::offerAcross(&selections[firstSlice + column], offered, index);
        column = (column + run) % static_cast<size_t>(inner);
        index += column == 0 ? 1 : 0;
      }
      if (index < length) continue;
      index = 0;
      firstSlice += static_cast<size_t>(inner);
      if (static_cast<int64_t>(firstSlice) == held)
        selections.write(std::exchange(firstSlice, 0), static_cast<size_t>(inner));
    }
  }
  selections.write(firstSlice, static_cast<size_t>(inner));
  return {};
}

/// Offers the entries, and then each slice's first absent elements. A slice of `n` entries has `k` of those among its
/// first `n + k` elements, so one walk counts the entries and a second marks which of that many are present.
class SparseSelector final : public EntryWalk {
 public:
  SparseSelector(AnyOperand& tensor, const Slices& slices, Selections& selections)
      : EntryWalk(tensor), slices_(slices), selections_(selections) {}

  Status run() {
    const int64_t count = slices_.outer * slices_.inner;
    TB_TRY(selections_.allocate(count, slices_.k, slices_.wantsLargest));
    TB_TRY(starts_.allocateZeroed((count + 1) * int64_t{sizeof(int64_t)}));
    TB_TRY(start());
    TB_TRY(walk());
    auto* const starts = starts_.as<int64_t>();
    for (size_t slice = 0; slice < static_cast<size_t>(count); ++slice)
      starts[slice + 1] = starts[slice] + std::min(starts[slice + 1] + slices_.k, slices_.length);
    TB_TRY(present_.allocateZeroed(starts[count] / 8 + 1));
    isMarking_ = true;
    TB_TRY(start());
    TB_TRY(walk());
    for (size_t slice = 0; slice < static_cast<size_t>(count); ++slice) {
      for (int64_t bit = starts[slice]; bit < starts[slice + 1]; ++bit) {
        const bool isPresent = (present_.as()[bit / 8] >> bit % 8 & 1) != 0;
        if (!isPresent && !selections_[slice].offer(absent(), static_cast<int32_t>(bit - starts[slice]))) break;
      }
    }
    selections_.write(static_cast<size_t>(count), static_cast<size_t>(slices_.inner));
    return {};
  }

 private:
  void takeEntries(std::span<const int64_t> positions, const uint8_t* doubles) override {
    auto* const starts = starts_.as<int64_t>();
    for (size_t i = 0; i < positions.size(); ++i) {
      const int64_t line = positions[i] / slices_.inner;
      const int64_t index = line % slices_.length;
      const auto slice = static_cast<size_t>(line / slices_.length * slices_.inner + positions[i] % slices_.inner);
      if (!isMarking_) {
        ++starts[slice + 1];
        selections_[slice].offer(kernels::loadAt<double>(doubles, i), static_cast<int32_t>(index));
      } else if (const int64_t bit = starts[slice] + index; bit < starts[slice + 1]) {
        present_.as()[bit / 8] |= static_cast<uint8_t>(1 << bit % 8);
      }
    }
  }

  const Slices& slices_;
  Selections& selections_;
  /// Where each slice's bits start in `present_`. The first walk leaves its count of entries one place later.
  Buffer starts_;
  Buffer present_;
  bool isMarking_ = false;
};

Status select(const AnyTensor& given, int64_t k, const TopKOptions& options, Output& values, Output& indices) {
  AnyOperand tensor;
  TB_TRY(tensor.open(given, "tensor"));
  const IntList shape = tensor.shape();
  size_t axis = 0;
  TB_TRY(resolveAxis(options.axis, shape.size(), "axis", axis));
  TB_TRY(checkSelection(k, shape[axis]));
  if (k > shape[axis])
    return fail(ErrorCode::kShape, "k is {}; expected at most {}, the size of axis {} of {}", k, shape[axis], axis,
                shape);
  Dims resultShape(shape);
  resultShape[axis] = k;
  Selections selections;
  TB_TRY(selections.openResults(
      isPlainForm(tensor) ? tensor.codes.layoutAs(resultShape) : Layout{kFloat32, resultShape}, values, indices));
  if (productOf(resultShape) == 0) return tensor.isSparse() ? tensor.sparse.checkLevels() : Status();
  const Slices slices{productOf(shape.first(axis)), shape[axis], productOf(shape.subspan(axis + 1)), k,
                      options.largest};
  return tensor.isSparse() ? SparseSelector(tensor, slices, selections).run() : selectDense(tensor, slices, selections);
}

}  // namespace

Status topK(const AnyTensor& tensor, int64_t k, const TopKOptions& options, Output& values, Output& indices) {
  return afterReading(select(tensor, k, options, values, indices), tensor);
}

}  // namespace tensorbits
