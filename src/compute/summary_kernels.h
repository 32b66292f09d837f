#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/compute.h"

namespace tensorbits::kernels {

/// Numbers are summarized in runs of this many, whose summaries are then merged. Rounding depends on it.
inline constexpr size_t kSummaryRun = 2048;

/// Adds up to `kSummaryRun` numbers of float32 or float64. `scratch` has room for one double more than that.
void addToSummary(const uint8_t* numbers, size_t count, DType dtype, double* scratch, Summary& summary);

void mergeSummary(Summary& summary, const Summary& more);

struct Bins {
  double lowest;
  double highest;
  size_t count;
  double* totals;
};

/// Counts each of the doubles `times` times.
void addToBins(const uint8_t* doubles, size_t count, double times, const Bins& bins);

}  // namespace tensorbits::kernels
