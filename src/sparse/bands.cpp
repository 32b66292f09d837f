#include "sparse/bands.h"

namespace tensorbits {

uint8_t* Bands::open(int64_t position) {
  if (position >= end()) moveTo(position - position % bandRuns_);
  if (bytes_ == nullptr) paint();
  return bytes_;
}

void Bands::paint() {
  bytes_ = writer_.buffer(elements());
  absent_.paint(begin_ * static_cast<int64_t>(runElements_), elements(), writer_.elementSize(), bytes_);
}

void Bands::moveTo(int64_t position) {
  for (; begin_ < position && (bytes_ != nullptr || absent_.grid != nullptr); begin_ = std::min(end(), totalRuns_)) {
    if (bytes_ == nullptr) paint();
    writer_.write(std::exchange(bytes_, nullptr), elements());
  }
  writer_.fill(absent_.pattern, (position - begin_) * static_cast<int64_t>(runElements_));
  begin_ = position;
}

}  // namespace tensorbits
