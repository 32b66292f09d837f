#include <algorithm>

#include "kernels/bit_places.h"
#include "kernels/bit_stream.h"

namespace tensorbits::kernels {
namespace {

// SIMD128 has no shift by lane. A multiply by 2^(8 - shift) puts each value's lowest bit at bit 8 instead.
template <class Lane>
struct UnpackTable {
  ByteTable low = emptyByteTable();   // The byte with the lowest bit (up to 8 bits wide: both bytes).
  ByteTable high = emptyByteTable();  // The bytes above it.
  std::array<Lane, kVectorBytes / sizeof(Lane)> factors{};
};

template <class Lane>
constexpr UnpackTable<Lane> makeTable(int firstValue, int bits, bool msb) {
  constexpr int kSize = sizeof(Lane);
  UnpackTable<Lane> table;
  const int firstByte = firstValue * bits / 8;
  for (int lane = 0; lane < 16 / kSize; ++lane) {
    const BitPlace place(firstValue + lane, bits, msb);
    table.factors[lane] = static_cast<Lane>(256 >> place.shift);
    for (int k = 0; k < place.byteCount; ++k) {
      const bool isLow = k == 0 || bits <= 8;
      (isLow ? table.low[lane * kSize + k] : table.high[lane * kSize + k - 1]) = place.byte(k) - firstByte;
    }
  }
  return table;
}

constexpr auto kShortTables =
    tablesForWidths<1, 16>([](int bits, bool msb) { return makeTable<uint16_t>(0, bits, msb); });
constexpr auto kLongTables = tablesForWidths<17, 32>([](int bits, bool msb) {
  return std::array{makeTable<uint32_t>(0, bits, msb), makeTable<uint32_t>(4, bits, msb)};
});

/// Drops the bits above a value and extends its sign, if it has one.
template <class Lane>
class Extender {
 public:
  explicit Extender(DType dtype)
      : mask_(splat(static_cast<Lane>(~uint32_t{0} >> (32 - dtype.bits)))),
        sign_(splat(static_cast<Lane>(dtype.isSigned() ? uint32_t{1} << (dtype.bits - 1) : 0))) {}

  Vec<Lane> operator()(Vec<Lane> lanes) const { return ((lanes & mask_) ^ sign_) - sign_; }

 private:
  Vec<Lane> mask_;
  Vec<Lane> sign_;
};

template <class Lane>
class WideUnpacker {
 public:
  explicit WideUnpacker(const UnpackTable<Lane>& table)
      : low_(load<uint8_t>(table.low.data())),
        high_(load<uint8_t>(table.high.data())),
        factors_(load<Lane>(table.factors.data())) {}

  Vec<Lane> operator()(const uint8_t* stream) const {
    const auto bytes = load<Lane>(stream);
    return hn::ShiftRight<8>(pickBytes(bytes, low_) * factors_) | (pickBytes(bytes, high_) * factors_);
  }

