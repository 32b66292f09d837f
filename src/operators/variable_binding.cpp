#include "convert/converter.h"
#include "core/read_status.h"
#include "elements/element_writer.h"
#include "forms/any_operand.h"
#include "tensorbits/variables.h"

namespace tensorbits {
namespace {

constexpr int64_t kAnySize = -1;

bool canBothHold(IntList first, IntList second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](int64_t a, int64_t b) { return a == b || a == kAnySize || b == kAnySize; });
}

Status checkAgainst(const VariableType& bound, const VariableType& given, const char* name) {
  if (bound.dtype && given.dtype && *bound.dtype != *given.dtype) {
    return fail(ErrorCode::kDType, "{} is {}; the variable is bound to {}", name, *given.dtype, *bound.dtype);
  }
  if (bound.shape && given.shape && !canBothHold(*bound.shape, *given.shape)) {
    return fail(ErrorCode::kShape, "{} has the shape {}; the variable is bound to {}", name, *given.shape,
                *bound.shape);
  }
  return {};
}

}  // namespace

VariableType VariableBinding::type() const {
  return {dtype_, rank_ ? std::optional(IntList(sizes_.data(), *rank_)) : std::nullopt};
}

Status VariableBinding::narrow(const VariableType& declared) {
  std::optional<BitOrder> order;
  if (declared.dtype) TB_TRY(resolveBitOrder(*declared.dtype, "dtype", order));
  const IntList shape = declared.shape.value_or(IntList());
  if (shape.size() > kMaxRank)
    return fail(ErrorCode::kLimit, "shape has rank {}; the limit is {}", shape.size(), kMaxRank);
  if (std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size < kAnySize; })) {
    return fail(ErrorCode::kShape, "shape is {}; expected sizes of 0 or more, or -1 for any size", shape);
  }
  TB_TRY(checkAgainst(type(), declared, "the declaration"));

  if (declared.dtype) dtype_ = declared.dtype;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!rank_ || shape[axis] != kAnySize) sizes_[axis] = shape[axis];
  }
  if (declared.shape) rank_ = shape.size();
  return {};
}

Status VariableBinding::admit(const AnyTensor& value, const char* name) const {
  AnyOperand operand;
  TB_TRY(operand.openDense(value, name));
  return checkAgainst(type(), {operand.codes.dtype, operand.shape()}, name);
}

Status VariableBinding::zeros(Output& result) const {
  const IntList shape(sizes_.data(), rank_.value_or(0));
  if (!dtype_ || !rank_ || std::find(shape.begin(), shape.end(), kAnySize) != shape.end()) {
    return fail(ErrorCode::kState,
                "the variable has no value; expected an assign before, or init, or a dtype and a whole shape");
  }
  Layout layout{*dtype_, shape};
  int64_t count = 0;
  uint64_t zero = 0;
  TB_TRY(countElements(shape, "the variable", count));
  TB_TRY(resolveBitOrder(layout.dtype, "dtype", layout.bitOrder));
  TB_TRY(encodeScalar({}, layout.dtype, "zero", zero));
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  writer.fill(zero, count);
  return {};
}

Status VariableBinding::read(const std::optional<AnyTensor>& assigned, const std::optional<AnyTensor>& init,
                             const VariableType& declared, AnyOutput& result) {
  VariableBinding narrowed = *this;
  TB_TRY(narrowed.narrow(declared));
  if (assigned) {
    if (init) TB_TRY(narrowed.admit(*init, "init"));
    TB_TRY(narrowed.copyIfAdmitted(*assigned, "the assigned value", result));
  } else {
    result.start();
    TB_TRY(init ? narrowed.copyIfAdmitted(*init, "init", result) : narrowed.zeros(result.part(Part::kCodes)));
  }
  *this = narrowed;
  return {};
}

Status VariableBinding::copyToAssign(const AnyTensor& value, AnyOutput& result) const {
  return copyIfAdmitted(value, "value", result);
}

Status VariableBinding::copyIfAdmitted(const AnyTensor& value, const char* name, AnyOutput& result) const {
  TB_TRY(admit(value, name));
  AnyOperand source;
  TB_TRY(source.open(value, name));
  return afterReading(source.passOnAll(Sharing::kNone, result), value);
}

}  // namespace tensorbits
