#include "compute/float_kernels.h"

#include <algorithm>
#include <cmath>

#include "compute/double_lanes.h"

namespace tensorbits::kernels {
namespace {

/// A lane takes this many terms before it is added to a float64 sum. With the roundings of its operands and of the
/// lanes' sum, that keeps its error below 64 units in the last place.
constexpr size_t kTermsInLane = 48;

/// Below this, a float32 sum of squares may have lost to underflow.
constexpr double kLeastSquares = 0x1p-80;

template <class V>
using RowSums = std::array<V, kTileSide>;

template <class V>
HWY_INLINE V addHalves(V first, V second) {
  using Lane = hn::TFromV<V>;
  const auto halves = std::array{as<uint64_t>(first), as<uint64_t>(second)};
  return as<Lane>(zipLower(halves[0], halves[1])) + as<Lane>(zipUpper(halves[0], halves[1]));
}

HWY_INLINE std::array<Doubles, 2> addLanes(const RowSums<Doubles>& rows) {
  return {addHalves(rows[0], rows[1]), addHalves(rows[2], rows[3])};
}

HWY_INLINE std::array<Doubles, 2> addLanes(const RowSums<Floats>& rows) {
  const auto addPairs = [](Floats first, Floats second) { return zipLower(first, second) + zipUpper(first, second); };
  return widenToDoubles(addHalves(addPairs(rows[0], rows[1]), addPairs(rows[2], rows[3])));
}

/// Sums all the rows with `kQueries` queries, from `firstQuery` on.
template <class T, Term kTerm, size_t kQueries>
HWY_NOINLINE void addTermsOf(const Tile& given, size_t firstQuery) {
  constexpr size_t kSumBytes = kTermsInLane * kVectorBytes;
  const Tile tile = given;
  const size_t rowBytes = tile.columns * sizeof(T);
  const size_t wholeBytes = rowBytes / kVectorBytes * kVectorBytes;
  const Vec<T> tailMask = lanesOf<T>(hn::FirstN(kTag<uint8_t>, rowBytes - wholeBytes));
  std::array<const uint8_t*, kQueries> queries;
  unrolled<kQueries>([&](size_t q) { queries[q] = tile.queries + (firstQuery + q) * tile.queryStride * sizeof(T); });

  for (size_t firstRow = 0; firstRow < tile.rowCount; firstRow += kTileSide) {
    std::array<const uint8_t*, kTileSide> rows;
    unrolled<kTileSide>([&](size_t r) { rows[r] = tile.rows + std::min(firstRow + r, tile.rowCount - 1) * rowBytes; });
    for (size_t at = 0; at < rowBytes;) {
      std::array<RowSums<Vec<T>>, kQueries> sums;
      unrolled<kQueries * kTileSide>([&](size_t i) { sums[i / kTileSide][i % kTileSide] = splat<T>(0); });
      const auto addVector = [&](auto... mask) __attribute__((always_inline)) {
        std::array<Vec<T>, kQueries> x;
        unrolled<kQueries>([&](size_t q) { x[q] = load<T>(queries[q] + at); });
        unrolled<kTileSide>([&](size_t r) {
          const Vec<T> w = (load<T>(rows[r] + at) & ... & mask);
          unrolled<kQueries>(
              [&](size_t q) { sums[q][r] += kTerm == Term::kProduct ? x[q] * w : (x[q] - w) * (x[q] - w); });
        });
      };
      for (const size_t end = std::min(at + kSumBytes, wholeBytes); at < end; at += kVectorBytes) addVector();
      if (at == wholeBytes && at < rowBytes) {
        addVector(tailMask);
        at = rowBytes;
      }
      unrolled<kQueries>([&](size_t q) {
        double* to = tile.sums + (firstQuery + q) * tile.sumStride + firstRow;
        const auto added = addLanes(sums[q]);
        unrolled<2>([&](size_t i) { store(to + 2 * i, load<double>(to + 2 * i) + added[i]); });
      });
    }
  }
}

/// Zero for finite numbers, and otherwise NaN.
template <class V>
HWY_INLINE V faultsOf(V numbers) {
  return numbers * hn::Zero(hn::DFromV<V>());
}

/// The sign of a computed NaN differs between processors.
HWY_INLINE Floats withPlainNaN(Floats scores) { return hn::IfThenElse(hn::IsNaN(scores), splat<float>(NAN), scores); }

HWY_NOINLINE void makeNaNsPlain(float* scores, size_t count) {
  for (size_t i = 0; i < count; i += kTileSide) store(scores + i, withPlainNaN(load<float>(scores + i)));
}

template <class ScoresAt>
HWY_INLINE bool finishEach(size_t count, float* scores, ScoresAt scoresAt) {
  Floats faults = splat(0.0F);
  for (size_t i = 0; i < count; i += kTileSide) {
    const Floats four = narrowDoubles(scoresAt(i), scoresAt(i + 2));
    store(scores + i, four);
    faults |= faultsOf(four);
  }
  if (hn::AllFalse(kTag<float>, hn::IsNaN(faults))) return true;
  makeNaNsPlain(scores, count);
  return false;
}

}  // namespace

void addTerms(Term term, DType dtype, const Tile& tile) {
  const bool multiplies = term == Term::kProduct;
  size_t query = 0;
  if (multiplies && dtype == kFloat32) {
    for (; query + 2 <= tile.queryCount; query += 2) addTermsOf<float, Term::kProduct, 2>(tile, query);
  }
  const auto addOne =
      dtype == kFloat32
          ? (multiplies ? addTermsOf<float, Term::kProduct, 1> : addTermsOf<float, Term::kSquaredDifference, 1>)
          : (multiplies ? addTermsOf<double, Term::kProduct, 1> : addTermsOf<double, Term::kSquaredDifference, 1>);
  for (; query < tile.queryCount; ++query) addOne(tile, query);
}

QuerySize measureQuery(const double* query, size_t length) {
  // As integers, magnitudes keep their order, and NaN comes above infinity.
  uint64_t largest = 0;
  Doubles squares = splat(0.0);
  for (size_t i = 0; i < length; i += 2) {
    largest = std::max({largest, loadAt<uint64_t>(query, i) << 1, loadAt<uint64_t>(query, i + 1) << 1});
    squares += load<double>(query + i) * load<double>(query + i);
  }
  return {std::bit_cast<double>(largest >> 1), std::sqrt(sumOfLanes(squares))};
}

bool narrowQuery(const double* query, size_t length, double factor, float* narrowed) {
  Bytes lost = splat<uint8_t>(0);
  for (size_t i = 0; i < length; i += kTileSide) {
    const std::array scaled{load<double>(query + i) * splat(factor), load<double>(query + i + 2) * splat(factor)};
    const Floats rounded = narrowDoubles(scaled[0], scaled[1]);
    store(narrowed + i, rounded);
    const auto widened = widenToDoubles(rounded);
    lost |= lanesOf<uint8_t>(hn::Or(widened[0] != scaled[0], widened[1] != scaled[1]));
  }
  return !anyBitSet(lost);
}

bool finishScores(Metric metric, const Sums& given, size_t count, float* scores) {
  const Sums sums = given;
  const auto termsAt = [&](size_t i) { return load<double>(sums.terms + i) * splat(sums.unit); };
  if (metric == Metric::kDot) return finishEach(count, scores, termsAt);

  const auto rootOf = [&](Doubles squares) {
    if (!sums.areRough) return hn::Sqrt(squares);
    return hn::IfThenElse(squares < splat(kLeastSquares), hn::NaN(kTag<double>), hn::Sqrt(squares) + faultsOf(squares));
  };
  if (metric == Metric::kEuclidean) return finishEach(count, scores, [&](size_t i) { return rootOf(termsAt(i)); });
  return finishEach(count, scores, [&](size_t i) {
    const Doubles zero = splat(0.0);
    const Doubles rowLength = rootOf(load<double>(sums.squares + i));
    const Doubles queryLength = splat(sums.queryLength);
    const Doubles cosine = termsAt(i) / (rowLength * queryLength);
    // Rounding may take a cosine just past 1.
    const auto isPastOne = hn::And(hn::Abs(cosine) > splat(1.0), hn::Abs(cosine) < splat(2.0));
    return hn::IfThenZeroElse(hn::Or(rowLength == zero, queryLength == zero),
                              hn::IfThenElse(isPastOne, hn::CopySignToAbs(splat(1.0), cosine), cosine));
  });
}

bool allFinite(const float* scores, size_t count) {
  return std::all_of(scores, scores + count, [](float score) { return std::isfinite(score); });
}

void mendScores(float* scores, const float* exact, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (!std::isfinite(scores[i])) scores[i] = exact[i];
  }
}

void addBias(float* scores, const float* bias, size_t count, size_t queries) {
  for (; queries > 0; --queries, scores += count) {
    size_t i = 0;
    for (; i + kTileSide <= count; i += kTileSide)
      store(scores + i, withPlainNaN(load<float>(scores + i) + load<float>(bias + i)));
    for (; i < count; ++i) scores[i] = hn::GetLane(withPlainNaN(splat(scores[i] + bias[i])));
  }
}

}  // namespace tensorbits::kernels
