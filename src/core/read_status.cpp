#include "core/read_status.h"

#include <utility>

namespace tensorbits {

void noteReadFailure(Status& status, const Input& input) {
  if (Status read = input.readStatus(); !read.ok()) status = std::move(read);
}

void noteReadFailure(Status& status, const TensorView& tensor) {
  if (tensor.bytes != nullptr) noteReadFailure(status, *tensor.bytes);
}

void noteReadFailure(Status& status, const std::optional<TensorView>& tensor) {
  if (tensor) noteReadFailure(status, *tensor);
}

void noteReadFailure(Status& status, std::span<const TensorView> tensors) {
  for (const TensorView& tensor : tensors) noteReadFailure(status, tensor);
}

void noteReadFailure(Status& status, const AnyTensor& tensor) {
  noteReadFailure(status, tensor.codes);
  if (const auto& given = tensor.quantization) {
    status = afterReading(std::move(status), given->scale, given->zeroPoint, given->offset, given->codebook,
                          given->groupIndex);
  }
  if (!tensor.sparsity) return;
  for (const SparseLevel& level : tensor.sparsity->levels)
    status = afterReading(std::move(status), level.segments, level.indices);
}

void noteReadFailure(Status& status, const SparseTensor& sparse) {
  const AnyTensor tensor = sparse;
  noteReadFailure(status, tensor);
}

}  // namespace tensorbits
