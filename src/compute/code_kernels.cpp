#include "compute/code_kernels.h"

#include <algorithm>
#include <cmath>

#include "compute/double_lanes.h"
#include "ggml/code_decoders.h"

namespace tensorbits::kernels {
namespace {

using Words = Vec<int16_t>;
using StepWords = std::array<Words, 4>;

constexpr int kLowBits = 14;

/// The sums of GGML blocks are this many times too large, as a code takes fewest instructions to widen into the high
/// byte of its lane.
constexpr float kLift = 256;

/// A float32 sum takes this many steps before it is added to a float64 one, so that its error stays within bounds.
constexpr size_t kStepsInSum = 16;

/// Has a sum worked out before any later load. Node 20 makes all the loads of a loop's body first, and then spills.
HWY_INLINE Floats settled(Floats sum) {
#if HWY_ARCH_WASM
  static volatile __f32x4 place;
  place = sum.raw;
#endif
  return sum;
}

/// The sink that multiplies a row by a query.
class DotSink {
 public:
  explicit DotSink(const SplitStep* query) : step(query) {}

  /// The product of codes with as many vectors of a step, from `first` on. Eight lifted codes cannot overflow a lane.
  template <size_t kCount>
  HWY_INLINE static Floats productOf(const std::array<Words, kCount>& codes, const SplitStep& step, size_t first = 0) {
    const auto sumOf = [&](const SplitStep::Halves& halves) {
      const auto pairs = [&](size_t i) {
        return hn::WidenMulPairwiseAdd(kTag<int32_t>, codes[i], load<int16_t>(halves[first + i].data()));
      };
      Vec<int32_t> sum = pairs(0);
      unrolled<kCount - 1>([&](size_t i) { sum += pairs(i + 1); });
      return hn::ConvertTo(kTag<float>, sum);
    };
    const Floats high = settled(sumOf(step.high));
    return high * splat<float>(1 << kLowBits) + sumOf(step.low);
  }

  HWY_INLINE void putRun(size_t run, Bytes codes, Floats scale) {
    add(productOf(std::array{liftEven(codes), liftOdd(codes)}, step[run / 2], run % 2 * 2) * scale);
  }

  template <class... Offset>
  HWY_INLINE void putPair(size_t pair, const RunPair& codes, Floats scale, Offset... offset) {
    const StepWords words{liftEven(codes[0]), liftOdd(codes[0]), liftEven(codes[1]), liftOdd(codes[1])};
    add(((productOf(words, step[pair]) * scale) + ... + (offset * load<float>(step[pair].liftedSums.data()))));
  }

  /// A scale that takes a weight to infinity must show even where the query is 0, so it is the scale that is lifted.
  HWY_INLINE void putPairOfAnyScale(size_t pair, const RunPair& codes, Floats scale) {
    add(productOf(widenSigned(codes), step[pair]) * (scale * splat(kLift)));
  }

  HWY_INLINE static StepWords widenSigned(const RunPair& codes) {
    const auto odd = [](Bytes bytes) { return hn::ShiftRight<8>(as<int16_t>(bytes)); };
    const auto even = [](Bytes bytes) { return hn::ShiftRight<8>(liftEven(bytes)); };
    return {even(codes[0]), odd(codes[0]), even(codes[1]), odd(codes[1])};
  }

  HWY_INLINE void add(Floats terms) { sum_ = settled(sum_ + terms); }

  HWY_INLINE void flush() {
    const auto [lower, upper] = widenToDoubles(std::exchange(sum_, splat(0.0F)));
    total_ += lower + upper;
  }

  HWY_INLINE double total() const { return sumOfLanes(total_); }

  const SplitStep* step;

 private:
  HWY_INLINE static Words liftEven(Bytes codes) { return hn::ShiftLeft<8>(as<int16_t>(codes)); }
  HWY_INLINE static Words liftOdd(Bytes codes) { return as<int16_t>(codes) & splat<int16_t>(-256); }

