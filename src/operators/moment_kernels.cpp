#include "operators/moment_kernels.h"

#include <algorithm>
#include <cmath>

#include "core/simd.h"

namespace tensorbits::kernels {
namespace {

using Doubles = Vec<double>;

/// Two elements as doubles.
template <class Float>
HWY_INLINE Doubles loadPair(const uint8_t* in) {
  if constexpr (sizeof(Float) == 8) {
    return load<double>(in);
  } else {
    return hn::PromoteTo(kTag<double>, hn::BitCast(hn::Full64<float>(), hn::LoadU(hn::Full64<uint8_t>(), in)));
  }
}

/// The same for two that lie `gap` bytes apart.
template <class Float>
HWY_INLINE Doubles loadApart(const uint8_t* in, size_t gap) {
  const auto both = zipLower(splat(loadAt<Float>(in)), splat(loadAt<Float>(in + gap)));
  if constexpr (sizeof(Float) == 8) {
    return both;
  } else {
    return hn::PromoteLowerTo(kTag<double>, both);
  }
}

template <class Float>
HWY_INLINE void storePair(uint8_t* out, Doubles pair) {
  if constexpr (sizeof(Float) == 8) {
    store(out, pair);
  } else {
    // Seen as half a vector, the conversion would be split into scalar ones.
    hn::StoreU(hn::BitCast(hn::Full64<uint8_t>(), opaque(hn::DemoteTo(hn::Full64<float>(), pair))),
               hn::Full64<uint8_t>(), out);
  }
}

void seedPivot(double& pivot, double first) {
  if (std::isnan(pivot)) pivot = std::isfinite(first) ? first : 0;
}

/// Calls `body(offset, bytes, moments)` for bands of a stack's runs that share their groups. A band is walked a group
/// or two at a time, with their numbers in registers, so it is short enough to stay in the first-level cache.
template <class Body>
HWY_INLINE void forEachBand(RunStack stack, size_t runBytes, Moments moments, Body body) {
  const size_t most = std::max<size_t>(8, 4096 / runBytes);
  size_t offset = 0;
  for (size_t block = 0; block < stack.blocks; ++block) {
    for (size_t left = stack.repeats; left > 0;) {
      const size_t rows = std::min(left, most);
      body(offset, rows * runBytes, moments.from(block * stack.run.groups));
      offset += rows * runBytes;
      left -= rows;
    }
  }
}

/// Shorter groups are summed one element after another, and so two at a time.
constexpr size_t kShortestUnrolled = 8;

/// Adds an even count of short groups, two at a time in a lane each. Columns are groups of one element in each row.
template <class Float, bool kAreColumns>
HWY_NOINLINE void addToPairs(const uint8_t* in, GroupRun run, size_t bytes, size_t stride, Moments moments) {
  const size_t groupBytes = kAreColumns ? sizeof(Float) : run.length * sizeof(Float);
  const auto pairAt = [=](const uint8_t* at) {
    return kAreColumns ? loadPair<Float>(at) : loadApart<Float>(at, groupBytes);
  };
  for (size_t group = 0; group < run.groups; group += 2, in += 2 * groupBytes) {
    Doubles pivots = load<double>(moments.pivots + group);
    if (const auto unset = hn::IsNaN(pivots); !hn::AllFalse(kTag<double>, unset)) {
      const Doubles firsts = pairAt(in);
      pivots = hn::IfThenElse(unset, hn::IfThenElseZero(hn::Abs(firsts) < splat<double>(INFINITY), firsts), pivots);
      store(moments.pivots + group, pivots);
    }
    Doubles sums = load<double>(moments.sums + group);
    Doubles squares = load<double>(moments.squares + group);
    for (size_t row = 0; row < bytes; row += stride) {
      for (size_t at = 0; at < groupBytes; at += sizeof(Float)) {
        const Doubles distance = pairAt(in + row + at) - pivots;
        sums += distance;
        squares += distance * distance;
      }
    }
    store(moments.sums + group, sums);
    store(moments.squares + group, squares);
  }
}

template <class Float>
HWY_INLINE void addToGroup(const uint8_t* in, size_t length, double pivot, double& sum, double& square) {
  constexpr size_t kPair = 2 * sizeof(Float);
  if (length >= kShortestUnrolled) {
    const Doubles pivots = splat(pivot);
    std::array<Doubles, 2> sums{splat(0.0), splat(0.0)};
    std::array<Doubles, 2> squares = sums;
    for (; length >= 8; length -= 8, in += 4 * kPair) {
      unrolled<2>([&](size_t i) {
        const Doubles first = loadPair<Float>(in + 2 * i * kPair) - pivots;
        const Doubles second = loadPair<Float>(in + (2 * i + 1) * kPair) - pivots;
        sums[i] += first + second;
        squares[i] += first * first + second * second;
      });
    }
    sum += hn::ReduceSum(kTag<double>, sums[0] + sums[1]);
    square += hn::ReduceSum(kTag<double>, squares[0] + squares[1]);
  }
  for (size_t i = 0; i < length; ++i) {
    const double distance = loadAt<Float>(in, i) - pivot;
    sum += distance;
    square += distance * distance;
  }
}

/// How far from 1 a mean and a factor may be for a group to be normalized in float32.
constexpr double kNarrowRange = 0x1p60;

/// Normalizes a group in float32, with its mean as the sum of two floats: within 2 ulp at a quarter of the cost.
/// Returns false, having done nothing, where a step could overflow or lose bits.
HWY_INLINE bool normalizeNarrow(const uint8_t* in, uint8_t* out, size_t length, size_t bytes, size_t stride,
                                double mean, double factor) {
  if (!(std::fabs(mean) < kNarrowRange && factor > 1 / kNarrowRange && factor < kNarrowRange)) return false;
  const auto high = static_cast<float>(mean);
  const auto low = static_cast<float>(mean - high);
  const auto scale = static_cast<float>(factor);
  for (size_t row = 0; row < bytes; row += stride) {
    const uint8_t* from = in + row;
    uint8_t* to = out + row;
    size_t left = length;
    for (; left >= kStep; left -= kStep, from += 64, to += 64) {
      unrolled<4>([&](size_t i) {
        store(to + 16 * i, (load<float>(from + 16 * i) - splat(high) - splat(low)) * splat(scale));
      });
    }
    for (size_t i = 0; i < left; ++i) storeAt(to, i, (loadAt<float>(from, i) - high - low) * scale);
  }
  return true;
}

/// `normalizeNarrow` for a row of short groups, two at a time. A group's last vector spills into the next ones, so it
/// leaves the last few, and all from the first pair that is out of range. Returns how many it took.
HWY_NOINLINE size_t normalizeShortGroups(const uint8_t* in, uint8_t* out, GroupRun run, Moments moments) {
  const size_t groupBytes = run.length * sizeof(float);
  const Doubles highest = opaque(splat(kNarrowRange));
  const Doubles lowest = opaque(splat(1 / kNarrowRange));
  size_t group = 0;
  for (; group + 4 <= run.groups; group += 2) {
    const Doubles means = load<double>(moments.pivots + group) + load<double>(moments.sums + group);
    const Doubles factors = load<double>(moments.squares + group);
    if (!hn::AllTrue(kTag<double>, hn::And(hn::And(hn::Abs(means) < highest, factors < highest), factors > lowest)))
      break;
    const Floats highsAndScales = narrowDoubles(means, factors);
    const Doubles rests = means - hn::PromoteLowerTo(kTag<double>, highsAndScales);
    const Floats lows = narrowDoubles(rests, rests);
    unrolled<2>([&](auto i) {
      const Floats high = opaque(hn::Broadcast<i>(highsAndScales));
      const Floats low = opaque(hn::Broadcast<i>(lows));
      const Floats scale = opaque(hn::Broadcast<2 + i>(highsAndScales));
      store(out, (load<float>(in) - high - low) * scale);
      for (size_t at = kVectorBytes; at < groupBytes; at += kVectorBytes)
        store(out + at, (load<float>(in + at) - high - low) * scale);
      in += groupBytes;
      out += groupBytes;
    });
  }
  return group;
}

/// Normalizes an even count of columns, each a group of its own.
template <class Float>
HWY_NOINLINE void normalizeColumns(const uint8_t* in, uint8_t* out, size_t columns, size_t bytes, size_t stride,
                                   Moments moments) {
  for (const uint8_t* const end = in + bytes; in != end; in += stride, out += stride) {
    for (size_t column = 0; column < columns; column += 2) {
      const size_t at = column * sizeof(Float);
      const Doubles distances = loadPair<Float>(in + at) - load<double>(moments.pivots + column);
      storePair<Float>(out + at,
                       (distances - load<double>(moments.sums + column)) * load<double>(moments.squares + column));
    }
  }
}

template <class Float>
HWY_INLINE void normalizeWide(const uint8_t* in, uint8_t* out, size_t length, double pivot, double mean,
                              double factor) {
  constexpr size_t kPair = 2 * sizeof(Float);
  for (; length >= 2; length -= 2, in += kPair, out += kPair)
    storePair<Float>(out, (loadPair<Float>(in) - splat(pivot) - splat(mean)) * splat(factor));
  if (length > 0) storeAt(out, 0, static_cast<Float>((loadAt<Float>(in) - pivot - mean) * factor));
}

}  // namespace

template <class Float>
void addMoments(const uint8_t* in, RunStack stack, Moments moments) {
  const GroupRun run = stack.run;
  const size_t groupBytes = run.length * sizeof(Float);
  const size_t stride = run.groups * groupBytes;
  forEachBand(stack, stride, moments, [&](size_t offset, size_t bytes, Moments own) {
    size_t i = run.length < kShortestUnrolled ? run.groups / 2 * 2 : 0;
    (run.length == 1 ? addToPairs<Float, true> : addToPairs<Float, false>)(in + offset, {i, run.length}, bytes, stride,
                                                                           own);
    for (offset += i * groupBytes; i < run.groups; ++i, offset += groupBytes) {
      seedPivot(own.pivots[i], loadAt<Float>(in + offset));
      const double pivot = own.pivots[i];
      double sum = own.sums[i];
      double square = own.squares[i];
      for (size_t row = 0; row < bytes; row += stride)
        addToGroup<Float>(in + offset + row, run.length, pivot, sum, square);
      own.sums[i] = sum;
      own.squares[i] = square;
    }
  });
}

size_t turnSumsIntoFactors(Moments moments, size_t groups, double groupSize, const Spread& spread) {
  const Doubles inside = splat(spread.inside);
  const Doubles outside = splat(spread.outside);
  // Divisions bound this loop, and one by a power of two is a multiplication.
  const bool isPowerOfTwo = std::has_single_bit(static_cast<uint64_t>(groupSize));
  const Doubles share = splat(1 / groupSize);
  const auto perElement = [&](Doubles totals) {
    return isPowerOfTwo ? totals * share : opaque(totals) / splat(groupSize);
  };
  for (size_t i = 0; i < groups; i += 2) {
    const Doubles mean = perElement(load<double>(moments.sums + i));
    Doubles factor = splat(1.0);
    if (spread.divides) {
      const Doubles squares = load<double>(moments.squares + i);
      const uint32_t overflows = signBits(lanesOf<int8_t>(hn::And(hn::IsFinite(mean), hn::IsInf(squares))));
      if (overflows != 0) return i + static_cast<size_t>(std::countr_zero(overflows)) / sizeof(double);
      const Doubles variance = perElement(squares) - mean * mean;
      factor = factor / (hn::Sqrt(hn::IfThenZeroElse(variance < splat(0.0), variance) + inside) + outside);
    }
    store(moments.sums + i, mean);
    store(moments.squares + i, factor);
  }
  return groups;
}

template <class Float>
void normalize(const uint8_t* in, uint8_t* out, RunStack stack, Moments moments) {
  const GroupRun run = stack.run;
  const size_t groupBytes = run.length * sizeof(Float);
  const size_t stride = run.groups * groupBytes;
  forEachBand(stack, stride, moments, [&](size_t offset, size_t bytes, Moments own) {
    size_t i = 0;
    if (run.length == 1) {
      i = run.groups / 2 * 2;
      normalizeColumns<Float>(in + offset, out + offset, i, bytes, stride, own);
    } else if (sizeof(Float) == 4 && run.length < 2 * kStep && bytes == stride) {
      i = normalizeShortGroups(in + offset, out + offset, run, own);
    }
    for (offset += i * groupBytes; i < run.groups; ++i, offset += groupBytes) {
      const double pivot = own.pivots[i];
      const double mean = own.sums[i];
      const double factor = own.squares[i];
      if (sizeof(Float) == 4 &&
          normalizeNarrow(in + offset, out + offset, run.length, bytes, stride, pivot + mean, factor))
        continue;
      for (size_t at = offset; at < offset + bytes; at += stride)
        normalizeWide<Float>(in + at, out + at, run.length, pivot, mean, factor);
    }
  });
}

template void addMoments<float>(const uint8_t*, RunStack, Moments);
template void addMoments<double>(const uint8_t*, RunStack, Moments);
template void normalize<float>(const uint8_t*, uint8_t*, RunStack, Moments);
template void normalize<double>(const uint8_t*, uint8_t*, RunStack, Moments);

}  // namespace tensorbits::kernels
