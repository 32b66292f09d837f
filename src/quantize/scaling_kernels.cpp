#include "quantize/scaling_kernels.h"

#include <algorithm>

#include "core/sixteen_floats.h"

namespace tensorbits::kernels {
namespace {

static_assert(kShortestGroup == kStep);

/// The parameters of four elements.
struct Lanes {
  Floats scale;
  Floats zeroPoint;
  Floats offset;
};

/// How many of the arrays of a `Scaling` a kernel reads.
enum class Reads : uint8_t { kScales, kZeroPointsToo, kOffsetsToo };

/// Calls `step(in, out, lanes)` for sixteen elements at a time, where `lanes(i)` belongs to the `i`th four of them.
/// The run has at least sixteen elements. A group's last step overlaps the one before it.
template <size_t kInSize, size_t kOutSize, Reads kReads, class Step>
HWY_INLINE void forEachStep(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling scaling, Step step) {
  const auto lanesBy = [&](auto fetch) {
    return Lanes{fetch(scaling.scales), kReads >= Reads::kZeroPointsToo ? fetch(scaling.zeroPoints) : splat(0.0F),
                 kReads >= Reads::kOffsetsToo ? fetch(scaling.offsets) : splat(0.0F)};
  };
  const auto cover = [&](size_t length, auto lanesAt) __attribute__((always_inline)) {
    for (size_t next = 0; next < length; next += kStep) {
      const size_t at = std::min(next, length - kStep);
      step(in + at * kInSize, out + at * kOutSize, [&](size_t i) { return lanesAt(at, i); });
    }
  };
  if (run.length == 1) {
    return cover(run.groups, [&](size_t at, size_t i) {
      return lanesBy([=](const float* array) { return load<float>(array + at + 4 * i); });
    });
  }
  for (size_t group = 0; group < run.groups; ++group, in += run.length * kInSize, out += run.length * kOutSize) {
    const Lanes lanes = lanesBy([group](const float* array) { return splat(array[group]); });
    cover(run.length, [&](size_t /*at*/, size_t /*i*/) { return lanes; });
  }
}

/// Returns false if it met a NaN that has no code.
using Kernel = bool (*)(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling);

/// Runs a kernel, through padded copies if the run is shorter than a step.
HWY_NOINLINE bool runKernel(Kernel kernel, const uint8_t* in, size_t inSize, uint8_t* out, size_t outSize, GroupRun run,
                            const Scaling& scaling) {
  if (run.groups * run.length >= kStep) return kernel(in, out, run, scaling);
  std::array<std::array<float, kStep>, 3> arrays;
  Scaling padded = scaling;
  auto* array = arrays.data();
  for (const float** entries : {&padded.scales, &padded.zeroPoints, &padded.offsets}) {
    if (*entries == nullptr) continue;
    array->fill(1);
    std::memcpy(array->data(), *entries, run.groups * sizeof(float));
    *entries = array++->data();
  }
  std::array<uint8_t, kStep * sizeof(float)> paddedIn{};
  std::array<uint8_t, kStep * sizeof(float)> paddedOut;
  std::memcpy(paddedIn.data(), in, run.groups * inSize);
  const bool isSound = kernel(paddedIn.data(), paddedOut.data(), {kStep, 1}, padded);
  std::memcpy(out, paddedOut.data(), run.groups * outSize);
  return isSound;
}

/// Decodes integers of up to 8 bits. With the bits of 2^23 above it, a byte is the float 2^23 + byte.
class ByteCodes {
 public:
  static constexpr size_t kSize = 1;

  explicit ByteCodes(const Scaling& scaling)
      : flip_(splat<uint8_t>(scaling.dtype.isSigned() ? 0x80 : 0)),
        origin_(splat(scaling.dtype.isSigned() ? 0x1p23F + 0x80 : 0x1p23F)) {}

  HWY_INLINE SixteenFloats operator()(const uint8_t* from) const {
    const Bytes bytes = load<uint8_t>(from) ^ flip_;
    const auto lower = as<uint16_t>(zipLower(bytes, splat<uint8_t>(0)));
    const auto upper = as<uint16_t>(zipUpper(bytes, splat<uint8_t>(0)));
    return {as<float>(zipLower(lower, top_)) - origin_, as<float>(zipUpper(lower, top_)) - origin_,
            as<float>(zipLower(upper, top_)) - origin_, as<float>(zipUpper(upper, top_)) - origin_};
  }

 private:
  Bytes flip_;
  Floats origin_;
  Vec<uint16_t> top_ = opaque(splat<uint16_t>(0x4b00));
};

struct NibbleCodes : NibbleTable {
  static constexpr size_t kSize = 1;

  explicit NibbleCodes(const Scaling& scaling) : NibbleTable(scaling.codebook, scaling.dtype.bits) {}
};

struct FloatCodes {
  static constexpr size_t kSize = sizeof(float);

  explicit FloatCodes(const Scaling& /*scaling*/) {}

