#include "host.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/dims.h"

// Defined in imports.js. Offsets and sizes are doubles, which hold 53 bits.
extern "C" {
void hostRead(int input, double offset, size_t length, uint8_t* to);
void hostWrite(int output, double offset, size_t length, const uint8_t* from);
void hostTransfer(int output, double offset, int input, double fromOffset, size_t length);
int hostAllocate(int output, int dtype, int bitOrder, double rowBytes, double size, const double* shape, size_t rank);
uint8_t* hostInputAddress(int input);
uint8_t* hostOutAddress();
void hostReply(int name, const double* numbers, size_t count);
void hostShare(int output, const double* shape, size_t rank);
}

namespace tensorbits::bindings {
namespace {

bool mayHoldArrays = false;
std::span<HostInput> hostInputs;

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

void keepInputsIn(std::span<HostInput> inputs) { hostInputs = inputs; }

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

bool HostOutput::transfer(int64_t offset, Input& from, int64_t fromOffset, int64_t length) {
  // Some hosts have no view longer than 4 GiB.
  constexpr size_t kLongestPiece = size_t{1} << 30;
  const size_t input =
      (reinterpret_cast<uintptr_t>(&from) - reinterpret_cast<uintptr_t>(hostInputs.data())) / sizeof(HostInput);
  if (input >= hostInputs.size() || (resident_ != nullptr && from.residentBytes() != nullptr)) return false;
  for (const auto [done, piece] : Pieces(0, length, kLongestPiece))
    hostTransfer(number_, static_cast<double>(offset + done), static_cast<int>(input),
                 static_cast<double>(fromOffset + done), piece);
  return true;
}

}  // namespace tensorbits::bindings
