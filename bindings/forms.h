#pragma once

#include "frame.h"

namespace tensorbits::bindings {

/// A result of any form, as replies and outputs. js/ops/results.ts puts it together.
class HostResult final : public AnyOutput {
 public:
  explicit HostResult(bool shares = true);

  Status setGrouping(const Grouping& grouping, bool followsEntries) override;
  void setGgmlType(GgmlType type, IntList shape) override;
  Status setLevels(const SparseLevels& levels) override;
  void setFill(Scalar fill) override;
  Output& part(Part part, size_t level = 0) override;
  bool share(Part part, IntList shape, size_t level = 0) override;

 private:
  std::array<HostOutput, kTensorPartCount> parts_;
  std::forward_list<HostOutput> levelParts_;
  bool shares_;
};

}  // namespace tensorbits::bindings
