#include "core/read_status.h"
#include "elements/element_writer.h"
#include "tensorbits/packing.h"

namespace tensorbits {

Status unpack(const TensorView& packed, Output& result) {
  if (!packed.bitOrder && !packed.dtype.isAlwaysPacked()) {
    return fail(ErrorCode::kDType, "packed is plain {}; expected a packed dtype such as uint4, or a bitOrder",
                packed.dtype);
  }
  Operand source;
  TB_TRY(source.open(packed, "packed", Operand::Excess::kIgnore));
  const size_t bits = 8 * source.elementSize();
  const Layout layout{source.dtype.isSigned() ? intType(bits) : uintType(bits), source.shape()};
  return afterReading(copyElements(source, layout, result), packed);
}

}  // namespace tensorbits
