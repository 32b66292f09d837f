#include "elements/operand.h"

#include "core/bytes.h"
#include "core/dtype_table.h"
#include "core/integer_kernels.h"
#include "elements/decode_kernels.h"
#include "elements/element_reader.h"

namespace tensorbits {

Status resolveBitOrder(DType dtype, const char* name, std::optional<BitOrder>& order) {
  if (!exists(dtype)) return fail(ErrorCode::kDType, "{} has an unknown dtype of {} bits", name, dtype.bits);
  if (order && !dtype.isPackable()) {
    return fail(ErrorCode::kDType, "{} is {}, which cannot be packed; expected an integer, nf4 or float4e2m1", name,
                dtype);
  }
  if (order && isCameraOrder(*order) && findPixelGroup(dtype, *order) == nullptr) {
    return fail(ErrorCode::kDType, "{} is {}; expected {}", name, dtype,
                *order == BitOrder::kMipi ? "uint10, uint12 or uint14 in the order 'mipi'"
                                          : "uint10 or uint12 in the order 'gige'");
  }
  if (!order && dtype.isAlwaysPacked()) order = BitOrder::kLsb;
  return {};
}

Status Operand::open(const TensorView& view, const char* argumentName, Excess excess) {
  name = argumentName;
  bytes = view.bytes;
  dtype = view.dtype;
  bitOrder = view.bitOrder;
  shape_ = view.shape;
  if (bytes == nullptr) return fail(ErrorCode::kArgument, "{} is missing", name);
  TB_TRY(resolveBitOrder(dtype, name, bitOrder));
  footprint = {dtype, bitOrder.value_or(BitOrder::kLsb)};
  bitOffset = 0;
  isBigEndian = false;
  rowBytes = 0;
  if (view.bitOffset) TB_TRY(openBitOffset(*view.bitOffset));
  if (view.byteOrder) TB_TRY(openByteOrder(*view.byteOrder));
  isBitStream = bitOrder && (*bitOrder != BitOrder::kLsb || dtype.isAlwaysPacked() || bitOffset % 8 != 0);
  if (!shape_) TB_TRY(countWholeValues());
  TB_TRY(countElements(shape(), name, count));
  rowLength = rank() == 0 ? 1 : shape().back();
  const bool isWindow = view.bitOffset && shape_;
  return view.rowBytes ? checkRows(*view.rowBytes, isWindow) : checkLength(excess, isWindow);
}

Status Operand::countWholeValues() {
  if (dtype.bits == 0)
    return fail(ErrorCode::kShape, "{} is uint0, which has no bytes to count; expected a shape", name);
  count = (bytes->size() * 8 - bitOffset) / footprint.bitsOf(1) * footprint.together;
  return {};
}

Status Operand::openBitOffset(int64_t offset) {
  if (!bitOrder) {
    return fail(ErrorCode::kArgument, "{} has a bitOffset, but is plain {}; expected a packed dtype, or a bitOrder",
                name, dtype);
  }
  if (offset < 0) return fail(ErrorCode::kShape, "{} has bitOffset {}; expected 0 or more", name, offset);
  if (offset > 8 * bytes->size()) {
    return fail(ErrorCode::kShape, "{} has bitOffset {}; expected at most {} for its {} bytes", name, offset,
                8 * bytes->size(), bytes->size());
  }
  if (isCameraOrder(*bitOrder) && offset % 8 != 0) {
    return fail(ErrorCode::kShape, "{} has bitOffset {}; expected a multiple of 8, as groups of pixels start on a byte",
                name, offset);
  }
  bitOffset = offset;
  return {};
}

Status Operand::openByteOrder(ByteOrder order) {
  if (bitOrder) {
    return fail(ErrorCode::kArgument,
                "{} has a byteOrder, but is packed {}; expected only a bitOrder, of which 'msb' is big-endian", name,
                dtype);
  }
  if (dtype.bits < 16)
    return fail(ErrorCode::kArgument, "{} has a byteOrder, but is {}; expected a dtype of 16 bits or more", name,
                dtype);
  isBigEndian = order == ByteOrder::kBig;
  return {};
}

Status Operand::openIndices(const TensorView& view, const char* argumentName) {
  TB_TRY(open(view, argumentName));
  if (dtype.isInteger() || dtype == kFloat64) return {};
  return fail(ErrorCode::kDType, "{} is {}; expected integers", name, dtype);
}

Status Operand::openFloats(const TensorView& view, const char* argumentName) {
  TB_TRY(open(view, argumentName));
  if (dtype.isFloat() && dtype.bits >= 16) return {};
  return fail(ErrorCode::kDType, "{} is {}; expected float16, bfloat16, float32 or float64", name, dtype);
}

Status Operand::checkRows(int64_t stride, bool isWindow) {
  if (!shape_) return fail(ErrorCode::kShape, "{} has rowBytes but no shape", name);
  const int64_t used = footprint.bytesOf(rowLength);
  if (stride < used) {
    return fail(ErrorCode::kShape, "{} has rowBytes {}; expected at least {} for rows of {} {} values", name, stride,
                used, rowLength, dtype);
  }
  const int64_t rows = rank() == 0 ? 1 : productOf(shape().first(rank() - 1));
  if (stride > 8 * kMaxElements / std::max<int64_t>(rows, 1)) {
    return fail(ErrorCode::kLimit, "{} has {} rows of {} bytes; the limit is {} bytes", name, rows, stride,
                8 * kMaxElements);
  }
  const int64_t most = rows * stride;
  const int64_t least = rows == 0 ? 0 : most - stride + bytesFor(rowLength);
  if (isWindow && bytes->size() < least) return refuseShortWindow(least);
  if (!isWindow && (bytes->size() < least || bytes->size() > most)) {
    return fail(ErrorCode::kShape, "{} has {} bytes; expected {} to {} for {} of shape {} with rowBytes {}", name,
                bytes->size(), least, most, dtype, shape(), stride);
  }
  rowBytes = rows > 1 && dtype.bits > 0 && stride * 8 != rowLength * footprint.bits ? stride : 0;
  return {};
}

Status Operand::refuseShortWindow(int64_t least) const {
  return fail(ErrorCode::kShape, "{} has {} bytes; expected at least {} for {} of shape {} at bitOffset {}", name,
              bytes->size(), least, dtype, shape(), bitOffset);
}

Status Operand::checkLength(Excess excess, bool isWindow) const {
  const int64_t size = bytes->size();
  const int64_t needed = bytesFor(count);
  if (isWindow) return size < needed ? refuseShortWindow(needed) : Status();
  if (size == needed) return {};
  const char* hint = "";
  if (bitOrder && size > needed) {
    if (size != count && excess == Excess::kIgnore && rank() <= 1) return {};
    hint = size == count ? ". That is a byte per value: was the data ever packed?" : "";
    if (rank() > 1)
      hint = size == count ? ". If the data is packed and its rows are padded, give rowBytes"
                           : ". If its rows are padded, give rowBytes";
  }
  return fail(ErrorCode::kShape, "{} has {} bytes; expected {} for {} of shape {}{}", name, size, needed, dtype,
              shape(), hint);
}

void Operand::dropSpareValues(int64_t expected) {
  if (!shape_ && expected < count && bytesFor(expected) == bytes->size()) rowLength = count = expected;
}

void Operand::readUnpackedFrom(Input& unpacked) {
  bytes = &unpacked;
  isBitStream = isBigEndian = false;
  rowBytes = bitOffset = 0;
}

Scalar Operand::valueAt(int64_t index) const {
  ElementReader reader(*this);
  const uint8_t* element = reader.read(index, 1);
  Scalar value;
  if (dtype.isInteger()) {
    value.dtype = {dtype.kind, 64};
    kernels::resizeIntegers(element, kernels::bytesOf(&value.pattern), 1, dtype, 8);
  } else {
    kernels::decodeToFloat64(element, kernels::bytesOf(&value.pattern), 1, dtype, kernels::WideRounding::kNearest);
  }
  return value;
}

Status Operand::refuseValue(int64_t index, Scalar value, const Status& expected) const {
  if (rank() == 0) return fail(expected.code(), "{} is {}; expected {}", name, value, expected.message());
  return fail(expected.code(), "{} has {} at {}; expected {}", name, value, Position{shape(), index},
              expected.message());
}

}  // namespace tensorbits
