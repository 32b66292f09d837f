#pragma once

#include "elements/background.h"
#include "elements/element_writer.h"

namespace tensorbits {

/// A dense result that is written in order, as consecutive bands that start out as absent elements. Positions count
/// runs: the stretches of elements that are contiguous both among the values and in the result.
class Bands {
 public:
  Bands(ElementWriter& writer, const Background& absent, int64_t totalRuns, size_t runElements, int64_t bandRuns)
      : writer_(writer), absent_(absent), totalRuns_(totalRuns), runElements_(runElements), bandRuns_(bandRuns) {}

  int64_t begin() const { return begin_; }
  int64_t end() const { return begin_ + bandRuns_; }
  /// Writes all before the band that holds `position`, and returns the bytes of that band.
  uint8_t* open(int64_t position);
  /// Writes all that is left.
  void finish() { moveTo(totalRuns_); }

 private:
  size_t elements() const { return static_cast<size_t>(std::min(bandRuns_, totalRuns_ - begin_)) * runElements_; }
  void paint();
  void moveTo(int64_t position);

  ElementWriter& writer_;
  const Background& absent_;
  int64_t totalRuns_;
  size_t runElements_;
  int64_t bandRuns_;
  int64_t begin_ = 0;
  uint8_t* bytes_ = nullptr;
};

}  // namespace tensorbits
