#include "elements/pack_kernels.h"

#include "core/integer_kernels.h"
#include "elements/bit_places.h"
#include "elements/pixel_kernels.h"
#include "elements/stream_kernels.h"

namespace tensorbits::kernels {
namespace {

/// Loads elements, and notices on the way if one is out of a dtype's range.
template <class Lane>
class CheckedLoader {
 public:
  explicit CheckedLoader(DType dtype)
      : bias_(splat(static_cast<Lane>(dtype.isSigned() ? uint64_t{1} << (dtype.bits - 1) : 0))),
        mask_(splat(static_cast<Lane>((uint64_t{1} << dtype.bits) - 1))) {}

  Vec<Lane> whole(const uint8_t* elements) {
    const auto values = load<Lane>(elements);
    seen_ |= values + bias_;
    return values;
  }
  Vec<Lane> lowBits(const uint8_t* elements) { return whole(elements) & mask_; }
  bool allFitted() const { return !anyBitSet(hn::AndNot(mask_, seen_)); }

 private:
  Vec<Lane> bias_;
  Vec<Lane> mask_;
  Vec<Lane> seen_ = splat<Lane>(0);
};

template <class Lane>
class WidePacker {
 public:
  explicit WidePacker(const PackTable& table)
      : even_(load<uint8_t>(table.even.data())),
        odd_(load<uint8_t>(table.odd.data())),
        spilled_(load<uint8_t>(table.spilled.data())),
        factors_(load<Lane>(table.factors.data())) {}

  Vec<Lane> operator()(Vec<Lane> values) const {
    const auto shifted = values * factors_;
    const auto spill = hn::ShiftRight<8 * sizeof(Lane) - 8>(values) * factors_;
    return pickBytes(shifted, even_) | pickBytes(shifted, odd_) | pickBytes(spill, spilled_);
  }

