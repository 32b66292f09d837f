#include "elements/decode_kernels.h"
#include "packing/pack_with.h"

namespace tensorbits {

Status pack(const TensorView& values, DType dtype, const PackOptions& options, Output& result) {
  return packWith(kernels::decodeToFloat32, values, dtype, options, result);
}

}  // namespace tensorbits
