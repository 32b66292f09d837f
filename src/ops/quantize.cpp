#include <cmath>
#include <limits>

#include "kernels/bytes.h"
#include "kernels/decode.h"
#include "kernels/encode.h"
#include "kernels/float_formats.h"
#include "kernels/integers.h"
#include "ops/quantization_groups.h"
#include "support/converter.h"
#include "support/element_writer.h"
#include "support/group_grid.h"

namespace tensorbits {
namespace {

using kernels::bytesOf;
using kernels::loadAt;

constexpr ErrorCode kValue = ErrorCode::kValue;

bool isWideInteger(DType dtype) { return dtype.isInteger() && dtype.bits > kernels::kMaxFastQuantizeBits; }

/// Where the parameters of a range of groups come from. Zero points of wide integers are float64 too.
class Parameters {
 public:
  virtual const float* scales(int64_t firstGroup, size_t groups) = 0;
  virtual const float* zeroPoints(int64_t firstGroup, size_t groups) = 0;
  virtual double wideZeroPoint(int64_t group) = 0;

 protected:
  ~Parameters() = default;
};

/// Turns values into codes and writes them.
class Quantizer {
 public:
  Quantizer(const Operand& source, IntList blockShape, DType dtype, ElementWriter& writer)
      : source(source),
        grid(source.shape(), blockShape),
        window(source.window(sizeof(float))),
        values(source, kFloat32, 0),
        dtype_(dtype),
        fuses_(dtype.isInteger() && dtype.bits <= 8 && grid.hasRunsOf(kernels::kFusedLength)),
        writer_(writer),
        toFloats_(source, kFloat32, {.to = dtype}) {}

  Status run(int64_t begin, int64_t end, Parameters& parameters) {
    for (const auto [first, count] : Pieces(begin, end, window)) {
      const uint8_t* in = values.at(first, count);
      uint8_t* out = writer_.buffer(count);
      uint8_t* words = fuses_ ? out : words_.reserve(count * sizeof(float));
      bool sound = true;
      for (GroupGrid::Cursor cursor(grid, first, count); cursor.next();) {
        sound &= quantizeRun(in + 4 * cursor.offset, words + (fuses_ ? 1 : 4) * cursor.offset, cursor, parameters);
      }
      if (!sound)
        return source.refuseValue(kValue, first + static_cast<int64_t>(kernels::findNaN(in, count)), "a number");
      const uint8_t* codes = words;
      if (dtype_.isFloat()) {
        TB_TRY(toFloats_.convert(first, count, codes, out));
      } else if (dtype_.bits <= 16 && !fuses_) {
        kernels::resizeIntegers(words, out, count, kInt32, dtype_.unpackedSize());
        codes = out;
      }
      writer_.write(codes, count);
    }
    return {};
  }

  const Operand& source;
  const GroupGrid grid;
  const size_t window;
  ElementWindow values;

 private:
  /// Leaves bytes if fused, else int32, or float32 that is still to be rounded. Returns false on NaN for an integer.
  bool quantizeRun(const uint8_t* in, uint8_t* out, const GroupGrid::Cursor& cursor, Parameters& parameters) const {
    const kernels::GroupRun run = cursor.run;
    const float* scales = parameters.scales(cursor.group, run.groups);
    if (dtype_.isFloat()) {
      kernels::divideByScales(in, out, run, scales, parameters.zeroPoints(cursor.group, run.groups));
      return true;
    }
    if (!isWideInteger(dtype_)) {
      const kernels::IntegerTarget target{scales, parameters.zeroPoints(cursor.group, run.groups),
                                          static_cast<int32_t>(lowestOf(dtype_)),
                                          static_cast<int32_t>(highestOf(dtype_))};
      return (fuses_ ? kernels::quantizeToBytes : kernels::quantizeToInt32)(in, out, run, target);
    }
    for (size_t group = 0, i = 0; group < run.groups; ++group) {
      const double zeroPoint = parameters.wideZeroPoint(cursor.group + static_cast<int64_t>(group));
      for (const size_t end = i + run.length; i < end; ++i) {
        const double code = std::nearbyint(loadAt<float>(in, i) / scales[group]) + zeroPoint;
        if (std::isnan(code)) return false;
        const double clamped =
            std::clamp(code, static_cast<double>(lowestOf(dtype_)), static_cast<double>(highestOf(dtype_)));
        kernels::storeAt(out, i, static_cast<uint32_t>(static_cast<int64_t>(clamped)));
      }
    }
    return true;
  }

