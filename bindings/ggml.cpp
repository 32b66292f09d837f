#include <emscripten/bind.h>

#include "forms.h"
#include "tensorbits/tensorbits.h"

namespace tensorbits::bindings {
namespace {

int callQuantizeGgml(int type) {
  Frame frame;
  HostResult result;
  return report(quantizeGgml(frame.tensor(), static_cast<GgmlType>(type), result));
}

}  // namespace

EMSCRIPTEN_BINDINGS(ggml) { emscripten::function("quantizeGgml(type)", callQuantizeGgml); }

}  // namespace tensorbits::bindings
