#pragma once

#include "core/simd.h"

namespace tensorbits::kernels {

using Doubles = Vec<double>;

/// Widening from memory takes no shuffle.
HWY_INLINE Doubles loadTwoFloats(const uint8_t* floats) {
  return hn::PromoteTo(kTag<double>, hn::BitCast(hn::Full64<float>(), hn::LoadU(hn::Full64<uint8_t>(), floats)));
}

HWY_INLINE double sumOfLanes(Doubles lanes) { return hn::GetLane(lanes) + hn::ExtractLane(lanes, 1); }

}  // namespace tensorbits::kernels
