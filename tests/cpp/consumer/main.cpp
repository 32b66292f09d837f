#include <tensorbits/tensorbits.h>

#include <array>
#include <cstdio>

int main() {
  namespace tb = tensorbits;
  const std::array<uint8_t, 2> values{7, 8};
  tb::MemoryInput input(values.data(), values.size());
  tb::TensorBuffer packed;
  const tb::Status status = tb::pack({&input, tb::kUint8}, tb::uintType(4), {.bitOrder = tb::BitOrder::kMsb}, packed);
  if (!status.ok()) std::puts(status.message());
  return status.ok() && packed.bytes()[0] == 0x78 ? 0 : 1;
}
