#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tensorbits {

/// Without padding, as a sort takes the time of the bytes that it moves.
struct [[gnu::packed, gnu::aligned(4)]] Entry {
  int64_t position;
  uint32_t source;  ///< Its place among the entries as they were given.
};

namespace kernels {

inline constexpr int kWidestDigit = 12;

/// Makes entries whose sources count from `first`. Without `positions`, each is at 0.
void makeEntries(const int64_t* positions, uint32_t first, std::span<Entry> entries);

/// How many entries lie at the start before one is out of order or, if `strictly`, repeats a position.
size_t countAscending(std::span<const Entry> entries, bool strictly);

/// One pass of a radix sort, on a digit of up to `kWidestDigit` bits.
void sortByDigit(std::span<const Entry> entries, int shift, int bits, Entry* sorted);

/// Lists the positions of sorted entries that differ from the one before, which for the first is `previous`. Returns
/// how many do.
size_t listDistinct(std::span<const Entry> entries, int64_t previous, int64_t* positions);

/// Splits ascending positions into the indices and the segments of a csr level of `size`, and leaves the positions of
/// its parents in their place. Returns how many those are. `indices` has 8 bytes of room at each index.
size_t splitLevel(std::span<int64_t> positions, int64_t size, uint8_t* indices, size_t indexBytes, uint32_t* segments);

}  // namespace kernels
}  // namespace tensorbits
