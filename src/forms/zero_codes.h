#pragma once

#include "elements/window.h"
#include "forms/any_operand.h"

namespace tensorbits {

/// What a group has for a parameter when padding makes it: the value that changes nothing.
constexpr double neutralValueOf(Part part) { return part == Part::kScale ? 1 : 0; }

/// Finds the code that dequantizes to zero in each group of a tensor.
class ZeroCodes {
 public:
  /// Stands for a group that padding makes.
  static constexpr int64_t kNewGroup = -1;

  explicit ZeroCodes(const AnyOperand& tensor);

  /// Whether one group's code may differ from another's.
  bool dependOnGroup() const;
  /// Gives the unpacked element. Where no code is exactly zero, it is a `kArgument` error.
  Status find(int64_t group, uint64_t& pattern);

 private:
  struct Mapping {
    double zeroPoint;
    float scale;
    float offset;

    friend bool operator==(const Mapping&, const Mapping&) = default;
    bool givesZero(double code) const;
  };

  double parameterAt(Part part, ElementWindow& window, int64_t group) const;
  std::optional<uint64_t> solve(const Mapping& mapping);

  const AnyOperand& tensor_;
  ElementWindow scales_;
  ElementWindow zeroPoints_;
  ElementWindow offsets_;
  ElementWindow codebook_;
  Mapping last_{};
  std::optional<uint64_t> lastCode_;
};

}  // namespace tensorbits
