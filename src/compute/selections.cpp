#include "compute/selections.h"

#include <new>

#include "core/bytes.h"

namespace tensorbits {

using kernels::Candidate;
using kernels::Selection;

Status checkSelection(int64_t k, int64_t axisSize) {
  if (k < 0) return fail(ErrorCode::kArgument, "k is {}; expected 0 or more", k);
  if (axisSize <= INT32_MAX) return {};
  return fail(ErrorCode::kLimit, "there are {} to choose from; the limit is {}, as indices are int32", axisSize,
              INT32_MAX);
}

Status Selections::openResults(const Layout& layout, Output& values, Output& indices) {
  int64_t count = 0;
  TB_TRY(countElements(layout.shape, "the result", count));
  TB_TRY(values_.open(values, layout));
  givesFloats_ = layout.dtype == kFloat32;
  return indices_.open(indices, {kInt32, layout.shape});
}

Status Selections::allocate(int64_t count, int64_t k, bool wantsLargest) {
  TB_TRY(selections_.allocate(count * int64_t{sizeof(Selection)}));
  TB_TRY(candidates_.allocate(count * k * int64_t{sizeof(Candidate)}));
  k_ = static_cast<size_t>(k);
  for (size_t slice = 0; slice < static_cast<size_t>(count); ++slice)
    new (&(*this)[slice]) Selection(candidates_.as<Candidate>() + slice * k_, k_, wantsLargest);
  return {};
}

void Selections::write(size_t count, size_t inner) {
  constexpr size_t kAtOnce = 4096;
  const auto append = [this](const Candidate* run, size_t length, size_t stride) {
    for (const auto [first, piece] : Pieces(0, static_cast<int64_t>(length), kAtOnce)) {
      const Candidate& start = run[static_cast<size_t>(first) * stride];
      const auto appendField = [&, piece = piece](const void* field, ElementWriter& writer) {
        uint8_t* out = writer.buffer(piece);
        kernels::gatherFields(field, stride, piece, writer.elementSize(), out);
        writer.write(out, piece);
      };
      appendField(givesFloats_ ? static_cast<const void*>(&start.number) : &start.element, values_);
      appendField(&start.index, indices_);
    }
  };
  for (size_t slice = 0; slice < count; ++slice) (*this)[slice].sort();
  const auto* candidates = candidates_.as<Candidate>();
  if (inner == 1) return append(candidates, count * k_, 1);
  for (size_t slice = 0; slice < count; slice += inner) {
    for (size_t place = 0; place < k_; ++place) append(candidates + slice * k_ + place, inner, k_);
  }
}

void Selections::writeLargest(const kernels::Offered& slices, size_t length) {
  const size_t count = slices.count / length;
  auto* const scratch = largest_.reserve<double>(2 * count);
  auto* const indices = reinterpret_cast<uint32_t*>(scratch + count);
  uint8_t* const values = values_.buffer(count);
  kernels::findLargest(slices, length, scratch, indices, values);
  values_.write(values, count);
  indices_.write(kernels::bytesOf(indices), count);
}

}  // namespace tensorbits
