#include "elements/element_reader.h"

#include "core/bytes.h"
#include "elements/packed_rows.h"
#include "elements/stream_kernels.h"
#include "elements/unpack_kernels.h"
#include "elements/window.h"

namespace tensorbits {

const uint8_t* ElementReader::read(int64_t first, size_t count, uint8_t* scratch) {
  if (count == 0) return scratch;
  const uint8_t* elements = scratch;
  if (tensor_.rowBytes == 0) {
    elements = readRun(first, count, scratch);
  } else {
    copyPaddedRows(first, count, scratch);
  }
  if (!tensor_.isBigEndian) return elements;
  kernels::reverseBytes(elements, scratch, count, tensor_.elementSize());
  return scratch;
}

void ElementReader::copy(int64_t first, size_t count, uint8_t* destination) {
  kernels::copyBytes(destination, read(first, count, destination), count * tensor_.elementSize());
}

void ElementReader::hold(int64_t first, int64_t count) {
  if (count == 0) return;
  const int64_t begin = positionOf(first) / 8;
  const int64_t end = divideRoundingUp(positionOf(first + count - 1) + tensor_.storedBits(), 8);
  if (end - begin > 4 * static_cast<int64_t>(tensor_.windowBytes())) return;
  const auto length = static_cast<size_t>(end - begin);
  held_ = tensor_.bytes->read(begin, length, holding_.reserve(length));
  if (held_ != holding_.as()) warm(held_, length);
  heldBegin_ = begin;
  heldEnd_ = end;
}

ElementReader::StoredRun ElementReader::readStored(int64_t first, size_t count, uint8_t* scratch) {
  const int64_t position = positionOf(first);
  return fetch(position, count * tensor_.storedBits(), position % 8 == 0 ? scratch : nullptr);
}

int64_t ElementReader::positionOf(int64_t index) const {
  const int64_t row = tensor_.rowBytes == 0 ? 0 : index / tensor_.rowLength;
  return tensor_.bitOffset + 8 * row * tensor_.rowBytes + (index - row * tensor_.rowLength) * tensor_.storedBits();
}

ElementReader::StoredRun ElementReader::fetch(int64_t position, size_t bits, uint8_t* scratch) {
  const auto firstBit = static_cast<unsigned>(position & 7);
  const size_t length = (firstBit + bits + 7) / 8;
  return {fetchBytes(position >> 3, length, scratch != nullptr ? scratch : stored_.reserve(length)), firstBit};
}

const uint8_t* ElementReader::fetchBytes(int64_t offset, size_t length, uint8_t* scratch) {
  const bool isHeld = offset >= heldBegin_ && offset + static_cast<int64_t>(length) <= heldEnd_;
  return isHeld ? held_ + (offset - heldBegin_) : tensor_.bytes->read(offset, length, scratch);
}

const uint8_t* ElementReader::readRun(int64_t first, size_t count, uint8_t* scratch) {
  const size_t size = tensor_.elementSize();
  if (!tensor_.isBitStream) return fetchBytes(positionOf(first) >> 3, count * size, scratch);
  const size_t together = tensor_.footprint.together;
  const int64_t column = together == 1 || tensor_.rowBytes == 0 ? first : first % tensor_.rowLength;
  size_t head = 0;
  if (const size_t before = static_cast<size_t>(column) & (together - 1); before > 0) {
    std::array<uint16_t, kLongestPixelGroup> group;
    head = std::min(count, together - before);
    unpackRun(first - static_cast<int64_t>(before), together, kernels::bytesOf(group.data()));
    kernels::copyBytes(scratch, kernels::bytesOf(&group[before]), head * size);
  }
  for (const auto [done, piece] : Pieces(static_cast<int64_t>(head), static_cast<int64_t>(count), tensor_.window(size)))
    unpackRun(first + done, piece, scratch + static_cast<size_t>(done) * size);
  return scratch;
}

void ElementReader::unpackRun(int64_t first, size_t count, uint8_t* destination) {
  const StoredRun run = fetch(positionOf(first), tensor_.footprint.bitsOf(count));
  kernels::unpackBits(run.bytes, run.firstBit, destination, count, tensor_.dtype, order());
}

void ElementReader::copyPaddedRows(int64_t first, size_t count, uint8_t* destination) {
  const size_t size = tensor_.elementSize();
  const int64_t rowLength = tensor_.rowLength;
  const int64_t rowsPerWindow = static_cast<int64_t>(tensor_.windowBytes()) / tensor_.rowBytes;
  while (count > 0) {
    const int64_t column = first % rowLength;
    const int64_t rows = column == 0 ? std::min(rowsPerWindow, static_cast<int64_t>(count) / rowLength) : 0;
    const size_t piece = pieceOf(rows > 1 ? rows * rowLength : rowLength - column, count);
    if (rows > 1) {
      copyWholeRows(positionOf(first), static_cast<size_t>(rows), destination);
    } else {
      kernels::copyBytes(destination, readRun(first, piece, destination), piece * size);
    }
    first += static_cast<int64_t>(piece);
    destination += piece * size;
    count -= piece;
  }
}

void ElementReader::copyWholeRows(int64_t position, size_t rows, uint8_t* destination) {
  const auto stride = static_cast<size_t>(tensor_.rowBytes);
  const auto length = static_cast<size_t>(tensor_.rowLength);
  const StoredRun run = fetch(position, 8 * (rows - 1) * stride + tensor_.footprint.bitsOf(length));
  if (tensor_.isBitStream) {
    kernels::unpackRows(run.bytes, run.firstBit, destination, {tensor_.dtype, order(), rows, length, stride});
  } else {
    const size_t rowSize = length * tensor_.elementSize();
    kernels::restrideRows(run.bytes, stride, destination, rowSize, rows, rowSize);
  }
}

}  // namespace tensorbits
