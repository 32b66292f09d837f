#pragma once

#include "tensorbits/forms.h"

namespace tensorbits {

/// Replaces `status` if an input of the argument has failed.
void noteReadFailure(Status& status, const Input& input);
void noteReadFailure(Status& status, const TensorView& tensor);
void noteReadFailure(Status& status, const std::optional<TensorView>& tensor);
void noteReadFailure(Status& status, std::span<const TensorView> tensors);
void noteReadFailure(Status& status, const AnyTensor& tensor);
void noteReadFailure(Status& status, const SparseTensor& sparse);

/// How every public operation ends. What it made of a failed input's zeros, a result or a refusal, means nothing.
template <class... Arguments>
Status afterReading(Status status, const Arguments&... arguments) {
  (noteReadFailure(status, arguments), ...);
  return status;
}

}  // namespace tensorbits
