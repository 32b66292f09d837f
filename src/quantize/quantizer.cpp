#include "quantize/quantizer.h"

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/encode_kernels.h"

namespace tensorbits {

using kernels::bytesOf;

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

Status Quantizer::runInFloat64(Float64Parameters& parameters) {
  ElementWindow doubles(source, kFloat64, 0);
  Converter toCodes(source, kFloat64, {.to = dtype_, .overflow = Overflow::kClamp});
  for (const auto [first, count] : Pieces(0, source.count, source.window(sizeof(double)))) {
    const uint8_t* in = doubles.at(first, count);
    uint8_t* quotients = words_.reserve(count * sizeof(double));
    for (GroupGrid::Cursor cursor(grid, first, count); cursor.next();) {
      const size_t at = cursor.offset * sizeof(double);
      kernels::divideDoubles(in + at, quotients + at, cursor.count, parameters.forElements(cursor), dtype_.isInteger());
    }
    const uint8_t* codes = quotients;
    TB_TRY(toCodes.convert(first, count, codes, writer_.buffer(count)));
    writer_.write(codes, count);
  }
  return {};
}

bool Quantizer::quantizeStretch(const uint8_t* in, uint8_t* out, const Stretch& stretch, GroupParameters& parameters) {
  if (const float* offsets = parameters.offsets(stretch)) {
    uint8_t* differences = differences_.reserve(stretch.count * sizeof(float));
    kernels::subtractOffsets(in, differences, kernelRunOf(stretch), offsets);
    in = differences;
  }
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
