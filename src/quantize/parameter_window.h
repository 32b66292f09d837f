#pragma once

#include "elements/window.h"
#include "quantize/spreader.h"

namespace tensorbits {

/// Serves a parameter for any groups or elements, repeating it if it has one element. Results last until the next call.
class ParameterWindow {
 public:
  /// Serves float32. `absent` stands in for a parameter that is not given.
  ParameterWindow(const Operand& parameter, float absent) : ParameterWindow(parameter, kFloat32, absent) {}
  /// Serves float32, float64, or 64-bit integers, for which `absent` is 0.
  ParameterWindow(const Operand& parameter, DType as, double absent = 0);

  const uint8_t* forGroups(int64_t firstGroup, size_t groups);
  const float* floatsForGroups(int64_t firstGroup, size_t groups) {
    return reinterpret_cast<const float*>(forGroups(firstGroup, groups));
  }
  const uint8_t* forElements(const Stretch& stretch);
  /// The entries that go with `kernelRunOf(stretch)`.
  template <class Entry = float>
  const Entry* forKernel(const Stretch& stretch) {
    return reinterpret_cast<const Entry*>(needsSpreading(stretch) ? forElements(stretch)
                                                                  : forGroups(stretch.group, stretch.run.groups));
  }

 private:
  ElementWindow window_;
  size_t size_;
  Spreader spreader_;
  bool isSingle_;
  uint64_t single_;
  Buffer repeated_;
  size_t repeatCount_ = 0;
};

}  // namespace tensorbits
