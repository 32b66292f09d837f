#include <emscripten/bind.h>

#include "frame.h"

// Embind prints an unbound type's address with this, which would link all of printf. No type here is unbound.
extern "C" int siprintf(char* text, const char* /*format*/, ...) {
  *text = '\0';
  return 0;
}

// What the wrapper asks of a new instance. Each area's file binds its operations: plain options are arguments, tensors
// and lists come from the frame, and the result is that of `report`.
namespace tensorbits::bindings {

EMSCRIPTEN_BINDINGS(module) {
  using emscripten::function;
  function("buildId", +[] { return uint32_t{TENSORBITS_BUILD_ID}; });
  function("reserveFrame(length)", +[](size_t length) { return reinterpret_cast<uintptr_t>(Frame::reserve(length)); });
  function("messageAddress", +[] { return reinterpret_cast<uintptr_t>(lastMessage()); });
}

}  // namespace tensorbits::bindings
