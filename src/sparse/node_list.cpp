#include "sparse/node_list.h"

#include "sparse/level_rules.h"

namespace tensorbits {
namespace {

/// Asking an input for bytes costs about as much as copying this many.
constexpr int64_t kBytesPerRead = 512;

}  // namespace

Status NodeList::allocate(int64_t count, bool ofRuns) {
  items = 0;
  hasRuns = ofRuns;
  return buffer.allocate(count * static_cast<int64_t>(ofRuns ? sizeof(kernels::NodeRun) : sizeof(uint32_t)));
}

void NodeList::startWhole(int64_t count) {
  *buffer.reserve<kernels::NodeRun>(1) = {0, static_cast<uint32_t>(count)};
  items = count > 0 ? 1 : 0;
  hasRuns = true;
}

void NodeList::swap(NodeList& other) noexcept {
  buffer.swap(other.buffer);
  std::swap(items, other.items);
  std::swap(hasRuns, other.hasRuns);
}

Status Gathered::open() {
  TB_TRY(openUnpacked(*this, array_, operand_));
  return nodes_.items > 1 && size() < kBytesPerRead * static_cast<int64_t>(nodes_.items) ? planReading() : Status();
}

/// Short items are copied out of what is held, unless they are so far apart that a read for each costs less.
Status Gathered::planReading() {
  held_.nodeBytes = static_cast<size_t>(nodeBytes());
  if (const uint8_t* resident = array_.isPlain() ? array_.bytes->residentBytes() : nullptr) {
    held_.bytes = resident + static_cast<size_t>(shift_) * array_.elementSize();
    held_.count = static_cast<uint32_t>(arrayNodes());
    return {};
  }
  const auto [lowest, highest, ascend] = kernels::boundsOf(nodes_.singles(), nodes_.items, nodes_.hasRuns ? 2 : 1);
  const int64_t spanned = highest - lowest + 1;
  if (spanned * nodeBytes() > kBytesPerRead * static_cast<int64_t>(nodes_.items)) return {};
  if (ascend) windowNodes_ = divideRoundingUp(static_cast<int64_t>(windowBytes()), nodeBytes());
  TB_TRY(buffer_.allocate((ascend ? windowNodes_ : spanned) * nodeBytes()));
  if (!ascend) hold(lowest, spanned);
  return {};
}

void Gathered::hold(int64_t first, int64_t count) {
  count = std::min(count, arrayNodes() - first);
  held_.bytes = reader_.read(first * elementsEach_ + shift_, static_cast<size_t>(count * elementsEach_), buffer_.as());
  held_.first = static_cast<uint32_t>(first);
  held_.count = static_cast<uint32_t>(count);
}

const uint8_t* Gathered::read(int64_t offset, size_t length, uint8_t* scratch) {
  const auto size = static_cast<int64_t>(array_.elementSize());
  int64_t next = offset / size;
  const int64_t end = next + static_cast<int64_t>(length) / size;
  // Reads come in order, or go back a little.
  while (nodes_.placeOf(item_) * elementsEach_ > next) --item_;
  for (uint8_t* out = scratch; next < end;) {
    while (nodes_.placeOf(item_ + 1) * elementsEach_ <= next) ++item_;
    int64_t copied = held_.count > 0 || windowNodes_ > 0 ? copyHeld(next, end, out) : 0;
    if (copied == 0) copied = copyOneItem(next, end, out);
    next += copied;
    out += copied * size;
  }
  return scratch;
}

int64_t Gathered::copyHeld(int64_t next, int64_t end, uint8_t* out) {
  const int64_t place = nodes_.placeOf(item_);
  if (place * elementsEach_ != next) return 0;
  const int64_t first = nodes_.firstOf(item_);
  if (windowNodes_ > 0 && static_cast<uint32_t>(first) - held_.first >= held_.count) hold(first, windowNodes_);
  const auto limit = static_cast<uint32_t>(end / elementsEach_);
  item_ += nodes_.hasRuns ? kernels::copyHeldRuns(held_, {nodes_.runs() + item_, nodes_.items - item_},
                                                  static_cast<uint32_t>(place), limit, out)
                          : kernels::copyHeldNodes(held_, {nodes_.singles() + item_, limit - item_}, out);
  return nodes_.placeOf(item_) * elementsEach_ - next;
}

int64_t Gathered::copyOneItem(int64_t next, int64_t end, uint8_t* out) {
  const int64_t count = std::min(end, nodes_.placeOf(item_ + 1) * elementsEach_) - next;
  reader_.copy(next + (nodes_.firstOf(item_) - nodes_.placeOf(item_)) * elementsEach_ + shift_,
               static_cast<size_t>(count), out);
  return count;
}

}  // namespace tensorbits
