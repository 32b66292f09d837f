#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tensorbits::kernels {

/// An axis that has several groups. All but `groupStride` count row-major positions.
struct GroupedAxis {
  uint64_t period;  ///< From the start of the axis to its end.
  uint64_t block;
  uint64_t groupStride;
};

/// Gives the group of each position. The last of `axes` is the innermost.
void findGroups(std::span<const int64_t> positions, std::span<const GroupedAxis> axes, uint32_t* groups);

}  // namespace tensorbits::kernels
