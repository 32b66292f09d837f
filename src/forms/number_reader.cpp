#include "forms/number_reader.h"

#include "core/bytes.h"
#include "elements/decode_kernels.h"

namespace tensorbits {

DType numberTypeOf(const AnyOperand& tensor) {
  const bool isWide = tensor.isQuantized() ? tensor.scale.dtype == kFloat64 : !kernels::fitsFloat32(tensor.codes.dtype);
  return isWide ? kFloat64 : kFloat32;
}

NumberReader::NumberReader(const AnyOperand& tensor) : tensor_(tensor), reader_(tensor.codes) {}
NumberReader::~NumberReader() = default;

Status NumberReader::open() {
  if (!tensor_.isQuantized() || tensor_.codes.count == 0) return {};
  grid_.reset(
      new GroupGrid(tensor_.grid(tensor_.codes.shape())));  // NOLINT(modernize-make-unique): a grid cannot move.
  TB_TRY(grid_->joinShortRows());
  dequantizer_.emplace(tensor_, *grid_);
  if (numberTypeOf(tensor_) == kFloat64) float64Dequantizer_.emplace(tensor_, *grid_);
  return {};
}

const uint8_t* NumberReader::read(int64_t first, size_t count, DType dtype, uint8_t* scratch) {
  if (dtype == kFloat64 && float64Dequantizer_) {
    float64Dequantizer_->toFloat64(first, count, scratch);
    return scratch;
  }
  DType stored = tensor_.codes.dtype;
  const uint8_t* elements = nullptr;
  if (dequantizer_ || tensor_.isGgml()) {
    uint8_t* floats = dtype == kFloat32 ? scratch : floats_.reserve(count * sizeof(float));
    dequantizer_ ? dequantizer_->toFloat32(first, count, floats) : decodeBlocks(first, count, floats);
    elements = floats;
    stored = kFloat32;
  } else {
    elements = stored == dtype ? reader_.read(first, count, scratch) : reader_.read(first, count);
  }
  if (stored == dtype) return elements;
  if (dtype == kFloat32) {
    kernels::decodeToFloat32(elements, scratch, count, stored);
  } else {
    kernels::decodeToFloat64(elements, scratch, count, stored, kernels::WideRounding::kNearest);
  }
  return scratch;
}

void NumberReader::decodeBlocks(int64_t first, size_t count, uint8_t* floats) {
  const GgmlFormat& format = *tensor_.ggml;
  const int64_t firstBlock = first / static_cast<int64_t>(format.blockValues);
  const auto skipped = static_cast<size_t>(first % static_cast<int64_t>(format.blockValues));
  const size_t blocks = (skipped + count + format.blockValues - 1) / format.blockValues;
  const size_t decoded = blocks * format.blockValues;
  uint8_t* out = decoded == count ? floats : blocks_.reserve(decoded * sizeof(float));
  format.decode(reader_.read(firstBlock * static_cast<int64_t>(format.blockBytes), blocks * format.blockBytes), out,
                blocks);
  kernels::copyBytes(floats, out + skipped * sizeof(float), count * sizeof(float));
}

}  // namespace tensorbits
