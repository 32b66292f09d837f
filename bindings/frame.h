#pragma once

#include "host.h"
#include "tensorbits/numbers.h"

namespace tensorbits::bindings {

/// NaN stands for a number that is not given. The wrapper has checked that the others are whole.
std::optional<int64_t> optionalInteger(double number);

/// Reads the tensors and lists of a call, which js/runtime/call.ts has written to an array of doubles in the same
/// order. Passing them as Embind objects would cost more than a small call's whole work.
class Frame {
 public:
  static double* address();

  std::optional<int64_t> integer() { return optionalInteger(number()); }
  std::optional<IntList> list();
  std::optional<TensorView> optionalTensor();
  TensorView tensor() { return optionalTensor().value_or(TensorView()); }
  Scalar scalar();
  Grouping grouping();
  Quantization quantization();
  SparseTensor sparseTensor();

 private:
  double number() { return address()[next_++]; }

  size_t next_ = 0;
};

}  // namespace tensorbits::bindings
