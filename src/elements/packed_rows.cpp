#include "elements/packed_rows.h"

#include <algorithm>
#include <array>
#include <bit>

#include "elements/pack_kernels.h"
#include "elements/stream_kernels.h"
#include "elements/unpack_kernels.h"

// A kernel call costs more than a thin row's work. So each row is lengthened until it fills whole bytes, which makes
// many rows one stream:
//
//     stored, 4 bytes apart   [a b c . . . . .] [d e f . . . . .]
//     lengthened              [a b c .] [d e f .]
//     elements                a b c d e f
//
// A row of under a byte would grow too much that way. It counts as one value instead, and packing those joins the rows.
namespace tensorbits::kernels {
namespace {

constexpr size_t kBatchBytes = 32768;
constexpr size_t kLongestBatchedRow = 1024;
using Batch = std::array<uint8_t, kBatchBytes>;

struct LengthenedRow {
  LengthenedRow(const PackedRows& rows, unsigned firstBit) {
    const Footprint footprint(rows.dtype, rows.order);
    const size_t bits = footprint.bits;
    usedBytes = (firstBit + footprint.bitsOf(rows.length) + 7) / 8;
    // In a camera's order, that is a group.
    const size_t fewestInWholeBytes = 8 >> std::min(3, std::countr_zero(bits));
    const size_t unitBytes = fewestInWholeBytes * bits / 8;
    const size_t units = (usedBytes + unitBytes - 1) / unitBytes;
    length = units * fewestInWholeBytes;
    packedBytes = units * unitBytes;
    unpackedBytes = length * rows.dtype.unpackedSize();
    perBatch = unpackedBytes <= kLongestBatchedRow ? kBatchBytes / unpackedBytes : 1;
  }

  size_t usedBytes;
  size_t length;
  size_t packedBytes;
  size_t unpackedBytes;
  /// 1 for a row that is long enough to have a call to itself.
  size_t perBatch;
};

/// The order in which rows that count as values keep their bits as they are.
BitOrder orderOfPlaces(BitOrder order) { return order == BitOrder::kMsb ? order : BitOrder::kLsb; }

void unpackTinyRows(const uint8_t* stored, unsigned firstBit, uint8_t* elements, const PackedRows& rows) {
  const size_t rowBits = rows.length * rows.dtype.bits;
  const auto bitsBelow = static_cast<unsigned>(rows.order == BitOrder::kMsb ? 8 - firstBit - rowBits : firstBit);
  Batch first;
  Batch second;
  for (size_t done = 0; done < rows.count; done += kBatchBytes) {
    const size_t count = std::min(kBatchBytes, rows.count - done);
    restrideRows(stored + done * rows.stride, rows.stride, first.data(), 1, count, 1);
    copyBits(first.data(), bitsBelow, second.data(), 0, 8 * (count - 1) + rowBits, false);
    packBits(second.data(), first.data(), count, uintType(rowBits), orderOfPlaces(rows.order));
    unpackBits(first.data(), 0, elements + done * rows.length, count * rows.length, rows.dtype, rows.order);
  }
}

bool packTinyRows(const uint8_t* elements, uint8_t* stored, const PackedRows& rows) {
  const size_t rowBits = rows.length * rows.dtype.bits;
  const auto bitsBelow = static_cast<unsigned>(rows.order == BitOrder::kMsb ? 8 - rowBits : 0);
  Batch first;
  Batch second;
  bool fits = true;
  for (size_t done = 0; done < rows.count; done += kBatchBytes) {
    const size_t count = std::min(kBatchBytes, rows.count - done);
    fits &= packBits(elements + done * rows.length, first.data(), count * rows.length, rows.dtype, rows.order);
    unpackBits(first.data(), 0, second.data(), count, uintType(rowBits), orderOfPlaces(rows.order));
    first[0] = 0;
    copyBits(second.data(), 0, first.data(), bitsBelow, 8 * (count - 1) + rowBits, false);
    restrideRows(first.data(), 1, stored + done * rows.stride, rows.stride, count, 1);
  }
  return fits;
}

void unpackLengthenedRows(const uint8_t* stored, unsigned firstBit, uint8_t* elements, const PackedRows& rows) {
  const LengthenedRow row(rows, firstBit);
  const size_t rowSize = rows.length * rows.dtype.unpackedSize();
  Batch packed;
  Batch unpacked;
  for (size_t done = 0; done < rows.count; done += row.perBatch) {
    const size_t count = std::min(row.perBatch, rows.count - done);
    const uint8_t* stream = stored + done * rows.stride;
    if (count > 1 && rows.stride != row.packedBytes) {
      restrideRows(stream, rows.stride, packed.data(), row.packedBytes, count, row.usedBytes);
      stream = packed.data();
    }
    uint8_t* out = elements + done * rowSize;
    const bool hasGaps = count > 1 && row.length != rows.length;
    unpackBits(stream, firstBit, hasGaps ? unpacked.data() : out, (count - 1) * row.length + rows.length, rows.dtype,
               rows.order, count == 1 && done + 1 < rows.count ? rows.length : 0);
    if (hasGaps) restrideRows(unpacked.data(), row.unpackedBytes, out, rowSize, count, rowSize);
  }
}

bool packLengthenedRows(const uint8_t* elements, uint8_t* stored, const PackedRows& rows) {
  const LengthenedRow row(rows, 0);
  const size_t rowSize = rows.length * rows.dtype.unpackedSize();
  Batch packed;
  Batch unpacked;
  bool fits = true;
  for (size_t done = 0; done < rows.count; done += row.perBatch) {
    const size_t count = std::min(row.perBatch, rows.count - done);
    const uint8_t* in = elements + done * rowSize;
    uint8_t* out = stored + done * rows.stride;
    if (count == 1) {
      const bool runsOn = done + 1 < rows.count && row.length == rows.length;
      fits &= packBits(in, out, rows.length, rows.dtype, rows.order, runsOn ? rows.length : 0);
      std::fill(out + row.usedBytes, out + rows.stride, 0);
      continue;
    }
    if (row.length != rows.length) {
      restrideRows(in, rowSize, unpacked.data(), row.unpackedBytes, count, rowSize);
      in = unpacked.data();
    }
    const bool isInStride = rows.stride == row.packedBytes;
    fits &= packBits(in, isInStride ? out : packed.data(), count * row.length, rows.dtype, rows.order);
    if (!isInStride) restrideRows(packed.data(), row.packedBytes, out, rows.stride, count, row.usedBytes);
  }
  return fits;
}

}  // namespace

void unpackRows(const uint8_t* stored, unsigned firstBit, uint8_t* elements, const PackedRows& rows) {
  const bool isTiny = firstBit + rows.length * rows.dtype.bits < 8;
  (isTiny ? unpackTinyRows : unpackLengthenedRows)(stored, firstBit, elements, rows);
}

bool packRows(const uint8_t* elements, uint8_t* stored, const PackedRows& rows) {
  return (rows.length * rows.dtype.bits < 8 ? packTinyRows : packLengthenedRows)(elements, stored, rows);
}

}  // namespace tensorbits::kernels
