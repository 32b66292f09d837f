#include "tensorbits/memory.h"

#include <cstring>

#include "core/fail.h"
#include "tensorbits/forms.h"

namespace tensorbits {

TensorView::operator AnyTensor() const { return {.codes = *this}; }
SpanTensor::operator AnyTensor() const { return {.codes = view()}; }

Status AnyOutput::setGrouping(const Grouping& /*grouping*/, bool /*followsEntries*/) {
  return fail(ErrorCode::kArgument, "the result is quantized, and its scale would be lost; expected an AnyBuffer");
}

Status AnyOutput::setLevels(const SparseLevels& /*levels*/) {
  return fail(ErrorCode::kArgument, "the result is sparse, and its levels would be lost; expected an AnyBuffer");
}

TensorView TensorBuffer::view() {
  input_ = MemoryInput(bytes_.data(), bytes_.size());
  return {&input_, dtype_, shape(), bitOrder_, rowBytes_};
}

Status TensorBuffer::allocate(const Layout& layout, int64_t size) {
  if (borrowed_ && static_cast<uint64_t>(size) != bytes_.size()) {
    return fail(ErrorCode::kArgument, "the destination has {} bytes; expected {}", bytes_.size(), size);
  }
  if (!borrowed_) {
    bytes_ = {};
    const bool addressable = static_cast<uint64_t>(size) < SIZE_MAX;
    owned_.reset(addressable ? static_cast<uint8_t*>(std::calloc(static_cast<size_t>(size) + 1, 1)) : nullptr);
    if (owned_ == nullptr) return fail(ErrorCode::kLimit, "the result needs {} bytes, which cannot be had", size);
    bytes_ = {owned_.get(), static_cast<size_t>(size)};
  }
  dtype_ = layout.dtype;
  shape_.assign(layout.shape.begin(), layout.shape.end());
  bitOrder_ = layout.bitOrder;
  rowBytes_ = layout.rowBytes;
  return {};
}

void TensorBuffer::write(int64_t offset, const uint8_t* bytes, size_t length) {
  if (length > 0 && bytes != bytes_.data() + offset) std::memcpy(bytes_.data() + offset, bytes, length);
}

}  // namespace tensorbits
