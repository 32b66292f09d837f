#include "frame.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

namespace tensorbits::bindings {
namespace {

// No tensor takes fewer entries.
constexpr size_t kEntriesPerTensor = 8;

double* numbers = nullptr;
int64_t* integers = nullptr;
HostInput* inputs = nullptr;
size_t next = 0;
std::array<char, Status::kMessageCapacity> message;

size_t writtenEnd() { return static_cast<size_t>(numbers[0]); }

/// The next entries, which the wrapper writes together with the one that announces them.
const double* take(size_t count) { return numbers + std::exchange(next, next + count); }

int64_t wholeNumber(double number) { return static_cast<int64_t>(std::clamp(number, -0x1p62, 0x1p62)); }

}  // namespace

std::optional<int64_t> optionalInteger(double number) {
  if (std::isnan(number)) return std::nullopt;
  return wholeNumber(number);
}

int report(const Status& status) {
  // A refusal may come before the last entries are read.
  const bool isMatched = status.ok() ? next == writtenEnd() : next <= writtenEnd();
  const char* text = isMatched ? status.message() : "the wrapper and the module disagree about this call's arguments";
  if (!isMatched || !status.ok()) std::memcpy(message.data(), text, std::strlen(text) + 1);
  return static_cast<int>(isMatched ? status.code() : ErrorCode::kState);
}

const char* lastMessage() { return message.data(); }

Frame::Frame() { next = 1; }
Frame::~Frame() = default;

double* Frame::reserve(size_t length) {
  std::free(numbers);
  const uint64_t size =
      uint64_t{length} * (sizeof(double) + sizeof(int64_t) + sizeof(HostInput) / kEntriesPerTensor + 1);
  numbers = size < SIZE_MAX ? static_cast<double*>(std::malloc(static_cast<size_t>(size))) : nullptr;
  if (numbers == nullptr) return nullptr;
  integers = reinterpret_cast<int64_t*>(numbers + length);
  inputs = reinterpret_cast<HostInput*>(integers + length);
  keepInputsIn({inputs, length / kEntriesPerTensor});
  return numbers;
}

double Frame::number() { return next++ < writtenEnd() ? numbers[next - 1] : std::nan(""); }

std::optional<IntList> Frame::list() {
  const double length = number();
  if (std::isnan(length)) return std::nullopt;
  const std::span list(integers + next, static_cast<size_t>(length));
  const double* entries = take(list.size());
  for (int64_t& entry : list) entry = wholeNumber(*entries++);
  return list;
}

std::optional<TensorView> Frame::optionalTensor() {
  const double slot = number();
  if (std::isnan(slot)) return std::nullopt;
  const auto [size, dtype, bitOrder, rowBytes, bitOffset, byteOrder] =
      *reinterpret_cast<const std::array<double, 6>*>(take(6));
  HostInput* input =
      std::construct_at(inputs + static_cast<size_t>(slot), static_cast<int>(slot), static_cast<int64_t>(size));
  std::optional<TensorView> view(TensorView{input, dtypeFromCode(static_cast<int>(dtype)), list()});
  if (!std::isnan(bitOrder)) view->bitOrder = static_cast<BitOrder>(static_cast<int>(bitOrder));
  if (!std::isnan(rowBytes)) view->rowBytes = wholeNumber(rowBytes);
  if (!std::isnan(bitOffset)) view->bitOffset = wholeNumber(bitOffset);
  if (!std::isnan(byteOrder)) view->byteOrder = static_cast<ByteOrder>(static_cast<int>(byteOrder));
  return view;
}

std::optional<Scalar> Frame::optionalScalar() {
  const auto code = integer();
  if (!code) return std::nullopt;
  const DType dtype = dtypeFromCode(static_cast<int>(*code));
  const double low = number();
  const double high = number();
  if (dtype == kFloat64) return Scalar::ofDouble(std::isnan(low) ? std::nan("") : low);
  return Scalar{dtype, static_cast<uint64_t>(high) << 32 | static_cast<uint64_t>(low)};
}

Grouping Frame::grouping() { return {integer(), integer(), list()}; }

AnyTensor Frame::anyTensor() {
  AnyTensor any{tensor()};
  if (const auto scale = optionalTensor())
    any.quantization = {*scale, optionalTensor(), optionalTensor(), optionalTensor(), grouping(), optionalTensor()};
  if (const auto type = integer()) any.ggmlType = static_cast<GgmlType>(*type);
  if (const auto count = integer()) any.sparsity = sparsity(static_cast<size_t>(*count));
  return any;
}

std::optional<AnyTensor> Frame::optionalAnyTensor() {
  const AnyTensor any = anyTensor();
  return any.codes.bytes == nullptr ? std::nullopt : std::optional(any);
}

Sparsity Frame::sparsity(size_t levelCount) {
  const std::span levels = levels_.emplace_front(levelCount);
  for (SparseLevel& level : levels) {
    level.size = integer();
    level.segments = tensor();
    level.indices = tensor();
    if (level.segments.bytes != nullptr) level.format = LevelFormat::kCsr;
  }
  return {levels, list(), requiredList(), list(), optionalScalar(), number() != 0};
}

}  // namespace tensorbits::bindings
