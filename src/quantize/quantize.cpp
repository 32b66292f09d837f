#include "core/read_status.h"
#include "elements/float_formats.h"
#include "quantize/derived_parameters.h"
#include "quantize/given_parameters.h"
#include "quantize/quantization_groups.h"

namespace tensorbits {
namespace {

bool holdsCodes(DType dtype) {
  if (dtype.isInteger()) return dtype.bits <= 32;
  return dtype == kNF4 || (kernels::findFloatFormat(dtype) != nullptr && dtype != kBFloat16);
}

Status checkOptions(DType dtype, const QuantizeOptions& options, bool symmetric) {
  if (!holdsCodes(dtype)) {
    return fail(ErrorCode::kDType,
                "dtype is {}; expected an integer of up to 32 bits, nf4, float4e2m1, a signed float8 or float16",
                dtype);
  }
  if (const DType scale = options.scaleDType.value_or(kFloat32);
      scale != kFloat32 && scale != kFloat16 && scale != kBFloat16)
    return fail(ErrorCode::kDType, "scaleDtype is {}; expected float32, float16 or bfloat16", scale);
  if (dtype.isFloat() && !symmetric)
    return fail(ErrorCode::kArgument, "symmetric is false, but {} is always symmetric", dtype);
  if (options.scale) return {};
  if (options.zeroPoint || options.offset)
    return fail(ErrorCode::kArgument, "{} was given without scale; expected both or neither",
                options.zeroPoint ? "zeroPoint" : "offset");
  if (dtype.bits == 0)
    return fail(ErrorCode::kArgument, "uint0 has one code, so no scale can be derived; expected a scale");
  if (symmetric && dtype.bits == 1) {
    return fail(ErrorCode::kArgument, "{} has no code on both sides of zero; expected symmetric: false", dtype);
  }
  return {};
}

Status quantizeTensor(const TensorView& tensor, DType dtype, const QuantizeOptions& options, AnyOutput& result) {
  Layout layout{dtype, {}, options.bitOrder};
  TB_TRY(resolveBitOrder(dtype, "dtype", layout.bitOrder));
  const bool symmetric = options.symmetric.value_or(dtype.kind != Kind::kUnsigned);
  TB_TRY(checkOptions(dtype, options, symmetric));
  Operand source;
  Operand scale;
  Operand zeroPoint;
  Operand offset;
  TB_TRY(source.open(tensor, "tensor"));
  TB_TRY(openParameter(options.scale, "scale", scale));
  TB_TRY(openParameter(options.zeroPoint, "zeroPoint", zeroPoint));
  TB_TRY(openParameter(options.offset, "offset", offset));
  QuantizationGroups groups;
  TB_TRY(groups.open(source.shape(), options.grouping, isVector(scale) || isVector(zeroPoint) || isVector(offset)));
  for (Operand* parameter : {&scale, &zeroPoint, &offset}) TB_TRY(groups.admit(*parameter));
  layout.shape = source.shape();
  result.start();
  TB_TRY(result.setGrouping({groups.axis, options.grouping.blockSize, options.grouping.blockShape}, false));
  Quantizer quantizer(source, groups.blockShape, dtype);
  TB_TRY(quantizer.open(layout, result.part(Part::kCodes)));
  const DType arithmetic = options.scale && (scale.dtype == kFloat64 || source.dtype == kFloat64) ? kFloat64 : kFloat32;
  const DType scaleDType = options.scaleDType.value_or(arithmetic);
  if (options.scale)
    return GivenParameters(scale, zeroPoint, offset, arithmetic, scaleDType).run(quantizer, layout, result);
  return DerivedParameters(quantizer, dtype, symmetric, scaleDType).run(groups.parameterShape, layout, result);
}

}  // namespace

Status quantize(const TensorView& tensor, DType dtype, const QuantizeOptions& options, AnyOutput& result) {
  return afterReading(quantizeTensor(tensor, dtype, options, result), tensor, options.scale, options.zeroPoint,
                      options.offset);
}

}  // namespace tensorbits
