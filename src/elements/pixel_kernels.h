#pragma once

#include <cstddef>
#include <cstdint>

#include "elements/pixel_groups.h"

// The loops of packBits and unpackBits for the cameras' orders. They take `steps` times 16 pixels, and may touch a
// vector's length past the groups of those.
namespace tensorbits::kernels {

void unpackPixelSteps(const uint8_t* stored, uint8_t* pixels, size_t steps, const PixelGroup& group);

/// Keeps the low bits of each pixel, and returns whether none had more.
bool packPixelSteps(const uint8_t* pixels, uint8_t* stored, size_t steps, const PixelGroup& group);

}  // namespace tensorbits::kernels
