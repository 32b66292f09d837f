#include "elements/element_writer.h"
#include "elements/encode_kernels.h"
#include "quantize/dequantizer.h"
#include "quantize/float64_dequantizer.h"

namespace tensorbits {
namespace {

void writeFloat64(const CheckedQuantized& tensor, const GroupGrid& grid, ElementWriter& writer) {
  Float64Dequantizer dequantizer(tensor, grid);
  for (const auto [first, count] : Pieces(0, tensor.codes.count, tensor.codes.window(sizeof(double)))) {
    uint8_t* out = writer.buffer(count);
    dequantizer.toFloat64(first, count, out);
    writer.write(out, count);
  }
}

void writeNarrower(const CheckedQuantized& tensor, const GroupGrid& grid, DType dtype, ElementWriter& writer) {
  Dequantizer dequantizer(tensor, grid);
  Buffer buffer;
  for (const auto [first, count] : Pieces(0, tensor.codes.count, tensor.codes.window(sizeof(float)))) {
    uint8_t* out = writer.buffer(count);
    uint8_t* floats = dtype == kFloat32 ? out : buffer.reserve(count * sizeof(float));
    dequantizer.toFloat32(first, count, floats);
    if (floats != out) kernels::encodeFloat32(floats, out, count, dtype, false);
    writer.write(out, count);
  }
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
  if (tensor.codes.count == 0) return {};
  GroupGrid grid = tensor.grid(shape);
  TB_TRY(grid.joinShortRows());
  dtype == kFloat64 ? writeFloat64(tensor, grid, writer) : writeNarrower(tensor, grid, dtype, writer);
  return {};
}

}  // namespace tensorbits
