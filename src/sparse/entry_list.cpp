#include "sparse/entry_list.h"

#include "elements/window.h"

namespace tensorbits {

Status EntryList::allocate(int64_t count) {
  if (count > kMaxIndexed)
    return fail(ErrorCode::kLimit, "there are {} entries to sort; the limit is {}", count, kMaxIndexed);
  return buffer_.allocate(count * static_cast<int64_t>(sizeof(Entry)));
}

void EntryList::add(const int64_t* positions, size_t count) {
  kernels::makeEntries(positions, static_cast<uint32_t>(count_), {buffer_.as<Entry>() + count_, count});
  count_ += count;
}

Status EntryList::sort(int64_t limit) {
  if (kernels::countAscending(entries(), false) == count_) return {};
  Buffer sorted;
  TB_TRY(sorted.allocate(static_cast<int64_t>(count_ * sizeof(Entry))));
  const auto bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(limit - 1)));
  const auto digitBits = static_cast<int>(divideRoundingUp(bits, divideRoundingUp(bits, kernels::kWidestDigit)));
  for (int shift = 0; shift < bits; shift += digitBits, buffer_.swap(sorted))
    kernels::sortByDigit(entries(), shift, digitBits, sorted.as<Entry>());
  return {};
}

const Entry* EntryList::firstRepeat() const {
  const size_t distinct = kernels::countAscending(entries(), true);
  return distinct == count_ ? nullptr : &entries()[distinct];
}

}  // namespace tensorbits
