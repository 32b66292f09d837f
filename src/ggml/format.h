#pragma once

#include <algorithm>

#include "core/fail.h"
#include "ggml/format_kernels.h"

namespace tensorbits {

using kernels::GgmlFormat;

inline Status findFormat(GgmlType type, const GgmlFormat*& format) {
  format = kernels::findGgmlFormat(type);
  if (format != nullptr) return {};
  return fail(ErrorCode::kDType, "type {} is not a supported GGML block type", static_cast<int>(type));
}

/// How many blocks to work on at once, when each of their values takes `size` bytes.
inline size_t blocksInWindow(const GgmlFormat& format, size_t windowBytes, size_t size) {
  return std::max<size_t>(1, windowBytes / (format.blockValues * size));
}

}  // namespace tensorbits
