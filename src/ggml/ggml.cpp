#include "tensorbits/ggml.h"

#include <cmath>

#include "core/bytes.h"
#include "core/read_status.h"
#include "elements/decode_kernels.h"
#include "elements/element_reader.h"
#include "elements/element_writer.h"
#include "ggml/format_kernels.h"

namespace tensorbits {
namespace {

using kernels::GgmlFormat;

Status findFormat(GgmlType type, const GgmlFormat*& format) {
  format = kernels::findGgmlFormat(type);
  if (format != nullptr) return {};
  return fail(ErrorCode::kDType, "type {} is not a supported GGML block type", static_cast<int>(type));
}

/// How many blocks to work on at once, when each of their values takes `size` bytes.
size_t blocksInWindow(const GgmlFormat& format, size_t windowBytes, size_t size) {
  return std::max<size_t>(1, windowBytes / (format.blockValues * size));
}

Status decode(Input& bytes, GgmlType type, std::optional<IntList> shape, Output& result) {
  const GgmlFormat* format = nullptr;
  TB_TRY(findFormat(type, format));
  const auto blockBytes = static_cast<int64_t>(format->blockBytes);
  if (bytes.size() % blockBytes != 0) {
    return fail(ErrorCode::kShape, "bytes has length {}; expected whole {} blocks of {} bytes", bytes.size(),
                format->name, blockBytes);
  }
  const int64_t blocks = bytes.size() / blockBytes;
  const int64_t stored = blocks * static_cast<int64_t>(format->blockValues);
  const Layout layout{kFloat32, shape.value_or(IntList(&stored, 1))};
  int64_t wanted = 0;
  TB_TRY(countElements(layout.shape, "the result", wanted));
  if (wanted != stored) {
    return fail(ErrorCode::kShape, "shape is {}; expected the {} elements of {} {} blocks", layout.shape, stored,
                blocks, format->name);
  }

  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  Buffer buffer;
  for (const auto [first, count] : Pieces(0, blocks, blocksInWindow(*format, bytes.windowBytes(), sizeof(float)))) {
    const size_t length = count * format->blockBytes;
    uint8_t* out = writer.buffer(count * format->blockValues);
    format->decode(bytes.read(first * blockBytes, length, buffer.reserve(length)), out, count);
    writer.write(out, count * format->blockValues);
  }
  return {};
}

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

Status encode(const TensorView& tensor, GgmlType type, Output& result) {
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

  ElementWriter writer;
  TB_TRY(writer.open(result, {kUint8, shape}));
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

Status dequantizeGgml(Input& bytes, GgmlType type, std::optional<IntList> shape, Output& result) {
  return afterReading(decode(bytes, type, shape, result), bytes);
}

Status quantizeGgml(const TensorView& tensor, GgmlType type, Output& result) {
  return afterReading(encode(tensor, type, result), tensor);
}

}  // namespace tensorbits
