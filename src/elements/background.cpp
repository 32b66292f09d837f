#include "elements/background.h"

#include "core/bytes.h"
#include "core/integer_kernels.h"

namespace tensorbits {

void Background::paint(int64_t first, size_t count, size_t size, uint8_t* elements) const {
  if (grid == nullptr) return kernels::fillElements(elements, count, size, pattern);
  for (GroupGrid::Cursor cursor(*grid, first, count); cursor.next();) {
    const uint8_t* const codes = byGroup + static_cast<size_t>(cursor.group) * size;
    if (cursor.run.length == 1) {
      kernels::copyBytes(elements + cursor.offset * size, codes, cursor.count * size);
      continue;
    }
    for (size_t i = 0; i < cursor.run.groups; ++i) {
      uint64_t code = 0;
      kernels::copyShort(kernels::bytesOf(&code), codes + i * size, size);
      kernels::fillElements(elements + (cursor.offset + i * cursor.run.length) * size, cursor.run.length, size, code);
    }
  }
}

}  // namespace tensorbits
