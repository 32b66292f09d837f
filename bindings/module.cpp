#include <emscripten/bind.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "frame.h"
#include "tensorbits/tensorbits.h"

// One function for each operation. Plain options are arguments, and tensors and lists come from the frame.
// Each returns an `ErrorCode`; js/runtime/exports.ts is the other side.
namespace tensorbits::bindings {
namespace {

std::array<char, Status::kMessageCapacity> lastMessage;

int report(const Status& status) {
  if (!status.ok()) std::memcpy(lastMessage.data(), status.message(), std::strlen(status.message()) + 1);
  return static_cast<int>(status.code());
}

/// A negative code stands for a choice that was not made.
template <class Choice>
std::optional<Choice> optionalChoice(int code) {
  return code < 0 ? std::nullopt : std::optional(static_cast<Choice>(code));
}

IntList requiredList(Frame& frame) { return frame.list().value_or(IntList()); }

/// Replies with the count of elements.
int callCheckTensor(bool isQuantized) {
  Frame frame;
  const TensorView tensor = frame.tensor();
  int64_t count = 0;
  Status status = checkTensor(tensor, "tensor", count);
  if (status.ok() && isQuantized) status = checkQuantized(tensor, frame.quantization());
  reply({&count, 1});
  return report(status);
}

int callPack(int dtype, int bitOrder, int overflow, double rowAlignment, double threshold) {
  const PackOptions options{static_cast<BitOrder>(bitOrder), static_cast<Overflow>(overflow),
                            optionalInteger(rowAlignment),
                            std::isnan(threshold) ? std::nullopt : std::optional(threshold)};
  HostOutput result;
  return report(pack(Frame().tensor(), dtypeFromCode(dtype), options, result));
}

int callUnpack() {
  HostOutput result;
  return report(unpack(Frame().tensor(), result));
}

int callReshape(int zero, bool copy) {
  Frame frame;
  const TensorView tensor = frame.tensor();
  const IntList requested = requiredList(frame);
  HostOutput result;
  if (copy) return report(reshape(tensor, requested, static_cast<ZeroSize>(zero), result));
  std::array<int64_t, kMaxRank> shape;
  const Status status = inferShape(tensor, requested, static_cast<ZeroSize>(zero), shape);
  if (status.ok()) reply({shape.data(), requested.size()});
  return report(status);
}

int callTranspose() {
  Frame frame;
  const TensorView tensor = frame.tensor();
  HostOutput result;
  return report(transpose(tensor, frame.list(), result));
}

int callCheckSparse() { return report(checkSparse(Frame().sparseTensor())); }

int callDensify() {
  HostOutput result;
  return report(densify(Frame().sparseTensor(), result));
}

int callSparsify() {
  Frame frame;
  const TensorView dense = frame.tensor();
  const std::optional<IntList> codes = frame.list();
  SparsifyOptions options{std::nullopt, frame.list(), frame.list(), frame.scalar()};
  std::array<LevelFormat, 2 * kMaxRank> formats{};
  if (codes) {
    std::transform(codes->begin(), codes->end(), formats.begin(),
                   [](int64_t code) { return static_cast<LevelFormat>(code); });
    options.formats = std::span(formats.data(), codes->size());
  }
  HostSparseOutput result;
  return report(sparsify(dense, options, result));
}

int callFromCoo() {
  Frame frame;
  const IntList shape = requiredList(frame);
  const TensorView indices = frame.tensor();
  HostSparseOutput result;
  return report(fromCoo(shape, indices, frame.tensor(), result));
}

int callGatherElements(double axis) {
  Frame frame;
  const TensorView data = frame.tensor();
  HostOutput result;
  return report(gatherElements(data, frame.tensor(), optionalInteger(axis).value_or(0), result));
}

int callMvn(bool normalizeVariance, double eps, int epsMode) {
  Frame frame;
  const TensorView data = frame.tensor();
  MvnOptions options{
      .axes = requiredList(frame), .normalizeVariance = normalizeVariance, .epsMode = static_cast<EpsMode>(epsMode)};
  if (!std::isnan(eps)) options.eps = eps;
  HostOutput result;
  return report(mvn(data, options, result));
}

int callCtcGreedyDecode(double blankIndex, bool mergeRepeated, int classesDtype, int lengthsDtype) {
  Frame frame;
  const TensorView logits = frame.tensor();
  const CtcOptions options{frame.optionalTensor(), optionalInteger(blankIndex), mergeRepeated,
                           dtypeFromCode(classesDtype), dtypeFromCode(lengthsDtype)};
  std::array results{HostOutput(0), HostOutput(1), HostOutput(2), HostOutput(3)};
  return report(ctcGreedyDecode(logits, options, {results[0], results[1], results[2], results[3]}));
}

/// The wrapper keeps the values, so that they outlive an instance. This applies the rules and replies with the bound
/// shape, if there is one. When `needsValue` and no tensor is given, it makes zeros.
int callBindVariable(int boundDtype, int declaredDtype, bool needsValue) {
  Frame frame;
  VariableBinding binding;
  for (const int dtype : {boundDtype, declaredDtype}) {
    const Status status =
        binding.narrow({dtype < 0 ? std::nullopt : std::optional(dtypeFromCode(dtype)), frame.list()});
    if (!status.ok()) return report(status);
  }
  if (const auto shape = binding.type().shape) reply(*shape);
  for (const char* name : {"the value", "init"}) {
    const std::optional<TensorView> tensor = frame.optionalTensor();
    if (!tensor) continue;
    needsValue = false;
    if (const Status status = binding.admit(*tensor, name); !status.ok()) return report(status);
  }
  HostOutput result;
  return report(needsValue ? binding.zeros(result) : Status());
}

int callCast(int dtype, int bitOrder, bool saturate) {
  HostOutput result;
  return report(cast(Frame().tensor(), dtypeFromCode(dtype), {optionalChoice<BitOrder>(bitOrder), saturate}, result));
}

int callDequantize(int dtype) {
  Frame frame;
  const TensorView tensor = frame.tensor();
  HostOutput result;
  return report(dequantize(tensor, frame.quantization(), dtypeFromCode(dtype), result));
}

int callQuantize(int dtype, int symmetric, int bitOrder) {
  Frame frame;
  const TensorView tensor = frame.tensor();
  const QuantizeOptions options{frame.optionalTensor(), frame.optionalTensor(), frame.grouping(),
                                optionalChoice<bool>(symmetric), optionalChoice<BitOrder>(bitOrder)};
  std::array results{HostOutput(0), HostOutput(1), HostOutput(2)};
  return report(quantize(tensor, dtypeFromCode(dtype), options, {results[0], results[1], results[2]}));
}

int callDequantizeGgml(int type) {
  Frame frame;
  const TensorView bytes = frame.tensor();
  HostOutput result;
  return report(dequantizeGgml(*bytes.bytes, static_cast<GgmlType>(type), frame.list(), result));
}

}  // namespace

EMSCRIPTEN_BINDINGS(tensorbits) {
  using emscripten::function;
  function("buildId", +[] { return uint32_t{TENSORBITS_BUILD_ID}; });
  function("frameAddress", +[] { return reinterpret_cast<uintptr_t>(Frame::address()); });
  function("messageAddress", +[] { return reinterpret_cast<uintptr_t>(lastMessage.data()); });
  function("checkTensor", callCheckTensor);
  function("pack", callPack);
  function("unpack", callUnpack);
  function("reshape", callReshape);
  function("transpose", callTranspose);
  function("checkSparse", callCheckSparse);
  function("densify", callDensify);
  function("sparsify", callSparsify);
  function("fromCoo", callFromCoo);
  function("gatherElements", callGatherElements);
  function("mvn", callMvn);
  function("ctcGreedyDecode", callCtcGreedyDecode);
  function("bindVariable", callBindVariable);
  function("cast", callCast);
  function("dequantize", callDequantize);
  function("quantize", callQuantize);
  function("dequantizeGgml", callDequantizeGgml);
}

}  // namespace tensorbits::bindings
