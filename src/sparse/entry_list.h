#pragma once

#include "core/buffer.h"
#include "sparse/entry_kernels.h"
#include "sparse/level_rules.h"

namespace tensorbits {

/// The end of a message about a position that is given twice.
inline constexpr const char* kSummingAdvice = "With duplicates: 'sum', fromCoo, fromCsr and fromCsc add such entries";

/// Entries that come in any order, to be sorted by position.
class EntryList final : public PositionSink {
 public:
  /// Makes room for all that will be added.
  Status allocate(int64_t count);
  /// Adds `count` entries, each at 0 if there are no `positions`.
  void add(const int64_t* positions, size_t count);
  void take(std::span<const int64_t> positions) override { add(positions.data(), positions.size()); }

  /// Sorts in linear time, and keeps the order of entries at one position. All positions are below `limit`.
  Status sort(int64_t limit);

  std::span<Entry> entries() const { return {buffer_.as<Entry>(), count_}; }
  /// Once they are sorted: the first entry at the same position as the one before it, or null.
  const Entry* firstRepeat() const;

 private:
  Buffer buffer_;
  size_t count_ = 0;
};

}  // namespace tensorbits
