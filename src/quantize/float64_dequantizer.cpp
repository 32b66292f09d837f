#include "quantize/float64_dequantizer.h"

#include <limits>

#include "core/integer_kernels.h"
#include "elements/decode_kernels.h"
#include "quantize/wide_kernels.h"

namespace tensorbits {
namespace {

bool needsIntegers(const CheckedQuantized& tensor) {
  const DType codes = tensor.codes.dtype;
  const DType zeroPoint = tensor.zeroPoint.dtype;
  return isGiven(tensor.zeroPoint) && !isGiven(tensor.codebook) && codes.isInteger() && zeroPoint.isInteger() &&
         std::max(codes.bits, zeroPoint.bits) > std::numeric_limits<double>::digits;
}

}  // namespace

Float64Dequantizer::Float64Dequantizer(const CheckedQuantized& tensor, const GroupGrid& grid)
    : tensor_(tensor),
      grid_(grid),
      subtractsIntegers_(needsIntegers(tensor)),
      reader_(tensor.codes),
      codebook_(tensor.codebook, kFloat64, 0),
      scales_(tensor.scale, kFloat64, 1),
      zeroPoints_(tensor.zeroPoint, subtractsIntegers_ ? DType{tensor.zeroPoint.dtype.kind, 64} : kFloat64),
      offsets_(tensor.offset, kFloat64, -0.0) {}  // Adding -0 changes nothing, not even -0.

void Float64Dequantizer::toFloat64(int64_t first, size_t count, uint8_t* out) {
  const uint8_t* wide = widen(first, count);
  for (GroupGrid::Cursor cursor(grid_, first, count); cursor.next();) {
    const uint8_t* from = wide + cursor.offset * sizeof(double);
    uint8_t* to = out + cursor.offset * sizeof(double);
    const uint8_t* zeroPoints = zeroPoints_.forElements(cursor);
    if (subtractsIntegers_) {
      kernels::subtractIntegers(from, tensor_.codes.dtype.isSigned(), zeroPoints, tensor_.zeroPoint.dtype.isSigned(),
                                to, cursor.count, kFloat64);
      from = to;
      zeroPoints = nullptr;
    }
    kernels::scaleDoubles(from, to, cursor.count,
                          {scales_.forElements(cursor), zeroPoints, offsets_.forElements(cursor)});
  }
}

const uint8_t* Float64Dequantizer::widen(int64_t first, size_t count) {
  const DType dtype = tensor_.codes.dtype;
  const uint8_t* codes = reader_.read(first, count);
  uint8_t* wide = wide_.reserve(count * sizeof(double));
  if (isGiven(tensor_.codebook)) {
    kernels::lookUpDoubles(codes, wide, count, dtype, codebook_.at(0, static_cast<size_t>(tensor_.codebook.count)));
  } else if (subtractsIntegers_) {
    kernels::resizeIntegers(codes, wide, count, dtype, sizeof(int64_t));
  } else {
    kernels::decodeToFloat64(codes, wide, count, dtype, kernels::WideRounding::kNearest);
  }
  return wide;
}

}  // namespace tensorbits
