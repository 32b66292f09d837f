#include "quantize/parameter_window.h"

#include <cstring>

#include "core/integer_kernels.h"

namespace tensorbits {

ParameterWindow::ParameterWindow(const Operand& parameter, DType as, double absent)
    : window_(parameter, as, parameter.count > 1 ? parameter.window(as.unpackedSize()) : 0),
      size_(as.unpackedSize()),
      spreader_(size_),
      isSingle_(parameter.count <= 1),
      single_(as == kFloat32 ? std::bit_cast<uint32_t>(static_cast<float>(absent)) : std::bit_cast<uint64_t>(absent)) {
  if (parameter.count == 1) std::memcpy(&single_, window_.at(0, 1), size_);
}

const uint8_t* ParameterWindow::forGroups(int64_t firstGroup, size_t groups) {
  if (!isSingle_) return window_.at(firstGroup, groups);
  if (groups > repeatCount_) {
    kernels::fillElements(repeated_.reserve(groups * size_), groups, size_, single_);
    repeatCount_ = groups;
  }
  return repeated_.as();
}

const uint8_t* ParameterWindow::forElements(const Stretch& stretch) {
  if (isSingle_) return forGroups(0, stretch.count);
  return spreader_.spread(window_.at(stretch.group, stretch.run.groups), stretch);
}

}  // namespace tensorbits
