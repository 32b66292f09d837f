#include "operators/ctc_kernels.h"

#include "core/bytes.h"

namespace tensorbits::kernels {

size_t keepEmitted(CtcFrames frames, uint32_t blank, bool mergeRepeated, uint32_t previous) {
  size_t kept = 0;
  // Every frame is written, and the next overwrites one that is dropped: which are kept is too random for a branch.
  for (size_t i = 0; i < frames.count; ++i) {
    const uint32_t best = frames.bestClasses[i];
    storeAt(frames.classes, kept, best);
    storeAt(frames.frames, kept, static_cast<uint32_t>(frames.first + i));
    storeAt(frames.scores, kept, static_cast<float>(frames.bestScores[i]));
    kept += size_t{best != blank} & size_t{best != (mergeRepeated ? previous : blank)};
    previous = best;
  }
  return kept;
}

}  // namespace tensorbits::kernels
