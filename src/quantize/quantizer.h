#pragma once

#include "convert/converter.h"
#include "elements/element_writer.h"
#include "elements/window.h"
#include "quantize/spreader.h"

namespace tensorbits {

/// Where the parameters of a stretch come from.
class GroupParameters {
 public:
  /// The entries that go with `kernelRunOf(stretch)`.
  virtual const float* scales(const Stretch& stretch) = 0;
  virtual const float* zeroPoints(const Stretch& stretch) = 0;
  /// The same as float64, for integers too wide for float32.
  virtual const double* wideZeroPoints(const Stretch& stretch) = 0;

 protected:
  ~GroupParameters() = default;
};

/// Rounds scales to `dtype`. `stored` receives them as that dtype, and `rounded`, which may be `scales`, as float32.
void roundScales(const float* scales, size_t count, DType dtype, uint8_t* stored, float* rounded);

/// Turns values into codes and writes them.
class Quantizer {
 public:
  Quantizer(const Operand& source, IntList blockShape, DType dtype);

  /// Allocates the codes.
  Status open(const Layout& codes, Output& result);
  /// Ranges of elements must come in order.
  Status run(int64_t begin, int64_t end, GroupParameters& parameters);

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
  Spreader wideScales_{sizeof(float)};
  Spreader wideZeroPoints_{sizeof(double)};
};

}  // namespace tensorbits
