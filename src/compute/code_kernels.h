#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tensorbits/dtype.h"
#include "tensorbits/ggml.h"

// Products of one query with rows of small integers, which stay integers until their scale is applied.
namespace tensorbits::kernels {

/// The columns that a kernel takes at once. It reads whole steps, so it may read past a row's end.
inline constexpr size_t kStepColumns = 32;

/// The most in a row. Beyond it, a split query would not stay in a cache either.
inline constexpr int64_t kMostCodeColumns = int64_t{1} << 16;

/// A split query's magnitudes are below 2 to this power, by a thousandth or more.
inline constexpr int kQueryBits = 27;

/// A step of a query whose elements are rounded to integers, each as `high * 2^14 + low`. Integer products are twice
/// as wide as those of floats and need no conversion, but one half alone would be too coarse.
struct SplitStep {
  using Halves = std::array<std::array<int16_t, 8>, 4>;

  Halves high;
  Halves low;
  /// Four parts of the elements' sum, for an offset to multiply.
  std::array<float, 4> sums;
  /// The same in the unit of the kernels for GGML blocks.
  std::array<float, 4> liftedSums;
};

/// How a step's codes lie in 16-bit lanes, which decides the order of a split query's elements.
enum class CodeWidth : uint8_t { kByte, kNibble };

/// Splits `query * factor`, and pads its last step with zeros.
void splitQuery(const double* query, size_t length, double factor, CodeWidth width, SplitStep* steps);

struct CodeRows {
  const uint8_t* bytes;
  size_t stride;
  size_t rows;
  size_t steps;

  // GGML blocks hold their own parameters. Other codes have an entry of each array for each group of each row.
  size_t stepsInGroup;
  bool isSigned;
  const float* scales;
  /// Whole numbers of up to 8 bits. Null for a symmetric kernel.
  const float* zeroPoints;
  /// Null if there are none.
  const float* offsets;
};

/// Puts the zero points of `groups` groups in `scratch`, in the form that the kernels read.
void prepareZeroPoints(CodeRows& rows, CodeWidth width, size_t groups, float* scratch);

/// Writes each row's product with the query. Where a weight is not finite, neither is that.
using CodeKernel = void(const CodeRows& rows, const SplitStep* query, double* products);

/// For signed codes with a scale alone if `isSymmetric`, and otherwise for any.
CodeKernel* findCodeKernel(CodeWidth width, bool isSymmetric);

/// Null for a type that has no kernel of its own. Its query is split for `CodeWidth::kByte`.
CodeKernel* findCodeKernel(GgmlType type);

/// Writes each row's sum of squares, for signed codes with a scale alone, in rows of whole steps.
void squareCodes(CodeWidth width, const CodeRows& rows, double* squares);

}  // namespace tensorbits::kernels