  DType dtype_;
  bool fuses_;
  ElementWriter& writer_;
  Converter toFloats_;
  Buffer words_;
};

class GivenParameters final : public Parameters {
 public:
  GivenParameters(const Operand& scale, const Operand& zeroPoint)
      : scale_(scale),
        zeroPoint_(zeroPoint),
        scales_(scale, 1),
        zeroPoints_(zeroPoint, -0.0F),
        wideZeroPoints_(zeroPoint, kFloat64, scale.window(sizeof(double))) {}

  /// Checks the parameters and writes them in the dtypes that results have.
  Status write(const Layout& codes, const QuantizeOutputs& results) {
    for (const auto [first, count] : Pieces(0, scale_.count, scale_.window(sizeof(float)))) {
      const float* values = scales(first, count);
      const float* bad =
          std::find_if(values, values + count, [](float scale) { return scale == 0 || !std::isfinite(scale); });
      if (bad != values + count)
        return scale_.refuseValue(kValue, first + (bad - values), "a finite float32 other than 0");
    }
    TB_TRY(convertElements(scale_, {kFloat32}, {kFloat32, scale_.shape()}, results.scale));
    if (!isGiven(zeroPoint_)) return {};
    for (int64_t i = 0; codes.dtype.isFloat() && i < zeroPoint_.count; ++i) {
      if (!holds(codes.dtype, wideZeroPoint(i)))
        return zeroPoint_.refuseValue(kValue, i, "a finite number that {} can hold", codes.dtype);
    }
    return convertElements(zeroPoint_, {codes.dtype}, {codes.dtype, zeroPoint_.shape(), codes.bitOrder},
                           results.zeroPoint);
  }

  const float* scales(int64_t firstGroup, size_t groups) override { return scales_.at(firstGroup, groups); }
  const float* zeroPoints(int64_t firstGroup, size_t groups) override { return zeroPoints_.at(firstGroup, groups); }
  double wideZeroPoint(int64_t group) override {
    return isGiven(zeroPoint_) ? loadAt<double>(wideZeroPoints_.at(zeroPoint_.count == 1 ? 0 : group, 1)) : 0;
  }

 private:
  static bool holds(DType dtype, double value) {
    const uint32_t code = kernels::encodeSmallFloat(value, dtype.kind, true);
    float decoded = 0;
    kernels::decodeToFloat32(bytesOf(&code), bytesOf(&decoded), 1, dtype);
    return std::isfinite(value) && decoded == value;
  }

  const Operand& scale_;
  const Operand& zeroPoint_;
  ParameterWindow scales_;
  ParameterWindow zeroPoints_;
  ElementWindow wideZeroPoints_;
};

/// Derives parameters a slab at a time, so that memory does not grow with the tensor.
class DerivedParameters final : public Parameters {
 public:
  DerivedParameters(DType dtype, bool symmetric) : dtype_(dtype), symmetric_(symmetric) {}

  Status open(IntList shape, std::optional<BitOrder> bitOrder, size_t window, const QuantizeOutputs& results) {
    TB_TRY(scaleWriter_.open(results.scale, {kFloat32, shape}, window));
    return hasZeroPoint() ? zeroPointWriter_.open(results.zeroPoint, {dtype_, shape, bitOrder}, window) : Status();
  }

