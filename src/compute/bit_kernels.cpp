#include "compute/bit_kernels.h"

#include <algorithm>

#include "compute/float_kernels.h"
#include "core/simd.h"

namespace tensorbits::kernels {

void placeBits(const uint8_t* elements, size_t count, uint64_t first, BitPlaces places, uint64_t* words) {
  for (size_t i = 0; i < count; ++i) {
    const uint64_t place = placeOf(first + i, places);
    words[place / 64] |= uint64_t{elements[i] != 0} << place % 64;
  }
}

void countDifferingBits(const BitRows& given, const uint64_t* query, float* counts) {
  const BitRows rows = given;
  const size_t last = rows.words - 1;
  // A tile's rows share each word of the query. Past the end, the last row stands in.
  for (size_t first = 0; first < rows.rows; first += kTileSide) {
    std::array<const uint8_t*, kTileSide> tile;
    unrolled<kTileSide>([&](size_t i) { tile[i] = rows.bytes + std::min(first + i, rows.rows - 1) * rows.stride; });
    std::array<int64_t, kTileSide> sums{};
    const auto add = [&](size_t word, auto... mask) __attribute__((always_inline)) {
      unrolled<kTileSide>(
          [&](size_t i) { sums[i] += std::popcount(((loadAt<uint64_t>(tile[i], word) ^ query[word]) & ... & mask)); });
    };
    for (size_t word = 0; word < last; ++word) add(word);
    add(last, rows.lastMask);
    unrolled<kTileSide>([&](size_t i) { counts[first + i] = static_cast<float>(sums[i]); });
  }
}

size_t countSet(const uint8_t* mask, size_t count) {
  return count - static_cast<size_t>(std::count(mask, mask + count, 0));
}

std::pair<size_t, size_t> findCluster(const uint8_t* mask, size_t count) {
  // Scoring this many rows for nothing costs about as much as starting anew.
  constexpr size_t kLongestGap = 16;
  size_t begin = 0;
  while (begin < count && mask[begin] == 0) ++begin;
  size_t end = begin;
  for (size_t next = begin; next < count && next <= end + kLongestGap; ++next) end = mask[next] != 0 ? next + 1 : end;
  return {begin, end};
}

}  // namespace tensorbits::kernels
