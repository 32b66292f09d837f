#include "quantize/quantizer.h"

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/decode_kernels.h"
#include "elements/encode_kernels.h"
#include "quantize/wide_kernels.h"

namespace tensorbits {

using kernels::bytesOf;

void roundScales(const float* scales, size_t count, DType dtype, uint8_t* stored, float* rounded) {
  kernels::encodeFloat32(bytesOf(scales), stored, count, dtype, false);
  if (dtype != kFloat32 || rounded != scales) kernels::decodeToFloat32(stored, bytesOf(rounded), count, dtype);
}

Quantizer::Quantizer(const Operand& source, IntList blockShape, DType dtype)
    : source(source),
      // A tensor without elements has no grid of its own, and never uses this one.
      grid(source.count == 0 ? IntList() : source.shape(), blockShape),
      window(source.window(sizeof(float))),
      values(source, kFloat32, 0),
      dtype_(dtype),
      toFloats_(source, kFloat32, {.to = dtype}) {}

Status Quantizer::open(const Layout& codes, Output& result) {
  TB_TRY(writer_.open(result, codes));
  return grid.joinShortRows();
}

Status Quantizer::run(int64_t begin, int64_t end, GroupParameters& parameters) {
  const size_t madeSize = dtype_.isInteger() && dtype_.bits <= 8 ? 1 : sizeof(float);
  for (const auto [first, count] : Pieces(begin, end, window)) {
    const uint8_t* in = values.at(first, count);
    uint8_t* out = writer_.buffer(count);
    uint8_t* made = madeSize == dtype_.unpackedSize() ? out : words_.reserve(count * madeSize);
    for (GroupGrid::Cursor cursor(grid, first, count); cursor.next();) {
      if (quantizeStretch(in + cursor.offset * sizeof(float), made + cursor.offset * madeSize, cursor, parameters))
        continue;
      return source.refuseValue(ErrorCode::kValue, first + static_cast<int64_t>(kernels::findNaN(in, count)),
                                "a number");
    }
    const uint8_t* codes = out;
    if (dtype_.isFloat()) {
      codes = made;
      TB_TRY(toFloats_.convert(first, count, codes, out));
    } else if (made != out) {
      kernels::resizeIntegers(made, out, count, kInt32, dtype_.unpackedSize());
    }
    writer_.write(codes, count);
  }
  return {};
}

bool Quantizer::quantizeStretch(const uint8_t* in, uint8_t* out, const Stretch& stretch, GroupParameters& parameters) {
  if (dtype_.bits > kernels::kMaxRoundedBits) return quantizeWide(in, out, stretch, parameters);
  const kernels::Scaling scaling{parameters.scales(stretch), parameters.zeroPoints(stretch), nullptr, dtype_};
  if (dtype_.isInteger()) return kernels::roundToCodes(in, out, kernelRunOf(stretch), scaling);
  kernels::divideByScales(in, out, kernelRunOf(stretch), scaling);
  return true;
}

bool Quantizer::quantizeWide(const uint8_t* in, uint8_t* out, const Stretch& stretch, GroupParameters& parameters) {
  const Stretch groups{.count = stretch.count, .run = kernelRunOf(stretch)};
  return kernels::roundToWideCodes(in, wideScales_.spread(bytesOf(parameters.scales(stretch)), groups),
                                   wideZeroPoints_.spread(bytesOf(parameters.wideZeroPoints(stretch)), groups), out,
                                   stretch.count, static_cast<double>(lowestOf(dtype_)),
                                   static_cast<double>(highestOf(dtype_)));
}

}  // namespace tensorbits
