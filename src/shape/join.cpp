#include "shape/join.h"

#include <new>

#include "core/copy_kernels.h"
#include "shape/runs.h"

namespace tensorbits {
namespace {

/// Rows of many tensors are joined in batches of up to this many windows, so that each tensor's read stays long.
constexpr size_t kMostWindows = 16;

}  // namespace

Status Joiner::open(size_t most) {
  strips_.reset(new (std::nothrow) Strip[most]);
  if (strips_ != nullptr) return {};
  return fail(ErrorCode::kLimit, "there is not the working memory to join {} tensors", most);
}

void Joiner::add(const Operand& tensor, int64_t length) {
  if (length == 0) return;
  strips_[count_].tensor = tensor;
  strips_[count_++].length = length;
  rowLength_ += length;
}

void Joiner::addRepeated(const Operand& tensor, int64_t length) {
  if (length == 0) return;
  add(tensor, length);
  uint64_t pattern = 0;
  strips().back().reader.copy(0, 1, reinterpret_cast<uint8_t*>(&pattern));
  strips().back().repeated = pattern;
  hasRepeats_ = true;
}

void Joiner::write(int64_t total, ElementWriter& writer) {
  if (total == 0) return;

  const Operand& tensor = strips_[0].tensor;
  const int64_t meanRun = rowLength_ / static_cast<int64_t>(count_);
  const size_t batch = batchFor(tensor, meanRun) * std::clamp<size_t>(count_ / 4, 1, kMostWindows);
  const bool isBatched = rowLength_ <= static_cast<int64_t>(batch) && !isWorthOwnRead(tensor, meanRun);
  const bool isThin = isBatched && isThinRun(tensor, meanRun) && !hasRepeats_;
  for (const auto [first, rows] :
       Pieces(0, total / rowLength_, isBatched ? batch / static_cast<size_t>(rowLength_) : 1)) {
    if (isThin) {
      interleave(first, rows, writer);
    } else {
      copyRuns(first, rows, writer);
    }
  }
}

void Joiner::interleave(int64_t firstRow, size_t rows, ElementWriter& writer) {
  const size_t size = writer.elementSize();
  const auto rowLength = static_cast<size_t>(rowLength_);
  uint8_t* const elements = writer.buffer(rows * rowLength);
  uint8_t* out = elements;
  for (Strip& strip : strips()) {
    const auto length = static_cast<size_t>(strip.length);
    const uint8_t* in =
        strip.reader.read(firstRow * strip.length, rows * length, scratch_.reserve(rows * length * size));
    kernels::copyStrided(in, length * size, out, rowLength * size, rows, length * size);
    out += length * size;
  }
  writer.write(elements, rows * rowLength);
}

void Joiner::copyRuns(int64_t firstRow, size_t rows, ElementWriter& writer) {
  const int64_t end = firstRow + static_cast<int64_t>(rows);
  for (int64_t row = firstRow; row < end; ++row) {
    for (Strip& strip : strips()) {
      if (strip.repeated) {
        writer.fill(*strip.repeated, strip.length);
        continue;
      }
      if (rows > 1 && row == firstRow) strip.reader.hold(row * strip.length, (end - row) * strip.length);
      writer.copy(strip.reader, row * strip.length, strip.length);
    }
  }
}

}  // namespace tensorbits
