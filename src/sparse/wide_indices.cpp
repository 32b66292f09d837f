#include "sparse/wide_indices.h"

namespace tensorbits {

const int64_t* WideIndexWindow::at(int64_t first, size_t count) {
  const uint8_t* given = window_.at(first, count);
  if (!indices_.dtype.isFloat()) return reinterpret_cast<const int64_t*>(given);
  const auto* numbers = reinterpret_cast<const double*>(given);
  auto* whole = whole_.reserve<int64_t>(count);
  for (size_t i = 0; i < count; ++i) {
    const bool isWhole = __builtin_fabs(numbers[i]) < 0x1p63 && numbers[i] == __builtin_trunc(numbers[i]);
    whole[i] = isWhole ? static_cast<int64_t>(numbers[i]) : INT64_MIN;
  }
  return whole;
}

}  // namespace tensorbits
