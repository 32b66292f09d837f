#include "shape/take_entries.h"

#include "core/copy_kernels.h"
#include "elements/element_writer.h"
#include "elements/window.h"
#include "shape/runs.h"
#include "shape/slab_reader.h"

namespace tensorbits {
namespace {

class Taker {
 public:
  Taker(const Operand& tensor, Along along, const Operand& indices, ElementWriter& writer)
      : along_(along),
        indices_(indices),
        writer_(writer),
        slabCount_(productOf(along.shape.first(along.axis))),
        entry_(productOf(along.shape.subspan(along.axis + 1))),
        entryBytes_(entry_ * static_cast<int64_t>(tensor.elementSize())),
        window_(static_cast<int64_t>(tensor.window(tensor.elementSize()))),
        positions_(indices, along.length(), IndexWindow::Negatives::kCountFromEnd),
        slabs_(tensor),
        isThin_(isThinRun(tensor, entry_)) {}

  Status run() {
    if (indices_.count == 0) return {};
    const bool isEmpty = slabCount_ * slab() == 0;
    if (isThin_ && !isEmpty) TB_TRY(slabs_.open(slab(), indices_.count));
    const bool gathers = slabs_.holdsSlabs();
    const size_t most =
        gathers ? pieceOf(std::max<int64_t>(window_ / entry_, 1), positions_.capacity()) : positions_.capacity();
    // Small slabs are gathered from several at a time, with the indices repeated for each.
    const int64_t together =
        gathers ? std::max<int64_t>(std::min(window_ / slab(), static_cast<int64_t>(most) / indices_.count), 1) : 1;
    // Even where there is nothing to copy, the indices are checked once.
    for (const auto [firstSlab, slabs] : Pieces(0, isEmpty ? 1 : slabCount_, static_cast<size_t>(together))) {
      for (const auto [first, count] : Pieces(0, indices_.count, most)) {
        const uint32_t* positions = positions_.at(first, count);
        if (const auto bad = positions_.firstBad()) return refuseIndex(indices_, *bad, along_);
        if (gathers) {
          gather(firstSlab, slabs, slabs > 1 ? repeated(positions, slabs) : positions, count * slabs);
        } else if (!isEmpty) {
          for (size_t i = 0; i < count; ++i)
            writer_.copy(slabs_.elements(), firstSlab * slab() + positions[i] * entry_, entry_);
        }
      }
    }
    return {};
  }

 private:
  int64_t slab() const { return along_.length() * entry_; }

  /// All the positions, for one slab after another. The first call asks for the most.
  const uint32_t* repeated(const uint32_t* positions, size_t slabs) {
    if (repeated_ != nullptr) return repeated_;
    const auto count = static_cast<size_t>(indices_.count);
    repeated_ = repeatedBuffer_.reserve<uint32_t>(slabs * count);
    for (size_t i = 0; i < slabs * count; ++i)
      repeated_[i] = i < count ? positions[i] : repeated_[i - count] + static_cast<uint32_t>(along_.length());
    return repeated_;
  }

  void gather(int64_t firstSlab, size_t slabs, const uint32_t* positions, size_t count) {
    const size_t elements = count * static_cast<size_t>(entry_);
    uint8_t* out = writer_.buffer(elements);
    kernels::gatherItems(slabs_.at(firstSlab * slab(), static_cast<int64_t>(slabs) * slab()), positions, out, count,
                         static_cast<size_t>(entryBytes_));
    writer_.write(out, elements);
  }

  Along along_;
  const Operand& indices_;
  ElementWriter& writer_;
  int64_t slabCount_;
  int64_t entry_;
  int64_t entryBytes_;
  int64_t window_;
  IndexWindow positions_;
  SlabReader slabs_;
  bool isThin_;
  Buffer repeatedBuffer_;
  uint32_t* repeated_ = nullptr;
};

}  // namespace

Status takeEntries(const Operand& tensor, Along along, const Operand& indices, const Layout& layout, Output& result) {
  TB_TRY(checkIndexable(tensor, along));
  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  return Taker(tensor, along, indices, writer).run();
}

Status refuseIndex(const Operand& indices, int64_t position, Along along) {
  if (along.length() == 0)
    return indices.refuseValue(ErrorCode::kIndex, position, "no index at all, as axis {} is empty", along.axis);
  return indices.refuseValue(ErrorCode::kIndex, position, "a whole number from {} to {} on axis {}", -along.length(),
                             along.length() - 1, along.axis);
}

Status checkIndexable(const Operand& tensor, Along along) {
  if (along.length() <= kMaxIndexed) return {};
  return fail(ErrorCode::kLimit, "{} has {} elements on axis {}; the limit is {}", tensor.name, along.length(),
              along.axis, kMaxIndexed);
}

Status OwnIndices::allocate(int64_t count) {
  TB_TRY(heap_.allocate({}, count * static_cast<int64_t>(sizeof(uint32_t))));
  return operand_.open({&heap_, kUint32}, "groups");
}

}  // namespace tensorbits
