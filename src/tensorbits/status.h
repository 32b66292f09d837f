#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace tensorbits {

/// Why a call was refused. These are the codes of `TensorError` in JavaScript.
enum class ErrorCode : uint8_t { kOk, kArgument, kDType, kShape, kValue, kIndex, kFormat, kState, kLimit, kIo };

// Returning a status in a register makes every caller smaller. It changes the ABI, so native code, which may mix
// compilers, does without.
#ifdef __wasm__
#define TENSORBITS_IN_REGISTER [[clang::trivial_abi]]
#else
#define TENSORBITS_IN_REGISTER
#endif

/// The outcome of an operation. The library throws no exceptions.
class [[nodiscard]] TENSORBITS_IN_REGISTER Status {
 public:
  static constexpr size_t kMessageCapacity = 512;

  Status() = default;
  /// A failure. A message that does not fit `kMessageCapacity` is cut short.
  Status(ErrorCode code, const char* message);

  // Once these are inlined, a status that is known to be a success costs no call, and no code to destroy it.
  [[gnu::always_inline]] Status(Status&& other) noexcept : failure_(other.failure_) { other.failure_ = nullptr; }
  Status& operator=(Status&& other) noexcept {
    std::swap(failure_, other.failure_);
    return *this;
  }
  [[gnu::always_inline]] ~Status() {
    if (failure_ != nullptr) release(failure_);
  }

  [[gnu::always_inline]] bool ok() const { return failure_ == nullptr; }
  ErrorCode code() const { return ok() ? ErrorCode::kOk : failure_->code; }
  const char* message() const { return ok() ? "" : failure_->message.data(); }

 private:
  struct Failure {
    ErrorCode code;
    std::array<char, kMessageCapacity> message;
  };

  static void release(Failure* failure);

  Failure* failure_ = nullptr;
};

}  // namespace tensorbits