 private:
  Bytes low_;
  Bytes high_;
  Vec<Lane> factors_;
};

HWY_NOINLINE void unpackNibbles(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const Extender<uint8_t> extend(dtype);
  for (; steps > 0; --steps, stream += 8, out += 16) {
    const Bytes low = load<uint8_t>(stream);
    const Bytes high = as<uint8_t>(hn::ShiftRight<4>(as<uint16_t>(low)));
    store(out, extend(msb ? zipLower(high, low) : zipLower(low, high)));
  }
}

HWY_NOINLINE void unpackTo8(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const size_t bits = dtype.bits;
  const auto& table = kShortTables[bits - 1][msb];
  const Bytes first = load<uint8_t>(table.low.data());
  const Bytes second = first + splat(dtype.bits);  // `kNoByte` keeps its top bit.
  const auto factors = load<uint16_t>(table.factors.data());
  const Extender<uint8_t> extend(dtype);
  for (; steps > 0; --steps, stream += 2 * bits, out += 16) {
    const auto bytes = load<uint16_t>(stream);
    store(out, extend(narrow<uint8_t>(hn::ShiftRight<8>(pickBytes(bytes, first) * factors),
                                      hn::ShiftRight<8>(pickBytes(bytes, second) * factors))));
  }
}

HWY_NOINLINE void unpackTo16(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const size_t bits = dtype.bits;
  const WideUnpacker<uint16_t> unpack(kShortTables[bits - 1][msb]);
  const Extender<uint16_t> extend(dtype);
  for (; steps > 0; --steps, stream += 2 * bits, out += 32) {
    store(out, extend(unpack(stream)));
    store(out + 16, extend(unpack(stream + bits)));
  }
}

HWY_NOINLINE void unpackTo32(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const size_t bits = dtype.bits;
  const WideUnpacker<uint32_t> first(kLongTables[bits - 17][msb][0]);
  const WideUnpacker<uint32_t> second(kLongTables[bits - 17][msb][1]);
  const Extender<uint32_t> extend(dtype);
  for (size_t eights = 2 * steps; eights > 0; --eights, stream += bits, out += 32) {
    store(out, extend(first(stream)));
    store(out + 16, extend(second(stream + bits / 2)));
  }
}

void unpackSteps(const uint8_t* stream, uint8_t* out, size_t steps, DType dtype, bool msb) {
  const auto kernel = dtype.bits == 4    ? unpackNibbles
                      : dtype.bits <= 8  ? unpackTo8
                      : dtype.bits <= 16 ? unpackTo16
                                         : unpackTo32;
  kernel(stream, out, steps, dtype, msb);
}

void unpackMindSpore(const uint8_t* stream, uint8_t* elements, size_t count, DType dtype) {
  constexpr size_t kPieceBytes = 4096;
  std::array<uint8_t, kPieceBytes> reversed;
  const size_t piece = kPieceBytes / dtype.bits * 8;
  for (size_t done = 0; done < count; done += piece) {
    const size_t length = std::min(piece, count - done);
    reverseBits(stream + done / 8 * dtype.bits, reversed.data(), streamBytes(length, dtype.bits));
    unpackBits(reversed.data(), elements + done * dtype.unpackedSize(), length, dtype, BitOrder::kMsb);
  }
}

}  // namespace

void unpackBits(const uint8_t* stream, uint8_t* elements, size_t count, DType dtype, BitOrder order) {
  if (order == BitOrder::kMindSpore) {
    unpackMindSpore(stream, elements, count, dtype);
    return;
  }
  const bool msb = order == BitOrder::kMsb;
  const size_t steps = stepsWithSlack(count, dtype.bits);
  unpackSteps(stream, elements, steps, dtype, msb);

  const size_t done = steps * kStep;
  const size_t tail = count - done;
  std::array<uint8_t, kTailStreamBytes> paddedStream{};
  std::array<uint8_t, kTailElementBytes> paddedElements;
  copyShort(paddedStream.data(), stream + done / 8 * dtype.bits, streamBytes(tail, dtype.bits));
  unpackSteps(paddedStream.data(), paddedElements.data(), (tail + kStep - 1) / kStep, dtype, msb);
  copyShort(elements + done * dtype.unpackedSize(), paddedElements.data(), tail * dtype.unpackedSize());
}

void reverseBits(const uint8_t* in, uint8_t* out, size_t count) {
  static constexpr ByteTable kReversedNibbles{0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
  const Bytes toLow = load<uint8_t>(kReversedNibbles.data());
  const Bytes toHigh = raiseBits<4>(toLow);
  mapSteps<1, 1>(in, out, count, [=](const uint8_t* from, uint8_t* to) {
    const Bytes bytes = load<uint8_t>(from);
    store(to, pickBytes(toHigh, bitField<0, 4>(bytes)) | pickBytes(toLow, bitField<4, 4>(bytes)));
  });
}

}  // namespace tensorbits::kernels
