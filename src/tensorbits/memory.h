#pragma once

#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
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
  const uint8_t* residentBytes() const override { return bytes_; }

 private:
  const uint8_t* bytes_ = nullptr;
  size_t size_ = 0;
};

/// The dtype that a C++ arithmetic type is.
template <class T>
  requires std::is_arithmetic_v<T> && (sizeof(T) <= sizeof(double))
inline constexpr DType kDTypeOf = std::is_same_v<T, bool>       ? kBool
                                  : std::is_floating_point_v<T> ? (sizeof(T) == sizeof(float) ? kFloat32 : kFloat64)
                                  : std::is_signed_v<T>         ? intType(8 * sizeof(T))
                                                                : uintType(8 * sizeof(T));

/// An argument over the caller's span, vector or array. It owns its shape, so a temporary can go to any operation.
class SpanTensor {
 public:
  /// Without a shape it is a vector. `dtype` names what C++ has no type for, such as `kFloat16` or `intType(4)`.
  template <class Values, class T = std::remove_cvref_t<decltype(*std::data(std::declval<const Values&>()))>>
  explicit SpanTensor(const Values& values, std::optional<std::vector<int64_t>> shape = std::nullopt,
                      DType dtype = kDTypeOf<T>)
      : input_(std::data(values), std::size(values) * sizeof(T)), shape_(std::move(shape)), dtype_(dtype) {}
  template <class Values, class T = std::remove_cvref_t<decltype(*std::data(std::declval<const Values&>()))>>
  SpanTensor(const Values& values, std::initializer_list<int64_t> shape, DType dtype = kDTypeOf<T>)
      : SpanTensor(values, std::vector(shape), dtype) {}

  /// It is valid while this object and the values stay where they are.
  TensorView view() const { return {&input_, dtype_, shape_ ? std::optional<IntList>(*shape_) : std::nullopt}; }
  operator TensorView() const { return view(); }  // NOLINT(google-explicit-constructor)
  operator AnyTensor() const;                     // NOLINT(google-explicit-constructor)

 private:
  mutable MemoryInput input_;
  std::optional<std::vector<int64_t>> shape_;
  DType dtype_;
};

/// An output that keeps the result and its layout in memory.
class TensorBuffer final : public Output {
 public:
  /// Allocates the result.
  TensorBuffer() = default;
  /// Writes the result to `destination`, whose size must be exactly the result's.
  explicit TensorBuffer(std::span<uint8_t> destination) : bytes_(destination), borrowed_(true) {}

  std::span<const uint8_t> bytes() const { return bytes_; }
  /// The bytes as elements of `T`, for which a destination must be aligned.
  template <class T>
  std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }
  IntList shape() const { return shape_; }
  DType dtype() const { return dtype_; }
  /// The result as an argument for another operation. It is valid until this buffer moves or is written again.
  TensorView view();

  Status allocate(const Layout& layout, int64_t size) override;
  uint8_t* window(int64_t offset, uint8_t* /*scratch*/) override { return bytes_.data() + offset; }
  void write(int64_t offset, const uint8_t* bytes, size_t length) override;
  uint8_t* residentResult() override { return bytes_.data(); }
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
