#include "compute/summary_kernels.h"

#include <algorithm>
#include <cmath>

#include "core/simd.h"

namespace tensorbits::kernels {
namespace {

using Doubles = Vec<double>;

/// A variance from raw sums has lost 10 of its 53 bits when it is this much of the mean square.
constexpr double kLeastVariance = 0x1p-10;

HWY_INLINE double addLanes(Doubles lanes) { return hn::GetLane(lanes) + hn::ExtractLane(lanes, 1); }

HWY_INLINE Floats atMost(Floats values, Floats ceiling) {
#if HWY_ARCH_WASM
  return Floats{wasm_f32x4_pmin(values.raw, ceiling.raw)};
#else
  return hn::IfThenElse(ceiling < values, ceiling, values);
#endif
}

/// One pass over a whole run. Returns false if it has numbers that are not finite, or is far from 0 for its spread.
HWY_NOINLINE bool summarizeQuickly(const uint8_t* floats, Summary& summary) {
  Floats lowest = load<float>(floats);
  Floats highest = lowest;
  auto zeros = splat(0);
  std::array sums{splat(0.0), splat(0.0)};
  std::array squares = sums;
  for (const uint8_t* const end = floats + kSummaryRun * sizeof(float); floats != end; floats += 2 * kVectorBytes) {
    const std::array x{load<float>(floats), load<float>(floats + kVectorBytes)};
    lowest = atMost(lowest, atMost(x[0], x[1]));
    highest = atLeast(highest, atLeast(x[0], x[1]));
    zeros -= lanesOf<int32_t>(x[0] == splat(0.0F)) + lanesOf<int32_t>(x[1] == splat(0.0F));
    unrolled<2>([&](size_t i) {
      const auto [lower, upper] = widenToDoubles(x[i]);
      sums[i] += lower + upper;
      squares[i] += lower * lower + upper * upper;
    });
  }
  const double mean = addLanes(sums[0] + sums[1]) / kSummaryRun;
  const double meanSquare = addLanes(squares[0] + squares[1]) / kSummaryRun;
  const double variance = meanSquare - mean * mean;
  if (!(variance >= meanSquare * kLeastVariance)) return false;
  std::array<float, 8> ends;
  store(ends.data(), lowest);
  store(&ends[4], highest);
  summary = {.count = kSummaryRun,
             .zeros = hn::ReduceSum(kTag<int32_t>, zeros),
             .min = std::min({ends[0], ends[1], ends[2], ends[3]}),
             .max = std::max({ends[4], ends[5], ends[6], ends[7]}),
             .mean = mean,
             .deviation = std::sqrt(variance)};
  return true;
}

/// A power of two near a magnitude, whose reciprocal is a normal number too.
double unitFor(double magnitude) {
  const uint64_t exponent = std::clamp<uint64_t>(std::bit_cast<uint64_t>(magnitude) >> 52, 1, 2045);
  return std::bit_cast<double>(exponent << 52);
}

/// Sets the finite numbers aside, and sums their distances from the first, in a unit where nothing overflows.
HWY_NOINLINE Summary summarizeCarefully(const uint8_t* numbers, size_t count, bool areDoubles, double* finite) {
  Summary summary{.count = static_cast<int64_t>(count)};
  size_t kept = 0;
  size_t zeros = 0;
  double lowest = INFINITY;
  double highest = -INFINITY;
  for (size_t i = 0; i < count; ++i) {
    const double number = areDoubles ? loadAt<double>(numbers, i) : loadAt<float>(numbers, i);
    if (!std::isfinite(number)) {
      ++(std::isnan(number) ? summary.nans : summary.infinities);
      continue;
    }
    finite[kept++] = number;
    zeros += number == 0 ? 1 : 0;
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
  }
  if (kept == 0) return summary;

  const double unit = unitFor(std::max(std::abs(lowest), std::abs(highest)));
  const Doubles factor = splat(1 / unit);
  const Doubles pivot = splat(finite[0]) * factor;
  if (kept % 2 != 0) finite[kept] = finite[0];
  Doubles sum = splat(0.0);
  Doubles distances = sum;
  Doubles squares = sum;
  for (size_t i = 0; i < kept; i += 2) {
    const Doubles scaled = load<double>(finite + i) * factor;
    sum += hn::IfThenElseZero(hn::FirstN(kTag<double>, std::min<size_t>(kept - i, 2)), scaled);
    distances += scaled - pivot;
    squares += (scaled - pivot) * (scaled - pivot);
  }
  const auto size = static_cast<double>(kept);
  const double shift = addLanes(distances) / size;
  summary.zeros = static_cast<int64_t>(zeros);
  summary.min = lowest;
  summary.max = highest;
  summary.mean = std::clamp(addLanes(sum) / size * unit, lowest, highest);
  summary.deviation = std::sqrt(std::max(0.0, addLanes(squares) / size - shift * shift)) * unit;
  return summary;
}

int64_t countFinite(const Summary& summary) { return summary.count - summary.nans - summary.infinities; }

}  // namespace

void addToSummary(const uint8_t* numbers, size_t count, DType dtype, double* scratch, Summary& summary) {
  Summary run;
  if (dtype == kFloat64 || count < kSummaryRun || !summarizeQuickly(numbers, run))
    run = summarizeCarefully(numbers, count, dtype == kFloat64, scratch);
  mergeSummary(summary, run);
}

void mergeSummary(Summary& summary, const Summary& more) {
  const auto before = static_cast<double>(countFinite(summary));
  const auto added = static_cast<double>(countFinite(more));
  Summary merged = before == 0 ? more : summary;
  if (before != 0 && added != 0) {
    merged.min = std::min(summary.min, more.min);
    merged.max = std::max(summary.max, more.max);
    const double unit = unitFor(std::max(std::abs(merged.min), std::abs(merged.max)));
    const double share = added / (before + added);
    const double rest = before / (before + added);
    const double step = more.mean / unit - summary.mean / unit;
    const auto square = [](double number) { return number * number; };
    // From the heavier side, so that the light one's mean cannot swamp the result.
    merged.mean = (share < rest ? summary.mean / unit + step * share : more.mean / unit - step * rest) * unit;
    merged.deviation = unit * std::sqrt(rest * square(summary.deviation / unit) +
                                        share * square(more.deviation / unit) + rest * share * square(step));
  }
  merged.count = summary.count + more.count;
  merged.zeros = summary.zeros + more.zeros;
  merged.nans = summary.nans + more.nans;
  merged.infinities = summary.infinities + more.infinities;
  summary = merged;
}

void addToBins(const uint8_t* doubles, size_t count, double times, const Bins& given) {
  const Bins bins = given;
  // Halving is exact, and keeps the widest range from overflowing.
  const double scale = std::isinf(bins.highest - bins.lowest) ? 0.5 : 1;
  const double start = bins.lowest * scale;
  const double width = bins.highest * scale - start;
  const auto binCount = static_cast<double>(bins.count);
  const double step = width / binCount;
  for (size_t i = 0; i < count; ++i) {
    const auto given = loadAt<double>(doubles, i);
    if (!(given >= bins.lowest && given <= bins.highest)) continue;
    // As in NumPy, an estimate is corrected against the edges as they are rounded.
    const double number = given * scale;
    double bin = std::min(binCount - 1, std::floor((number - start) / width * binCount));
    if (number < bin * step + start) {
      --bin;
    } else if (bin + 1 < binCount && number >= (bin + 1) * step + start) {
      ++bin;
    }
    bins.totals[static_cast<int32_t>(bin)] += times;
  }
}

}  // namespace tensorbits::kernels
