#include <emscripten/bind.h>

#include <array>
#include <memory>

#include "core/buffer.h"
#include "core/dims.h"
#include "forms.h"
#include "forms/any_operand.h"
#include "tensorbits/tensorbits.h"

namespace tensorbits::bindings {
namespace {

int callShapeOf() {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  AnyOperand source;
  const Status status = source.open(tensor, "tensor");
  if (status.ok()) reply(Reply::kShape, source.shape());
  return report(status);
}

/// Checks a tensor, and gives it back over its own bytes.
int callWrap() {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  AnyOperand source;
  HostResult result;
  const Status status = source.open(tensor, "tensor");
  return status.ok() ? report(source.passOnAll(Sharing::kAsStored, result)) : report(status);
}

int callReshape(int zero, bool copy) {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  HostResult result(!copy);
  return report(reshape(tensor, frame.requiredList(), static_cast<ZeroSize>(zero), result));
}

int callTranspose() {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  HostResult result;
  return report(transpose(tensor, frame.list(), result));
}

int callSlice(size_t count) {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  std::array<Range, kMaxLevels> storage;
  const std::span ranges(storage.data(), count);
  for (Range& range : ranges) range = {frame.integer().value_or(0), frame.integer()};
  HostResult result;
  return report(slice(tensor, ranges, result));
}

int callTake(double axis) {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  HostResult result;
  return report(take(tensor, frame.tensor(), optionalInteger(axis).value_or(0), result));
}

int callConcat(size_t count, double axis) {
  Frame frame;
  Buffer storage;
  const Status status = storage.allocate(static_cast<int64_t>(count * uint64_t{sizeof(AnyTensor)}));
  if (!status.ok()) return report(status);
  const std::span tensors(storage.as<AnyTensor>(), count);
  for (AnyTensor& tensor : tensors) std::construct_at(&tensor, frame.anyTensor());
  HostResult result;
  return report(concat(tensors, optionalInteger(axis).value_or(0), result));
}

int callPad(size_t count) {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  std::array<PadWidths, kMaxLevels> storage;
  const std::span widths(storage.data(), count);
  for (PadWidths& width : widths) width = {frame.integer().value_or(0), frame.integer().value_or(0)};
  HostResult result;
  return report(pad(tensor, widths, frame.optionalScalar(), result));
}

/// The numbers that a tensor stands for, in a dtype whose TypedArray reads them as JavaScript should see them.
int callRealValues() {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  const TensorView& codes = tensor.codes;
  HostResult result;
  const bool isWide = tensor.quantization && tensor.quantization->scale.dtype == kFloat64;
  if (tensor.quantization || tensor.ggmlType) return report(dequantize(tensor, isWide ? kFloat64 : kFloat32, result));
  const DType whole{codes.dtype.kind, static_cast<uint8_t>(8 * codes.dtype.unpackedSize())};
  return report(
      cast(codes, !codes.dtype.isFloat() || codes.dtype.bits >= 32 ? whole : kFloat32, {}, result.part(Part::kCodes)));
}

}  // namespace

EMSCRIPTEN_BINDINGS(shape) {
  emscripten::function("shapeOf", callShapeOf);
  emscripten::function("wrap", callWrap);
  emscripten::function("reshape(zero, copy)", callReshape);
  emscripten::function("transpose", callTranspose);
  emscripten::function("slice(count)", callSlice);
  emscripten::function("take(axis)", callTake);
  emscripten::function("concat(count, axis)", callConcat);
  emscripten::function("pad(count)", callPad);
  emscripten::function("realValues", callRealValues);
}

}  // namespace tensorbits::bindings
