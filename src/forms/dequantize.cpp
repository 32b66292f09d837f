#include "core/read_status.h"
#include "elements/element_writer.h"
#include "elements/encode_kernels.h"
#include "forms/entry_numbers.h"

namespace tensorbits {
namespace {

Status decodeBlocks(const AnyOperand& source, DType dtype, Output& result) {
  const GgmlFormat& format = *source.ggml;
  const auto blockBytes = static_cast<int64_t>(format.blockBytes);
  Input& bytes = *source.codes.bytes;
  ElementWriter writer;
  TB_TRY(writer.open(result, {dtype, source.shape()}));
  Buffer stored;
  Buffer decoded;
  const size_t window = blocksInWindow(format, bytes.windowBytes(), sizeof(float));
  for (const auto [first, blocks] : Pieces(0, bytes.size() / blockBytes, window)) {
    const size_t length = blocks * format.blockBytes;
    const size_t count = blocks * format.blockValues;
    uint8_t* out = writer.buffer(count);
    uint8_t* floats = dtype == kFloat32 ? out : decoded.reserve(count * sizeof(float));
    format.decode(bytes.read(first * blockBytes, length, stored.reserve(length)), floats, blocks);
    if (floats != out) kernels::encodeFloat32(floats, out, count, dtype, false);
    writer.write(out, count);
  }
  return {};
}

Status dequantizeTensor(const AnyTensor& tensor, DType dtype, AnyOutput& result) {
  TB_TRY(checkNumberDType(dtype));
  AnyOperand source;
  TB_TRY(source.open(tensor, "tensor"));
  result.start();
  if (source.isGgml()) return decodeBlocks(source, dtype, result.part(Part::kCodes));
  if (!source.isQuantized()) return fail(ErrorCode::kArgument, "tensor has no scale; expected a quantized tensor");
  if (source.isSparse()) return dequantizeSparse(source, dtype, result);
  return writeDequantized(source, dtype, result.part(Part::kCodes));
}

}  // namespace

Status dequantize(const AnyTensor& tensor, DType dtype, AnyOutput& result) {
  return afterReading(dequantizeTensor(tensor, dtype, result), tensor);
}

Status dequantizeGgml(Input& bytes, GgmlType type, std::optional<IntList> shape, Output& result) {
  return dequantize({.codes = {&bytes, kUint8, shape}, .ggmlType = type}, kFloat32, result);
}

}  // namespace tensorbits
