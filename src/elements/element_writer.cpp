#include "elements/element_writer.h"

#include <utility>

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/pack_kernels.h"
#include "elements/packed_rows.h"
#include "elements/stream_kernels.h"

namespace tensorbits {
namespace {

using kernels::streamBytes;

constexpr size_t kPieceBytes = Input::kDefaultWindowBytes;
/// The copies of a value that are packed once, to be appended again and again.
constexpr size_t kFillLength = 8192;
/// Fewer zeros than this cost less to write than to step over.
constexpr int64_t kLeastSkippedBytes = 4096;
/// A run is offered to `Output::transfer` if a window holds no more of them than this.
constexpr size_t kPlainTransfersPerWindow = 32;
constexpr size_t kPackedTransfersPerWindow = 8;
/// Padded rows shorter than this are faster unpacked together than fetched one by one.
constexpr int64_t kLeastCopiedRowBytes = 128;

}  // namespace

Status ElementWriter::open(Output& output, const Layout& layout) {
  output_ = &output;
  dtype_ = layout.dtype;
  rowLength_ = productOf(layout.shape);
  order_ = layout.bitOrder.value_or(BitOrder::kLsb);
  footprint_ = {dtype_, order_};
  size_ = footprint_.bytesOf(rowLength_);
  if (layout.rowBytes && rowLength_ > 0) {
    const int64_t rows = layout.shape.empty() ? 1 : rowLength_ / layout.shape.back();
    if (8 * rows * *layout.rowBytes != rowLength_ * footprint_.bits) {
      rowLength_ /= rows;
      rowBytes_ = *layout.rowBytes;
      size_ = rows * rowBytes_;
    }
  }
  isPlain_ = order_ == BitOrder::kLsb && !dtype_.isAlwaysPacked() && rowBytes_ == 0;
  // A piece that starts inside a byte takes one more.
  stagingCapacity_ = pieceOf(size_, kPieceBytes + 1);
  return output.allocate(layout, size_);
}

uint8_t* ElementWriter::buffer(size_t count) {
  uint8_t* scratch = elements_.reserve(count * elementSize());
  if (!isPlain_) return scratch;
  flush();
  return output_->window(offset_, scratch);
}

void ElementWriter::write(const uint8_t* elements, size_t count) {
  const size_t size = elementSize();
  if (isPlain_) {
    flush();
    if (count > 0) output_->write(offset_, elements, count * size);
    offset_ += static_cast<int64_t>(count * size);
    return;
  }
  while (count > 0) {
    size_t done = rowBytes_ > 0 && column_ == 0 ? packWholeRows(elements, count) : 0;
    if (done == 0) done = isCameraOrder(order_) ? packPixels(elements, count) : packWithinRow(elements, count);
    elements += done * size;
    count -= done;
  }
  flushIfComplete();
}

void ElementWriter::copy(ElementReader& source, int64_t first, int64_t count) {
  const Operand& tensor = source.tensor();
  const size_t shortest = tensor.windowBytes() / (isPlain_ ? kPlainTransfersPerWindow : kPackedTransfersPerWindow);
  if (count * dtype_.bits / 8 >= static_cast<int64_t>(shortest)) {
    const int64_t done = transfer(tensor, first, count);
    first += done;
    count -= done;
  }
  const bool hasThinRows = tensor.rowBytes > 0 && tensor.rowLength * dtype_.bits < 8 * kLeastCopiedRowBytes;
  if (takesStreams() && tensor.isBitStream && tensor.bitOrder == order_ && !hasThinRows) {
    copyStream(source, first, count);
  } else {
    const size_t size = elementSize();
    for (const auto [at, piece] : Pieces(first, first + count, std::min(tensor.window(size), kPieceBytes / size))) {
      if (isPlain_) {
        source.copy(at, piece, stage(piece * size));
      } else {
        write(source.read(at, piece), piece);
      }
    }
  }
  flushIfComplete();
}

int64_t ElementWriter::transfer(const Operand& tensor, int64_t first, int64_t count) {
  const bool isAlike = isPlain_
                           ? !tensor.isBitStream && !tensor.isBigEndian
                           : takesStreams() && tensor.isBitStream && tensor.bitOrder == order_ && partialBits() == 0;
  const int64_t position = tensor.bitOffset + first * dtype_.bits;
  if (!isAlike || tensor.rowBytes > 0 || position % 8 != 0) return 0;
  const int64_t taken = isPlain_ ? count : count / 8 * 8;
  const int64_t length = taken * dtype_.bits / 8;
  if (length == 0 ||
      !output_->transfer(offset_ + static_cast<int64_t>(stagedLength_), *tensor.bytes, position / 8, length))
    return 0;
  flush();
  offset_ += length;
  if (!isPlain_) advance(taken);
  return taken;
}

void ElementWriter::fill(uint64_t pattern, int64_t count) {
  const bool endsNoWrite = isPlain_ && stagedLength_ == 0;
  if (pattern == 0 && (endsNoWrite || count * dtype_.bits >= 8 * kLeastSkippedBytes) && skipZeros(count)) return;
  const size_t size = elementSize();
  for (const auto [done, piece] : Pieces(0, count, isPlain_ ? kPieceBytes / size : kFillLength)) {
    if (isPlain_) {
      kernels::fillElements(stage(piece * size), piece, size, pattern);
    } else if (takesStreams()) {
      appendStream({streamOfCopies(pattern), 0}, piece);
    } else {
      kernels::fillElements(buffer(piece), piece, size, pattern);
      write(elements_.as(), piece);
    }
  }
  flushIfComplete();
}

bool ElementWriter::skipZeros(int64_t count) {
  if (rowBytes_ > 0 || isCameraOrder(order_) || !output_->startsZeroed()) return false;
  const int64_t bits = partialBits() + count * dtype_.bits;
  int64_t skipped = bits / 8;
  if (skipped > 0 && partialBits() > 0) {
    *stage(1) = std::exchange(partial_, 0);
    --skipped;
  }
  flush();
  offset_ += skipped;
  if (!isPlain_ && count > 0) advance(count);
  flushIfComplete();
  return true;
}

size_t ElementWriter::packWholeRows(const uint8_t* elements, size_t count) {
  const auto rows = static_cast<size_t>(
      std::min(static_cast<int64_t>(count) / rowLength_, static_cast<int64_t>(stagingCapacity_) / rowBytes_));
  if (rows == 0) return 0;
  const auto length = static_cast<size_t>(rowLength_);
  const auto stride = static_cast<size_t>(rowBytes_);
  allFitted_ &= kernels::packRows(elements, stage(rows * stride), {dtype_, order_, rows, length, stride});
  return rows * length;
}

size_t ElementWriter::packWithinRow(const uint8_t* elements, size_t count) {
  size_t piece = pieceOf(rowLength_ - column_, std::min(count, kPieceBytes / elementSize()));
  if (partialBits() == 0) {
    uint8_t* out = room(streamBytes(piece, dtype_.bits));
    allFitted_ &= kernels::packBits(elements, out, piece, dtype_, order_);
    commit(out, piece);
    return piece;
  }
  // Every eighth value starts on a byte, so only those before the next such one need shifting.
  std::array<uint8_t, 8 * sizeof(uint64_t)> head;
  piece = pieceOf(8 - column_ % 8, piece);
  allFitted_ &= kernels::packBits(elements, head.data(), piece, dtype_, order_);
  appendStream({head.data(), 0}, piece);
  return piece;
}

size_t ElementWriter::packPixels(const uint8_t* pixels, size_t count) {
  const size_t together = footprint_.together;
  const size_t held = static_cast<size_t>(column_) % together;
  size_t piece = pieceOf(rowLength_ - column_, std::min(count, kPieceBytes / sizeof(uint16_t)));
  if (held == 0 && piece >= together) {
    piece -= piece % together;
    allFitted_ &= kernels::packBits(pixels, stage(footprint_.bytesOf(piece)), piece, dtype_, order_);
  } else {
    piece = std::min(piece, together - held);
    kernels::copyBytes(kernels::bytesOf(&group_[held]), pixels, piece * sizeof(uint16_t));
    // A group that is not complete is packed too, for the check, and again when more of it comes.
    const size_t size = footprint_.bytesOf(together);
    allFitted_ &= kernels::packBits(kernels::bytesOf(group_.data()), room(size), held + piece, dtype_, order_);
    if (held + piece == together || column_ + static_cast<int64_t>(piece) == rowLength_) stage(size);
  }
  advance(static_cast<int64_t>(piece));
  return piece;
}

void ElementWriter::copyStream(ElementReader& source, int64_t first, int64_t count) {
  const Operand& tensor = source.tensor();
  const size_t limit = std::max<size_t>(1, std::min(tensor.windowBytes(), kPieceBytes) / dtype_.bits) * 8;
  while (count > 0) {
    size_t piece = pieceOf(count, limit);
    if (tensor.rowBytes > 0) piece = pieceOf(tensor.rowLength - first % tensor.rowLength, piece);
    uint8_t* inPlace = partialBits() == 0 ? room(streamBytes(piece, dtype_.bits)) : nullptr;
    appendStream(source.readStored(first, piece, inPlace), piece);
    first += static_cast<int64_t>(piece);
    count -= static_cast<int64_t>(piece);
  }
}

const uint8_t* ElementWriter::streamOfCopies(uint64_t pattern) {
  if (copied_ != pattern) {
    const size_t count = pieceOf(rowLength_, kFillLength);
    uint8_t* elements = elements_.reserve(count * elementSize());
    kernels::fillElements(elements, count, elementSize(), pattern);
    kernels::packBits(elements, copies_.reserve(streamBytes(count, dtype_.bits)), count, dtype_, order_);
    copied_ = pattern;
  }
  return copies_.as();
}

void ElementWriter::appendStream(ElementReader::StoredRun run, size_t count) {
  const unsigned outBit = partialBits();
  const size_t bits = count * dtype_.bits;
  uint8_t* out = room((outBit + bits + 7) / 8);
  if (outBit > 0) *out = partial_;
  kernels::copyBits(run.bytes, run.firstBit, out, outBit, bits, order_ == BitOrder::kMsb);
  commit(out, count);
}

void ElementWriter::commit(const uint8_t* out, size_t count) {
  const size_t bits = partialBits() + count * dtype_.bits;
  stagedLength_ += bits / 8;
  partial_ = bits % 8 == 0 ? 0 : out[bits / 8];
  advance(static_cast<int64_t>(count));
}

void ElementWriter::advance(int64_t count) {
  column_ += count;
  if (column_ < rowLength_) return;
  if (partialBits() > 0) *stage(1) = std::exchange(partial_, 0);
  column_ = 0;
  for (const auto [done, length] : Pieces(footprint_.bytesOf(rowLength_), rowBytes_, stagingCapacity_))
    std::memset(stage(length), 0, length);
}

uint8_t* ElementWriter::room(size_t length) {
  if (stagedLength_ + length > stagingCapacity_) flush();
  if (staged_ == nullptr) staged_ = output_->window(offset_, staging_.reserve(stagingCapacity_));
  return staged_ + stagedLength_;
}

uint8_t* ElementWriter::stage(size_t length) {
  uint8_t* out = room(length);
  stagedLength_ += length;
  return out;
}

void ElementWriter::flush() {
  if (stagedLength_ > 0) output_->write(offset_, staged_, stagedLength_);
  offset_ += static_cast<int64_t>(std::exchange(stagedLength_, 0));
  staged_ = nullptr;
}

void ElementWriter::flushIfComplete() {
  if (offset_ + static_cast<int64_t>(stagedLength_) == size_) flush();
}

Status Appender::open(Output& output, const Layout& layout, size_t capacity) {
  TB_TRY(writer_.open(output, layout));
  capacity_ = capacity;
  buffer_.reserve(capacity * writer_.elementSize());
  return {};
}

uint8_t* Appender::reserve(size_t count) {
  if (count_ + count > capacity_) flush();
  return buffer_.as() + count_ * writer_.elementSize();
}

void Appender::append(uint64_t pattern, int64_t count) {
  if (count == 1) {
    kernels::copyShort(reserve(1), kernels::bytesOf(&pattern), writer_.elementSize());
    commit(1);
    return;
  }
  for (; count > 0; count -= static_cast<int64_t>(capacity_)) {
    const size_t piece = pieceOf(count, capacity_);
    kernels::fillElements(reserve(piece), piece, writer_.elementSize(), pattern);
    commit(piece);
  }
}

void Appender::flush() { writer_.write(buffer_.as(), std::exchange(count_, 0)); }

Status copyElements(const Operand& tensor, const Layout& layout, Output& result) {
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  ElementReader reader(tensor);
  if (layout.dtype == tensor.dtype && !layout.rowBytes) {
    writer.copy(reader, 0, tensor.count);
    return {};
  }
  for (const auto [first, count] : Pieces(0, tensor.count, tensor.window(tensor.elementSize()))) {
    writer.write(reader.read(first, count, writer.buffer(count)), count);
  }
  return {};
}

}  // namespace tensorbits
