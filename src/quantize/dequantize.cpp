#include "core/read_status.h"
#include "elements/element_writer.h"
#include "elements/encode_kernels.h"
#include "quantize/dequantizer.h"
#include "quantize/group_index.h"
#include "tensorbits/quantized.h"

namespace tensorbits {
namespace {

Status writeNumbers(const CheckedQuantized& tensor, GroupGrid grid, DType dtype, ElementWriter& writer) {
  TB_TRY(grid.joinShortRows());
  Dequantizer dequantizer(tensor, grid);
  Buffer buffer;
  for (const auto [first, count] : Pieces(0, tensor.codes.count, tensor.codes.window(sizeof(float)))) {
    uint8_t* out = writer.buffer(count);
    uint8_t* floats = dtype == kFloat32 ? out : buffer.reserve(count * sizeof(float));
    dequantizer.toFloat32(first, count, floats);
    if (floats != out) kernels::encodeFloat32(floats, out, count, dtype, false);
    writer.write(out, count);
  }
  return {};
}

Status dequantizeTensor(const TensorView& codes, const Quantization& quantization, const TensorView* groupIndex,
                        DType dtype, Output& result) {
  if (dtype != kFloat32 && dtype != kFloat16 && dtype != kBFloat16 && dtype != kFloat64) {
    return fail(ErrorCode::kDType, "dtype is {}; expected float32, float16, bfloat16 or float64", dtype);
  }
  CheckedQuantized tensor;
  TB_TRY(tensor.openParts(codes, quantization));
  const IntList shape = tensor.codes.shape();
  GroupIndex index;
  TB_TRY(groupIndex == nullptr ? tensor.checkParameters(shape, quantization.grouping)
                               : index.open(*groupIndex, quantization.grouping, tensor));
  ElementWriter writer;
  TB_TRY(writer.open(result, {dtype, shape}));
  if (tensor.codes.count == 0) return {};
  return writeNumbers(tensor,
                      groupIndex == nullptr ? GroupGrid(shape, tensor.groups.blockShape)
                                            : GroupGrid(shape, index.axis, index.entries(), index.groups),
                      dtype, writer);
}

}  // namespace

Status checkQuantized(const TensorView& tensor, const Quantization& quantization) {
  return CheckedQuantized().open(tensor, quantization);
}

Status dequantize(const TensorView& tensor, const Quantization& quantization, DType dtype, Output& result) {
  return afterReading(dequantizeTensor(tensor, quantization, nullptr, dtype, result), tensor, quantization);
}

Status dequantize(const QuantizedView& tensor, DType dtype, Output& result) {
  if (tensor.quantization) return dequantize(tensor.codes, *tensor.quantization, dtype, result);
  return fail(ErrorCode::kArgument, "tensor has no scale; expected a quantized tensor");
}

Status dequantizeIndexed(const TensorView& tensor, const Quantization& quantization, const TensorView& groupIndex,
                         DType dtype, Output& result) {
  return afterReading(dequantizeTensor(tensor, quantization, &groupIndex, dtype, result), tensor, quantization,
                      groupIndex);
}

}  // namespace tensorbits
