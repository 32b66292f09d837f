#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorbits::kernels {

/// The best classes of consecutive frames, and where those that are kept go. Each list has room for all the frames.
struct CtcFrames {
  const uint32_t* bestClasses;
  const double* bestScores;
  uint32_t first;
  size_t count;
  uint8_t* classes;
  uint8_t* frames;
  uint8_t* scores;
};

/// Keeps the frames whose class is not `blank` and, with `mergeRepeated`, not that of the frame before, which is
/// `previous` for the first. It writes int32 classes and frames, and float32 scores. Returns how many it kept.
size_t keepEmitted(CtcFrames frames, uint32_t blank, bool mergeRepeated, uint32_t previous);

}  // namespace tensorbits::kernels
