#pragma once

#include <array>
#include <map>
#include <string>

#include "tensorbits/memory.h"

namespace tensorbits {

/// What the values of a variable must look like. A size of -1 is any size.
struct VariableType {
  std::optional<DType> dtype = std::nullopt;
  std::optional<IntList> shape = std::nullopt;
};

/// Everything that has been declared about one variable.
class VariableBinding {
 public:
  VariableType type() const;

  /// Adds a declaration. One that contradicts an earlier one is refused and changes nothing.
  Status narrow(const VariableType& declared);
  /// Checks that `value` is a sound tensor of the bound type.
  Status admit(const TensorView& value, const char* name) const;
  /// Makes the value of a variable that has no other. It needs a dtype and every size.
  Status zeros(Output& result) const;

 private:
  std::optional<DType> dtype_;
  std::optional<size_t> rank_;
  std::array<int64_t, kMaxRank> sizes_{};
};

/// Named tensors that outlive a call, as OpenVINO's ReadValue and Assign keep them.
class VariableStore {
 public:
  /// Copies the last assigned value, else `init`, else zeros. `declared` binds the variable from then on.
  Status readValue(const std::string& id, const std::optional<TensorView>& init, const VariableType& declared,
                   Output& result);
  Status assign(const std::string& id, const TensorView& value);
  /// Forgets assigned values and keeps bindings.
  void reset(const std::string& id) { values_.erase(id); }
  void reset() { values_.clear(); }

 private:
  std::map<std::string, VariableBinding> bindings_;
  std::map<std::string, TensorBuffer> values_;
};

}  // namespace tensorbits
