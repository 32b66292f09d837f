#pragma once

#include <cmath>
#include <forward_list>
#include <vector>

#include "host.h"
#include "tensorbits/numbers.h"

namespace tensorbits::bindings {

/// NaN stands for a number that is not given. The wrapper has checked that the others are whole.
std::optional<int64_t> optionalInteger(double number);
inline std::optional<double> optionalNumber(double number) {
  return std::isnan(number) ? std::nullopt : std::optional(number);
}

/// A negative code stands for a choice that was not made.
template <class Choice>
std::optional<Choice> optionalChoice(int code) {
  return code < 0 ? std::nullopt : std::optional(static_cast<Choice>(code));
}

/// Reads the tensors and lists of a call, which js/core/frame.ts has written to an array of doubles in the same
/// order, after their count. Passing them as Embind objects would cost more than a small call's whole work.
class Frame {
 public:
  Frame();
  ~Frame();

  /// Makes room for `length` entries, and says where the wrapper is to write them. Null if there is no room.
  static double* reserve(size_t length);

  std::optional<int64_t> integer() { return optionalInteger(number()); }
  std::optional<IntList> list();
  IntList requiredList() { return list().value_or(IntList()); }
  std::optional<TensorView> optionalTensor();
  TensorView tensor() { return optionalTensor().value_or(TensorView()); }
  std::optional<Scalar> optionalScalar();
  Scalar scalar() { return optionalScalar().value_or(Scalar()); }
  Grouping grouping();
  std::optional<AnyTensor> optionalAnyTensor();
  AnyTensor anyTensor();
  /// NaN once all that was written has been read.
  double number();

 private:
  Sparsity sparsity(size_t levelCount);

  std::forward_list<std::vector<SparseLevel>> levels_;
};

/// Ends a call with its `ErrorCode`. A call that did not read exactly what was written fails, whatever it computed.
int report(const Status& status);
const char* lastMessage();

}  // namespace tensorbits::bindings
