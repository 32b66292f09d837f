#include <cstdio>
#include <cstdlib>

#include "../cpp/support/properties.h"

// CMake builds this once for each FUZZED_PROPERTY.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  tensorbits::testing::Choices choices(size, {bytes, size});
  const std::string difference = tensorbits::testing::FUZZED_PROPERTY(choices);
  if (difference.empty()) return 0;
  std::fprintf(stderr, "%s\n", difference.c_str());
  std::abort();
}
