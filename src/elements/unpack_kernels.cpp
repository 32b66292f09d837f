#include "elements/unpack_kernels.h"

#include <algorithm>

#include "elements/bit_places.h"
#include "elements/pixel_kernels.h"
#include "elements/stream_kernels.h"

namespace tensorbits::kernels {
namespace {

/// Drops the bits above a value and extends its sign, if it has one.
template <class Lane>
class Extender {
 public:
  explicit Extender(DType dtype)
      : mask_(splat(static_cast<Lane>(~uint64_t{0} >> (64 - dtype.bits)))),
        sign_(splat(static_cast<Lane>(dtype.isSigned() ? uint64_t{1} << (dtype.bits - 1) : 0))) {}

  Vec<Lane> trim(Vec<Lane> lanes) const { return lanes & mask_; }
  Vec<Lane> operator()(Vec<Lane> lanes) const { return (trim(lanes) ^ sign_) - sign_; }

 private:
  Vec<Lane> mask_;
  Vec<Lane> sign_;
};

template <class Lane>
class WideUnpacker {
 public:
  explicit WideUnpacker(const UnpackTable& table)
      : low_(load<uint8_t>(table.low.data())),
        high_(load<uint8_t>(table.high.data())),
        factors_(load<Lane>(table.factors.data())) {}

  Vec<Lane> operator()(const uint8_t* stream) const {
    const auto bytes = load<Lane>(stream);
    return shiftDown(pickBytes(bytes, low_), pickBytes(bytes, high_), factors_);
  }