  /// For a tensor without elements, all of whose groups are empty.
  void writeEmptyGroups(int64_t groups) {
    scaleWriter_.append(std::bit_cast<uint32_t>(1.0F), groups);
    if (hasZeroPoint())
      zeroPointWriter_.append(static_cast<uint64_t>(static_cast<int64_t>(zeroPointFor(0, 1))), groups);
    flush();
  }

  Status quantizeAll(Quantizer& quantizer) {
    const int64_t mostGroups = quantizer.grid.slabFrom(0, quantizer.window).groups;
    TB_TRY(buffer_.allocate(mostGroups * static_cast<int64_t>(sizeof(double) + 2 * sizeof(float))));
    wideZeroPoints_ = buffer_.as<double>();
    scales_ = reinterpret_cast<float*>(wideZeroPoints_ + mostGroups);
    zeroPoints_ = scales_ + mostGroups;
    for (int64_t begin = 0; begin < quantizer.source.count; begin = slab_.end) {
      slab_ = quantizer.grid.slabFrom(begin, quantizer.window);
      TB_TRY(measure(quantizer));
      derive();
      TB_TRY(quantizer.run(slab_.begin, slab_.end, *this));
    }
    flush();
    return {};
  }

  const float* scales(int64_t firstGroup, size_t /*groups*/) override {
    return scales_ + (firstGroup - slab_.firstGroup);
  }
  const float* zeroPoints(int64_t firstGroup, size_t /*groups*/) override {
    return zeroPoints_ + (firstGroup - slab_.firstGroup);
  }
  double wideZeroPoint(int64_t group) override { return wideZeroPoints_[group - slab_.firstGroup]; }

 private:
  bool hasZeroPoint() const { return !symmetric_ || dtype_.kind == Kind::kUnsigned; }

  /// Leaves each group's lowest value in `zeroPoints_` and its highest in `scales_`, with 0 among the values.
  Status measure(Quantizer& quantizer) {
    std::fill_n(scales_, slab_.groups, 0.0F);
    std::fill_n(zeroPoints_, slab_.groups, 0.0F);
    for (const auto [first, count] : Pieces(slab_.begin, slab_.end, quantizer.window)) {
      const uint8_t* values = quantizer.values.at(first, count);
      for (GroupGrid::Cursor cursor(quantizer.grid, first, count); cursor.next();) {
        const int64_t group = cursor.group - slab_.firstGroup;
        if (kernels::widenRanges(values + 4 * cursor.offset, cursor.run, zeroPoints_ + group, scales_ + group))
          continue;
        size_t bad = cursor.offset;
        while (std::isfinite(loadAt<float>(values, bad))) ++bad;
        return quantizer.source.refuseValue(kValue, first + static_cast<int64_t>(bad),
                                            "a finite float32, to derive a scale from");
      }
    }
    return {};
  }

  /// The distance in codes that a group's largest magnitude, or its whole range, is scaled to.
  float codeSpan() const {
    if (dtype_.isInteger())
      return static_cast<float>(highestOf(symmetric_ ? intType(dtype_.bits) : uintType(dtype_.bits)));
    const uint32_t code = dtype_ == kNF4 ? 15 : kernels::formatOf(dtype_.kind).largest;
    float largest = 0;
    kernels::decodeToFloat32(bytesOf(&code), bytesOf(&largest), 1, dtype_);
    return largest;
  }

  double zeroPointFor(float lowest, float scale) const {
    if (symmetric_)
      return dtype_.kind == Kind::kUnsigned ? static_cast<double>(uint32_t{1} << (dtype_.bits - 1)) : -0.0;
    const double zeroPoint = std::nearbyint(static_cast<float>(lowestOf(dtype_)) - lowest / scale);
    return std::min(zeroPoint, static_cast<double>(highestOf(dtype_)));
  }

