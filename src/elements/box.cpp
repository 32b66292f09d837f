#include "elements/box.h"

#include "core/bytes.h"
#include "core/copy_kernels.h"

namespace tensorbits {
namespace {

/// A shorter axis does not pay for a call of the kernel.
constexpr int64_t kShortestLoop = 24;
constexpr size_t kTableLength = 512;

}  // namespace

void Box::addAxis(int64_t extent, int64_t inStride, int64_t outStride) {
  if (extent == 1) return;
  extents_.push(extent);
  inStrides_.push(inStride);
  outStrides_.push(outStride);
}

void Box::copy(const uint8_t* in, uint8_t* out) const {
  if (extents_.empty()) return kernels::copyShort(out, in, itemBytes_);
  const IntList extents = extents_;
  const auto longest = static_cast<size_t>(std::max_element(extents.begin(), extents.end()) - extents.begin());
  if (extents[longest] >= kShortestLoop || extents.size() == 1) return copyAlong(longest, in, out);
  copyByTable(in, out);
}

void Box::copyAlong(size_t axis, const uint8_t* in, uint8_t* out) const {
  Odometer others;
  for (size_t i = 0; i < extents_.size(); ++i) {
    if (i != axis) others.addAxis(extents_[i], inStrides_[i], outStrides_[i]);
  }
  do {
    kernels::copyStrided(in + others.first, static_cast<size_t>(inStrides_[axis]), out + others.second,
                         static_cast<size_t>(outStrides_[axis]), static_cast<size_t>(extents_[axis]), itemBytes_);
  } while (others.next());
}

/// Lists the places of the items on several inner axes once, and runs through that list for the other axes.
void Box::copyByTable(const uint8_t* in, uint8_t* out) const {
  std::array<kernels::Hop, kTableLength> hops;
  hops[0] = {0, 0};
  size_t count = 1;
  size_t outerAxes = extents_.size();
  while (outerAxes > 0 && count * static_cast<size_t>(extents_[outerAxes - 1]) <= kTableLength) {
    --outerAxes;
    const size_t inner = count;
    count *= static_cast<size_t>(extents_[outerAxes]);
    for (size_t i = inner; i < count; ++i) {
      hops[i] = {hops[i - inner].from + static_cast<uint32_t>(inStrides_[outerAxes]),
                 hops[i - inner].to + static_cast<uint32_t>(outStrides_[outerAxes])};
    }
  }
  Odometer others;
  for (size_t i = 0; i < outerAxes; ++i) others.addAxis(extents_[i], inStrides_[i], outStrides_[i]);
  do {
    kernels::copyListed(in + others.first, out + others.second, hops.data(), count, itemBytes_);
  } while (others.next());
}

}  // namespace tensorbits
