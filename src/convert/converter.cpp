#include "convert/converter.h"

#include <utility>

#include "core/bytes.h"
#include "elements/decode_kernels.h"
#include "elements/element_reader.h"
#include "elements/element_writer.h"
#include "elements/encode_kernels.h"
#include "tensorbits/memory.h"

namespace tensorbits {

using kernels::bytesOf;

Converter::Converter(const Operand& source, DType from, Conversion conversion)
    : source_(source),
      from_(from),
      conversion_(conversion),
      toIntegers_(source, from, {conversion.to, conversion.overflow, conversion.allowFractions},
                  kernels::decodeToFloat32) {}

Status Converter::convert(int64_t first, size_t count, const uint8_t*& elements, uint8_t* scratch) {
  const DType to = conversion_.to;
  // Two dtypes are not their own fixed points: bool may hold any byte, and float8e5m2 saturates its infinities.
  if (from_ == to && to != kBool && to != kFloat8E5M2) return {};
  if (to.isInteger()) return toIntegers_.convert(first, count, elements, scratch);
  return toFloats(first, count, std::exchange(elements, scratch), scratch);
}

Status Converter::toFloats(int64_t first, size_t count, const uint8_t* in, uint8_t* out) {
  const DType to = conversion_.to;
  if (to == kFloat32) {
    kernels::decodeToFloat32(in, out, count, from_);
    return {};
  }
  if (to == kFloat64) {
    kernels::decodeToFloat64(in, out, count, from_, kernels::WideRounding::kNearest);
    return {};
  }
  const bool narrow = kernels::fitsFloat32(from_);
  const uint8_t* values = in;
  if (from_ != kFloat32 && from_ != kFloat64) {
    uint8_t* decoded = stage_.reserve(count * (narrow ? sizeof(float) : sizeof(double)));
    if (narrow) {
      kernels::decodeToFloat32(in, decoded, count, from_);
    } else {
      kernels::decodeToFloat64(in, decoded, count, from_, kernels::WideRounding::kOdd);
    }
    values = decoded;
  }
  if (const size_t bad = kernels::findWithoutCode(values, count, narrow ? kFloat32 : kFloat64, to); bad < count) {
    return source_.refuseValue(ErrorCode::kValue, first + static_cast<int64_t>(bad), "a number that {} can hold", to);
  }
  (narrow ? kernels::encodeFloat32 : kernels::encodeFloat64)(values, out, count, to, conversion_.saturate);
  return {};
}

Status convertElements(const Operand& source, const Conversion& conversion, const Layout& layout, Output& result) {
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  ElementReader reader(source);
  Converter converter(source, source.dtype, conversion);
  const size_t window = source.window(std::max(source.elementSize(), writer.elementSize()));
  for (const auto [first, count] : Pieces(0, source.count, window)) {
    const uint8_t* elements = reader.read(first, count);
    TB_TRY(converter.convert(first, count, elements, writer.buffer(count)));
    writer.write(elements, count);
  }
  return {};
}

Status encodeScalar(Scalar value, DType dtype, const char* name, uint64_t& pattern) {
  pattern = 0;
  if (value.pattern == 0 && dtype != kNF4) return {};
  MemoryInput input(&value.pattern, sizeof(value.pattern));
  Operand operand;
  TB_TRY(operand.open({&input, value.dtype, IntList()}, name));
  const uint8_t* element = bytesOf(&value.pattern);
  Converter converter(operand, value.dtype, {.to = dtype, .saturate = false});
  TB_TRY(converter.convert(0, 1, element, bytesOf(&pattern)));
  std::memmove(&pattern, element, dtype.unpackedSize());
  return {};
}

double decodeScalar(uint64_t pattern, DType dtype) {
  double number = 0;
  kernels::decodeToFloat64(bytesOf(&pattern), bytesOf(&number), 1, dtype, kernels::WideRounding::kNearest);
  return number;
}

}  // namespace tensorbits