  void derive() {
    const float span = codeSpan();
    for (int64_t group = 0; group < slab_.groups; ++group) {
      const float lowest = zeroPoints_[group];
      const float highest = scales_[group];
      const float extent = symmetric_ ? std::max(highest, -lowest) : highest - lowest;
      const float exact = std::isinf(extent) ? highest / span - lowest / span : extent / span;
      using Limits = std::numeric_limits<float>;
      const float scale = extent == 0 ? 1 : std::clamp(exact, Limits::denorm_min(), Limits::max());
      scales_[group] = scale;
      wideZeroPoints_[group] = zeroPointFor(lowest, scale);
      zeroPoints_[group] = static_cast<float>(wideZeroPoints_[group]);
      scaleWriter_.append(std::bit_cast<uint32_t>(scale));
      if (hasZeroPoint()) zeroPointWriter_.append(static_cast<uint64_t>(static_cast<int64_t>(wideZeroPoints_[group])));
    }
  }

  void flush() {
    scaleWriter_.flush();
    if (hasZeroPoint()) zeroPointWriter_.flush();
  }

  DType dtype_;
  bool symmetric_;
  Appender scaleWriter_;
  Appender zeroPointWriter_;
  GroupGrid::Slab slab_{};
  Buffer buffer_;
  float* scales_ = nullptr;
  float* zeroPoints_ = nullptr;
  double* wideZeroPoints_ = nullptr;
};

Status checkOptions(DType dtype, const QuantizeOptions& options, bool symmetric) {
  if (!dtype.isPackable() && dtype != kFloat8E4M3FN && dtype != kFloat8E5M2 && dtype != kFloat16) {
    return fail(
        ErrorCode::kDType,
        "dtype is {}; expected an integer of up to 32 bits, nf4, float4e2m1, float8e4m3fn, float8e5m2 or float16",
        dtype);
  }
  if (dtype.isFloat() && !symmetric)
    return fail(ErrorCode::kArgument, "symmetric is false, but {} is always symmetric", dtype);
  if (options.scale) return {};
  if (options.zeroPoint)
    return fail(ErrorCode::kArgument, "zeroPoint was given without scale; expected both or neither");
  if (symmetric && dtype.bits == 1) {
    return fail(ErrorCode::kArgument, "{} has no code on both sides of zero; expected symmetric: false", dtype);
  }
  return {};
}

}  // namespace

Status quantize(const TensorView& tensor, DType dtype, const QuantizeOptions& options, const QuantizeOutputs& results) {
  Layout layout{dtype, {}, options.bitOrder};
  TB_TRY(resolveBitOrder(dtype, "dtype", layout.bitOrder));
  const bool symmetric = options.symmetric.value_or(dtype.kind != Kind::kUnsigned);
  TB_TRY(checkOptions(dtype, options, symmetric));
  Operand source;
  Operand scale;
  Operand zeroPoint;
  TB_TRY(source.open(tensor, "tensor"));
  TB_TRY(openParameter(options.scale, "scale", scale));
  TB_TRY(openParameter(options.zeroPoint, "zeroPoint", zeroPoint));
  QuantizationGroups groups;
  TB_TRY(groups.open(source.shape(), options.grouping, isVector(scale) || isVector(zeroPoint)));
  TB_TRY(groups.admit(scale));
  TB_TRY(groups.admit(zeroPoint));
  layout.shape = source.shape();
  ElementWriter writer;
  TB_TRY(writer.open(results.codes, layout));

  if (options.scale) {
    GivenParameters given(scale, zeroPoint);
    TB_TRY(given.write(layout, results));
    return source.count == 0 ? Status()
                             : Quantizer(source, groups.blockShape, dtype, writer).run(0, source.count, given);
  }
  DerivedParameters derived(dtype, symmetric);
  TB_TRY(derived.open(groups.parameterShape, layout.bitOrder, source.window(sizeof(double)), results));
  if (source.count == 0) {
    derived.writeEmptyGroups(productOf(groups.parameterShape));
    return {};
  }
  Quantizer quantizer(source, groups.blockShape, dtype, writer);
  return derived.quantizeAll(quantizer);
}

}  // namespace tensorbits
