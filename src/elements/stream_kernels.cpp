#include "elements/stream_kernels.h"

#include <algorithm>

#include "elements/bit_places.h"

namespace tensorbits::kernels {
namespace {

/// Up to 8 bits of a stream, moved to the start of a byte.
uint8_t leadingBits(const uint8_t* in, unsigned inBit, size_t count, bool msb) {
  const unsigned next = inBit + count > 8 ? in[1] : 0;
  return static_cast<uint8_t>(msb ? (in[0] << 8 | next) >> (8 - inBit) & 0xff00 >> count
                                  : (in[0] | next << 8) >> inBit & ((1U << count) - 1));
}

/// Stores `vectorAt(offset)` over `length` bytes, which are a vector or more. The last stores overlap.
template <class VectorAt>
HWY_INLINE void storeVectors(uint8_t* out, size_t length, VectorAt vectorAt) {
  size_t done = 0;
  for (; done + 4 * kVectorBytes <= length; done += 4 * kVectorBytes)
    unrolled<4>([&](size_t i) { store(out + done + 16 * i, vectorAt(done + 16 * i)); });
  for (; done < length; done += kVectorBytes) {
    const size_t at = std::min(done, length - kVectorBytes);
    store(out + at, vectorAt(at));
  }
}

/// Makes `length` bytes from a stream that starts 1 to 7 bits into `in`. Multiplies stand for shifts where they can, as
/// a count that is not constant costs three more instructions.
HWY_NOINLINE void shiftBytes(const uint8_t* in, unsigned inBit, uint8_t* out, size_t length, bool msb) {
  const auto lanesAt = [in](size_t at) { return load<uint16_t>(in + at); };
  if (length < kVectorBytes) {
    for (size_t i = 0; i < length; ++i) out[i] = leadingBits(in + i, inBit, 8, msb);
  } else if (msb) {
    const auto up = splat(static_cast<uint16_t>(1 << inBit));
    const auto lowBits = as<uint16_t>(splat(static_cast<uint8_t>((1 << inBit) - 1)));
    storeVectors(out, length, [&](size_t at) {
      return hn::AndNot(lowBits, lanesAt(at) * up) |
             (hn::ShiftRightSame(lanesAt(at + 1), static_cast<int>(8 - inBit)) & lowBits);
    });
  } else {
    const auto up = splat(static_cast<uint16_t>(256 >> inBit));
    storeVectors(out, length, [&](size_t at) { return shiftDown(lanesAt(at), lanesAt(at + 1), up); });
  }
}

/// Moves as many rows at once as a vector holds, while whole vectors lie within both arrays. Returns the rows done.
HWY_NOINLINE size_t restrideShortRows(const uint8_t* in, size_t inStride, uint8_t* out, size_t outStride, size_t rows,
                                      size_t size) {
  const size_t perVector = std::max<size_t>(1, kVectorBytes / std::max(inStride, outStride));
  ByteTable table = emptyByteTable();
  for (size_t row = 0; row < perVector; ++row) {
    for (size_t i = 0; i < size; ++i) table[row * outStride + i] = static_cast<uint8_t>(row * inStride + i);
  }
  const Bytes picks = load<uint8_t>(table.data());
  const size_t lastRows = std::min(rows, kVectorBytes / std::min(inStride, outStride) + 1);
  const size_t rounds = (rows - lastRows) / (4 * perVector);
  const size_t inStep = perVector * inStride;
  const size_t outStep = perVector * outStride;
  for (size_t left = rounds; left > 0; --left, in += 4 * inStep, out += 4 * outStep)
    unrolled<4>([&](size_t i) { store(out + i * outStep, pickBytes(load<uint8_t>(in + i * inStep), picks)); });
  return rounds * 4 * perVector;
}

}  // namespace

void reverseBits(const uint8_t* in, uint8_t* out, size_t count) {
  static constexpr ByteTable kReversedNibbles{0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
  const Bytes toLow = load<uint8_t>(kReversedNibbles.data());
  const Bytes toHigh = raiseBits<4>(toLow);
  mapSteps<1, 1>(in, out, count, [=](const uint8_t* from, uint8_t* to) {
    const Bytes bytes = load<uint8_t>(from);
    store(to, pickBytes(toHigh, bitField<0, 4>(bytes)) | pickBytes(toLow, bitField<4, 4>(bytes)));
  });
}

void reverseBytes(const uint8_t* in, uint8_t* out, size_t count, size_t size) {
  if (size == 1) return copyBytes(out, in, count);
  const Bytes picks = hn::Iota(kTag<uint8_t>, 0) ^ splat(static_cast<uint8_t>(size - 1));
  mapSteps<1, 1>(in, out, count * size,
                 [=](const uint8_t* from, uint8_t* to) { store(to, pickBytes(load<uint8_t>(from), picks)); });
}

void copyBits(const uint8_t* in, unsigned inBit, uint8_t* out, unsigned outBit, size_t count, bool msb) {
  if (outBit > 0) {
    const auto taken = static_cast<unsigned>(std::min<size_t>(count, 8 - outBit));
    const uint8_t head = leadingBits(in, inBit, taken, msb);
    *out++ |= msb ? head >> outBit : head << outBit;
    in += (inBit + taken) / 8;
    inBit = (inBit + taken) % 8;
    count -= taken;
  }
  const size_t length = count / 8;
  if (inBit > 0) {
    shiftBytes(in, inBit, out, length, msb);
  } else {
    copyBytes(out, in, length);
  }
  if (count % 8 > 0) out[length] = leadingBits(in + length, inBit, count % 8, msb);
}

void restrideRows(const uint8_t* in, size_t inStride, uint8_t* out, size_t outStride, size_t rows, size_t size) {
  // A vector that is stored zeroes the gaps within it.
  const bool zeroesAhead = outStride > std::max(size, kVectorBytes);
  if (zeroesAhead) std::memset(out, 0, rows * outStride);
  size_t row = size <= kVectorBytes ? restrideShortRows(in, inStride, out, outStride, rows, size) : 0;
  if (outStride > size && !zeroesAhead) std::memset(out + row * outStride, 0, (rows - row) * outStride);
  for (; row < rows; ++row) copyShort(out + row * outStride, in + row * inStride, size);
}

}  // namespace tensorbits::kernels
