#include "dtypes.h"

#include <cstdio>

#include "../host.h"
#include "core/dtype_table.h"
#include "elements/pixel_groups.h"

namespace tensorbits::bindings {

void printDTypes() {
  std::puts("export const NAMED_DTYPES = [");
  for (const auto& [dtype, name, array] : kNamedDTypes)
    std::printf("  ['%s', %d, %s],\n", name, codeOf(dtype), array == nullptr ? "undefined" : array);
  std::puts("] as const;");

  size_t widest = 1;
  while (exists(intType(widest + 1))) ++widest;
  std::printf("export const WIDEST_PACKED_INTEGER = %zu;\n", widest);
  std::puts("/** An integer's code is its width added to one of these. */");
  std::printf("export const INTEGER_CODES = { uint: %d, int: %d } as const;\n", codeOf(uintType(0)),
              codeOf(intType(0)));

  std::puts(
      "/** The groups of the cameras' orders: an index into `BIT_ORDERS`, a width, and the pixels and bytes of one. "
      "*/");
  std::puts("export const PIXEL_GROUPS = [");
  for (const PixelGroup& group : kPixelGroups)
    std::printf("  [%d, %d, %d, %d],\n", static_cast<int>(group.order), group.bits, group.length, group.size);
  std::puts("] as const;");

  std::puts("export interface PlainData {");
  for (const auto& [dtype, name, array] : kNamedDTypes) {
    if (array != nullptr) std::printf("  %s: %s;\n", name, array);
  }
  std::printf("}\nexport type PackedFloatDType =");
  for (const auto& [dtype, name, array] : kNamedDTypes) {
    if (array == nullptr) std::printf(" | '%s'", name);
  }
  std::puts(";");
}

}  // namespace tensorbits::bindings
