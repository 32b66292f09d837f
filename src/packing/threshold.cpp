#include "packing/threshold.h"

#include <cmath>

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/encode_kernels.h"
#include "elements/float_formats.h"

namespace tensorbits {
namespace {

void markIntegers(const uint8_t* in, uint8_t* marks, size_t count, DType dtype, double threshold, Buffer& stage) {
  const double below = std::floor(threshold);
  const bool allAbove = below < static_cast<double>(lowestOf(dtype));
  if (allAbove || below >= static_cast<double>(highestOf(dtype))) {
    std::memset(marks, allAbove ? 1 : 0, count);
    return;
  }
  // Clamped to the two integers around the threshold, a value says by its lowest bit which of them it became.
  const int64_t low = below < 0 ? static_cast<int64_t>(below) : static_cast<int64_t>(static_cast<uint64_t>(below));
  uint8_t* clamped = stage.reserve(count * dtype.unpackedSize());
  kernels::clampIntegers(in, clamped, count, dtype, low, low + 1);
  kernels::resizeIntegers(clamped, marks, count, dtype, 1);
  if (low % 2 != 0) kernels::invertBytes(marks, count);
}

}  // namespace

void writeAbove(const Operand& values, double threshold, SmallFloatDecoder decode, ElementWriter& writer) {
  const DType dtype = values.dtype == kBool ? uintType(1) : values.dtype;
  ElementReader reader(values);
  Buffer stage;
  for (const auto [first, count] : Pieces(0, values.count, values.window(sizeof(float)))) {
    const uint8_t* in = reader.read(first, count);
    uint8_t* marks = writer.buffer(count);
    if (dtype.isInteger()) {
      markIntegers(in, marks, count, dtype, threshold, stage);
    } else if (dtype == kFloat64) {
      for (size_t i = 0; i < count; ++i) marks[i] = kernels::loadAt<double>(in, i) > threshold ? 1 : 0;
    } else {
      if (dtype != kFloat32) {
        decode(in, stage.reserve(count * sizeof(float)), count, dtype);
        in = stage.as();
      }
      kernels::markAbove(in, marks, count, kernels::floorToFloat32(threshold));
    }
    writer.write(marks, count);
  }
}

}  // namespace tensorbits
