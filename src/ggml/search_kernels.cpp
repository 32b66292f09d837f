#include "ggml/search_kernels.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "elements/encode_kernels.h"
#include "ggml/lanes.h"
#include "ggml/runs.h"

// 1. Each part finds the line `step * code + offset` that it would have if both numbers were free: every trial gives
//    codes, least squares give the line for those codes, and the best line is kept.
// 2. The greatest step and offset set the block's two float16s, and each part tries the integers around its line.
// 3. That is repeated with other float16s: a few, and more if rounding adds much to the error, as it does to constants.
//
// Sums are taken in one order, and nothing depends on a NaN or on the sign of a zero, so all platforms agree.
namespace tensorbits::kernels {
namespace {

constexpr float kLargestHalf = 65504;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// The share of a sum of squares that may be rounding noise.
constexpr float kNoise = 1e-6F;
/// Step 3 goes on while the error is this many times that of the free lines.
constexpr float kTolerableLoss = 1.5F;
/// Without minimums, a part far from zero uses only a few codes. Step 1 gains little there, so step 3 must lose little.
constexpr float kTolerableLossIfNarrow = 1.05F;
constexpr int kMostAttempts = 8;

using PerPart = std::array<float, kMostParts>;

HWY_INLINE Floats clamped(Floats values, Floats lowest, Floats highest) {
  return hn::Min(hn::Max(values, lowest), highest);
}

/// A line for each of four parts, and its squared error.
struct Lines {
  template <class Mask>
  HWY_INLINE void takeWhere(Mask isBetter, const Lines& other) {
    step = hn::IfThenElse(isBetter, other.step, step);
    offset = hn::IfThenElse(isBetter, other.offset, offset);
    error = hn::IfThenElse(isBetter, other.error, error);
  }

  Floats step = splat(0.0F);
  Floats offset = splat(0.0F);
  Floats error = splat(kInfinity);
};

/// The lines of all the parts.
struct BlockLines {
  HWY_INLINE void set(size_t firstPart, const Lines& lines) {
    store(&steps[firstPart], lines.step);
    store(&offsets[firstPart], lines.offset);
    std::array<float, kLanes> errors;
    store(errors.data(), lines.error);
    error += (errors[0] + errors[1]) + (errors[2] + errors[3]);
  }

  PerPart steps{};
  PerPart offsets{};
  float error = 0;
};

/// The two float16s of a block, and its lines as multiples of them.
struct Rounded {
  uint16_t scale = 0;
  uint16_t minimum = 0;
  BlockLines multiples;
};

/// The float16 of which the number of largest magnitude is about `multiple` times.
HWY_NOINLINE uint16_t unitOf(const PerPart& numbers, float multiple) {
  float extreme = 0;
  for (const float number : numbers) extreme = std::abs(number) > std::abs(extreme) ? number : extreme;
  if (extreme == 0) return 0;
  const float unit = extreme / multiple;
  // A whole step of the encoder costs less than a part of one.
  const std::array<float, kStep> magnitudes{std::min(std::abs(unit), kLargestHalf)};
  std::array<uint16_t, kStep> halves;
  encodeFloat32(bytesOf(magnitudes.data()), bytesOf(halves.data()), kStep, kFloat16, false);
  uint32_t half = halves[0];
  // A subnormal may be so coarse that the nearest would leave the extreme out of reach.
  if (half < 0x0400 && widenHalf(half) * (std::abs(multiple) + 0.5F) < std::abs(extreme)) ++half;
  return static_cast<uint16_t>(unit < 0 ? half | 0x8000 : half);
}

class Search {
 public:
  explicit Search(const SearchSpace& space) : space_(space), parts_(kSuperBlockValues / space.partValues) {}

  /// Takes the block's values. False if one is not finite or is out of reach.
  HWY_NOINLINE bool read(const uint8_t* floats) {
    const size_t partBytes = space_.partValues * sizeof(float);
    Floats zeroIfFinite = splat(0.0F);
    for (size_t part = 0; part < parts_; part += kLanes) {
      Floats lowest = splat(kInfinity);
      Floats highest = splat(-kInfinity);
      for (size_t i = 0; i < space_.partValues; i += kLanes) {
        std::array<Floats, kLanes> rows;
        unrolled<kLanes>([&](size_t lane) { rows[lane] = load<float>(floats + (part + lane) * partBytes + 4 * i); });
        const auto columns = transposed(rows);
        unrolled<kLanes>([&](size_t j) {
          columnsOf(part)[i + j] = columns[j];
          lowest = hn::Min(lowest, columns[j]);
          highest = hn::Max(highest, columns[j]);
          zeroIfFinite |= columns[j] - columns[j];
        });
      }
      store(&lowest_[part], lowest);
      store(&highest_[part], highest);
    }
    if (anyBitSet(zeroIfFinite)) return false;

    // All offsets have the sign of the block's minimum. They are positive only where no value is negative.
    const bool hasNegatives = std::any_of(lowest_.data(), lowest_.data() + parts_, [](float low) { return low < 0; });
    (hasNegatives ? lowestOffset_ : highestOffset_) =
        (hasNegatives ? -kLargestHalf : kLargestHalf) * space_.highestPartMinimum;
    for (size_t part = 0; part < parts_; ++part) {
      if (!isInReach(lowest_[part], highest_[part])) return false;
    }
    return true;
  }

