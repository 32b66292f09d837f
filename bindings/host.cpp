#include "host.h"

#include <algorithm>
#include <array>
#include <cstring>

// Defined in imports.js. Offsets and sizes are doubles, which hold 53 bits.
extern "C" {
void hostRead(int input, double offset, size_t length, uint8_t* to);
void hostWrite(int output, double offset, size_t length, const uint8_t* from);
int hostAllocate(int output, int dtype, int bitOrder, double rowBytes, double size, const double* shape, size_t rank);
uint8_t* hostInputAddress(int input);
uint8_t* hostOutAddress();
void hostReply(int name, const double* numbers, size_t count);
void hostShare(int output, const double* shape, size_t rank);
}

namespace tensorbits::bindings {
namespace {

bool mayHoldArrays = false;

const double* asDoubles(IntList numbers) {
  static std::array<double, 2 * kMaxRank> doubles;
  std::transform(numbers.begin(), numbers.end(), doubles.begin(),
                 [](int64_t number) { return static_cast<double>(number); });
  return doubles.data();
}

}  // namespace

void reply(Reply name, std::span<const double> numbers) {
  hostReply(static_cast<int>(name), numbers.data(), numbers.size());
}

void reply(Reply name, IntList numbers) { reply(name, std::span(asDoubles(numbers), numbers.size())); }

void replyShared(OutputName name, size_t level, IntList shape) {
  hostShare(outputNumber(name, level), asDoubles(shape), shape.size());
}

void askWhereArraysLie() { mayHoldArrays = true; }

HostInput::HostInput(int number, int64_t size)
    : number_(number), size_(size), resident_(mayHoldArrays ? hostInputAddress(number) : nullptr) {}

const uint8_t* HostInput::read(int64_t offset, size_t length, uint8_t* scratch) {
  if (resident_ != nullptr) return resident_ + offset;
  hostRead(number_, static_cast<double>(offset), length, scratch);
  return scratch;
}

Status HostOutput::allocate(const Layout& layout, int64_t size) {
  const auto allocation = static_cast<Allocation>(
      hostAllocate(number_, codeOf(layout.dtype), layout.bitOrder ? static_cast<int>(*layout.bitOrder) : -1,
                   static_cast<double>(layout.rowBytes.value_or(-1)), static_cast<double>(size),
                   asDoubles(layout.shape), layout.shape.size()));
  fresh_ = allocation == Allocation::kFresh;
  resident_ = mayHoldArrays && allocation == Allocation::kCallersOwn ? hostOutAddress() : nullptr;
  // The host has kept the real reason, and reports that.
  return allocation == Allocation::kRefused ? Status(ErrorCode::kArgument, "the result was refused") : Status();
}

uint8_t* HostOutput::window(int64_t offset, uint8_t* scratch) {
  return resident_ == nullptr ? scratch : resident_ + offset;
}

void HostOutput::write(int64_t offset, const uint8_t* bytes, size_t length) {
  if (resident_ == nullptr) {
    hostWrite(number_, static_cast<double>(offset), length, bytes);
  } else if (bytes != resident_ + offset) {
    std::memcpy(resident_ + offset, bytes, length);
  }
}

}  // namespace tensorbits::bindings
