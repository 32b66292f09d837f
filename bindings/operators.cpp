#include <emscripten/bind.h>

#include <array>
#include <cmath>

#include "forms.h"
#include "tensorbits/tensorbits.h"

namespace tensorbits::bindings {
namespace {

int callGatherElements(double axis) {
  Frame frame;
  const AnyTensor data = frame.anyTensor();
  HostResult result;
  return report(gatherElements(data, frame.tensor(), optionalInteger(axis).value_or(0), result));
}

int callMvn(bool normalizeVariance, double eps, int epsMode) {
  Frame frame;
  const TensorView data = frame.tensor();
  MvnOptions options{
      .axes = frame.requiredList(), .normalizeVariance = normalizeVariance, .epsMode = static_cast<EpsMode>(epsMode)};
  if (!std::isnan(eps)) options.eps = eps;
  HostOutput result;
  return report(mvn(data, options, result));
}

int callCtcGreedyDecode(double blankIndex, bool mergeRepeated, int classesDtype, int lengthsDtype) {
  Frame frame;
  const TensorView logits = frame.tensor();
  const CtcOptions options{frame.optionalTensor(), optionalInteger(blankIndex), mergeRepeated,
                           dtypeFromCode(classesDtype), dtypeFromCode(lengthsDtype)};
  HostOutput classes;
  HostOutput lengths(OutputName::kLengths);
  HostOutput frames(OutputName::kFrames);
  HostOutput scores(OutputName::kScores);
  return report(ctcGreedyDecode(logits, options, {classes, lengths, frames, scores}));
}

// The wrapper keeps each variable's value and type, so that they outlive an instance.

VariableType variableTypeFrom(Frame& frame, int dtype) {
  return {dtype < 0 ? std::nullopt : std::optional(dtypeFromCode(dtype)), frame.list()};
}

/// Beside the value, it replies with the dtype and the shape that the variable is now bound to, if it is.
int callReadVariable(int boundDtype, int declaredDtype) {
  Frame frame;
  VariableBinding binding;
  Status status = binding.narrow(variableTypeFrom(frame, boundDtype));
  const VariableType declared = variableTypeFrom(frame, declaredDtype);
  const std::optional<AnyTensor> assigned = frame.optionalAnyTensor();
  HostResult result;
  if (status.ok()) status = binding.read(assigned, frame.optionalAnyTensor(), declared, result);
  const VariableType bound = binding.type();
  if (bound.dtype) reply(Reply::kDType, codeOf(*bound.dtype));
  if (bound.shape) reply(Reply::kShape, *bound.shape);
  return report(status);
}

int callAssignVariable(int boundDtype) {
  Frame frame;
  VariableBinding binding;
  Status status = binding.narrow(variableTypeFrom(frame, boundDtype));
  HostResult result;
  if (status.ok()) status = binding.copyToAssign(frame.anyTensor(), result);
  return report(status);
}

}  // namespace

EMSCRIPTEN_BINDINGS(operators) {
  emscripten::function("gatherElements(axis)", callGatherElements);
  emscripten::function("mvn(normalizeVariance, eps, epsMode)", callMvn);
  emscripten::function("ctcGreedyDecode(blankIndex, mergeRepeated, classesDtype, lengthsDtype)", callCtcGreedyDecode);
  emscripten::function("readVariable(boundDtype, declaredDtype)", callReadVariable);
  emscripten::function("assignVariable(boundDtype)", callAssignVariable);
}

}  // namespace tensorbits::bindings
