#pragma once

#include <array>
#include <map>
#include <string>

#include "tensorbits/forms.h"

namespace tensorbits {

/// What the values of a variable must look like. A size of -1 is any size.
struct VariableType {
  std::optional<DType> dtype = std::nullopt;
  std::optional<IntList> shape = std::nullopt;
};

/// Everything that has been declared about one variable, and the rules for its values, wherever they are kept.
class VariableBinding {
 public:
  /// Its shape lasts until the binding changes.
  VariableType type() const;

  /// Adds a declaration. One that contradicts an earlier one is refused and changes nothing.
  Status narrow(const VariableType& declared);

  /// Copies `assigned`, else `init`, else zeros. `declared` is added only if all of that succeeds.
  Status read(const std::optional<AnyTensor>& assigned, const std::optional<AnyTensor>& init,
              const VariableType& declared, AnyOutput& result);
  /// Makes the copy that an assignment keeps, if the value is admitted.
  Status copyToAssign(const AnyTensor& value, AnyOutput& result) const;

 private:
  /// Checks that `value` is a sound tensor of the bound type.
  Status admit(const AnyTensor& value, const char* name) const;
  /// Makes the value of a variable that has no other. It needs a dtype and every size.
  Status zeros(Output& result) const;
  Status copyIfAdmitted(const AnyTensor& value, const char* name, AnyOutput& result) const;

  std::optional<DType> dtype_;
  std::optional<size_t> rank_;
  std::array<int64_t, kMaxRank> sizes_{};
};

/// Named tensors that outlive a call, as OpenVINO's ReadValue and Assign keep them.
class VariableStore {
 public:
  /// Copies the last assigned value, else `init`, else zeros. `declared` binds the variable from then on.
  Status readValue(const std::string& id, const std::optional<AnyTensor>& init, const VariableType& declared,
                   AnyOutput& result);
  /// Keeps a copy of `value`, which is plain or quantized. One that does not fit the binding is `kDType` or `kShape`,
  /// and changes nothing.
  Status assign(const std::string& id, const AnyTensor& value);
  /// Forgets assigned values and keeps bindings.
  void reset(const std::string& id) { values_.erase(id); }
  void reset() { values_.clear(); }

 private:
  std::map<std::string, VariableBinding> bindings_;
  std::map<std::string, AnyBuffer> values_;
};

}  // namespace tensorbits
