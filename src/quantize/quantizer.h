#pragma once

#include "convert/converter.h"
#include "elements/element_writer.h"
#include "elements/window.h"
#include "quantize/spreader.h"
#include "quantize/wide_kernels.h"

namespace tensorbits {

/// Where the parameters of a stretch come from.
class GroupParameters {
 public:
  /// The entries that go with `kernelRunOf(stretch)`.
  virtual const float* scales(const Stretch& stretch) = 0;
  virtual const float* zeroPoints(const Stretch& stretch) = 0;
  /// The same as float64, for integers too wide for float32.
  virtual const double* wideZeroPoints(const Stretch& stretch) = 0;
  /// Null where there is no offset.
  virtual const float* offsets(const Stretch& /*stretch*/) { return nullptr; }

 protected:
  ~GroupParameters() = default;
};

/// The same for arithmetic in float64.
class Float64Parameters {
 public:
  virtual kernels::WideScaling forElements(const Stretch& stretch) = 0;

 protected:
  ~Float64Parameters() = default;
};

/// Turns values into codes and writes them.
class Quantizer {
 public:
  Quantizer(const Operand& source, IntList blockShape, DType dtype);

  /// Allocates the codes.
  Status open(const Layout& codes, Output& result);
  /// Ranges of elements must come in order.
  Status run(int64_t begin, int64_t end, GroupParameters& parameters);
  /// Takes all the elements.
  Status runInFloat64(Float64Parameters& parameters);

  const Operand& source;
  GroupGrid grid;
  const size_t window;
  ElementWindow values;

 private:
  /// Leaves bytes for an integer of up to 8 bits, else 32-bit integers, or float32 that is still to be rounded. Returns
  /// false on NaN for an integer.
  bool quantizeStretch(const uint8_t* in, uint8_t* out, const Stretch& stretch, GroupParameters& parameters);
  bool quantizeWide(const uint8_t* in, uint8_t* out, const Stretch& stretch, GroupParameters& parameters);

  DType dtype_;
  ElementWriter writer_;
  Converter toFloats_;
  Buffer words_;
  Buffer differences_;
  Spreader wideScales_{sizeof(float)};
  Spreader wideZeroPoints_{sizeof(double)};
};

}  // namespace tensorbits
