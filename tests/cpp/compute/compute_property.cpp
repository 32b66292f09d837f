#include "compute_property.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "any_sample.h"
#include "support/reference.h"

namespace tensorbits::testing {
namespace {

using reference::numberOf;
using Results = std::array<Result, 2>;

Ints chooseMatrixShape(Choices& choices) {
  // Rows past 16,384 columns or entries are taken in pieces.
  if (choices.oneIn(60)) return {choices.between(1, 5), choices.pick<int64_t>({16384, 16390, 16416})};
  const int64_t columns =
      choices.oneIn(3) ? 32 * choices.between(1, 20) : choices.between(0, choices.oneIn(2) ? 9 : 300);
  return {choices.between(0, columns < 10 ? 150 : 13), columns};
}

Sample chooseQueries(Choices& choices, int64_t columns) {
  const auto dtype = choices.pick<DType>({kFloat32, kFloat32, kFloat32, kFloat64, kFloat16, kInt8, intType(5), kInt32});
  const int64_t count = choices.oneIn(2) ? 1 : choices.between(0, columns < 10 && choices.oneIn(8) ? 300 : 7);
  return chooseNumbers(choices, dtype, count == 1 && choices.oneIn(2) ? Ints{columns} : Ints{count, columns}, true);
}

size_t countQueries(const Sample& queries) {
  return queries.shape.size() == 1 ? 1 : static_cast<size_t>(queries.shape[0]);
}

/// Makes a call twice, with other windows and access. `results` are those of the second.
template <class Call>
std::string callTwice(Choices& choices, Results& results, Call call) {
  Results first;
  if (const Status status = call(choices.window(), first); !status.ok()) return status.message();
  currentAccess = currentAccess == Access::kCopied ? Access::kInPlace : Access::kCopied;
  if (const Status status = call(choices.window(), results); !status.ok()) return status.message();
  return first[0].bytes == results[0].bytes && first[1].bytes == results[1].bytes ? "" : "the bits follow the window";
}

struct Expected {
  bool admits(double actual) const {
    if (std::isnan(value)) return std::isnan(actual);
    if (std::isinf(value)) return actual == value;
    if (std::isinf(actual)) return actual * value > 0 && std::abs(value) + tolerance > FLT_MAX;
    return std::abs(actual - value) <= tolerance + FLT_TRUE_MIN;
  }

