#pragma once

#include "core/buffer.h"
#include "elements/integer_converter.h"
#include "elements/operand.h"

namespace tensorbits {

struct Conversion {
  DType to;
  /// These two concern integer targets.
  Overflow overflow = Overflow::kRefuse;
  bool allowFractions = false;
  /// This concerns the 8-bit floats.
  bool saturate = true;
};

/// Converts unpacked elements by value, rounding once. It refuses what the target cannot hold.
class Converter {
 public:
  /// Messages name the elements of `source`. The elements given to `convert` are of `from`.
  Converter(const Operand& source, DType from, Conversion conversion);

  /// Points `elements` at the converted elements: in `scratch`, which has room for them, or where they were.
  Status convert(int64_t first, size_t count, const uint8_t*& elements, uint8_t* scratch);

 private:
  Status toFloats(int64_t first, size_t count, const uint8_t* in, uint8_t* out);

  const Operand& source_;
  DType from_;
  Conversion conversion_;
  IntegerConverter toIntegers_;
  Buffer stage_;
};

/// Converts all of `source` to a result with the given layout.
Status convertElements(const Operand& source, const Conversion& conversion, const Layout& layout, Output& result);

/// The unpacked element of `dtype` that stands for `value`.
Status encodeScalar(Scalar value, DType dtype, const char* name, uint64_t& pattern);

/// The number that one unpacked element stands for.
double decodeScalar(uint64_t pattern, DType dtype);

}  // namespace tensorbits