  HWY_INLINE void write(const uint8_t* floats, SuperBlock& block) {
    BlockLines free;
    for (size_t part = 0; part < parts_; part += kLanes) free.set(part, fitFreely(part));
    Rounded best = roundLines(free, 0);
    const float tolerable = std::max(0.0F, (hasNarrowPart() ? kTolerableLossIfNarrow : kTolerableLoss) * free.error);
    for (int attempt = 1; attempt < kMostAttempts; ++attempt) {
      if (attempt >= space_.leastAttempts && best.multiples.error <= tolerable) break;
      const Rounded other = roundLines(free, static_cast<float>(attempt));
      if (other.multiples.error < best.multiples.error) best = other;
    }
    writeCodes(floats, best, block);
  }

 private:
  bool hasMinimums() const { return space_.highestPartMinimum != 0; }
  float farthestPartScale() const { return hasMinimums() ? space_.highestPartScale : space_.lowestPartScale; }
  /// The values of the four parts from `part` on, one part in each lane.
  Floats* columnsOf(size_t part) { return &columns_[part / kLanes * space_.partValues]; }

  bool isInReach(float lowest, float highest) const {
    const float reach = kHalfOverflow * farthestPartScale() * space_.trials[0].end;
    if (!hasMinimums()) return std::max(-lowest, highest) < reach;
    return -lowest < kHalfOverflow * space_.highestPartMinimum && highest - std::min(lowest, 0.0F) < reach;
  }

  bool hasNarrowPart() const {
    for (size_t part = 0; !hasMinimums() && part < parts_; ++part) {
      if (3 * (highest_[part] - lowest_[part]) < std::abs(highest_[part] + lowest_[part])) return true;
    }
    return false;
  }

  /// Calls `body(values, codes)` down four parts, where a code is `values * perStep + start` made whole.
  template <class Body>
  HWY_INLINE void forEachCode(const Floats* values, Floats perStep, Floats start, Body body) const {
    const Floats lowestCode = splat(space_.lowestCode);
    const Floats highestCode = splat(space_.highestCode);
    for (const Floats* end = values + space_.partValues; values != end; values += 4) {
      unrolled<4>(
          [&](size_t i) { body(values[i], hn::Round(clamped(values[i] * perStep + start, lowestCode, highestCode))); });
    }
  }

  HWY_NOINLINE Lines fitFreely(size_t part) {
    const Floats lowestOffset = splat(lowestOffset_);
    const Floats highestOffset = splat(highestOffset_);
    const Floats lowest = load<float>(&lowest_[part]);
    const Floats highest = load<float>(&highest_[part]);
    const Floats base = clamped(lowest, lowestOffset, highestOffset);
    const Floats span = hasMinimums() ? highest - base : hn::IfThenElse(highest > hn::Neg(lowest), highest, lowest);
    // A narrower part has no step that float16 can hold, and its squares would underflow.
    const Floats perSpan = hn::IfThenElseZero(hn::Abs(span) > splat(0x1p-40F), splat(1.0F) / span);

    // Measured from the base, the values are small enough for the differences of sums below.
    std::array<Floats, kSuperBlockValues / 8> heights;
    Floats sum = splat(0.0F);
    Floats squares = splat(0.0F);
    for (size_t i = 0; i < space_.partValues; ++i) {
      heights[i] = columnsOf(part)[i] - base;
      sum += heights[i];
      squares += heights[i] * heights[i];
    }
    const Floats count = splat(static_cast<float>(space_.partValues));
    const Floats noise = squares * splat(kNoise);

    Lines best;
    for (const Trial& trial : space_.trials) {
      Floats codeSum = splat(0.0F);
      Floats codeSquares = splat(0.0F);
      Floats products = splat(0.0F);
      const auto addProducts = [&](Floats height, Floats code) {
        codeSquares += code * code;
        products += code * height;
      };
      const Floats perStep = perSpan * splat(trial.end - trial.start);
      Lines lines;
      Floats lift = splat(0.0F);
      if (!hasMinimums()) {
        // Unlike +0, adding -0 changes nothing, so the compiler leaves it out.
        forEachCode(heights.data(), perStep, splat(-0.0F), addProducts);
      } else {
        forEachCode(heights.data(), perStep, splat(trial.start), [&](Floats height, Floats code) {
          codeSum += code;
          addProducts(height, code);
        });
        const Floats slope = quotientOrZero(count * products - codeSum * sum, count * codeSquares - codeSum * codeSum);
        lift = clamped((sum - slope * codeSum) / count, lowestOffset - base, highestOffset - base);
      }
      const Floats liftedProducts = products - lift * codeSum;
      lines.step = quotientOrZero(liftedProducts, codeSquares);
      lines.offset = base + lift;
      lines.error = squares - lift * (sum + sum - lift * count) - lines.step * liftedProducts;
      best.takeWhere(lines.error + noise < best.error, lines);
    }
    best.error -= noise;
    return best;
  }

