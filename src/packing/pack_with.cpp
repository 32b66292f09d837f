#include "packing/pack_with.h"

#include <cmath>

#include "core/read_status.h"
#include "elements/bit_stream.h"
#include "elements/element_writer.h"
#include "packing/threshold.h"

namespace tensorbits {
namespace {

/// Packing sees a 4-bit float as its code.
DType codesOf(DType dtype) { return dtype.isFloat() && dtype.bits == 4 ? uintType(4) : dtype; }

Status alignRows(const Operand& values, int64_t alignment, Layout& layout) {
  if (alignment < 1) return fail(ErrorCode::kArgument, "rowAlignment is {}; expected 1 or more", alignment);
  const int64_t rows = values.count == 0 ? 1 : values.count / values.rowLength;
  if (alignment > kMaxElements / rows) {
    return fail(ErrorCode::kLimit, "rowAlignment is {} for {} rows; the limit is {} bytes", alignment, rows,
                kMaxElements);
  }
  const kernels::Footprint footprint(layout.dtype, layout.bitOrder.value_or(BitOrder::kLsb));
  layout.rowBytes = divideRoundingUp(footprint.bytesOf(values.rowLength), alignment) * alignment;
  return {};
}

Status checkThreshold(double threshold, DType dtype) {
  if (dtype != uintType(1)) return fail(ErrorCode::kArgument, "threshold was given for {}; expected uint1", dtype);
  if (std::isnan(threshold)) return fail(ErrorCode::kArgument, "threshold is NaN; expected a number");
  return {};
}

/// Whether packing `from` as it is shows if each value fits, which saves a pass over the values.
bool isCheckedByPacking(DType from, const IntegerConverter::Target& target) {
  const DType to = target.dtype;
  return target.overflow == Overflow::kRefuse && from.isInteger() && to.isAlwaysPacked() &&
         from.unpackedSize() == to.unpackedSize() && (from.isSigned() || !to.isSigned());
}

Status writeConverted(const Operand& values, const IntegerConverter::Target& target, SmallFloatDecoder decode,
                      ElementWriter& writer) {
  ElementReader reader(values);
  IntegerConverter converter(values, values.dtype, target, decode);
  const bool packsFirst = isCheckedByPacking(values.dtype, target);
  const size_t window = values.window(std::max(values.elementSize(), writer.elementSize()));
  for (const auto [first, count] : Pieces(0, values.count, window)) {
    const uint8_t* elements = reader.read(first, count);
    if (packsFirst) writer.write(elements, count);
    if (!packsFirst || !writer.allFitted()) TB_TRY(converter.convert(first, count, elements, writer.buffer(count)));
    if (!packsFirst) writer.write(elements, count);
  }
  return {};
}

}  // namespace

Status packWith(SmallFloatDecoder decode, const TensorView& values, DType dtype, const PackOptions& options,
                Output& result) {
  Layout layout{dtype, {}, options.bitOrder};
  TB_TRY(resolveBitOrder(dtype, "dtype", layout.bitOrder));
  Operand source;
  TB_TRY(source.open(values, "values"));
  source.dtype = codesOf(source.dtype);
  if (decode == nullptr && isSmallFloat(source.dtype))
    return fail(ErrorCode::kDType, "values is {}; expected integers, bool, float32 or float64", source.dtype);
  layout.shape = source.shape();
  if (options.rowAlignment) TB_TRY(alignRows(source, *options.rowAlignment, layout));
  if (options.threshold) TB_TRY(checkThreshold(*options.threshold, dtype));
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  if (!options.threshold)
    return afterReading(writeConverted(source, {codesOf(dtype), options.overflow}, decode, writer), values);
  writeAbove(source, *options.threshold, decode, writer);
  return afterReading({}, values);
}

}  // namespace tensorbits
