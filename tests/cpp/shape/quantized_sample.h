#pragma once

#include "support/properties.h"

namespace tensorbits::testing {

/// The bit patterns of an element's code, scale, zero point and offset. Elements with the same ones are the same
/// number.
using Meaning = std::array<uint64_t, 4>;

/// A tensor in random layouts, and what each of its elements means.
class QuantizedSample {
 public:
  /// The dtype of the codes, and then of each parameter that there is.
  using Types = std::vector<DType>;
  /// Half of them are plain.
  static Types chooseTypes(Choices& choices);

  QuantizedSample(Choices& choices, const Types& types, const Ints& shape, size_t window);
  /// With the grouping of `like`.
  QuantizedSample(Choices& choices, const Types& types, const Ints& shape, size_t window, const Groups& like);

  QuantizedView view();
  const Sample& codes() const { return parts_[0]; }
  Meaning meaningAt(const Ints& coordinates) const;
  /// The group of each element.
  Ints groupIds() const;

  Groups groups;

 private:
  void makeParts(Choices& choices, const Types& types, size_t window);

  std::vector<Sample> parts_;
  std::deque<Stored> stored_;
};

class QuantizedResult final : public AnyOutput {
 public:
  Status setGrouping(const Grouping& grouping, bool followsEntries) override;
  Output& part(Part part, size_t /*level*/) override { return parts_[static_cast<size_t>(part)]; }

  /// Nothing if a parameter does not have the shape that the grouping gives it.
  std::optional<std::vector<Meaning>> meanings() const;
  /// Empty if this has the layout of `like` in `shape`, and elements with these meanings.
  std::string differenceFrom(const Sample& like, const Ints& shape, const std::vector<Meaning>& expected) const;

 private:
  std::array<Result, kTensorPartCount> parts_;
  std::optional<int64_t> axis_;
  std::optional<int64_t> blockSize_;
  Ints blockShape_;
};

/// Whether the elements with equal ids are the blocks of some block shape.
bool areBlocks(const Ints& ids, const Ints& shape);

}  // namespace tensorbits::testing
