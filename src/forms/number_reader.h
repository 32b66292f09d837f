#pragma once

#include "forms/any_operand.h"
#include "quantize/dequantizer.h"
#include "quantize/float64_dequantizer.h"

namespace tensorbits {

/// The narrower of float32 and float64 that holds a tensor's numbers as well as float64 does.
DType numberTypeOf(const AnyOperand& tensor);

/// Reads any range of a plain, quantized or GGML tensor as the numbers that it stands for. Of a sparse tensor
/// it reads the values, unless their groups are those of the dense shape.
class NumberReader {
 public:
  explicit NumberReader(const AnyOperand& tensor);
  ~NumberReader();

  Status open();

  /// About a window of numbers as float32 or float64: where they are, or in `scratch`, which has room for them.
  const uint8_t* read(int64_t first, size_t count, DType dtype, uint8_t* scratch);

 private:
  void decodeBlocks(int64_t first, size_t count, uint8_t* floats);

  const AnyOperand& tensor_;
  ElementReader reader_;
  std::unique_ptr<GroupGrid> grid_;
  std::optional<Dequantizer> dequantizer_;
  std::optional<Float64Dequantizer> float64Dequantizer_;
  Buffer floats_;
  Buffer blocks_;
};

}  // namespace tensorbits
