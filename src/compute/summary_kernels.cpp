#include "compute/summary_kernels.h"

#include <algorithm>
#include <cmath>

#include "compute/double_lanes.h"

namespace tensorbits::kernels {
namespace {

/// A variance from raw sums has lost 10 of its 53 bits when it is this much of the mean square.
constexpr double kLeastVariance = 0x1p-10;

/// Below this, squares may have lost to underflow.
constexpr double kLeastMeanSquare = 0x1p-900;

/// `second < first ? second : first`, which is one instruction on x86.
template <class V>
HWY_INLINE V lesser(V first, V second) {
#if HWY_ARCH_WASM
  if constexpr (std::same_as<V, Floats>) {
    return Floats{wasm_f32x4_pmin(first.raw, second.raw)};
  } else {
    return Doubles{wasm_f64x2_pmin(first.raw, second.raw)};
  }
#else
  return hn::IfThenElse(second < first, second, first);
#endif
}

HWY_INLINE Floats greater(Floats first, Floats second) { return atLeast(first, second); }
HWY_INLINE Doubles greater(Doubles first, Doubles second) { return hn::Neg(lesser(hn::Neg(first), hn::Neg(second))); }

/// One pass over a whole run. Returns false if its squares are not all finite, or it is far from 0 for its spread.
template <class T>
HWY_NOINLINE bool summarizeQuickly(const uint8_t* numbers, Summary& summary) {
  using Count = Signed<sizeof(T)>;
  constexpr size_t kLanes = kVectorBytes / sizeof(T);
  Vec<T> lowest = load<T>(numbers);
  Vec<T> highest = lowest;
  auto zeros = splat<Count>(0);
  std::array sums{splat(0.0), splat(0.0)};
  std::array squares = sums;
  for (const uint8_t* const end = numbers + kSummaryRun * sizeof(T); numbers != end; numbers += 2 * kVectorBytes) {
    const std::array x{load<T>(numbers), load<T>(numbers + kVectorBytes)};
    lowest = lesser(lowest, lesser(x[0], x[1]));
    highest = greater(highest, greater(x[0], x[1]));
    zeros -= lanesOf<Count>(x[0] == splat<T>(0)) + lanesOf<Count>(x[1] == splat<T>(0));
    unrolled<2>([&](size_t i) {
      if constexpr (std::same_as<T, double>) {
        sums[i] += x[i];
        squares[i] += x[i] * x[i];
      } else {
        const Doubles lower = loadTwoFloats(numbers + i * kVectorBytes);
        const Doubles upper = loadTwoFloats(numbers + i * kVectorBytes + kVectorBytes / 2);
        sums[i] += lower + upper;
        squares[i] += lower * lower + upper * upper;
      }
    });
  }
  const int64_t zeroCount = hn::ReduceSum(kTag<Count>, zeros);
  const double mean = sumOfLanes(sums[0] + sums[1]) / kSummaryRun;
  const double meanSquare = sumOfLanes(squares[0] + squares[1]) / kSummaryRun;
  const double variance = meanSquare - mean * mean;
  const bool isInRange = std::isfinite(meanSquare) && (meanSquare >= kLeastMeanSquare || zeroCount == kSummaryRun);
  if (!isInRange || variance < meanSquare * kLeastVariance) return false;
  std::array<T, 2 * kLanes> ends;
  store(ends.data(), lowest);
  store(&ends[kLanes], highest);
  summary = {.count = kSummaryRun,
             .zeros = zeroCount,
             .min = *std::min_element(ends.begin(), ends.begin() + kLanes),
             .max = *std::max_element(ends.begin() + kLanes, ends.end()),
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
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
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
  const double shift = sumOfLanes(distances) / size;
  summary.zeros = static_cast<int64_t>(zeros);
  summary.min = lowest;
  summary.max = highest;
  summary.mean = std::clamp(sumOfLanes(sum) / size * unit, lowest, highest);
  summary.deviation = std::sqrt(std::max(0.0, sumOfLanes(squares) / size - shift * shift)) * unit;
  return summary;
}

int64_t countFinite(const Summary& summary) { return summary.count - summary.nans - summary.infinities; }

}  // namespace

void addToSummary(const uint8_t* numbers, size_t count, DType dtype, double* scratch, Summary& summary) {
  Summary run;
  if (count < kSummaryRun || !(dtype == kFloat64 ? summarizeQuickly<double> : summarizeQuickly<float>)(numbers, run))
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
