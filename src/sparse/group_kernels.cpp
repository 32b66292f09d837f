#include "sparse/group_kernels.h"

#include <algorithm>

namespace tensorbits::kernels {

void findGroups(std::span<const int64_t> positions, std::span<const GroupedAxis> axes, uint32_t* groups) {
  // Neighbours mostly share a block of the innermost axis, which spares them the divisions.
  uint64_t begin = 0;
  uint64_t length = 0;
  uint64_t group = 0;
  for (const int64_t given : positions) {
    const auto position = static_cast<uint64_t>(given);
    if (position - begin >= length) {
      group = 0;
      for (const GroupedAxis& axis : axes) {
        const uint64_t along = position % axis.period;
        const uint64_t block = along / axis.block;
        group += block * axis.groupStride;
        begin = position - along + block * axis.block;
        length = std::min(axis.block, axis.period - block * axis.block);
      }
    }
    *groups++ = static_cast<uint32_t>(group);
  }
}

}  // namespace tensorbits::kernels
