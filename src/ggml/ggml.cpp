#include "tensorbits/ggml.h"

#include <cmath>

#include "core/bytes.h"
#include "core/read_status.h"
#include "elements/decode_kernels.h"
#include "elements/element_reader.h"
#include "elements/element_writer.h"
#include "ggml/format.h"

namespace tensorbits {
namespace {

/// Names the value to blame among `blocks` that could not be encoded, which start at element `first`.
Status refuseBlocks(const Operand& source, const GgmlFormat& format, int64_t first, const uint8_t* floats,
                    size_t blocks, uint8_t* scratch) {
  size_t start = 0;
  for (; blocks > 1 && format.encode(floats + start * sizeof(float), scratch, 1); --blocks) start += format.blockValues;
  const auto magnitudeAt = [floats](size_t index) { return std::abs(kernels::loadAt<float>(floats, index)); };
  size_t largest = start;
  for (size_t i = start; i < start + format.blockValues; ++i) {
    if (!std::isfinite(magnitudeAt(i)))
      return source.refuseValue(ErrorCode::kValue, first + static_cast<int64_t>(i), "a finite float32");
    if (magnitudeAt(i) > magnitudeAt(largest)) largest = i;
  }
  return source.refuseValue(ErrorCode::kValue, first + static_cast<int64_t>(largest),
                            "a smaller magnitude, as the scale of its {} block is a float16", format.name);
}

Status encode(const TensorView& tensor, GgmlType type, AnyOutput& result) {
  const GgmlFormat* format = nullptr;
  TB_TRY(findFormat(type, format));
  if (format->encode == nullptr)
    return fail(ErrorCode::kDType, "type is {}, which is only decoded; expected one that can be encoded", format->name);
  Operand source;
  TB_TRY(source.open(tensor, "tensor"));
  const auto blockValues = static_cast<int64_t>(format->blockValues);
  Dims shape(source.shape());
  if (shape.empty() || shape.back() % blockValues != 0) {
    return fail(ErrorCode::kShape, "tensor has the shape {}; expected a last axis of whole {} blocks of {} values",
                source.shape(), format->name, blockValues);
  }
  shape.back() = shape.back() / blockValues * static_cast<int64_t>(format->blockBytes);

  result.start();
  result.setGgmlType(type, source.shape());
  ElementWriter writer;
  TB_TRY(writer.open(result.part(Part::kCodes), {kUint8, shape}));
  ElementReader reader(source);
  Buffer converted;
  const size_t window = blocksInWindow(*format, source.windowBytes(), std::max(sizeof(float), source.elementSize()));
  for (const auto [firstBlock, blocks] : Pieces(0, source.count / blockValues, window)) {
    const int64_t first = firstBlock * blockValues;
    const size_t count = blocks * format->blockValues;
    const uint8_t* floats = reader.read(first, count);
    if (source.dtype != kFloat32) {
      kernels::decodeToFloat32(floats, converted.reserve(count * sizeof(float)), count, source.dtype);
      floats = converted.as();
    }
    uint8_t* out = writer.buffer(blocks * format->blockBytes);
    if (!format->encode(floats, out, blocks)) return refuseBlocks(source, *format, first, floats, blocks, out);
    writer.write(out, blocks * format->blockBytes);
  }
  return {};
}

}  // namespace

Status quantizeGgml(const TensorView& tensor, GgmlType type, AnyOutput& result) {
  return afterReading(encode(tensor, type, result), tensor);
}

}  // namespace tensorbits
