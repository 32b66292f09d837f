#pragma once

#include "sparse/cut_levels.h"
#include "sparse/filter_kernels.h"
#include "sparse/node_list.h"

namespace tensorbits {

/// Keeps the entries of a csr level that a cut names, in the order they are stored.
class LevelFilter {
 public:
  /// `kept` receives their numbers.
  LevelFilter(const Cut& cut, NodeList& kept)
      : cut_(cut), kept_(kept), keeper_{cut.begin, cut.size, {cut.picks}, indexTypeFor(cut.size).unpackedSize()} {}

  /// Reads and checks all of `source`, and writes what is left as level `level` of `result`.
  Status write(const CsrLevel& source, size_t batchSize, size_t level, AnyOutput& result);

 private:
  Status makeTable(int64_t levelSize);
  size_t listCandidates(const CsrReader::Batch& batch, uint32_t* places) const;
  Status keep(const kernels::EntryKeeper::Entries& entries, std::span<const uint32_t> candidates);
  Status grow(int64_t expected = 0);

  const Cut& cut_;
  NodeList& kept_;
  kernels::EntryKeeper keeper_;
  Buffer table_;
  Buffer indices_;
  size_t limit_ = 0;
};

}  // namespace tensorbits
