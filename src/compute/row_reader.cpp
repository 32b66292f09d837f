#include "compute/row_reader.h"

#include "core/bytes.h"
#include "core/integer_kernels.h"

namespace tensorbits {

const uint8_t* PaddedBuffer::pad(const uint8_t* read, size_t length, const Input& input) const {
  const auto start = reinterpret_cast<uintptr_t>(input.residentBytes());
  const uint64_t offset = reinterpret_cast<uintptr_t>(read) - start;
  if (start != 0 && offset + length + kPadding <= static_cast<uint64_t>(input.size())) return read;
  kernels::copyBytes(bytes(), read, length);
  return bytes();
}

Status RowReader::open(bool mayStayPacked) {
  const int64_t rowBits = matrix_.rowLength * matrix_.dtype.bits;
  const auto window = static_cast<int64_t>(matrix_.windowBytes());
  isPacked = mayStayPacked && matrix_.bitOffset % 8 == 0 && (matrix_.rowBytes != 0 || rowBits % 8 == 0);
  const int64_t size = isPacked ? divideRoundingUp(rowBits, 8) : matrix_.rowLength;
  const int64_t distance = std::max<int64_t>({size, isPacked ? matrix_.rowBytes : 0, 1});
  const int64_t rows = std::clamp<int64_t>(window / distance, 1, matrix_.shape()[0]);
  TB_TRY(buffer_.allocate((rows - 1) * distance + size));
  rowsAtOnce = static_cast<size_t>(rows);
  rowSize_ = static_cast<size_t>(size);
  stride = rows > 1 ? static_cast<size_t>(distance) : rowSize_;
  return {};
}

const uint8_t* RowReader::read(Pieces::Piece rows) {
  const size_t length = (rows.count - 1) * stride + rowSize_;
  Input& input = *matrix_.bytes;
  uint8_t* scratch = buffer_.bytes();
  if (rowSize_ == 0) return scratch;
  if (isPacked) {
    const int64_t distance = std::max(matrix_.rowBytes, static_cast<int64_t>(rowSize_));
    return buffer_.pad(input.read(matrix_.bitOffset / 8 + rows.first * distance, length, scratch), length, input);
  }
  const uint8_t* elements = reader_.read(rows.first * matrix_.rowLength, length, scratch);
  if (matrix_.dtype != kBool) return buffer_.pad(elements, length, input);
  kernels::clampIntegers(elements, scratch, length, kUint8, 0, 1);
  return scratch;
}

}  // namespace tensorbits