  HWY_INLINE Floats errorOf(size_t part, Floats step, Floats offset) {
    const Floats perStep = quotientOrZero(splat(1.0F), step);
    Floats error = splat(0.0F);
    forEachCode(columnsOf(part), perStep, hn::Neg(offset * perStep), [&](Floats value, Floats code) {
      const Floats miss = code * step + offset - value;
      error += miss * miss;
    });
    return error;
  }

  /// Rounds the lines so that the greatest multiples are `slack` short of the greatest that can be stored.
  HWY_NOINLINE Rounded roundLines(const BlockLines& free, float slack) {
    Rounded rounded;
    rounded.scale = unitOf(free.steps, farthestPartScale() - std::copysign(slack, farthestPartScale()));
    rounded.minimum = unitOf(free.offsets, slack - space_.highestPartMinimum);
    const Floats stepUnit = splat(widenHalf(rounded.scale));
    const Floats offsetUnit = splat(-widenHalf(rounded.minimum));
    const Floats middleCode = splat(space_.highestCode / 2);
    for (size_t part = 0; part < parts_; part += kLanes) {
      const Floats freeStep = load<float>(&free.steps[part]);
      const Floats freeOffset = load<float>(&free.offsets[part]);
      const Floats scaleBelow = hn::Floor(quotientOrZero(freeStep, stepUnit));
      Lines best;
      for (const float scaleUp : {0.0F, 1.0F}) {
        const Floats partScale =
            clamped(scaleBelow + splat(scaleUp), splat(space_.lowestPartScale), splat(space_.highestPartScale));
        const Floats step = partScale * stepUnit;
        // The line turns about its middle.
        const Floats minimumBelow = hn::Floor(quotientOrZero(freeOffset + (freeStep - step) * middleCode, offsetUnit));
        for (const float minimumUp : {0.0F, 1.0F}) {
          const Floats partMinimum =
              clamped(minimumBelow + splat(minimumUp), splat(0.0F), splat(space_.highestPartMinimum));
          const Floats error = errorOf(part, step, partMinimum * offsetUnit);
          best.takeWhere(error < best.error, {partScale, partMinimum, error});
          if (!hasMinimums()) break;
        }
      }
      rounded.multiples.set(part, best);
    }
    return rounded;
  }

  HWY_INLINE void writeCodes(const uint8_t* floats, const Rounded& rounded, SuperBlock& block) const {
    const auto unchanged = [](Floats multiples) { return multiples; };
    block.scale = rounded.scale;
    block.minimum = rounded.minimum;
    store(block.partScales.data(), roundToBytes<int8_t>(bytesOf(rounded.multiples.steps.data()), unchanged));
    store(block.partMinimums.data(), roundToBytes<int8_t>(bytesOf(rounded.multiples.offsets.data()), unchanged));
    const float stepUnit = widenHalf(rounded.scale);
    const float offsetUnit = -widenHalf(rounded.minimum);
    const Floats lowestCode = splat(space_.lowestCode);
    const Floats highestCode = splat(space_.highestCode);
    for (size_t first = 0; first < kSuperBlockValues; first += kRunValues) {
      const size_t part = first * parts_ / kSuperBlockValues;
      const Floats perStep = quotientOrZero(splat(1.0F), splat(rounded.multiples.steps[part] * stepUnit));
      const Floats offset = splat(rounded.multiples.offsets[part] * offsetUnit);
      store(&block.codes[first], roundToBytes<uint8_t>(floats + first * sizeof(float), [&](Floats values) {
        return clamped((values - offset) * perStep, lowestCode, highestCode) - lowestCode;
      }));
    }
  }

  const SearchSpace& space_;
  size_t parts_;
  std::array<Floats, kSuperBlockValues / kLanes> columns_;
  PerPart lowest_;
  PerPart highest_;
  float lowestOffset_ = 0;
  float highestOffset_ = 0;
};

}  // namespace

bool searchSuperBlock(const uint8_t* floats, const SearchSpace& space, SuperBlock& block) {
  Search search(space);
  if (!search.read(floats)) return false;
  search.write(floats, block);
  return true;
}

}  // namespace tensorbits::kernels
