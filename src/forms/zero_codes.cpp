#include "forms/zero_codes.h"

#include <cmath>

#include "convert/converter.h"
#include "core/bytes.h"

namespace tensorbits {

ZeroCodes::ZeroCodes(const AnyOperand& tensor)
    : tensor_(tensor),
      scales_(tensor.scale, kFloat64, tensor.codes.window(sizeof(double))),
      zeroPoints_(tensor.zeroPoint, kFloat64, tensor.codes.window(sizeof(double))),
      offsets_(tensor.offset, kFloat64, tensor.codes.window(sizeof(double))),
      codebook_(tensor.codebook, kFloat32, 0) {}

bool ZeroCodes::dependOnGroup() const {
  return tensor_.isPerGroup(Part::kZeroPoint) || tensor_.isPerGroup(Part::kOffset) ||
         (tensor_.isPerGroup(Part::kScale) && isGiven(tensor_.offset));
}

Status ZeroCodes::find(int64_t group, uint64_t& pattern) {
  Mapping mapping{parameterAt(Part::kZeroPoint, zeroPoints_, group), 1,
                  static_cast<float>(parameterAt(Part::kOffset, offsets_, group))};
  if (mapping.offset != 0) mapping.scale = static_cast<float>(parameterAt(Part::kScale, scales_, group));
  if (!lastCode_ || mapping != last_) lastCode_ = solve(mapping);
  last_ = mapping;
  if (!lastCode_) {
    return fail(ErrorCode::kArgument,
                "tensor is quantized so that no code stands for zero; expected a fill, or dequantize() first");
  }
  pattern = *lastCode_;
  return {};
}

bool ZeroCodes::Mapping::givesZero(double code) const {
  const float scaled = static_cast<float>(code - zeroPoint) * scale;
  return scaled + offset == 0;
}

double ZeroCodes::parameterAt(Part part, ElementWindow& window, int64_t group) const {
  if (!isGiven(tensor_[part]) || (tensor_.isPerGroup(part) && group == kNewGroup)) return neutralValueOf(part);
  return kernels::loadAt<double>(window.at(tensor_.isPerGroup(part) ? group : 0, 1));
}

std::optional<uint64_t> ZeroCodes::solve(const Mapping& mapping) {
  const DType dtype = tensor_.codes.dtype;
  if (isGiven(tensor_.codebook)) {
    const auto entries = static_cast<size_t>(tensor_.codebook.count);
    const uint8_t* values = codebook_.at(0, entries);
    for (size_t entry = 0; entry < entries; ++entry) {
      if (mapping.givesZero(kernels::loadAt<float>(values, entry))) return entry;
    }
    return std::nullopt;
  }

  double code = mapping.zeroPoint - double{mapping.offset} / mapping.scale;
  if (dtype.isInteger()) {
    code = std::nearbyint(code);
    // Past 2^53, the zero point may have been rounded on its way here.
    const bool isHeld = std::fabs(code) < 0x1p53 && code >= static_cast<double>(lowestOf(dtype)) &&
                        code <= static_cast<double>(highestOf(dtype));
    if (!isHeld || !mapping.givesZero(code)) return std::nullopt;
    return static_cast<uint64_t>(static_cast<int64_t>(code));
  }
  uint64_t pattern = 0;
  if (!encodeScalar(Scalar::ofDouble(code), dtype, "zero", pattern).ok()) return std::nullopt;
  return mapping.givesZero(decodeScalar(pattern, dtype)) ? std::optional(pattern) : std::nullopt;
}

}  // namespace tensorbits