 private:
  Bytes low_;
  Bytes high_;
  Vec<Lane> factors_;
};

/// These two take a whole vector of the stream at a time, and return how many steps that made.
HWY_NOINLINE size_t unpackSingleBits(const uint8_t* stream, uint8_t* out, size_t steps, bool msb) {
  const Bytes places = as<uint8_t>(splat<uint64_t>(msb ? 0x0102040810204080 : 0x8040201008040201));
  const Bytes one = opaque(splat<uint8_t>(1));
  // Table `i` repeats the bytes `2i` and `2i + 1` eight times each.
  std::array<Bytes, 8> picks;
  unrolled<8>([&](size_t i) {
    constexpr uint64_t kEachByte = 0x0101010101010101;
    picks[i] = opaque(as<uint8_t>(hn::Dup128VecFromValues(kTag<uint64_t>, 2 * i * kEachByte, (2 * i + 1) * kEachByte)));
  });
  for (size_t vectors = steps / 8; vectors > 0; --vectors, stream += 16, out += 128) {
    const Bytes bytes = load<uint8_t>(stream);
    unrolled<8>([&](size_t i) { store(out + 16 * i, hn::Min(pickBytes(bytes, picks[i]) & places, one)); });
  }
  return steps / 8 * 8;
}

template <bool kMsb>
HWY_NOINLINE size_t unpackNibbles(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype) {
  // Flipping a nibble's top bit and taking 8 away extends its sign.
  const Bytes sign = splat<uint8_t>(dtype.isSigned() ? 8 : 0);
  const Bytes bothSigns = sign | raiseBits<4>(sign);
  for (size_t rounds = steps / 4; rounds > 0; --rounds, stream += 32, out += 64) {
    unrolled<2>([&](size_t i) {
      const Bytes bytes = load<uint8_t>(stream + 16 * i) ^ bothSigns;
      const Bytes low = bitField<0, 4>(bytes) - sign;
      const Bytes high = bitField<4, 4>(bytes) - sign;
      store(out + 32 * i, kMsb ? zipLower(high, low) : zipLower(low, high));
      store(out + 32 * i + 16, kMsb ? zipUpper(high, low) : zipUpper(low, high));
    });
  }
  return steps / 4 * 4;
}

/// Two unsigned neighbours of up to 6 bits lie in two bytes, so one shuffle gives each lane a pair, and a multiply
/// lifts it.
template <int kBits, bool kMsb>
HWY_NOINLINE void unpackPairs(const uint8_t* stream, uint8_t* out, size_t steps) {
  struct Tables {
    ByteTable picks;
    std::array<uint16_t, 8> lifts;
  };
  static constexpr Tables kTables = [] {
    Tables tables{emptyByteTable(), {}};
    for (size_t pair = 0; pair < 8; ++pair) {
      const BitPlace place(static_cast<int>(pair), 2 * kBits, kMsb);
      for (int k = 0; k < place.byteCount; ++k) tables.picks[2 * pair + k] = place.byte(k);
      tables.lifts[pair] = 1 << (16 - 2 * kBits - place.shift);
    }
    return tables;
  }();
  const Bytes picks = constantTable(kTables.picks);
  const auto lifts = opaque(load<uint16_t>(kTables.lifts.data()));
  const auto lowByte = opaque(splat<uint16_t>((1 << kBits) - 1));
  const auto highByte = opaque(splat<uint16_t>(((1 << kBits) - 1) << 8));
  for (; steps > 0; --steps, stream += 2 * kBits, out += 16) {
    const auto pairs = pickBytes(load<uint16_t>(stream), picks) * lifts;
    if constexpr (!kMsb) {
      store(out, (hn::ShiftRight<16 - 2 * kBits>(pairs) & lowByte) | (hn::ShiftRight<8 - kBits>(pairs) & highByte));
    } else if constexpr (kBits < 4) {
      store(out, hn::ShiftRight<16 - kBits>(pairs) | (hn::ShiftRight<8 - 2 * kBits>(pairs) & highByte));
    } else {
      store(out, hn::ShiftRight<16 - kBits>(pairs) | (hn::ShiftLeft<2 * kBits - 8>(pairs) & highByte));
    }
  }
}

template <int kBits>
void unpackPairs(const uint8_t* stream, uint8_t* out, size_t steps, bool msb) {
  (msb ? unpackPairs<kBits, true> : unpackPairs<kBits, false>)(stream, out, steps);
}

template <bool kSigned>
HWY_NOINLINE void unpackTo8(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const size_t bits = dtype.bits;
  const auto& table = unpackTables(bits, msb)[0];
  const Bytes picks = load<uint8_t>(table.low.data());
  const Bytes laterPicks = picks + splat(dtype.bits);  // `kNoByte` keeps its top bit.
  const auto factors = load<uint16_t>(table.factors.data());
  const Extender<uint8_t> extend(dtype);
  for (; steps > 0; --steps, stream += 2 * bits, out += 16) {
    const auto bytes = load<uint16_t>(stream);
    const Bytes values = narrow<uint8_t>(hn::ShiftRight<8>(pickBytes(bytes, picks) * factors),
                                         hn::ShiftRight<8>(pickBytes(bytes, laterPicks) * factors));
    store(out, kSigned ? extend(values) : extend.trim(values));
  }
}

HWY_NOINLINE void unpackTo16(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const size_t bits = dtype.bits;
  const WideUnpacker<uint16_t> unpack(unpackTables(bits, msb)[0]);
  const Extender<uint16_t> extend(dtype);
  for (; steps > 0; --steps, stream += 2 * bits, out += 32) {
    unrolled<2>([&](size_t i) { store(out + 16 * i, extend(unpack(stream + i * bits))); });
  }
}

/// Unsigned values of 9, 10 or 12 bits each lie in two bytes, so one shuffle serves. A multiply lifts each to its
/// lane's top.
HWY_NOINLINE void unpackSamples(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const size_t bits = dtype.bits;
  const UnpackTable& table = unpackTables(bits, msb)[0];
  const Bytes picks = as<uint8_t>((load<uint16_t>(table.low.data()) & splat<uint16_t>(0xff)) |
                                  hn::ShiftLeft<8>(load<uint16_t>(table.high.data())));
  const auto factors = hn::ShiftRightSame(load<uint16_t>(table.factors.data()), dtype.bits - 8);
  for (; steps > 0; --steps, stream += 2 * bits, out += 32) {
    unrolled<2>([&](size_t i) {
      const auto lifted = pickBytes(load<uint16_t>(stream + i * bits), picks) * factors;
      store(out + 16 * i, hn::ShiftRightSame(lifted, 16 - dtype.bits));
    });
  }
}

HWY_NOINLINE void unpackTo32(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const size_t bits = dtype.bits;
  const auto& tables = unpackTables(bits, msb);
  const WideUnpacker<uint32_t> first(tables[0]);
  const WideUnpacker<uint32_t> second(tables[1]);
  const Extender<uint32_t> extend(dtype);
  for (size_t eights = 2 * steps; eights > 0; --eights, stream += bits, out += 32) {
    store(out, extend(first(stream)));
    store(out + 16, extend(second(stream + bits / 2)));
  }
}

/// Takes values of over 32 bits two at a time.
HWY_NOINLINE void unpackTo64(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const int bits = dtype.bits;
  const Extender<uint64_t> extend(dtype);
  const Bytes counted = hn::Iota(kTag<uint8_t>, 0) & splat<uint8_t>(7);
  for (int pair = 0; pair < 4; ++pair) {
    // A pair may lie in 17 bytes. Its low bytes, and those one further up, each lie in 16.
    const int begin = 2 * pair * bits / 8;
    const int lowBegin = std::max(begin, BitPlace(2 * pair + 1, bits, msb).lowByte - 15);
    const int highBegin = msb ? begin : begin + 1;
    const Bytes lowBytes = forPair<uint8_t>(pair, bits, msb, [](BitPlace place) { return place.lowByte; });
    const Bytes places = msb ? lowBytes - counted : lowBytes + counted;
    const Bytes low = places - splat(static_cast<uint8_t>(lowBegin));
    const Bytes high = places - splat(static_cast<uint8_t>(msb ? highBegin + 1 : highBegin - 1));
    const auto factors = forPair<uint16_t>(pair, bits, msb, [](BitPlace place) { return 256 >> place.shift; });
    const uint8_t* from = stream;
    uint8_t* to = out + 16 * static_cast<size_t>(pair);
    for (size_t eights = 2 * steps; eights > 0; --eights, from += bits, to += 64) {
      store(to, extend(as<uint64_t>(shiftDown(pickBytes(load<uint16_t>(from + lowBegin), low),
                                              pickBytes(load<uint16_t>(from + highBegin), high), factors))));
    }
  }
}

void unpackSteps(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, BitOrder order) {
  if (const PixelGroup* group = findPixelGroup(dtype, order)) return unpackPixelSteps(stream, out, steps, *group);
  const bool msb = order != BitOrder::kLsb;
  if (dtype.bits > 32) {
    // The kernel goes over its values four times, so it gets as many as stay in the nearest cache.
    constexpr size_t kRound = 64;
    for (size_t done = 0; done < steps; done += kRound)
      unpackTo64(stream + done * 2 * dtype.bits, out + done * 8 * kStep, std::min(kRound, steps - done), dtype, msb);
    return;
  }
  if (dtype == uintType(2)) return unpackPairs<2>(stream, out, steps, msb);
  if (dtype == uintType(3)) return unpackPairs<3>(stream, out, steps, msb);
  if (dtype == uintType(5)) return unpackPairs<5>(stream, out, steps, msb);
  if (dtype == uintType(6)) return unpackPairs<6>(stream, out, steps, msb);
  size_t done = 0;
  if (dtype == uintType(1)) done = unpackSingleBits(stream, out, steps, msb);
  if (dtype.bits == 4) done = (msb ? unpackNibbles<true> : unpackNibbles<false>)(stream, out, steps, dtype);
  if (done == steps) return;
  const auto signedKernel = dtype.bits <= 8 ? unpackTo8<true> : unpackTo16;
  const auto shortKernel = dtype.bits <= 10 || dtype.bits == 12 ? unpackSamples : unpackTo16;
  const auto unsignedKernel = dtype.bits <= 8 ? unpackTo8<false> : shortKernel;
  const auto kernel = dtype.bits > 16 ? unpackTo32 : dtype.isSigned() ? signedKernel : unsignedKernel;
  kernel(stream + done * 2 * dtype.bits, out + done * kStep, steps - done, dtype, msb);
}

/// `kMindSpore` counts as `kMsb`: the caller has reversed its bits.
void unpackInOrder(const uint8_t* stream, uint8_t* elements, size_t count, DType dtype, BitOrder order,
                   size_t following) {
  const size_t size = dtype.unpackedSize();
  if (!dtype.isAlwaysPacked())
    return order == BitOrder::kLsb ? copyBytes(elements, stream, count * size)
                                   : reverseBytes(stream, elements, count, size);
  const Footprint footprint(dtype, order);
  const size_t steps = stepsBeforeTail(count, following, footprint.bits);
  unpackSteps(stream, elements, steps, dtype, order);

  const size_t done = steps * kStep;
  if (done >= count) return;
  const size_t tail = count - done;
  std::array<uint8_t, kTailStreamBytes> paddedStream;
  clear(paddedStream);
  std::array<uint8_t, kTailElementBytes> paddedElements;
  copyBytes(paddedStream.data(), stream + done / 8 * footprint.bits, footprint.bytesOf(tail));
  unpackSteps(paddedStream.data(), paddedElements.data(), (tail + kStep - 1) / kStep, dtype, order);
  copyBytes(elements + done * size, paddedElements.data(), tail * size);
}

}  // namespace

void unpackBits(const uint8_t* stream, unsigned firstBit, uint8_t* elements, size_t count, DType dtype, BitOrder order,
                size_t following) {
  if (dtype.bits == 0) return static_cast<void>(std::memset(elements, 0, count));
  if (firstBit == 0 && order != BitOrder::kMindSpore)
    return unpackInOrder(stream, elements, count, dtype, order, following);

  // Other streams are first made into such a one, a piece at a time.
  constexpr size_t kPieceBytes = 8192;
  std::array<uint8_t, kPieceBytes> prepared;
  const size_t piece = kPieceBytes / 2 / dtype.bits * kStep;
  for (size_t done = 0; done < count; done += piece) {
    const size_t length = std::min(piece, count - done);
    const uint8_t* from = stream + done / 8 * dtype.bits;
    uint8_t* out = elements + done * dtype.unpackedSize();
    // Whole bytes are unpacked where they lie.
    uint8_t* stage = dtype.isAlwaysPacked() ? prepared.data() : out;
    if (firstBit > 0) {
      copyBits(from, firstBit, stage, 0, length * dtype.bits, order == BitOrder::kMsb);
      from = stage;
    }
    if (order == BitOrder::kMindSpore) reverseBits(from, stage, streamBytes(length, dtype.bits));
    unpackInOrder(stage, out, length, dtype, order, 0);
  }
}

}  // namespace tensorbits::kernels
