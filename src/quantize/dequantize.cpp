#include "elements/element_writer.h"
#include "elements/encode_kernels.h"
#include "quantize/dequantizer.h"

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

}  // namespace

Status checkNumberDType(DType dtype) {
  if (dtype == kFloat32 || dtype == kFloat16 || dtype == kBFloat16 || dtype == kFloat64) return {};
  return fail(ErrorCode::kDType, "dtype is {}; expected float32, float16, bfloat16 or float64", dtype);
}

Status writeDequantized(const CheckedQuantized& tensor, DType dtype, Output& result) {
  const IntList shape = tensor.codes.shape();
  ElementWriter writer;
  TB_TRY(writer.open(result, {dtype, shape}));
  return tensor.codes.count == 0 ? Status() : writeNumbers(tensor, tensor.grid(shape), dtype, writer);
}

}  // namespace tensorbits
