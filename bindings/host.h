#pragma once

#include "tensorbits/forms.h"

// Inputs and outputs that are JavaScript's arrays. They are copied a window at a time, unless they lie in this
// instance.
namespace tensorbits::bindings {

/// A dtype crosses the boundary as `kind * 256 + bits`.
constexpr DType dtypeFromCode(int code) { return {static_cast<Kind>(code >> 8), static_cast<uint8_t>(code)}; }
constexpr int codeOf(DType dtype) { return static_cast<int>(dtype.kind) << 8 | dtype.bits; }

/// How the host answers a request for a result.
enum class Allocation : uint8_t { kRefused, kFresh, kCallersOwn };

/// The names of the arrays that a call gives back. Those of `Part` come first, in its order.
enum class OutputName : uint8_t {
  kCodes,
  kScale,
  kZeroPoint,
  kOffset,
  kCodebook,
  kGroupIndex,
  kSegments,
  kIndices,
  kShape,
  kLengths,
  kFrames,
  kScores,
  kHistogram,
};

/// An output crosses the boundary as `level * kOutputsPerLevel + name`.
inline constexpr int kOutputsPerLevel = 16;
constexpr int outputNumber(OutputName name, size_t level) {
  return static_cast<int>(level) * kOutputsPerLevel + static_cast<int>(name);
}

/// The names of the short lists of numbers that a call gives back.
enum class Reply : uint8_t {
  kShape,
  kDType,
  kGgmlType,
  kAxis,
  kBlockSize,
  kBlockShape,
  kGroupsFollowEntries,
  kSizes,
  kFormats,
  kTraversalOrder,
  kBlockMap,
  kFill,
  kSummary,
};

/// Hands numbers to the caller.
void reply(Reply name, std::span<const double> numbers);
void reply(Reply name, IntList numbers);
inline void reply(Reply name, double number) { reply(name, std::span<const double>(&number, 1)); }

/// Tells the caller that an output is the same part of its own argument, read in `shape`.
void replyShared(OutputName name, size_t level, IntList shape);

/// From now on arrays may lie in this instance's memory, so the host is asked about each.
void askWhereArraysLie();

class HostInput;

/// Says where the frame keeps its inputs, by their numbers. That tells them from an operation's own.
void keepInputsIn(std::span<HostInput> inputs);

class HostInput final : public Input {
 public:
  HostInput(int number, int64_t size);

  int64_t size() const override { return size_; }
  const uint8_t* read(int64_t offset, size_t length, uint8_t* scratch) override;
  const uint8_t* residentBytes() const override { return resident_; }

 private:
  int number_;
  int64_t size_;
  const uint8_t* resident_;
};

/// The codes are what the caller's `out` stands for.
class HostOutput final : public Output {
 public:
  HostOutput() = default;
  explicit HostOutput(OutputName name, size_t level = 0) : number_(outputNumber(name, level)) {}

  Status allocate(const Layout& layout, int64_t size) override;
  uint8_t* window(int64_t offset, uint8_t* scratch) override;
  void write(int64_t offset, const uint8_t* bytes, size_t length) override;
  bool transfer(int64_t offset, Input& from, int64_t fromOffset, int64_t length) override;
  uint8_t* residentResult() override { return resident_; }
  bool startsZeroed() const override { return fresh_; }

 private:
  int number_ = 0;
  bool fresh_ = false;
  uint8_t* resident_ = nullptr;
};

}  // namespace tensorbits::bindings
