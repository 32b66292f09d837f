#include "elements/float_formats.h"

#include <bit>
#include <cmath>

namespace tensorbits::kernels {

float floorToFloat32(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest <= value) return nearest;
  const auto pattern = std::bit_cast<uint32_t>(nearest);
  return std::bit_cast<float>(std::signbit(nearest) ? pattern + 1 : pattern - 1);
}

}  // namespace tensorbits::kernels
