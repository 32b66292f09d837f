#pragma once

#include "elements/operand.h"

// What decides how runs of elements are copied.
namespace tensorbits {

/// A read costs about as much as fetching this many bytes more with another one.
inline constexpr int64_t kReadCostBytes = 512;

/// Whether runs are so short that they are unpacked and rearranged a window at a time. Others are copied as stored.
inline bool isThinRun(const Operand& tensor, int64_t length) {
  return length * static_cast<int64_t>(tensor.elementSize()) < 512;
}

/// Whether a run is worth a read of its own, even beside its neighbours. That of plain elements is then its only copy.
inline bool isWorthOwnRead(const Operand& tensor, int64_t length) {
  return length * tensor.dtype.bits >= 8 * (tensor.isBitStream ? 8192 : 2048);
}

/// How many elements to fetch at once for runs of `length`.
inline size_t batchFor(const Operand& tensor, int64_t length) {
  const size_t unpacked = tensor.window(tensor.elementSize());
  if (isThinRun(tensor, length)) return unpacked;
  return unpacked * 8 * tensor.elementSize() / std::max<size_t>(1, tensor.dtype.bits);
}

}  // namespace tensorbits