  Floats sum_ = splat(0.0F);
  Doubles total_ = splat(0.0);
};

template <class Block>
void multiplyBlocks(const CodeRows& given, const SplitStep* query, double* products) {
  constexpr size_t kSteps = Block::kValues / kStepColumns;
  const CodeRows rows = given;
  for (size_t row = 0; row < rows.rows; ++row) {
    DotSink sink(query);
    const auto* block = reinterpret_cast<const Block*>(rows.bytes + row * rows.stride);
    for (size_t done = 0; done < rows.steps; done += kStepsInSum) {
      const SplitStep* const end = query + std::min(done + kStepsInSum, rows.steps);
      for (; sink.step != end; sink.step += kSteps) decodeBlock(*block++, sink);
      sink.flush();
    }
    products[row] = sink.total() * (1.0 / kLift);
  }
}

constexpr size_t bytesInStep(CodeWidth width) { return width == CodeWidth::kByte ? kStepColumns : kStepColumns / 2; }

/// The codes of a step, as signed or as unsigned numbers. `flip` is applied to their bytes first.
template <CodeWidth kWidth, bool kIsSigned>
HWY_INLINE StepWords widenStep(const uint8_t* codes, Bytes flip) {
  using Lane = std::conditional_t<kIsSigned, int16_t, uint16_t>;
  constexpr int kBits = kWidth == CodeWidth::kByte ? 8 : 4;
  constexpr size_t kInLane = 16 / kBits;
  StepWords words;
  unrolled<4>([&](auto i) {
    constexpr int kBelow = i % kInLane * kBits;
    const Bytes bytes = load<uint8_t>(codes + i / kInLane * kVectorBytes);
    const auto lanes = as<Lane>(kIsSigned ? bytes : bytes ^ flip);
    words[i] = as<int16_t>(hn::ShiftRight<16 - kBits>(hn::ShiftLeft<16 - kBits - kBelow>(lanes)));
  });
  return words;
}

/// Spoils the product of each row with a scale that could take a weight to infinity, which a query of 0 would hide.
HWY_NOINLINE void markHugeScales(const float* scales, size_t groups, size_t rows, double* products) {
  constexpr float kHuge = 0x1p119F;
  Vec<int32_t> largest = splat(0);
  size_t i = 0;
  for (; i + 8 <= groups; i += 8)
    largest = hn::Max(largest, hn::Max(as<int32_t>(hn::Abs(load<float>(scales + i))),
                                       as<int32_t>(hn::Abs(load<float>(scales + i + 4)))));
  if (!hn::AllTrue(kTag<float>, as<float>(largest) < splat(kHuge))) i = 0;
  for (; i < groups; ++i) {
    if (std::abs(scales[i]) >= kHuge) products[i / (groups / rows)] = NAN;
  }
}

template <CodeWidth kWidth, bool kIsSymmetric>
void multiplyCodes(const CodeRows& given, const SplitStep* query, double* products) {
  constexpr bool kIsByte = kWidth == CodeWidth::kByte;
  const CodeRows rows = given;
  // Flipping the sign bit makes a signed code unsigned, and raises it by half the range.
  const Bytes flip = splat<uint8_t>(!rows.isSigned ? 0 : kIsByte ? 0x80 : 0x88);
  size_t group = 0;
  Floats scale = splat(0.0F);
  Floats offset = scale;
  Words zeroPoint = splat<int16_t>(0);
  for (size_t row = 0; row < rows.rows; ++row) {
    DotSink sink(query);
    const uint8_t* codes = rows.bytes + row * rows.stride;
    size_t leftInGroup = 1;
    for (size_t done = 0; done < rows.steps; done += kStepsInSum) {
      const SplitStep* const end = query + std::min(done + kStepsInSum, rows.steps);
      for (; sink.step != end; ++sink.step, codes += bytesInStep(kWidth)) {
        if (--leftInGroup == 0) {
          scale = splat(rows.scales[group]);
          if constexpr (!kIsSymmetric) {
            zeroPoint = splat(loadAt<int16_t>(rows.zeroPoints + group));
            if (rows.offsets != nullptr) offset = splat(rows.offsets[group]);
          }
          leftInGroup = rows.stepsInGroup;
          ++group;
        }
        StepWords words = widenStep<kWidth, kIsSymmetric>(codes, flip);
        if constexpr (!kIsSymmetric) unrolled<4>([&](size_t i) { words[i] -= zeroPoint; });
        Floats terms = DotSink::productOf(words, *sink.step) * scale;
        if (!kIsSymmetric && rows.offsets != nullptr) terms += offset * load<float>(sink.step->sums.data());
        sink.add(terms);
      }
      sink.flush();
    }
    products[row] = sink.total();
  }
  markHugeScales(rows.scales, group, rows.rows, products);
}

template <CodeWidth kWidth>
HWY_NOINLINE void squareCodesOf(const CodeRows& given, double* squares) {
  const CodeRows rows = given;
  const float* scale = rows.scales;
  for (size_t row = 0; row < rows.rows; ++row) {
    const uint8_t* codes = rows.bytes + row * rows.stride;
    double total = 0;
    for (size_t done = 0; done < rows.steps; done += rows.stepsInGroup, ++scale) {
      // The longest row of bytes sums to 2^30.
      Vec<int32_t> sum = splat(0);
      for (size_t left = std::min(rows.stepsInGroup, rows.steps - done); left > 0;
           --left, codes += bytesInStep(kWidth)) {
        const StepWords words = widenStep<kWidth, true>(codes, splat<uint8_t>(0));
        const auto pairs = [&](size_t i) { return hn::WidenMulPairwiseAdd(kTag<int32_t>, words[i], words[i]); };
        sum += (pairs(0) + pairs(1)) + (pairs(2) + pairs(3));
      }
      total += double{*scale} * *scale * hn::ReduceSum(kTag<int32_t>, sum);
    }
    squares[row] = total;
  }
}

}  // namespace

void prepareZeroPoints(CodeRows& rows, CodeWidth width, size_t groups, float* scratch) {
  // Adding 1.5 * 2^23 leaves an integer in the low bits. Signed codes will be raised by half their range.
  const float origin = 0x1.8p23F + (!rows.isSigned ? 0.0F : width == CodeWidth::kByte ? 128.0F : 8.0F);
  const float* given = std::exchange(rows.zeroPoints, scratch);
  size_t i = 0;
  for (; i + 4 <= groups; i += 4) store(scratch + i, load<float>(given + i) + splat(origin));
  for (; i < groups; ++i) scratch[i] = given[i] + origin;
}

void squareCodes(CodeWidth width, const CodeRows& rows, double* squares) {
  (width == CodeWidth::kByte ? squareCodesOf<CodeWidth::kByte> : squareCodesOf<CodeWidth::kNibble>)(rows, squares);
}

void splitQuery(const double* query, size_t length, double factor, CodeWidth width, SplitStep* steps) {
  for (size_t first = 0; first < length; first += kStepColumns, ++steps) {
    for (size_t part = 0; part < 4; ++part) {
      double sum = 0;
      for (size_t lane = 0; lane < 8; ++lane) {
        const size_t column =
            first + (width == CodeWidth::kNibble ? 4 * lane + part : part / 2 * 16 + 2 * lane + part % 2);
        const double element = column < length ? query[column] * factor : 0;
        // Adding 1.5 * 2^52 leaves the nearest integer in the low bits. Neither half is -2^13, whose product with
        // eight lifted codes of -128 would overflow.
        const auto whole = static_cast<uint32_t>(std::bit_cast<uint64_t>(element + 0x1.8p52));
        const uint32_t high = (whole + (1 << (kLowBits - 1)) - 1) >> kLowBits;
        steps->high[part][lane] = static_cast<int16_t>(high);
        steps->low[part][lane] = static_cast<int16_t>(whole - (high << kLowBits));
        sum += element;
      }
      steps->sums[part] = static_cast<float>(sum);
      steps->liftedSums[part] = steps->sums[part] * kLift;
    }
  }
}

CodeKernel* findCodeKernel(CodeWidth width, bool isSymmetric) {
  if (width == CodeWidth::kByte)
    return isSymmetric ? multiplyCodes<CodeWidth::kByte, true> : multiplyCodes<CodeWidth::kByte, false>;
  return isSymmetric ? multiplyCodes<CodeWidth::kNibble, true> : multiplyCodes<CodeWidth::kNibble, false>;
}

CodeKernel* findCodeKernel(GgmlType type) {
  switch (type) {
    case GgmlType::kQ4_0:
      return multiplyBlocks<BlockQ4_0>;
    case GgmlType::kQ8_0:
      return multiplyBlocks<BlockQ8_0>;
    case GgmlType::kQ4_K:
      return multiplyBlocks<BlockQ4_K>;
    case GgmlType::kQ5_K:
      return multiplyBlocks<BlockQ5_K>;
    case GgmlType::kQ6_K:
      return multiplyBlocks<BlockQ6_K>;
    case GgmlType::kMXFP4:
      return multiplyBlocks<BlockMXFP4>;
    default:
      return nullptr;
  }
}

}  // namespace tensorbits::kernels
