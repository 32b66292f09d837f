#include "compute/selection_kernels.h"

#include <cmath>

#include "core/simd.h"
#include "elements/arg_max_kernels.h"
#include "elements/decode_kernels.h"

namespace tensorbits::kernels {
namespace {

constexpr uint64_t kTopBit = uint64_t{1} << 63;

uint64_t rankOf(double number) {
  if (std::isnan(number)) return 0;
  // Adding 0 makes -0 equal to it.
  const auto bits = std::bit_cast<uint64_t>(number + 0.0);
  return (bits & kTopBit) != 0 ? ~bits : bits | kTopBit;
}

/// For a dtype that float32 does not hold.
uint64_t rankOfWide(uint64_t element, DType dtype, float sign) {
  if (dtype == kFloat64) return rankOf(std::bit_cast<double>(element) * sign);
  const uint64_t ascending = (element << (64 - 8 * dtype.unpackedSize())) ^ (dtype.isSigned() ? kTopBit : 0);
  return sign > 0 ? ascending : ~ascending;
}

bool isWorse(const Candidate& first, const Candidate& second) {
  return first.rank < second.rank || (first.rank == second.rank && first.index > second.index);
}

}  // namespace

HWY_INLINE bool Selection::mayBeat(const Offered& offered, size_t at) const {
  return !(loadAt<float>(offered.floats, at) * sign_ <= bar_);
}

HWY_NOINLINE void Selection::sink(const Candidate& candidate, size_t size) {
  size_t at = 0;
  for (size_t child = 1; child < size; at = std::exchange(child, 2 * child + 1)) {
    if (child + 1 < size && isWorse(heap_[child + 1], heap_[child])) ++child;
    if (!isWorse(heap_[child], candidate)) break;
    heap_[at] = heap_[child];
  }
  heap_[at] = candidate;
}

HWY_NOINLINE bool Selection::insert(const Candidate& candidate) {
  if (size_ == capacity_) {
    if (!isWorse(heap_[0], candidate)) return false;
    sink(candidate, size_);
    return true;
  }
  size_t at = size_++;
  for (; at > 0 && isWorse(candidate, heap_[(at - 1) / 2]); at = (at - 1) / 2) heap_[at] = heap_[(at - 1) / 2];
  heap_[at] = candidate;
  return true;
}

HWY_NOINLINE void Selection::offerElement(const Offered& offered, size_t at, int32_t index) {
  const auto number = loadAt<float>(offered.floats, at);
  const uint64_t element = withElementSize(offered.dtype.unpackedSize(), [&]<size_t kSize>() -> uint64_t {
    return loadAt<Unsigned<kSize>>(offered.elements, at);
  });
  const bool isWide = !fitsFloat32(offered.dtype);
  const uint64_t rank = isWide ? rankOfWide(element, offered.dtype, sign_) : rankOf(number * sign_);
  if (!insert({rank, element, index, number}) || size_ < capacity_) return;
  bar_ = heap_[0].number * sign_;
  // A better element may round to the same float32.
  if (isWide) bar_ = std::isinf(bar_) ? NAN : bar_ - (std::abs(bar_) * 0x1p-22F + 0x1p-126F);
}

void Selection::offerAlong(const Offered& offered, int32_t firstIndex, const uint8_t* mask) {
  constexpr size_t kAtOnce = 16;
  const Floats sign = splat(sign_);
  const uint8_t* const floats = offered.floats;
  const size_t count = offered.count;
  for (size_t at = 0; at < count;) {
    for (const Floats bar = splat(bar_); at + kAtOnce <= count; at += kAtOnce) {
      const auto fallShort = [&](size_t i) { return load<float>(floats + (at + 4 * i) * sizeof(float)) * sign <= bar; };
      if (!hn::AllTrue(kTag<float>, hn::And(hn::And(fallShort(0), fallShort(1)), hn::And(fallShort(2), fallShort(3)))))
        break;
    }
    for (const size_t end = std::min(at + kAtOnce, count); at < end; ++at) {
      if (mayBeat(offered, at) && (mask == nullptr || mask[at] != 0))
        offerElement(offered, at, firstIndex + static_cast<int32_t>(at));
    }
  }
}

void Selection::offerAcross(Selection* selections, const Offered& offered, int32_t index) {
  for (size_t at = 0; at < offered.count; ++at) {
    if (selections[at].mayBeat(offered, at)) selections[at].offerElement(offered, at, index);
  }
}

bool Selection::offer(double number, int32_t index) {
  const auto rounded = static_cast<float>(number);
  return insert({rankOf(number * sign_), std::bit_cast<uint32_t>(rounded), index, rounded});
}

void Selection::sort() {
  for (; size_ > 1; --size_) sink(std::exchange(heap_[size_ - 1], heap_[0]), size_ - 1);
  size_ = 0;
  bar_ = NAN;
}

void findLargest(const Offered& offered, size_t length, double* scratch, uint32_t* indices, uint8_t* values) {
  const size_t rows = offered.count / length;
  const auto floatsOf = [&](size_t row) { return offered.floats + row * length * sizeof(float); };
  for (size_t row = 0; row < rows; ++row) {
    row += argMaxOfRows<float>(floatsOf(row), rows - row, length, indices + row, scratch);
    if (row == rows) break;
    // The row has a NaN, which a selection ranks.
    Candidate best{};
    Selection(&best, 1, true).offerAlong({floatsOf(row), floatsOf(row), kFloat32, length}, 0, nullptr);
    indices[row] = static_cast<uint32_t>(best.index);
  }
  withElementSize(offered.dtype.unpackedSize(), [=, elements = offered.elements]<size_t kSize>() {
    for (size_t row = 0; row < rows; ++row)
      storeAt(values, row, loadAt<Unsigned<kSize>>(elements, row * length + indices[row]));
  });
}

void gatherFields(const void* first, size_t stride, size_t count, size_t size, uint8_t* out) {
  const auto* fields = static_cast<const uint8_t*>(first);
  for (size_t i = 0; i < count; ++i) copyShort(out + i * size, fields + i * stride * sizeof(Candidate), size);
}

}  // namespace tensorbits::kernels
