// The module of `tensorbits/bits`. It leaves out the small floats' codecs, and Embind with its glue, which would add a
// fifth to its download. Each function takes the arguments of its namesake in the main module.
#include "../frame.h"
#include "core/bytes.h"
#include "elements/element_writer.h"
#include "packing/pack_with.h"

namespace tensorbits::bindings {
namespace {

Status refuseFloats(const char* name, DType dtype) {
  return fail(ErrorCode::kDType, "{} is {}, which 'tensorbits/bits' leaves out; import from 'tensorbits' for it", name,
              dtype);
}

template <class T>
const uint8_t* convertDoubles(const uint8_t* doubles, uint8_t* out, size_t count) {
  for (size_t i = 0; i < count; ++i) kernels::storeAt(out, i, static_cast<T>(kernels::loadAt<double>(doubles, i)));
  return out;
}

/// The part of `cast` that gives a plain array its stated dtype.
Status castPlainArray(const TensorView& numbers, Layout layout, Output& result) {
  const DType dtype = layout.dtype;
  TB_TRY(resolveBitOrder(dtype, "dtype", layout.bitOrder));
  Operand source;
  TB_TRY(source.open(numbers, "tensor"));
  if (!dtype.isInteger() && (isSmallFloat(dtype) || source.dtype != kFloat64)) return refuseFloats("dtype", dtype);
  layout.shape = source.shape();
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  ElementReader reader(source);
  IntegerConverter converter(source, source.dtype, {.dtype = dtype, .allowFractions = true}, nullptr);
  for (const auto [first, count] : Pieces(0, source.count, source.window(sizeof(double)))) {
    const uint8_t* elements = reader.read(first, count);
    if (dtype.isInteger()) TB_TRY(converter.convert(first, count, elements, writer.buffer(count)));
    if (dtype == kFloat32) elements = convertDoubles<float>(elements, writer.buffer(count), count);
    if (dtype == kBool) elements = convertDoubles<bool>(elements, writer.buffer(count), count);
    writer.write(elements, count);
  }
  return {};
}

}  // namespace

[[clang::export_name("buildId")]] uint32_t bitsBuildId() { return TENSORBITS_BUILD_ID; }
[[clang::export_name("reserveFrame")]] double* bitsReserveFrame(size_t length) { return Frame::reserve(length); }
[[clang::export_name("messageAddress")]] const char* bitsMessageAddress() { return lastMessage(); }

[[clang::export_name("pack")]] int bitsPack(int dtype, int bitOrder, int overflow, double rowAlignment,
                                            double threshold) {
  const TensorView values = Frame().tensor();
  if (isSmallFloat(values.dtype) && !values.dtype.isPackable()) return report(refuseFloats("values", values.dtype));
  const PackOptions options{static_cast<BitOrder>(bitOrder), static_cast<Overflow>(overflow),
                            optionalInteger(rowAlignment), optionalNumber(threshold)};
  HostOutput result;
  return report(packWith(nullptr, values, dtypeFromCode(dtype), options, result));
}

[[clang::export_name("unpack")]] int bitsUnpack() {
  HostOutput result;
  return report(unpack(Frame().tensor(), result));
}

[[clang::export_name("cast")]] int bitsCast(int dtype, int bitOrder) {
  HostOutput result;
  return report(
      castPlainArray(Frame().tensor(), {dtypeFromCode(dtype), {}, optionalChoice<BitOrder>(bitOrder)}, result));
}

}  // namespace tensorbits::bindings
