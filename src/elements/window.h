#pragma once

#include "elements/element_reader.h"

// Caches that serve many short reads from one long one.
namespace tensorbits {

/// Brings bytes into the cache in one burst. WebAssembly has no prefetch, and a busy loop that takes a few of them at a
/// time would wait for memory line by line.
void warm(const void* bytes, size_t length);

/// Holds a range of a tensor's elements: as they are unpacked, or converted to float32, float64 or a wider integer.
class ElementWindow {
 public:
  /// A read that misses fetches `readAhead` elements, if it asked for fewer.
  ElementWindow(const Operand& tensor, DType as, size_t readAhead)
      : tensor_(tensor), reader_(tensor), as_(as), size_(as.unpackedSize()), readAhead_(readAhead) {}

  /// Makes room for a range that may be far longer than a window.
  Status reserve(int64_t count) { return buffer_.allocate(count * static_cast<int64_t>(size_)); }

  /// Has what is read in place warmed, as a copy would be.
  void keepWarm() { warms_ = true; }

  /// The elements, aligned for their type. They last until the next call.
  const uint8_t* at(int64_t first, size_t count) {
    if (first < first_ || first + static_cast<int64_t>(count) > end_) load(first, count);
    return elements_ + static_cast<size_t>(first - first_) * size_;
  }

 private:
  void load(int64_t first, size_t count);

  const Operand& tensor_;
  ElementReader reader_;
  Buffer buffer_;
  DType as_;
  size_t size_;
  size_t readAhead_;
  bool warms_ = false;
  const uint8_t* elements_ = nullptr;
  int64_t first_ = 0;
  int64_t end_ = 0;
};

/// The longest axis that indices may point into, and the most entries of a sparse level.
inline constexpr int64_t kMaxIndexed = 0xfffffffe;

/// Holds a range of indices as uint32. Those that are not from 0 to `limit - 1` come out as `limit` or more.
class IndexWindow {
 public:
  enum class Negatives : uint8_t { kRefuse, kCountFromEnd };

  IndexWindow(const Operand& indices, int64_t limit, Negatives negatives = Negatives::kRefuse)
      : indices_(indices), reader_(indices), limit_(limit), negatives_(negatives) {}
  /// For a caller that checks the indices itself, against `boundFor`. What is read in place is warmed.
  explicit IndexWindow(const Operand& indices) : indices_(indices), reader_(indices) {}

  /// What an index must be below, as an unchecked uint32, to be from 0 to `limit - 1`.
  int64_t boundFor(int64_t limit) const { return hasSignBit() ? std::min(limit, int64_t{1} << 31) : limit; }
  size_t capacity() const { return indices_.window(sizeof(uint32_t)); }

  const uint32_t* at(int64_t first, size_t count) {
    if (first < first_ || first + static_cast<int64_t>(count) > end_) load(first, count);
    return values_ + static_cast<size_t>(first - first_);
  }
  uint32_t operator[](int64_t position) { return *at(position, 1); }
  /// All that is held from `first` on, which is at least one index.
  std::span<const uint32_t> from(int64_t first) {
    const uint32_t* values = at(first, 1);
    return {values, static_cast<size_t>(end_ - first)};
  }

  /// The position of the first index out of range in what was last fetched, which may be past what was asked for.
  std::optional<int64_t> firstBad() const { return firstBad_; }

 private:
  bool hasSignBit() const { return indices_.dtype.isSigned() && indices_.dtype.bits <= 32; }
  void load(int64_t first, size_t count);
  const uint32_t* fetch(int64_t first, size_t count, uint32_t wrap);

  const Operand& indices_;
  ElementReader reader_;
  Buffer buffer_;
  std::optional<int64_t> limit_;
  Negatives negatives_ = Negatives::kRefuse;
  const uint32_t* values_ = nullptr;
  int64_t first_ = 0;
  int64_t end_ = 0;
  std::optional<int64_t> firstBad_;
};

}  // namespace tensorbits
