#include "shape/reframe.h"

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/box.h"
#include "elements/element_reader.h"
#include "elements/element_writer.h"
#include "shape/runs.h"

namespace tensorbits {
namespace {

/// Writes the overlap of a tensor and a frame, run after run, and the background between the runs.
class Reframer {
 public:
  Reframer(const Operand& tensor, const Reframing& frame, const Background& background, ElementWriter& writer)
      : tensor_(tensor),
        background_(background),
        reader_(tensor),
        writer_(writer),
        size_(static_cast<int64_t>(tensor.elementSize())) {
    // An axis that the frame leaves alone fuses with the one outside it.
    Dims from(1, 1);
    Dims to(1, 1);
    Dims corner(1, 0);
    for (size_t axis = 0; axis < frame.from.size(); ++axis) {
      const int64_t size = frame.from[axis];
      if (size == frame.to[axis] && frame.corner[axis] == 0) {
        for (Dims* list : {&from, &to, &corner}) list->back() *= size;
      } else {
        from.push(size);
        to.push(frame.to[axis]);
        corner.push(frame.corner[axis]);
      }
    }
    inStrides_ = stridesOf(from);
    outStrides_ = stridesOf(to);
    for (size_t axis = 0; axis < from.size(); ++axis) {
      const int64_t begin = std::max<int64_t>(corner[axis], 0);
      extents_.push(std::max<int64_t>(std::min(from[axis], corner[axis] + to[axis]) - begin, 0));
      inOrigin_ += begin * inStrides_[axis];
      outOrigin_ += (begin - corner[axis]) * outStrides_[axis];
    }
  }

  void run(int64_t total) {
    if (productOf(extents_) > 0) copyOverlap();
    fillUpTo(total);
  }

 private:
  size_t lastAxis() const { return extents_.size() - 1; }
  int64_t runLength() const { return extents_.back(); }

  /// The outermost axis of which a window holds whole entries, without too much that is not wanted.
  size_t chooseBatchAxis(size_t batch) const {
    if (isWorthOwnRead(tensor_, runLength())) return lastAxis();
    for (size_t axis = 0; axis < lastAxis(); ++axis) {
      const int64_t runs = productOf(extents_.list().subspan(axis + 1)) / runLength();
      const bool fits = std::max(inStrides_[axis], outStrides_[axis]) <= static_cast<int64_t>(batch);
      if (fits && inStrides_[axis] * size_ <= runs * (runLength() * size_ + kReadCostBytes)) return axis;
    }
    return lastAxis();
  }

  void copyOverlap() {
    const size_t batch = batchFor(tensor_, runLength());
    const size_t axis = chooseBatchAxis(batch);
    Odometer outer;
    for (size_t i = 0; i < axis; ++i) outer.addAxis(extents_[i], inStrides_[i], outStrides_[i]);
    const size_t entries = batch / static_cast<size_t>(std::max(inStrides_[axis], outStrides_[axis]));
    do {
      const int64_t in = inOrigin_ + outer.first;
      const int64_t out = outOrigin_ + outer.second;
      if (axis == lastAxis()) {
        copyRun(in, out);
        continue;
      }
      for (const auto [first, count] : Pieces(0, extents_[axis], entries))
        copyBatch(axis, static_cast<int64_t>(count), in + first * inStrides_[axis], out + first * outStrides_[axis]);
    } while (outer.next());
  }

  /// Copies `entries` of `axis` with one read.
  void copyBatch(size_t axis, int64_t entries, int64_t in, int64_t out) {
    int64_t inSpan = runLength();
    int64_t outSpan = runLength();
    Odometer runs;
    Box box(static_cast<size_t>(runLength() * size_));
    for (size_t i = axis; i < lastAxis(); ++i) {
      const int64_t extent = i == axis ? entries : extents_[i];
      inSpan += (extent - 1) * inStrides_[i];
      outSpan += (extent - 1) * outStrides_[i];
      runs.addAxis(extent, inStrides_[i], outStrides_[i]);
      box.addAxis(extent, inStrides_[i] * size_, outStrides_[i] * size_);
    }
    if (!isThinRun(tensor_, runLength())) {
      reader_.hold(in, inSpan);
      do {
        copyRun(in + runs.first, out + runs.second);
      } while (runs.next());
      return;
    }
    fillUpTo(out);
    const auto count = static_cast<size_t>(outSpan);
    uint8_t* elements = writer_.buffer(count);
    if (outSpan > entries * productOf(extents_.list().subspan(axis + 1))) paint(elements, count);
    box.copy(reader_.read(in, static_cast<size_t>(inSpan)), elements);
    writer_.write(elements, count);
    written_ += outSpan;
  }

  void copyRun(int64_t in, int64_t out) {
    fillUpTo(out);
    writer_.copy(reader_, in, runLength());
    written_ += runLength();
  }

  void fillUpTo(int64_t end) {
    if (background_.grid == nullptr && end > written_) {
      writer_.fill(background_.pattern, end - written_);
      written_ = end;
    }
    while (written_ < end) {
      const size_t count = pieceOf(end - written_, tensor_.window(tensor_.elementSize()));
      uint8_t* elements = writer_.buffer(count);
      paint(elements, count);
      writer_.write(elements, count);
      written_ += static_cast<int64_t>(count);
    }
  }

  /// Sets the next `count` elements of the result to the background.
  void paint(uint8_t* elements, size_t count) const {
    background_.paint(written_, count, static_cast<size_t>(size_), elements);
  }

  const Operand& tensor_;
  const Background& background_;
  ElementReader reader_;
  ElementWriter& writer_;
  int64_t size_;
  // Of the overlap, on fused axes, in elements.
  Dims extents_;
  Dims inStrides_;
  Dims outStrides_;
  int64_t inOrigin_ = 0;
  int64_t outOrigin_ = 0;
  int64_t written_ = 0;
};

}  // namespace

Status frameWhole(IntList from, const char* name, size_t entries, Dims& corner, Dims& to) {
  corner = Dims(from.size(), 0);
  to = Dims(from);
  if (entries <= from.size()) return {};
  return fail(ErrorCode::kShape, "{} has {} entries; expected at most one for each axis of {}", name, entries, from);
}

Status reframe(const Operand& tensor, const Reframing& frame, const Background& background, const Layout& layout,
               Output& result) {
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  reframe(tensor, frame, background, writer);
  return {};
}

void reframe(const Operand& tensor, const Reframing& frame, const Background& background, ElementWriter& writer) {
  Reframer(tensor, frame, background, writer).run(productOf(frame.to));
}

}  // namespace tensorbits
