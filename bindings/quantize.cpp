#include <emscripten/bind.h>

#include "forms.h"
#include "frame.h"
#include "tensorbits/tensorbits.h"

namespace tensorbits::bindings {
namespace {

int callDequantize(int dtype) {
  Frame frame;
  HostResult result;
  return report(dequantize(frame.anyTensor(), dtypeFromCode(dtype), result));
}

int callQuantize(int dtype, int symmetric, int bitOrder, int scaleDType) {
  Frame frame;
  const TensorView tensor = frame.tensor();
  const QuantizeOptions options{frame.optionalTensor(),
                                frame.optionalTensor(),
                                frame.grouping(),
                                optionalChoice<bool>(symmetric),
                                optionalChoice<BitOrder>(bitOrder),
                                scaleDType < 0 ? std::nullopt : std::optional(dtypeFromCode(scaleDType)),
                                frame.optionalTensor()};
  HostResult result;
  return report(quantize(tensor, dtypeFromCode(dtype), options, result));
}

}  // namespace

EMSCRIPTEN_BINDINGS(quantize) {
  emscripten::function("dequantize(dtype)", callDequantize);
  emscripten::function("quantize(dtype, symmetric, bitOrder, scaleDType)", callQuantize);
}

}  // namespace tensorbits::bindings
