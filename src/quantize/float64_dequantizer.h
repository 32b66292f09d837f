#pragma once

#include "quantize/checked_quantized.h"
#include "quantize/parameter_window.h"

namespace tensorbits {

/// Turns any range of a quantized tensor's codes into float64, with each parameter as it is and each step in float64.
class Float64Dequantizer {
 public:
  Float64Dequantizer(const CheckedQuantized& tensor, const GroupGrid& grid);

  void toFloat64(int64_t first, size_t count, uint8_t* out);

 private:
  /// The codes as float64, or as 64-bit integers for `subtractsIntegers_`.
  const uint8_t* widen(int64_t first, size_t count);

  const CheckedQuantized& tensor_;
  const GroupGrid& grid_;
  /// Whether float64 would round the operands of `code - zeroPoint`, where only the difference may be rounded.
  bool subtractsIntegers_;
  ElementReader reader_;
  ElementWindow codebook_;
  ParameterWindow scales_;
  ParameterWindow zeroPoints_;
  ParameterWindow offsets_;
  Buffer wide_;
};

}  // namespace tensorbits
