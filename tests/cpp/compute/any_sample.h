#pragma once

#include "support/properties.h"

namespace tensorbits::testing {

/// Numbers of a kind that sums get wrong: with outliers, ties, a large mean, or, if `mayBeSpoilt`, NaN and infinities.
Sample chooseNumbers(Choices& choices, DType dtype, const Ints& shape, bool mayBeSpoilt);

/// A tensor of a random form, with the numbers that it stands for.
class AnySample {
 public:
  AnySample(Choices& choices, const Ints& shape);

  /// Stores it anew, with this window and the current access. That lasts as long as this does.
  AnyTensor store(size_t window);

  bool isPlain() const { return parameters_.empty() && !ggmlType_ && !sparse_; }
  const Sample& codes() const { return codes_; }

  /// Its last axis may be longer than was asked, to hold whole blocks.
  Ints shape;
  Numbers numbers;
  /// What counts for each number in the bound on a product's error.
  Numbers sizes;
  /// False for the absent elements of a sparse tensor, if they are 0.
  std::vector<bool> isVisited;

 private:
  void makeQuantized(Choices& choices, const Ints& groupedShape, bool mayHaveIndex);
  void makeBlocks(Choices& choices);
  void makeSparse(Choices& choices);

  Sample codes_;
  /// The scale, zero point, offset, codebook and group index.
  std::vector<std::optional<Sample>> parameters_;
  std::optional<Groups> groups_;
  std::optional<GgmlType> ggmlType_;
  Bytes blocks_;
  std::optional<SparseSample> sparse_;
  bool groupsFollowEntries_ = false;
  std::deque<Stored> stored_;
  std::deque<StoredSparse> storedSparse_;
};

}  // namespace tensorbits::testing
