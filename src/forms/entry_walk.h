#pragma once

#include "forms/entry_numbers.h"

namespace tensorbits {

/// Hands the entries of a sparse tensor to a subclass, in the order they are stored, and checks the levels on the way.
class EntryWalk : private PositionSink {
 public:
  explicit EntryWalk(AnyOperand& tensor) : tensor_(tensor) {}

  /// Comes before each `walk`.
  Status start();
  /// The number of absent elements.
  double absent() const { return numbers_->absent(); }
  Status walk();

 protected:
  ~EntryWalk() = default;

  /// Up to a window of row-major positions, and their numbers as float64.
  virtual void takeEntries(std::span<const int64_t> positions, const uint8_t* doubles) = 0;

  AnyOperand& tensor_;

 private:
  void take(std::span<const int64_t> positions) override;

  std::unique_ptr<EntryNumbers> numbers_;
  Buffer doubles_;
};

}  // namespace tensorbits