  double value;
  double tolerance;
};

Expected scoreOf(Metric metric, const Sample& queries, size_t query, const AnySample& table, size_t row,
                 double bias = 0) {
  const auto columns = static_cast<size_t>(table.shape[1]);
  double product = bias;
  double terms = std::abs(bias);
  double largest = 0;
  double weights = 0;
  double querySquares = 0;
  double rowSquares = 0;
  double distance = 0;
  for (size_t column = 0, at = row * columns; column < columns; ++column, ++at) {
    const double x = numberOf(queries.codes[query * columns + column], queries.dtype);
    const double w = table.numbers[at];
    querySquares += x * x;
    rowSquares += w * w;
    distance += (x - w) * (x - w);
    if (std::isfinite(x)) largest = std::max(largest, std::abs(x));
    if (!table.isVisited[at]) continue;
    product += x * w;
    terms += std::abs(x) * table.sizes[at];
    weights += table.sizes[at];
  }
  const double tolerance = 0x1p-18 * terms + 0x1p-26 * largest * weights;
  if (metric == Metric::kDot) return {product, tolerance};
  if (metric == Metric::kEuclidean) return {std::sqrt(distance), 0x1p-18 * std::sqrt(distance)};
  if (querySquares == 0 || rowSquares == 0) return {0, 0};
  const double lengths = std::sqrt(querySquares) * std::sqrt(rowSquares);
  return {product / lengths, 2 * tolerance / lengths};
}

/// The indices of the best `k` numbers among `candidates`, with ties to the lower.
template <class Number>
Ints bestOf(const std::vector<Number>& numbers, Ints candidates, size_t k, bool wantsLargest) {
  const auto isBetter = [&](int64_t i, int64_t j) {
    const Number first = numbers[static_cast<size_t>(i)];
    const Number second = numbers[static_cast<size_t>(j)];
    return std::isnan(second) ? !std::isnan(first) : wantsLargest ? first > second : first < second;
  };
  std::sort(candidates.begin(), candidates.end(),
            [&](int64_t i, int64_t j) { return i < j ? !isBetter(j, i) : isBetter(i, j); });
  candidates.resize(std::min(k, candidates.size()));
  return candidates;
}

Ints upTo(int64_t count) {
  Ints all(static_cast<size_t>(count));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Searches with a random `k` and mask, for rows whose scores are known to be `scores`.
template <class Search>
std::string selectsAmong(Choices& choices, const Sample& queries, const std::vector<Numbers>& scores, int64_t rows,
                         Metric metric, Search search) {
  const int64_t k = choices.between(0, choices.oneIn(2) ? 4 : rows + 2);
  std::optional<Sample> mask;
  Ints candidates = upTo(rows);
  if (choices.oneIn(2)) {
    mask = choices.tensor(choices.oneIn(2) ? kBool : uintType(1), {rows});
    for (uint64_t& bit : mask->codes) bit = rows > 40 && choices.bits(3) != 0 ? 0 : bit;
    std::erase_if(candidates, [&](int64_t row) { return mask->codes[static_cast<size_t>(row)] == 0; });
  }
  Results results;
  std::string difference = callTwice(choices, results, [&](size_t window, Results& out) {
    Stored among(mask.value_or(of(kBool, {})), window);
    return search(window, {k, metric, mask ? std::optional(among.view()) : std::nullopt}, out);
  });
  if (!difference.empty()) return difference;
  Ints shape = queries.shape;
  shape.back() = std::min<int64_t>(k, std::ssize(candidates));
  Numbers indices;
  Numbers best;
  for (const Numbers& ofQuery : scores) {
    for (const int64_t row : bestOf(ofQuery, candidates, static_cast<size_t>(k), metric <= Metric::kCosine)) {
      indices.push_back(static_cast<double>(row));
      best.push_back(ofQuery[static_cast<size_t>(row)]);
    }
  }
  return results[0].differenceFrom(of(kInt32, indices, shape)) +
         results[1].differenceFrom(of(kFloat32, best, shape), true);
}

/// Exact for the 64-bit integers too.
long double exactNumberOf(const AnySample& tensor, size_t at) {
  const DType dtype = tensor.codes().dtype;
  if (!tensor.isPlain() || !dtype.isInteger() || dtype.bits <= 32) return tensor.numbers[at];
  const uint64_t lifted = tensor.codes().codes[at] << (64 - dtype.bits);
  return dtype.isSigned() ? static_cast<long double>(static_cast<int64_t>(lifted)) : static_cast<long double>(lifted);
}

Numbers histogramOf(const Numbers& numbers, size_t bins, double lowest, double highest) {
  Numbers counts(bins);
  const double step = (highest - lowest) / static_cast<double>(bins);
  for (const double number : numbers) {
    if (!(number >= lowest && number <= highest)) continue;
    size_t bin = bins - 1;
    while (number < static_cast<double>(bin) * step + lowest) --bin;
    ++counts[bin];
  }
  return counts;
}

}  // namespace

std::string linearAgrees(Choices& choices) {
  AnySample weights(choices, chooseMatrixShape(choices));
  const Sample x = chooseQueries(choices, weights.shape[1]);
  const auto rows = static_cast<size_t>(weights.shape[0]);
  const bool hasBias = choices.oneIn(3);
  const Sample bias = chooseNumbers(choices, kFloat16, {weights.shape[0]}, false);
  Results results;
  std::string difference = callTwice(choices, results, [&](size_t window, Results& out) {
    Stored storedBias(bias, window);
    return linear(Stored(x, window), weights.store(window), hasBias ? std::optional(storedBias.view()) : std::nullopt,
                  out[0]);
  });
  if (!difference.empty()) return difference;
  Ints shape = x.shape;
  shape.back() = weights.shape[0];
  if (results[0].description.shape != shape || results[0].description.dtype != kFloat32)
    return "another shape or dtype";
  const Numbers actual = results[0].numbers();
  for (size_t i = 0; i < actual.size(); ++i) {
    const Expected expected =
        scoreOf(Metric::kDot, x, i / rows, weights, i % rows, hasBias ? numberOf(bias.codes[i % rows], kFloat16) : 0);
    if (!expected.admits(actual[i]))
      return "product " + std::to_string(i) + " is " + std::to_string(actual[i]) + ", not " +
             std::to_string(expected.value);
  }
  return "";
}

std::string nearestAgrees(Choices& choices) {
  AnySample table(choices, chooseMatrixShape(choices));
  const auto rows = static_cast<size_t>(table.shape[0]);
  const auto columns = static_cast<ptrdiff_t>(table.shape[1]);
  Sample queries = chooseQueries(choices, columns);
  if (rows > 0 && choices.oneIn(3)) {
    // A row itself, or all but one of its elements.
    const auto start = table.numbers.begin() + static_cast<ptrdiff_t>(choices.index(rows)) * columns;
    Numbers row(start, start + columns);
    if (columns > 0 && choices.oneIn(2)) row[choices.index(row.size())] *= 1 + 0x1p-20;
    queries = of(choices.oneIn(2) ? kFloat32 : kFloat64, row);
  }
  const auto metric = static_cast<Metric>(choices.between(0, 2));
  const auto search = [&](size_t window, const NearestOptions& options, Results& out) {
    return nearest(Stored(queries, window), table.store(window), options, out[0], out[1]);
  };

  Results all;
  if (const Status status = search(kTinyWindow, {.k = table.shape[0], .metric = metric}, all); !status.ok())
    return status.message();
  const Numbers indices = all[0].numbers();
  const Numbers sorted = all[1].numbers();
  std::vector<Numbers> scores(countQueries(queries), Numbers(rows));
  if (indices.size() != scores.size() * rows) return "another count of rows";
  for (size_t i = 0; i < indices.size(); ++i) {
    const auto row = static_cast<size_t>(indices[i]);
    const Expected expected = scoreOf(metric, queries, i / rows, table, row);
    if (!expected.admits(sorted[i]))
      return "row " + std::to_string(row) + " scores " + std::to_string(sorted[i]) + ", not " +
             std::to_string(expected.value);
    scores[i / rows][row] = sorted[i];
  }
  if (Result products; metric == Metric::kDot) {
    Numbers flat;
    for (const Numbers& ofQuery : scores) flat.insert(flat.end(), ofQuery.begin(), ofQuery.end());
    const Status status = linear(Stored(queries), table.store(kTinyWindow), std::nullopt, products);
    if (!differenceOf(status, products, of(kFloat32, flat, products.description.shape), true).empty())
      return "not as linear gives it";
  }
  return selectsAmong(choices, queries, scores, table.shape[0], metric, search);
}

std::string hammingAgrees(Choices& choices) {
  const Ints shape = chooseMatrixShape(choices);
  const Sample table = choices.tensor(choices.oneIn(4) ? kBool : uintType(1), shape);
  const int64_t count = choices.between(0, 3);
  const Sample queries = choices.tensor(choices.oneIn(4) ? kBool : uintType(1), {count, shape[1]});
  const auto columns = static_cast<size_t>(shape[1]);
  std::vector<Numbers> scores(countQueries(queries), Numbers(static_cast<size_t>(shape[0])));
  for (size_t query = 0; query < scores.size(); ++query) {
    for (size_t i = 0; i < table.codes.size(); ++i)
      scores[query][i / columns] +=
          (table.codes[i] != 0) != (queries.codes[query * columns + i % columns] != 0) ? 1 : 0;
  }
  return selectsAmong(choices, queries, scores, shape[0], Metric::kHamming,
                      [&](size_t window, const NearestOptions& options, Results& out) {
                        return nearest(Stored(queries, window), Stored(table, window).view(), options, out[0], out[1]);
                      });
}

std::string topKAgrees(Choices& choices) {
  AnySample tensor(choices, choices.oneIn(3) ? chooseMatrixShape(choices) : choices.shape(1, 4, 600));
  const size_t axis = choices.index(tensor.shape.size());
  const int64_t length = tensor.shape[axis];
  const int64_t k = choices.between(0, std::min<int64_t>(length, choices.oneIn(2) ? 3 : 5000));
  const bool largest = choices.oneIn(2);
  Results results;
  std::string difference = callTwice(choices, results, [&](size_t window, Results& out) {
    return topK(tensor.store(window), k, {static_cast<int64_t>(axis), largest}, out[0], out[1]);
  });
  if (!difference.empty()) return difference;

  Ints shape = tensor.shape;
  shape[axis] = k;
  const auto count = static_cast<size_t>(countOf(shape));
  const bool isPlain = tensor.isPlain();
  Sample values{isPlain ? tensor.codes().dtype : kFloat32, shape, Codes(count),
                isPlain ? tensor.codes().bitOrder : std::nullopt};
  Sample indices{kInt32, shape, Codes(count)};
  for (size_t first = 0; first < count; ++first) {
    Ints at = reference::coordinatesOf(static_cast<int64_t>(first), shape);
    if (at[axis] != 0) continue;
    const auto placeIn = [&](const Ints& of, int64_t index) {
      at[axis] = index;
      return static_cast<size_t>(reference::indexOf(at, of));
    };
    std::vector<long double> slice(static_cast<size_t>(length));
    for (int64_t i = 0; i < length; ++i)
      slice[static_cast<size_t>(i)] = exactNumberOf(tensor, placeIn(tensor.shape, i));
    int64_t place = 0;
    for (const int64_t index : bestOf(slice, upTo(length), static_cast<size_t>(k), largest)) {
      const size_t from = placeIn(tensor.shape, index);
      const size_t to = placeIn(shape, place++);
      indices.codes[to] = static_cast<uint64_t>(index);
      values.codes[to] = isPlain ? tensor.codes().codes[from] : reference::codeOf(tensor.numbers[from], kFloat32);
    }
  }
  return results[1].differenceFrom(indices) + results[0].differenceFrom(values, !isPlain);
}

std::string summarizeAgrees(Choices& choices) {
  AnySample tensor(choices, choices.oneIn(4) ? Ints{3, choices.between(600, 2500)} : choices.shape(1, 3, 300));
  Binning binning{.bins = choices.between(1, 12)};
  if (choices.oneIn(2)) binning.range = {-1, static_cast<double>(choices.between(-1, 4))};
  Summary actual;
  Results results;
  std::string difference = callTwice(choices, results, [&](size_t window, Results& out) {
    actual = {};
    Status status = summarize(tensor.store(window), binning, actual, out[0]);
    out[1].bytes.assign(reinterpret_cast<const uint8_t*>(&actual), reinterpret_cast<const uint8_t*>(&actual + 1));
    return status;
  });
  if (!difference.empty()) return difference;

  const Numbers& all = tensor.numbers;
  Numbers finite = all;
  std::erase_if(finite, [](double number) { return !std::isfinite(number); });
  const auto nans = std::count_if(all.begin(), all.end(), [](double number) { return std::isnan(number); });
  if (actual.count != std::ssize(all) || actual.zeros != std::count(all.begin(), all.end(), 0.0) ||
      actual.nans != nans || actual.infinities != std::ssize(all) - std::ssize(finite) - nans)
    return "other counts";
  if (finite.empty()) {
    const bool areNaN =
        std::isnan(actual.min) && std::isnan(actual.max) && std::isnan(actual.mean) && std::isnan(actual.deviation);
    return areNaN ? results[0].differenceFrom(of(kFloat64, Numbers(static_cast<size_t>(binning.bins))))
                  : "statistics of nothing";
  }
  const auto [lowest, highest] = std::ranges::minmax(finite);
  if (actual.min != lowest || actual.max != highest) return "other extremes";
  const long double mean = std::accumulate(finite.begin(), finite.end(), 0.0L) / finite.size();
  long double squares = 0;
  for (const double number : finite) squares += (number - mean) * (number - mean);
  const long double deviation = std::sqrt(squares / finite.size());
  const double slack = 1e-14 * std::max(-lowest, highest);
  if (std::abs(actual.mean - mean) > slack) return "another mean";
  if (std::abs(actual.deviation - deviation) > 1e-11 * deviation + slack) return "another deviation";
  const auto [from, to] = binning.range.value_or(std::array{lowest, highest});
  const double margin = from == to ? 0.5 : 0;
  // NumPy refuses bins that float64 cannot tell apart.
  if (to - from + margin < 100 * slack) return "";
  return results[0].differenceFrom(
      of(kFloat64, histogramOf(finite, static_cast<size_t>(binning.bins), from - margin, to + margin)));
}

std::string damagedProductAgrees(Choices& choices) {
  const int64_t block = choices.between(1, 2);
  const int64_t rows = choices.between(1, 6);
  const int64_t columns = choices.between(1, 12);
  SparseSample layout{{}, {{false, rows}, {true, columns}}, {0, 1}};
  if (block > 1) layout = {{}, {{false, rows}, {true, columns}, {false, block}}, {0, 1, 2}, {1}};
  const Ints shape{rows, columns * block};
  Sample dense = choices.tensor(uintType(1), shape);
  SparseSample sparse = reference::sparsify(of(kFloat32, {dense.codes.begin(), dense.codes.end()}, shape), layout);
  Ints& damaged = choices.oneIn(2) ? sparse.levels[1].segments : sparse.levels[1].indices;
  if (!damaged.empty()) damaged[choices.index(damaged.size())] = choices.oneIn(4) ? INT32_MAX : choices.between(-2, 14);
  const ErrorCode expected = reference::densify(sparse) ? ErrorCode::kOk : ErrorCode::kFormat;

  const StoredSparse stored(sparse, choices.pick<DType>({kInt32, kInt64}), choices.window());
  Stored x(chooseNumbers(choices, kFloat32, {shape[1]}, false));
  std::array<Result, 5> out;
  Summary summary;
  const int64_t k = choices.between(0, 1);
  return refusalOf(linear(x, stored.tensor, std::nullopt, out[0]), expected) +
         refusalOf(nearest(x, stored.tensor, {.k = k, .metric = Metric::kEuclidean}, out[1], out[2]), expected) +
         refusalOf(topK(stored.tensor, k, {}, out[3], out[4]), expected) +
         refusalOf(summarize(stored.tensor, summary), expected);
}

}  // namespace tensorbits::testing
