#pragma once

#include "tensorbits/tensor.h"

namespace tensorbits {

/// GGUF's block types, by their numbers in that format.
enum class GgmlType : uint8_t {
  kQ4_0 = 2,
  kQ4_1 = 3,
  kQ5_0 = 6,
  kQ5_1 = 7,
  kQ8_0 = 8,
  kQ2_K = 10,
  kQ3_K = 11,
  kQ4_K = 12,
  kQ5_K = 13,
  kQ6_K = 14,
  kIQ2_XXS = 16,
  kIQ2_XS = 17,
  kIQ3_XXS = 18,
  kIQ1_S = 19,
  kIQ4_NL = 20,
  kIQ3_S = 21,
  kIQ2_S = 22,
  kIQ4_XS = 23,
  kIQ1_M = 29,
  kTQ1_0 = 34,
  kTQ2_0 = 35,
  kMXFP4 = 39,
  kNVFP4 = 40,
  kQ1_0 = 41,
  kQ2_0 = 42,
};

/// Decodes whole blocks to float32, bit for bit as ggml does. Without a shape the result is a vector. Any bytes are
/// valid blocks; a partial block, or a shape with another count of elements, is `kShape`.
Status dequantizeGgml(Input& bytes, GgmlType type, std::optional<IntList> shape, Output& result);

/// Encodes a tensor of any dtype, rounded to float32, as blocks along its last axis. An `Output` receives them as
/// uint8, in the tensor's shape but with the bytes of a row as its last axis. They are the same on every platform.
///
/// Q4_0, Q4_1, Q5_0, Q5_1, Q8_0 and MXFP4 give the bytes of ggml's reference encoders. Q4_K, Q5_K and Q6_K search for
/// the least squared error. Any other type is `kDType`. A last axis that is not whole blocks is `kShape`. A value that
/// is not finite, or whose block needs a scale too large for float16, is `kValue`.
Status quantizeGgml(const TensorView& tensor, GgmlType type, AnyOutput& result);

}  // namespace tensorbits
