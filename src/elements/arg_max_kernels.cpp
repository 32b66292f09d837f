#include "elements/arg_max_kernels.h"

#include <algorithm>
#include <cmath>

#include "core/simd.h"

// A sum is the cheapest way to notice a NaN. Opposite infinities raise a false alarm, which the scalar loop settles.
// Where a length is not whole steps, the last step overlaps the one before it.
namespace tensorbits::kernels {
namespace {

constexpr size_t kChunkBytes = 8 * kVectorBytes;

template <class Float>
HWY_INLINE size_t scalarArgMax(const uint8_t* in, size_t count) {
  size_t best = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto value = loadAt<Float>(in, i);
    if (std::isnan(value)) return i;
    // Keeping the largest value itself would take a branch.
    best += (i - best) & -size_t{value > loadAt<Float>(in, best)};
  }
  return best;
}

/// The first chunk that has the largest value. It adds all the values to `sum`.
template <class Float>
HWY_INLINE const uint8_t* bestChunk(const uint8_t* in, size_t bytes, Vec<Float>& sum) {
  const uint8_t* const last = in + bytes - kChunkBytes;
  const uint8_t* best = in;
  auto record = splat(loadAt<Float>(in));
  for (const uint8_t* next = in; next < in + bytes; next += kChunkBytes) {
    const uint8_t* at = std::min(next, last);
    std::array<Vec<Float>, 8> x;
    unrolled<8>([&](size_t i) { x[i] = load<Float>(at + i * kVectorBytes); });
    sum += ((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7]));
    const auto largest =
        hn::Max(hn::Max(hn::Max(x[0], x[1]), hn::Max(x[2], x[3])), hn::Max(hn::Max(x[4], x[5]), hn::Max(x[6], x[7])));
    if (HWY_LIKELY(signBits(lanesOf<int8_t>(largest > record)) == 0)) continue;
    record = hn::MaxOfLanes(kTag<Float>, largest);
    best = at;
  }
  return best;
}

/// The byte offset of the first largest value in a vector or more, without a branch on the values. It adds them to
/// `sum`.
template <class Float>
HWY_INLINE size_t offsetOfLargest(const uint8_t* in, size_t bytes, Vec<Float>& sum) {
  const size_t last = bytes - kVectorBytes;
  auto largest = load<Float>(in + last);
  sum += largest;
  for (size_t at = 0; at < last; at += kVectorBytes) {
    largest = hn::Max(largest, load<Float>(in + at));
    sum += load<Float>(in + at);
  }
  largest = hn::MaxOfLanes(kTag<Float>, largest);
  size_t first = bytes;
  for (size_t next = 0; next < bytes; next += kVectorBytes) {
    const size_t at = std::min(next, last);
    const uint32_t equal = signBits(lanesOf<int8_t>(load<Float>(in + at) == largest));
    // With no equal lane, the count is 32.
    const auto lane = static_cast<size_t>(std::countr_zero(equal));
    first = std::min(first, at + lane + (lane & 32) * kChunkBytes);
  }
  return first;
}

/// A shorter row of floats is quicker to search in one lane than in a vector of its own.
constexpr size_t kShortestVectorRow = 12;

/// Searches four rows at a time, a lane for each, up to the first four that have a NaN. Returns the rows done.
HWY_NOINLINE size_t argMaxByLanes(const uint8_t* in, size_t rows, size_t length, uint32_t* indices, double* maxima) {
  size_t row = 0;
  for (; row + 4 <= rows; row += 4, in += 4 * length * sizeof(float)) {
    Floats largest = splat(-INFINITY);
    auto index = splat<uint32_t>(0);
    auto nans = splat<uint32_t>(0);
    for (size_t column = 0; column < length; ++column) {
      const auto at = [&](size_t lane) { return loadAt<float>(in, lane * length + column); };
      const Floats values = hn::Dup128VecFromValues(kTag<float>, at(0), at(1), at(2), at(3));
      index = hn::Max(index, lanesOf<uint32_t>(values > largest) & splat(static_cast<uint32_t>(column)));
      largest = atLeast(largest, values);
      nans |= lanesOf<uint32_t>(hn::IsNaN(values));
    }
    if (anyBitSet(nans)) break;
    store(indices + row, index);
    const auto [first, second] = widenToDoubles(largest);
    store(maxima + row, first);
    store(maxima + row + 2, second);
  }
  return row;
}

}  // namespace

template <class Float>
size_t argMaxOfRows(const uint8_t* in, size_t rows, size_t length, uint32_t* indices, double* maxima) {
  const size_t bytes = length * sizeof(Float);
  size_t row = sizeof(Float) == 4 && length < kShortestVectorRow ? argMaxByLanes(in, rows, length, indices, maxima) : 0;
  for (in += row * bytes; row < rows; ++row, in += bytes) {
    size_t index = 0;
    auto sum = splat<Float>(0);
    if (bytes >= kVectorBytes) {
      const uint8_t* chunk = bytes > kChunkBytes ? bestChunk<Float>(in, bytes, sum) : in;
      const size_t offset = offsetOfLargest<Float>(chunk, std::min(bytes, kChunkBytes), sum);
      index = (static_cast<size_t>(chunk - in) + offset) / sizeof(Float);
    }
    if (bytes < kVectorBytes || signBits(lanesOf<int8_t>(hn::IsNaN(sum))) != 0) index = scalarArgMax<Float>(in, length);
    indices[row] = static_cast<uint32_t>(index);
    maxima[row] = loadAt<Float>(in, index);
    if (std::isnan(maxima[row])) break;
  }
  return row;
}

template size_t argMaxOfRows<float>(const uint8_t*, size_t, size_t, uint32_t*, double*);
template size_t argMaxOfRows<double>(const uint8_t*, size_t, size_t, uint32_t*, double*);

}  // namespace tensorbits::kernels
