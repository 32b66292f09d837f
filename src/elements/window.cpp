#include "elements/window.h"

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/decode_kernels.h"

namespace tensorbits {

[[gnu::noinline]] void warm(const void* bytes, size_t length) {
  constexpr size_t kLine = 64;
  const auto* line = static_cast<const volatile uint8_t*>(bytes);
  for (; length >= 4 * kLine; length -= 4 * kLine, line += 4 * kLine) {
    [[maybe_unused]] const volatile int used = line[0] | line[kLine] | line[2 * kLine] | line[3 * kLine];
  }
}

void ElementWindow::load(int64_t first, size_t count) {
  count = pieceOf(tensor_.count - first, std::max(count, readAhead_));
  first_ = first;
  end_ = first + static_cast<int64_t>(count);
  uint8_t* buffer = buffer_.reserve(count * size_);
  elements_ = buffer;
  if (as_ == tensor_.dtype) {
    const uint8_t* elements = reader_.read(first, count, buffer);
    if (reinterpret_cast<uintptr_t>(elements) % size_ == 0) {
      elements_ = elements;
      if (warms_ && elements != buffer) warm(elements, count * size_);
    } else {
      std::memcpy(buffer, elements, count * size_);
    }
  } else if (as_.isInteger()) {
    kernels::resizeIntegers(reader_.read(first, count), buffer, count, tensor_.dtype, size_);
  } else if (as_ == kFloat32) {
    kernels::decodeToFloat32(reader_.read(first, count), buffer, count, tensor_.dtype);
  } else {
    kernels::decodeToFloat64(reader_.read(first, count), buffer, count, tensor_.dtype, kernels::WideRounding::kNearest);
  }
}

const uint32_t* IndexWindow::fetch(int64_t first, size_t count, uint32_t wrap) {
  const DType dtype = indices_.dtype;
  auto* values = buffer_.reserve<uint32_t>(count);
  uint8_t* bytes = kernels::bytesOf(values);
  const size_t size = dtype.unpackedSize();
  const uint8_t* given = size == sizeof(uint32_t) ? reader_.read(first, count, bytes) : reader_.read(first, count);
  if (!limit_ && indices_.bytes->residentBytes() != nullptr) warm(given, count * size);
  if (size == sizeof(uint64_t)) {
    kernels::normalizeIndices(given, values, count, dtype.isFloat() ? kFloat64 : kInt64, wrap);
  } else if (size < sizeof(uint32_t)) {
    kernels::resizeIntegers(given, bytes, count, dtype, sizeof(uint32_t));
  } else if (reinterpret_cast<uintptr_t>(given) % alignof(uint32_t) != 0) {
    std::memcpy(bytes, given, count * sizeof(uint32_t));
  } else {
    return reinterpret_cast<const uint32_t*>(given);
  }
  return values;
}

void IndexWindow::load(int64_t first, size_t count) {
  count = pieceOf(indices_.count - first, std::max(count, capacity()));
  first_ = first;
  end_ = first + static_cast<int64_t>(count);
  firstBad_.reset();
  const bool wraps = negatives_ == Negatives::kCountFromEnd && indices_.dtype.kind != Kind::kUnsigned;
  const auto wrap = static_cast<uint32_t>(wraps ? limit_.value_or(0) : 0);
  values_ = fetch(first, count, wrap);
  if (!limit_) return;

  const int64_t limit = *limit_;
  const auto allBelow = [&](int64_t bound) {
    return bound > 0 && kernels::allWithin(kernels::bytesOf(values_), count, kUint32, 0, bound - 1);
  };
  if (allBelow(boundFor(limit))) return;
  if (hasSignBit()) {
    kernels::normalizeIndices(kernels::bytesOf(values_), buffer_.as<uint32_t>(), count, kInt32, wrap);
    values_ = buffer_.as<uint32_t>();
    if (allBelow(limit)) return;
  }
  firstBad_ =
      first + (std::find_if(values_, values_ + count, [&](uint32_t index) { return index >= limit; }) - values_);
}

}  // namespace tensorbits