 private:
  Bytes even_;
  Bytes odd_;
  Bytes spilled_;
  Vec<Lane> factors_;
};

HWY_NOINLINE bool packFrom8(const uint8_t* in, uint8_t* stream, size_t steps, DType dtype, bool msb) {
  CheckedLoader<uint8_t> loader(dtype);
  const size_t bits = dtype.bits;
  // Four neighbours are first merged into one value.
  const auto& table = packTables(4, 4 * bits, msb)[0];
  const Bytes even = load<uint8_t>(table.even.data());
  const Bytes odd = load<uint8_t>(table.odd.data());
  const auto placeFactors = load<uint32_t>(table.factors.data());
  const uint32_t unit = 1U << bits;
  // A lane is `first + 256 * second`; these turn it into `first + unit * second`, or the other way round.
  const auto laneFactor = splat(static_cast<uint16_t>(msb ? unit : 1));
  const auto secondFactor = splat(static_cast<uint16_t>(msb ? 1 - 256 * unit : unit - 256));
  const auto pairFactors = as<int16_t>(splat<uint32_t>(msb ? unit * unit | 1 << 16 : 1 | unit * unit << 16));
  for (; steps > 0; --steps, in += 16, stream += 2 * bits) {
    const auto values = as<uint16_t>(loader.lowBits(in));
    const auto pairs = as<int16_t>(values * laneFactor + hn::ShiftRight<8>(values) * secondFactor);
    const auto quads = as<uint32_t>(hn::WidenMulPairwiseAdd(kTag<int32_t>, pairs, pairFactors)) * placeFactors;
    store(stream, pickBytes(quads, even) | pickBytes(quads, odd));
  }
  return loader.allFitted();
}

/// `packFrom8` for unsigned values of 3, 5 or 6 bits, with its tables known when compiling. It masks nothing, so the
/// stream is right only if all fitted.
template <int kBits, bool kMsb>
HWY_NOINLINE bool packQuads(const uint8_t* in, uint8_t* stream, size_t steps) {
  struct Tables {
    std::array<ByteTable, 2> picks;
    std::array<int16_t, 8> factors;
  };
  static constexpr Tables kTables = [] {
    Tables tables{{emptyByteTable(), emptyByteTable()}, {}};
    for (size_t quad = 0; quad < 4; ++quad) {
      const BitPlace place(static_cast<int>(quad), 4 * kBits, kMsb);
      for (int k = 0; k < place.byteCount; ++k) tables.picks[kBits % 2 * quad % 2][place.byte(k)] = 4 * quad + k;
      tables.factors[2 * quad + (kMsb ? 1 : 0)] = 1 << place.shift;
      tables.factors[2 * quad + (kMsb ? 0 : 1)] = 1 << (place.shift + 2 * kBits);
    }
    return tables;
  }();
  const Bytes even = constantTable(kTables.picks[0]);
  const Bytes odd = constantTable(kTables.picks[1]);
  const auto factors = opaque(load<int16_t>(kTables.factors.data()));
  const auto above = leftShifter(kBits);
  const auto secondFactor = opaque(splat(static_cast<uint16_t>(kMsb ? 1 - (256 << kBits) : (1 << kBits) - 256)));
  auto seen = splat<uint16_t>(0);
  for (; steps > 0; --steps, in += 16, stream += 2 * kBits) {
    const auto values = load<uint16_t>(in);
    seen |= values;
    const auto pairs = as<int16_t>((kMsb ? values * above : values) + hn::ShiftRight<8>(values) * secondFactor);
    const auto quads = hn::WidenMulPairwiseAdd(kTag<int32_t>, pairs, factors);
    store(stream, kBits % 2 == 0 ? pickBytes(quads, even) : pickBytes(quads, even) | pickBytes(quads, odd));
  }
  return !anyBitSet(bitField<kBits, 8 - kBits>(as<uint8_t>(seen)));
}

template <int kBits>
bool packQuads(const uint8_t* in, uint8_t* stream, size_t steps, bool msb) {
  return (msb ? packQuads<kBits, true> : packQuads<kBits, false>)(in, stream, steps);
}

HWY_NOINLINE bool packSingleBits(const uint8_t* in, uint8_t* stream, size_t steps, bool msb) {
  auto seen = splat<uint16_t>(0);
  const auto bitsOf = [](Vec<uint16_t> values) {
    return static_cast<uint16_t>(signBits(as<int8_t>(hn::ShiftLeft<7>(values))));
  };
  uint8_t* out = stream;
  size_t left = steps;
  for (; left >= 4; left -= 4, in += 64, out += 8) {
    std::array<Vec<uint16_t>, 4> values;
    unrolled<4>([&](size_t i) {
      values[i] = load<uint16_t>(in + 16 * i);
      storeAt(out, i, bitsOf(values[i]));
    });
    seen |= opaque((values[0] | values[1]) | (values[2] | values[3]));
  }
  for (size_t i = 0; i < left; ++i) {
    seen |= load<uint16_t>(in + 16 * i);
    storeAt(out, i, bitsOf(load<uint16_t>(in + 16 * i)));
  }
  if (msb) reverseBits(stream, stream, 2 * steps);
  return !anyBitSet(bitField<1, 7>(as<uint8_t>(seen)));
}

/// Widths of 2 and 4 make a whole vector of the stream at a time.
template <int kBits>
HWY_NOINLINE bool packWithinBytes(const uint8_t* in, uint8_t* stream, size_t steps, DType dtype, bool msb) {
  constexpr size_t kVectors = 8 / kBits;
  CheckedLoader<uint8_t> loader(dtype);
  const auto pairFactors = as<int16_t>(splat<uint32_t>(msb ? 1U << 4 | 1U << 16 : 1U | 1U << 20));
  // The product's high byte is both bytes of a lane, in the wanted order.
  const auto factor = splat<uint16_t>(msb ? 256 << kBits | 1 : 256 | 1 << kBits);
  const auto bytesAt = [&](const uint8_t* at) __attribute__((always_inline)) {
    auto lanes = as<int16_t>(loader.lowBits(at));
    // A lane's low byte gets the even values of a stream byte, and its high byte the odd ones.
    if constexpr (kBits == 2) {
      lanes = narrow<int16_t>(
          hn::WidenMulPairwiseAdd(kTag<int32_t>, lanes, pairFactors),
          hn::WidenMulPairwiseAdd(kTag<int32_t>, as<int16_t>(loader.lowBits(at + kVectorBytes)), pairFactors));
    }
    return hn::ShiftRight<8>(as<uint16_t>(lanes) * factor);
  };
  for (; steps >= kVectors; steps -= kVectors, in += kVectors * kStep, stream += kVectorBytes)
    store(stream, narrow<uint8_t>(bytesAt(in), bytesAt(in + kVectors * kStep / 2)));
  const bool restFits = steps == 0 || packFrom8(in, stream, steps, dtype, msb);
  return loader.allFitted() && restFits;
}

HWY_NOINLINE bool packFrom16(const uint8_t* in, uint8_t* stream, size_t steps, DType dtype, bool msb) {
  CheckedLoader<uint16_t> loader(dtype);
  const size_t bits = dtype.bits;
  const WidePacker<uint16_t> pack(packTables(2, bits, msb)[0]);
  for (; steps > 0; --steps, in += 32, stream += 2 * bits) {
    store(stream, pack(loader.lowBits(in)));
    store(stream + bits, pack(loader.lowBits(in + 16)));
  }
  return loader.allFitted();
}

HWY_NOINLINE bool packFrom32(const uint8_t* in, uint8_t* stream, size_t steps, DType dtype, bool msb) {
  CheckedLoader<uint32_t> loader(dtype);
  const size_t bits = dtype.bits;
  const auto& tables = packTables(4, bits, msb);
  const WidePacker<uint32_t> first(tables[0]);
  const WidePacker<uint32_t> second(tables[1]);
  // At an odd width the two vectors share a byte.
  ByteTable sharedTable = emptyByteTable();
  sharedTable[0] = static_cast<uint8_t>(bits % 2 == 0 ? kNoByte : bits / 2);
  const Bytes shared = load<uint8_t>(sharedTable.data());
  for (size_t eights = 2 * steps; eights > 0; --eights, in += 32, stream += bits) {
    const auto head = first(loader.lowBits(in));
    store(stream, head);
    store(stream + bits / 2, second(loader.lowBits(in + 16)) | pickBytes(head, shared));
  }
  return loader.allFitted();
}

/// Stores each value of over 32 bits as a word at its first byte, behind the end of the value before it. The next word
/// adds what did not fit.
template <bool kMsb>
HWY_NOINLINE bool packFrom64(const uint8_t* in, uint8_t* stream, size_t steps, DType dtype, bool /*msb*/) {
  CheckedLoader<uint64_t> loader(dtype);
  const size_t bits = dtype.bits;
  const Bytes bigEndian = opaque(hn::Iota(kTag<uint8_t>, 0) ^ splat<uint8_t>(7));
  std::array<Vec<uint16_t>, 4> factors;
  for (int pair = 0; pair < 4; ++pair) {
    factors[pair] = forPair<uint16_t>(pair, dtype.bits, false,
                                      [](BitPlace place) { return kMsb ? 256 >> place.shift : 1 << place.shift; });
  }
  for (size_t eights = 2 * steps; eights > 0; --eights, in += 64, stream += bits) {
    auto earlier = splat<uint64_t>(0);
    unrolled<4>([&](size_t pair) {
      const auto values = kMsb ? loader.whole(in + 16 * pair) : loader.lowBits(in + 16 * pair);
      const auto before = hn::CombineShiftRightBytes<8>(kTag<uint64_t>, values, std::exchange(earlier, values));
      // Each value and the nearest byte of the one before it make nine bytes.
      const auto low = kMsb ? hn::ShiftLeftSame(values, static_cast<int>(64 - bits))
                            : hn::ShiftLeft<8>(values) | hn::ShiftRightSame(before, static_cast<int>(bits - 8));
      const auto high = kMsb ? hn::ShiftRight<8>(low) | hn::ShiftLeft<56>(before) : values;
      const auto shifted = shiftDown(as<uint16_t>(low), as<uint16_t>(high), factors[pair]);
      const auto words = as<uint64_t>(kMsb ? pickBytes(shifted, bigEndian) : shifted);
      storeAt(stream + 2 * pair * bits / 8, 0, hn::GetLane(words));
      storeAt(stream + (2 * pair + 1) * bits / 8, 0, hn::ExtractLane(words, 1));
    });
  }
  return loader.allFitted();
}

bool packSteps(const uint8_t* in, uint8_t* stream, size_t steps, DType dtype, BitOrder order) {
  if (const PixelGroup* group = findPixelGroup(dtype, order)) return packPixelSteps(in, stream, steps, *group);
  const bool msb = order != BitOrder::kLsb;
  const size_t bits = dtype.bits;
  if (dtype == uintType(1)) return packSingleBits(in, stream, steps, msb);
  if (dtype == uintType(3) && packQuads<3>(in, stream, steps, msb)) return true;
  if (dtype == uintType(5) && packQuads<5>(in, stream, steps, msb)) return true;
  if (dtype == uintType(6) && packQuads<6>(in, stream, steps, msb)) return true;
  const auto narrowKernel = bits == 2 ? packWithinBytes<2> : bits == 4 ? packWithinBytes<4> : packFrom8;
  const auto wideKernel = bits < 32 ? packFrom32 : msb ? packFrom64<true> : packFrom64<false>;
  return (bits < 8 ? narrowKernel : bits < 16 ? packFrom16 : wideKernel)(in, stream, steps, dtype, msb);
}

/// `kMindSpore` counts as `kMsb`: the caller reverses its bits.
bool packInOrder(const uint8_t* elements, uint8_t* stream, size_t count, DType dtype, BitOrder order,
                 size_t following) {
  const size_t size = dtype.unpackedSize();
  if (!dtype.isAlwaysPacked()) {
    order != BitOrder::kLsb ? reverseBytes(elements, stream, count, size) : copyBytes(stream, elements, count * size);
    return true;
  }
  const Footprint footprint(dtype, order);
  const size_t steps = stepsBeforeTail(count, following, footprint.bits);
  const bool bodyFits = packSteps(elements, stream, steps, dtype, order);

  const size_t done = steps * kStep;
  if (done >= count) return bodyFits;
  const size_t tail = count - done;
  std::array<uint8_t, kTailElementBytes> paddedElements;
  clear(paddedElements);
  std::array<uint8_t, kTailStreamBytes> paddedStream;
  copyBytes(paddedElements.data(), elements + done * size, tail * size);
  const bool tailFits = packSteps(paddedElements.data(), paddedStream.data(), (tail + kStep - 1) / kStep, dtype, order);
  copyBytes(stream + done / 8 * footprint.bits, paddedStream.data(), footprint.bytesOf(tail));
  return bodyFits && tailFits;
}

}  // namespace

bool packBits(const uint8_t* elements, uint8_t* stream, size_t count, DType dtype, BitOrder order, size_t following) {
  if (dtype.bits == 0) return allWithin(elements, count, kUint8, 0, 0);
  const bool fits = packInOrder(elements, stream, count, dtype, order, following);
  if (order == BitOrder::kMindSpore) reverseBits(stream, stream, streamBytes(count, dtype.bits));
  return fits;
}

}  // namespace tensorbits::kernels
