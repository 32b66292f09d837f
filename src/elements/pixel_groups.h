#pragma once

#include <array>
#include <cstddef>

#include "tensorbits/dtype.h"

// The cameras' bit orders keep each pixel's high 8 bits in a byte of their own, and gather a group's low bits:
//
//     mipi, 10 bits   [a9..a2] [b9..b2] [c9..c2] [d9..d2] [d1 d0 c1 c0 b1 b0 a1 a0]
//     gige, 10 bits   [a9..a2] [. . b1 b0 . . a1 a0] [b9..b2]
namespace tensorbits {

struct PixelGroup {
  BitOrder order;
  uint8_t bits;
  /// The pixels and the bytes of one group.
  uint8_t length;
  uint8_t size;
  /// The first byte of low bits, and how many bits one pixel's lie above those of the one before.
  uint8_t lowByte;
  uint8_t lowStep;

  constexpr size_t highByte(size_t pixel) const { return pixel < lowByte ? pixel : pixel + 1; }
};

inline constexpr std::array kPixelGroups{
    PixelGroup{BitOrder::kMipi, 10, 4, 5, 4, 2}, PixelGroup{BitOrder::kMipi, 12, 2, 3, 2, 4},
    PixelGroup{BitOrder::kMipi, 14, 4, 7, 4, 6}, PixelGroup{BitOrder::kGigE, 10, 2, 3, 1, 4},
    PixelGroup{BitOrder::kGigE, 12, 2, 3, 1, 4},
};

inline constexpr size_t kLongestPixelGroup = 4;

constexpr bool isCameraOrder(BitOrder order) { return order == BitOrder::kMipi || order == BitOrder::kGigE; }

/// Null unless this is a camera's order, with a dtype that it has.
constexpr const PixelGroup* findPixelGroup(DType dtype, BitOrder order) {
  if (!isCameraOrder(order)) return nullptr;
  for (const PixelGroup& group : kPixelGroups) {
    if (group.order == order && uintType(group.bits) == dtype) return &group;
  }
  return nullptr;
}

}  // namespace tensorbits
