#include <cmath>

#include "compute/summary_kernels.h"
#include "core/bytes.h"
#include "core/read_status.h"
#include "elements/decode_kernels.h"
#include "forms/entry_walk.h"
#include "forms/number_reader.h"

namespace tensorbits {
namespace {

using kernels::kSummaryRun;

constexpr int64_t kMostBins = int64_t{1} << 24;

/// One pass over a tensor, into a summary or into bins.
class Census final : public EntryWalk {
 public:
  Census(AnyOperand& tensor, Summary& summary) : EntryWalk(tensor), summary_(&summary) {}
  Census(AnyOperand& tensor, const kernels::Bins& bins) : EntryWalk(tensor), bins_(&bins) {}

  Status run() { return tensor_.isSparse() ? addSparse() : addDense(); }

 private:
  Status addDense() {
    NumberReader numbers(tensor_);
    TB_TRY(numbers.open());
    const DType dtype = bins_ != nullptr ? kFloat64 : numberTypeOf(tensor_);
    const size_t size = dtype.unpackedSize();
    const size_t window = std::max<size_t>(tensor_.codes.window(size) / kSummaryRun, 1) * kSummaryRun;
    for (const auto [first, count] : Pieces(0, productOf(tensor_.shape()), window)) {
      const uint8_t* read = numbers.read(first, count, dtype, held_.reserve(count * size));
      for (size_t at = 0; at < count; at += kSummaryRun)
        addRun(read + at * size, std::min(count - at, kSummaryRun), dtype);
    }
    return {};
  }

  Status addSparse() {
    TB_TRY(start());
    TB_TRY(walk());
    if (heldCount_ > 0) addRun(held_.as(), heldCount_, kFloat64);
    const int64_t times = productOf(tensor_.shape()) - tensor_.codes.count;
    const double number = absent();
    if (bins_ != nullptr) {
      kernels::addToBins(kernels::bytesOf(&number), 1, static_cast<double>(times), *bins_);
    } else if (times > 0) {
      Summary one;
      kernels::addToSummary(kernels::bytesOf(&number), 1, kFloat64, scratch_.reserve<double>(2), one);
      for (int64_t* count : {&one.count, &one.zeros, &one.nans, &one.infinities}) *count *= times;
      kernels::mergeSummary(*summary_, one);
    }
    return {};
  }

  /// Entries are gathered into whole runs, as their batches follow the window.
  void takeEntries(std::span<const int64_t> positions, const uint8_t* doubles) override {
    uint8_t* const held = heldCount_ == 0 ? held_.reserve(kSummaryRun * sizeof(double)) : held_.as();
    for (size_t at = 0; at < positions.size();) {
      const size_t count = std::min(positions.size() - at, kSummaryRun - heldCount_);
      std::memcpy(held + heldCount_ * sizeof(double), doubles + at * sizeof(double), count * sizeof(double));
      at += count;
      heldCount_ += count;
      if (heldCount_ == kSummaryRun) addRun(held, std::exchange(heldCount_, 0), kFloat64);
    }
  }

  void addRun(const uint8_t* numbers, size_t count, DType dtype) {
    if (bins_ != nullptr) return kernels::addToBins(numbers, count, 1, *bins_);
    kernels::addToSummary(numbers, count, dtype, scratch_.reserve<double>(count + 1), *summary_);
  }

  Summary* summary_ = nullptr;
  const kernels::Bins* bins_ = nullptr;
  Buffer held_;
  size_t heldCount_ = 0;
  Buffer scratch_;
};

Status checkBinning(const Binning& binning, Operand& earlier) {
  if (binning.bins < 1) return fail(ErrorCode::kArgument, "bins is {}; expected 1 or more", binning.bins);
  if (binning.bins > kMostBins) return fail(ErrorCode::kLimit, "bins is {}; the limit is {}", binning.bins, kMostBins);
  const auto [lowest, highest] = binning.range.value_or(std::array{0.0, 0.0});
  if (!std::isfinite(lowest) || !std::isfinite(highest) || lowest > highest) {
    return fail(ErrorCode::kArgument, "range is [{}, {}]; expected two finite numbers, the lower first",
                Scalar::ofDouble(lowest), Scalar::ofDouble(highest));
  }
  TB_TRY(openParameter(binning.earlier, "the earlier histogram", earlier));
  if (!isGiven(earlier)) return {};
  if (!binning.range)
    return fail(ErrorCode::kArgument, "a histogram is added to; expected the range that it was counted over");
  if (earlier.count == binning.bins) return {};
  return fail(ErrorCode::kShape, "the earlier histogram has {} bins; expected {}", earlier.count, binning.bins);
}

Status writeHistogram(AnyOperand& tensor, const Binning& binning, const Operand& earlier, const Summary& summary,
                      Output& histogram) {
  auto [lowest, highest] =
      binning.range.value_or(std::isnan(summary.min) ? std::array{0.0, 1.0} : std::array{summary.min, summary.max});
  const double margin = lowest == highest ? 0.5 : 0;
  const int64_t size = binning.bins * int64_t{sizeof(double)};
  Buffer totals;
  TB_TRY(totals.allocateZeroed(size));
  ElementReader reader(earlier);
  for (const auto [first, count] : Pieces(0, earlier.count, tensor.codes.window(sizeof(double)))) {
    kernels::decodeToFloat64(reader.read(first, count), kernels::bytesOf(totals.as<double>() + first), count,
                             earlier.dtype, kernels::WideRounding::kNearest);
  }
  const kernels::Bins bins{lowest - margin, highest + margin, static_cast<size_t>(binning.bins), totals.as<double>()};
  TB_TRY(Census(tensor, bins).run());
  TB_TRY(histogram.allocate({kFloat64, {&binning.bins, 1}}, size));
  histogram.write(0, totals.as(), static_cast<size_t>(size));
  return {};
}

Status summarizeTensor(const AnyTensor& given, const Binning& binning, Summary& summary, Output* histogram) {
  AnyOperand tensor;
  TB_TRY(tensor.open(given, "tensor"));
  Operand earlier;
  TB_TRY(checkBinning(binning, earlier));
  if (std::min({summary.count, summary.zeros, summary.nans, summary.infinities}) < 0 || summary.nans > summary.count ||
      summary.infinities > summary.count - summary.nans ||
      summary.zeros > summary.count - summary.nans - summary.infinities)
    return fail(ErrorCode::kArgument,
                "the earlier summary has counts that do not add up; expected one that summarize gave");
  if (productOf(tensor.shape()) > INT64_MAX - summary.count)
    return fail(ErrorCode::kLimit, "the summary would have 2^63 elements or more");
  TB_TRY(Census(tensor, summary).run());
  return histogram == nullptr ? Status() : writeHistogram(tensor, binning, earlier, summary, *histogram);
}

Status summarizeIfSound(const AnyTensor& tensor, const Binning& binning, Summary& summary, Output* histogram) {
  Summary added = summary;
  TB_TRY(afterReading(summarizeTensor(tensor, binning, added, histogram), tensor, binning.earlier));
  summary = added;
  return {};
}

}  // namespace

Status summarize(const AnyTensor& tensor, Summary& summary) { return summarizeIfSound(tensor, {}, summary, nullptr); }

Status summarize(const AnyTensor& tensor, const Binning& binning, Summary& summary, Output& histogram) {
  return summarizeIfSound(tensor, binning, summary, &histogram);
}

}  // namespace tensorbits
