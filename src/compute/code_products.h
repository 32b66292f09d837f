#pragma once

#include "compute/code_kernels.h"
#include "compute/query_batch.h"
#include "compute/row_reader.h"
#include "quantize/parameter_window.h"

namespace tensorbits {

/// Multiplies a few queries by a table whose codes need not be decoded.
class CodeProducts {
 public:
  /// Whether there is a kernel for the table, and it is quicker than decoding once for all the queries.
  static bool suits(const Scoring& scoring);

  explicit CodeProducts(const Scoring& scoring);

  Status open();
  /// Takes a query in multiples of `1 / factor`.
  void setQuery(size_t query, const double* elements, double factor);
  /// Writes the products of each query with the rows, `stride` apart. For a cosine, the rows' squares follow.
  void multiply(Pieces::Piece band, size_t queries, double* sums, size_t stride);

 private:
  kernels::SplitStep* stepsOf(size_t query) const { return queries_.as<kernels::SplitStep>() + query * steps_; }

  const Scoring& scoring_;
  RowReader rowReader_;
  ParameterWindow scales_;
  ParameterWindow zeroPoints_;
  ParameterWindow offsets_;
  kernels::CodeKernel* kernel_ = nullptr;
  kernels::CodeWidth width_ = kernels::CodeWidth::kByte;
  bool isSymmetric_ = false;
  size_t steps_ = 0;
  size_t stepsInGroup_ = 0;
  Buffer queries_;
  Buffer prepared_;
};

}  // namespace tensorbits
