#pragma once

#include <cstddef>
#include <cstdint>

#include "core/group_run.h"
#include "tensorbits/dtype.h"

// Loops over elements that share float32 parameters in groups. `in` and `out` do not overlap.
namespace tensorbits::kernels {

/// A run's groups have one element each, or at least this many.
inline constexpr size_t kShortestGroup = 16;

struct Scaling {
  /// Each has an entry for each group.
  const float* scales;
  const float* zeroPoints;
  const float* offsets;
  /// The dtype of the codes, and what they stand for if they are looked up.
  DType dtype;
  const float* codebook = nullptr;
};

/// Whether `scaleCodes` takes this dtype without its being decoded to float32 first.
constexpr bool canDecodeAndScale(DType dtype, bool hasCodebook) {
  return hasCodebook ? dtype.bits <= 4 : dtype == kFloat32 || (dtype.isInteger() && dtype.bits <= 8);
}

/// `(x - zeroPoint) * scale + offset` to float32. Null zero points and offsets, both or neither, are left out.
void scaleCodes(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling);

/// `(x - zeroPoint) * scale` from integers of up to 8 bits, where element `i` is in group `map[i]` of `groups`. There
/// are at least `kShortestGroup` elements, and `scratch` has room for two floats for each group.
void scaleMappedCodes(const uint8_t* in, uint8_t* out, size_t count, const uint32_t* map, size_t groups,
                      const Scaling& scaling, float* scratch);

/// `x - offset` on float32.
void subtractOffsets(const uint8_t* in, uint8_t* out, GroupRun run, const float* offsets);

/// `x / scale + zeroPoint` on float32.
void divideByScales(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling);

/// The widest integers that `roundToCodes` makes.
inline constexpr int kMaxRoundedBits = 21;

/// `round(x / scale) + zeroPoint`, clamped, from float32 to bytes for a dtype of up to 8 bits and else to int32.
/// Returns false if it met a NaN.
bool roundToCodes(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling);

}  // namespace tensorbits::kernels
