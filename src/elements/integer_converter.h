#pragma once

#include "core/buffer.h"
#include "elements/operand.h"
#include "tensorbits/packing.h"

namespace tensorbits {

/// The range of an integer dtype.
constexpr int64_t lowestOf(DType dtype) {
  return dtype.isSigned() ? static_cast<int64_t>(~uint64_t{0} << (dtype.bits - 1)) : 0;
}
constexpr uint64_t highestOf(DType dtype) {
  const uint64_t all = dtype.bits == 64 ? ~uint64_t{0} : (uint64_t{1} << dtype.bits) - 1;
  return dtype.isSigned() ? all >> 1 : all;
}

/// Whether a dtype is a float that needs a `SmallFloatDecoder`.
constexpr bool isSmallFloat(DType dtype) { return dtype.isFloat() && dtype.bits < 32; }

/// Turns unpacked small floats into float32. It is a parameter so that a program without them links no codec.
using SmallFloatDecoder = void (*)(const uint8_t* in, uint8_t* out, size_t count, DType dtype);

/// Converts unpacked elements of any dtype to integers, by value.
class IntegerConverter {
 public:
  struct Target {
    DType dtype;
    Overflow overflow = Overflow::kRefuse;
    /// Whether a fraction is cut off, or refused.
    bool allowFractions = false;
  };

  /// The elements are of `from`, and messages place them in `source`. `decode` is needed only for a small float.
  IntegerConverter(const Operand& source, DType from, Target target, SmallFloatDecoder decode)
      : source_(source), from_(from), target_(target), decode_(decode) {}

  /// Points `elements` at the converted elements: in `scratch`, which has room for them, where they were, or in memory
  /// that lasts until the next call. With `kWrap`, only the target's bits of each are meaningful.
  Status convert(int64_t first, size_t count, const uint8_t*& elements, uint8_t* scratch);

 private:
  /// Returns null where a value needs the attention of `oneByOne`. Neither takes small floats or `bool`.
  const uint8_t* inBulk(DType from, size_t count, const uint8_t* in, uint8_t* out);
  Status oneByOne(DType from, int64_t first, size_t count, const uint8_t* in, uint8_t* out);

  const Operand& source_;
  DType from_;
  Target target_;
  SmallFloatDecoder decode_;
  Buffer decoded_;
  Buffer stage_;
};

}  // namespace tensorbits
