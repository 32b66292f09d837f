#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "tensorbits/tensor.h"

namespace tensorbits {

/// An input over the caller's memory, which is read in place.
class MemoryInput final : public Input {
 public:
  MemoryInput() = default;
  MemoryInput(const void* bytes, size_t size) : bytes_(static_cast<const uint8_t*>(bytes)), size_(size) {}

  int64_t size() const override { return static_cast<int64_t>(size_); }
  const uint8_t* read(int64_t offset, size_t /*length*/, uint8_t* /*scratch*/) override { return bytes_ + offset; }

 private:
  const uint8_t* bytes_ = nullptr;
  size_t size_ = 0;
};

/// An output that keeps the result and its layout in memory.
class TensorBuffer final : public Output {
 public:
  /// Allocates the result.
  TensorBuffer() = default;
  /// Writes the result to `destination`, whose size must be exactly the result's.
  explicit TensorBuffer(std::span<uint8_t> destination) : bytes_(destination), borrowed_(true) {}

  std::span<const uint8_t> bytes() const { return bytes_; }
  IntList shape() const { return shape_; }
  DType dtype() const { return dtype_; }
  /// The result as an argument for another operation. It is valid until this buffer moves or is written again.
  TensorView view();

  Status allocate(const Layout& layout, int64_t size) override;
  uint8_t* window(int64_t offset, uint8_t* /*scratch*/) override { return bytes_.data() + offset; }
  void write(int64_t offset, const uint8_t* bytes, size_t length) override;
  bool startsZeroed() const override { return !borrowed_; }

 private:
  struct Free {
    void operator()(uint8_t* bytes) const { std::free(bytes); }
  };

  std::unique_ptr<uint8_t, Free> owned_;
  std::span<uint8_t> bytes_;
  bool borrowed_ = false;
  MemoryInput input_;
  DType dtype_;
  std::vector<int64_t> shape_;
  std::optional<BitOrder> bitOrder_;
  std::optional<int64_t> rowBytes_;
};

}  // namespace tensorbits