  HWY_INLINE SixteenFloats operator()(const uint8_t* from) const {
    return {load<float>(from), load<float>(from + 16), load<float>(from + 32), load<float>(from + 48)};
  }
};

template <class Codes, Reads kReads>
bool decodeAndScale(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  const Codes decode(scaling);
  forEachStep<Codes::kSize, 4, kReads>(in, out, run, scaling, [&](const uint8_t* from, uint8_t* to, auto lanes) {
    const SixteenFloats x = decode(from);
    unrolled<4>([&](size_t i) {
      const auto [scale, zeroPoint, offset] = lanes(i);
      store(to + 16 * i, kReads == Reads::kScales ? x[i] * scale : (x[i] - zeroPoint) * scale + offset);
    });
  });
  return true;
}

template <class Codes>
void scaleAs(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  runKernel(
      scaling.zeroPoints == nullptr ? decodeAndScale<Codes, Reads::kScales> : decodeAndScale<Codes, Reads::kOffsetsToo>,
      in, Codes::kSize, out, sizeof(float), run, scaling);
}

/// The one array that it reads is in the place of the scales.
bool subtract(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  forEachStep<4, 4, Reads::kScales>(in, out, run, scaling, [](const uint8_t* from, uint8_t* to, auto lanes) {
    unrolled<4>([&](size_t i) { store(to + 16 * i, load<float>(from + 16 * i) - lanes(i).scale); });
  });
  return true;
}

bool divide(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  forEachStep<4, 4, Reads::kZeroPointsToo>(in, out, run, scaling, [](const uint8_t* from, uint8_t* to, auto lanes) {
    unrolled<4>(
        [&](size_t i) { store(to + 16 * i, load<float>(from + 16 * i) / lanes(i).scale + lanes(i).zeroPoint); });
  });
  return true;
}

template <size_t kOutSize>
bool divideAndRound(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  using Code = Unsigned<kOutSize>;
  const int32_t span = (1 << scaling.dtype.bits) - 1;
  const int32_t lowest = scaling.dtype.isSigned() ? -(span + 1) / 2 : 0;
  const Floats lowestFloat = splat(static_cast<float>(lowest));
  // Adding 1.5 * 2^23 rounds ties to even and leaves the integer in the low bits.
  const Floats magic = opaque(splat(0x1.8p23F));
  const auto finish = [spans = splat(static_cast<Code>(span)), lowests = splat(static_cast<Code>(lowest))](auto steps) {
    return hn::Min(as<Code>(steps), spans) + lowests;
  };
  // As no quotient is minus infinity, their sum is NaN only if one of them is.
  Floats sum = splat(0.0F);
  forEachStep<4, kOutSize, Reads::kZeroPointsToo>(
      in, out, run, scaling, [&](const uint8_t* from, uint8_t* to, auto lanes) {
        SixteenFloats quotients;
        // How far each code is above the lowest. Numbers far above the highest stay far above it.
        std::array<Vec<int32_t>, 4> steps;
        unrolled<4>([&](size_t i) {
          const Floats floor = lowestFloat - lanes(i).zeroPoint;
          quotients[i] = atLeast(load<float>(from + 16 * i) / lanes(i).scale, floor);
          steps[i] = as<int32_t>(quotients[i] + magic) - as<int32_t>(floor + magic);
        });
        sum += (quotients[0] + quotients[1]) + (quotients[2] + quotients[3]);
        if constexpr (kOutSize == 1) {
          store(to, finish(narrow<uint8_t>(narrow<int16_t>(steps[0], steps[1]), narrow<int16_t>(steps[2], steps[3]))));
        } else {
          unrolled<4>([&](size_t i) { store(to + 16 * i, finish(steps[i])); });
        }
      });
  return hn::AllFalse(kTag<float>, hn::IsNaN(sum));
}

}  // namespace

void scaleCodes(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  const auto scale = scaling.dtype == kFloat32     ? scaleAs<FloatCodes>
                     : scaling.codebook != nullptr ? scaleAs<NibbleCodes>
                                                   : scaleAs<ByteCodes>;
  scale(in, out, run, scaling);
}

void scaleMappedCodes(const uint8_t* in, uint8_t* out, size_t count, const uint32_t* map, size_t groups,
                      const Scaling& scaling, float* scratch) {
  // Side by side, a group's scale and zero point take one load.
  for (size_t group = 0; group < groups; ++group) {
    scratch[2 * group] = scaling.scales[group];
    scratch[2 * group + 1] = scaling.zeroPoints[group];
  }
  const auto twoGroups = [scratch](const uint32_t* two) {
    return as<float>(opaque(
        hn::Dup128VecFromValues(kTag<uint64_t>, loadAt<uint64_t>(scratch, two[0]), loadAt<uint64_t>(scratch, two[1]))));
  };
  const ByteCodes decode(scaling);
  for (size_t next = 0; next < count; next += kStep) {
    const size_t at = std::min(next, count - kStep);
    const SixteenFloats x = decode(in + at);
    unrolled<4>([&](size_t i) {
      const Floats first = twoGroups(map + at + 4 * i);
      const Floats second = twoGroups(map + at + 4 * i + 2);
      store(out + 4 * at + 16 * i,
            (x[i] - hn::ConcatOdd(kTag<float>, second, first)) * hn::ConcatEven(kTag<float>, second, first));
    });
  }
}

void subtractOffsets(const uint8_t* in, uint8_t* out, GroupRun run, const float* offsets) {
  runKernel(subtract, in, sizeof(float), out, sizeof(float), run, {offsets, nullptr, nullptr, kFloat32});
}

void divideByScales(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  runKernel(divide, in, sizeof(float), out, sizeof(float), run, scaling);
}

bool roundToCodes(const uint8_t* in, uint8_t* out, GroupRun run, const Scaling& scaling) {
  const bool makesBytes = scaling.dtype.bits <= 8;
  return runKernel(makesBytes ? divideAndRound<1> : divideAndRound<4>, in, sizeof(float), out, makesBytes ? 1 : 4, run,
                   scaling);
}

}  // namespace tensorbits::kernels
