#include "core/fail.h"
#include "tensorbits/variables.h"

namespace tensorbits {

Status VariableStore::readValue(const std::string& id, const std::optional<AnyTensor>& init,
                                const VariableType& declared, AnyOutput& result) {
  const auto assigned = values_.find(id);
  return bindings_[id].read(assigned == values_.end() ? std::nullopt : std::optional(assigned->second.view()), init,
                            declared, result);
}

Status VariableStore::assign(const std::string& id, const AnyTensor& value) {
  AnyBuffer kept;
  TB_TRY(bindings_[id].copyToAssign(value, kept));
  values_[id] = std::move(kept);
  return {};
}

}  // namespace tensorbits
