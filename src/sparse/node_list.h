#pragma once

#include "elements/window.h"
#include "sparse/node_kernels.h"

namespace tensorbits {

/// Some nodes of a level, in the order that a result has them. Its items are all runs, or all single nodes.
struct NodeList {
  /// Empties the list, and makes room for `count` items.
  Status allocate(int64_t count, bool ofRuns);
  /// Makes it the first `count` nodes of a level.
  void startWhole(int64_t count);
  void swap(NodeList& other) noexcept;

  kernels::NodeRun* runs() const { return buffer.as<kernels::NodeRun>(); }
  uint32_t* singles() const { return buffer.as<uint32_t>(); }
  int64_t firstOf(size_t item) const { return hasRuns ? runs()[item].first : singles()[item]; }
  /// How many nodes the items before `item` have.
  int64_t placeOf(size_t item) const { return hasRuns && item > 0 ? runs()[item - 1].end : static_cast<int64_t>(item); }
  int64_t count() const { return placeOf(items); }

  Buffer buffer;
  size_t items = 0;
  bool hasRuns = true;
};

/// The elements that an array has for some nodes, as one vector. Reading it costs what it holds, not what the array
/// does.
class Gathered final : public Input {
 public:
  /// Node `n` has `elementsEach` elements from `n * elementsEach + shift`, all of which `array` holds.
  Gathered(const Operand& array, const NodeList& nodes, int64_t elementsEach, int64_t shift = 0)
      : array_(array), nodes_(nodes), reader_(array), elementsEach_(elementsEach), shift_(shift) {}

  Status open();
  const Operand& operand() const { return operand_; }

  int64_t size() const override { return nodes_.count() * nodeBytes(); }
  const uint8_t* read(int64_t offset, size_t length, uint8_t* scratch) override;
  size_t windowBytes() const override { return array_.windowBytes(); }

 private:
  int64_t nodeBytes() const { return elementsEach_ * static_cast<int64_t>(array_.elementSize()); }
  int64_t arrayNodes() const { return std::min((array_.count - shift_) / elementsEach_, kMaxIndexed); }
  Status planReading();
  void hold(int64_t first, int64_t count);
  /// These two copy from the element `next` of the vector, up to `end`, and return how many elements they copied.
  int64_t copyHeld(int64_t next, int64_t end, uint8_t* out);
  int64_t copyOneItem(int64_t next, int64_t end, uint8_t* out);

  const Operand& array_;
  const NodeList& nodes_;
  ElementReader reader_;
  int64_t elementsEach_;
  int64_t shift_;
  Operand operand_;
  size_t item_ = 0;
  Buffer buffer_;
  kernels::HeldNodes held_;
  /// Where the nodes are close and ascend, how many to fetch at once.
  int64_t windowNodes_ = 0;
};

}  // namespace tensorbits
