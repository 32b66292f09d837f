#include "elements/transpose_kernels.h"

#include <algorithm>

#include "core/simd.h"

namespace tensorbits::kernels {
namespace {

/// One perfect shuffle of all the lanes in `kCount` vectors: it rotates the bits of a lane's position left by one.
template <class V, size_t kCount>
HWY_INLINE std::array<V, kCount> riffle(const std::array<V, kCount>& in) {
  std::array<V, kCount> out;
  unrolled<kCount / 2>([&](size_t i) {
    out[2 * i] = zipLower(in[i], in[i + kCount / 2]);
    out[2 * i + 1] = zipUpper(in[i], in[i + kCount / 2]);
  });
  return out;
}

/// Transposes `kRows` rows of any length that `kCount` vectors hold.
template <class Lane, size_t kCount, size_t kRows>
HWY_INLINE void transposeVectors(const uint8_t* in, size_t inStride, uint8_t* out, size_t outStride) {
  std::array<Vec<Lane>, kCount> vectors;
  unrolled<kCount>([&](size_t i) { vectors[i] = load<Lane>(in + i * inStride); });
  unrolled<std::countr_zero(kRows)>([&](size_t) { vectors = riffle(vectors); });
  unrolled<kCount>([&](size_t i) { store(out + i * outStride, vectors[i]); });
}

/// Calls `body` at each multiple of `step`. The last call overlaps the one before it, so there is no tail.
template <class Body>
HWY_INLINE void forEachOverlapping(size_t begin, size_t end, size_t total, size_t step, Body body) {
  for (size_t at = begin; at < end; at += step) body(std::min(at, total - step));
}

template <class Lane>
HWY_NOINLINE void transposeTiles(const uint8_t* in, uint8_t* out, Matrix matrix) {
  constexpr size_t kLanes = kVectorBytes / sizeof(Lane);
  // A band of rows fills whole cache lines of the result, or halves if its rows would fight over one cache set.
  const size_t bandRows = (matrix.inStride % 4096 == 0 ? 32 : 64) / sizeof(Lane);
  for (size_t band = 0; band < matrix.rows; band += bandRows) {
    const size_t bandEnd = std::min(band + bandRows, matrix.rows);
    forEachOverlapping(0, matrix.columns, matrix.columns, kLanes, [&](size_t column) {
      forEachOverlapping(band, bandEnd, matrix.rows, kLanes, [&](size_t row) {
        transposeVectors<Lane, kLanes, kLanes>(in + row * matrix.inStride + column * sizeof(Lane), matrix.inStride,
                                               out + column * matrix.outStride + row * sizeof(Lane), matrix.outStride);
      });
    });
  }
}

using ByteTables = std::array<std::array<uint8_t, kVectorBytes>, 9>;

/// Table `3 * to + from` picks the bytes of output vector `to` that input vector `from` has.
constexpr ByteTables threeChannelTables(size_t size, bool toPlanes) {
  ByteTables tables{};
  for (auto& table : tables) table.fill(kNoByte);
  for (size_t mixed = 0; mixed < 3 * kVectorBytes; ++mixed) {
    const size_t element = mixed / size;
    const size_t planar = element % 3 * kVectorBytes + element / 3 * size + mixed % size;
    const size_t from = toPlanes ? mixed : planar;
    const size_t to = toPlanes ? planar : mixed;
    tables[to / kVectorBytes * 3 + from / kVectorBytes][to % kVectorBytes] = from % kVectorBytes;
  }
  return tables;
}

/// How the vectors of a pixel loop lie: `gap` between the channels' vectors, `advance` for each byte of a plane.
struct Walk {
  size_t gap;
  size_t advance;
};

HWY_NOINLINE void moveThreeChannels(const uint8_t* in, Walk from, uint8_t* out, Walk to, size_t planeBytes,
                                    const ByteTables& tables) {
  std::array<Bytes, 9> picks;
  unrolled<9>([&](size_t i) { picks[i] = load<uint8_t>(tables[i].data()); });
  forEachOverlapping(0, planeBytes, planeBytes, kVectorBytes, [&](size_t at) {
    std::array<Bytes, 3> vectors;
    unrolled<3>([&](size_t i) { vectors[i] = load<uint8_t>(in + at * from.advance + i * from.gap); });
    unrolled<3>([&](size_t i) {
      store(out + at * to.advance + i * to.gap, pickBytes(vectors[0], picks[3 * i]) |
                                                    pickBytes(vectors[1], picks[3 * i + 1]) |
                                                    pickBytes(vectors[2], picks[3 * i + 2]));
    });
  });
}

template <class Lane, size_t kChannels, size_t kRows>
HWY_NOINLINE void moveEvenChannels(const uint8_t* in, Walk from, uint8_t* out, Walk to, size_t planeBytes) {
  forEachOverlapping(0, planeBytes, planeBytes, kVectorBytes, [&](size_t at) {
    transposeVectors<Lane, kChannels, kRows>(in + at * from.advance, from.gap, out + at * to.advance, to.gap);
  });
}

bool fillsTile(const Matrix& matrix) { return std::min(matrix.rows, matrix.columns) * matrix.size >= kVectorBytes; }

bool arePixels(size_t channels, size_t pixels, size_t pixelStride, size_t size) {
  return channels >= 2 && channels <= 4 && pixelStride == channels * size && pixels * size >= kVectorBytes;
}

template <class Lane>
void transposeChannels(const uint8_t* in, uint8_t* out, const Matrix& matrix) {
  constexpr size_t kLanes = kVectorBytes / sizeof(Lane);
  static constexpr std::array kTables{threeChannelTables(sizeof(Lane), false), threeChannelTables(sizeof(Lane), true)};
  const bool toPlanes = arePixels(matrix.columns, matrix.rows, matrix.inStride, sizeof(Lane));
  const size_t channels = toPlanes ? matrix.columns : matrix.rows;
  const size_t planeBytes = (toPlanes ? matrix.rows : matrix.columns) * sizeof(Lane);
  const Walk mixed{kVectorBytes, channels};
  const Walk from = toPlanes ? mixed : Walk{matrix.inStride, 1};
  const Walk to = toPlanes ? Walk{matrix.outStride, 1} : mixed;
  if (channels == 3) {
    moveThreeChannels(in, from, out, to, planeBytes, kTables[toPlanes]);
  } else if (channels == 2) {
    (toPlanes ? moveEvenChannels<Lane, 2, kLanes> : moveEvenChannels<Lane, 2, 2>)(in, from, out, to, planeBytes);
  } else {
    (toPlanes ? moveEvenChannels<Lane, 4, kLanes> : moveEvenChannels<Lane, 4, 4>)(in, from, out, to, planeBytes);
  }
}

}  // namespace

bool canTransposeWithVectors(const Matrix& matrix) {
  if (matrix.size > 8 || !std::has_single_bit(matrix.size)) return false;
  return fillsTile(matrix) || arePixels(matrix.columns, matrix.rows, matrix.inStride, matrix.size) ||
         arePixels(matrix.rows, matrix.columns, matrix.outStride, matrix.size);
}

void transposeMatrix(const uint8_t* in, uint8_t* out, const Matrix& matrix) {
  withElementSize(matrix.size, [&]<size_t kSize>() {
    if constexpr (kSize < 8) {
      if (!fillsTile(matrix)) return transposeChannels<Unsigned<kSize>>(in, out, matrix);
    }
    return transposeTiles<Unsigned<kSize>>(in, out, matrix);
  });
}

}  // namespace tensorbits::kernels
