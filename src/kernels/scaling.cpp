#include <algorithm>

#include "kernels/groups.h"
#include "kernels/simd.h"

namespace tensorbits::kernels {
namespace {

/// Stores `map(x, parameter)` for each float32, where `parameter(array)` gives the lanes of that array that belong to
/// x.
template <class Map>
HWY_INLINE void mapGroups(const uint8_t* in, uint8_t* out, GroupRun run, Map map) {
  if (run.length == 1) {
    const size_t body = run.groups / 4 * 4;
    for (size_t i = 0; i < body; i += 4) {
      store(out + 4 * i, map([i](const float* array) { return load<float>(array + i); })(load<float>(in + 4 * i)));
    }
    in += 4 * body;
    out += 4 * body;
  }
  for (size_t group = run.length == 1 ? run.groups / 4 * 4 : 0; group < run.groups; ++group) {
    const auto apply = map([group](const float* array) { return splat(array[group]); });
    size_t left = run.length;
    for (; left >= 16; left -= 16, in += 64, out += 64) {
      unrolled<4>([&](size_t i) { store(out + 16 * i, apply(load<float>(in + 16 * i))); });
    }
    for (; left >= 4; left -= 4, in += 16, out += 16) store(out, apply(load<float>(in)));
    for (; left > 0; --left, in += 4, out += 4) storeAt(out, 0, hn::GetLane(apply(splat(loadAt<float>(in)))));
  }
}

}  // namespace

void applyScales(const uint8_t* in, uint8_t* out, GroupRun run, AffineParameters parameters) {
  mapGroups(in, out, run, [parameters](auto lanes) {
    return [zeroPoint = lanes(parameters.zeroPoints), scale = lanes(parameters.scales),
            offset = lanes(parameters.offsets)](Floats x) { return (x - zeroPoint) * scale + offset; };
  });
}

void divideByScales(const uint8_t* in, uint8_t* out, GroupRun run, const float* scales, const float* zeroPoints) {
  mapGroups(in, out, run, [=](auto lanes) {
    return [scale = lanes(scales), zeroPoint = lanes(zeroPoints)](Floats x) { return x / scale + zeroPoint; };
  });
}

bool quantizeToInt32(const uint8_t* in, uint8_t* out, GroupRun run, const float* scales, const float* zeroPoints,
                     int32_t lowest, int32_t highest) {
  // Adding 1.5 * 2^23 rounds ties to even and leaves the integer in the low bits.
  const Floats magic = splat(0x1.8p23F);
  const Floats low = splat(static_cast<float>(lowest));
  const Floats high = splat(static_cast<float>(highest));
  auto nans = splat<int32_t>(0);
  mapGroups(in, out, run, [&](auto lanes) {
    const Floats zeroPoint = lanes(zeroPoints);
    return [&nans, magic, scale = lanes(scales), floor = low - zeroPoint, ceiling = high - zeroPoint,
            origin = as<int32_t>(magic - zeroPoint)](Floats x) {
      nans |= lanesOf<int32_t>(hn::IsNaN(x));
      return as<int32_t>(hn::Min(hn::Max(x / scale, floor), ceiling) + magic) - origin;
    };
  });
  return !anyBitSet(nans);
}

bool widenRanges(const uint8_t* in, GroupRun run, float* lowest, float* highest) {
  auto faults = splat<uint32_t>(0);
  const auto checked = [&faults](Floats x) {
    faults |= as<uint32_t>(x - x);  // NOLINT(misc-redundant-expression): zero only for a finite number.
    return x;
  };
  size_t group = 0;
  for (; run.length == 1 && group + 4 <= run.groups; group += 4, in += 16) {
    const Floats x = checked(load<float>(in));
    store(lowest + group, hn::Min(load<float>(lowest + group), x));
    store(highest + group, hn::Max(load<float>(highest + group), x));
  }
  for (; group < run.groups; ++group) {
    Floats low = splat(lowest[group]);
    Floats high = splat(highest[group]);
    size_t left = run.length;
    for (; left >= 8; left -= 8, in += 32) {
      const Floats first = checked(load<float>(in));
      const Floats second = checked(load<float>(in + 16));
      low = hn::Min(low, hn::Min(first, second));
      high = hn::Max(high, hn::Max(first, second));
    }
    for (; left > 0; --left, in += 4) {
      const Floats x = checked(splat(loadAt<float>(in)));
      low = hn::Min(low, x);
      high = hn::Max(high, x);
    }
    lowest[group] = hn::ReduceMin(kTag<float>, low);
    highest[group] = hn::ReduceMax(kTag<float>, high);
  }
  return !anyBitSet(faults);
}

}  // namespace tensorbits::kernels
