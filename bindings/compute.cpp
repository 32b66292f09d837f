#include "tensorbits/compute.h"

#include <emscripten/bind.h>

#include <array>

#include "frame.h"

namespace tensorbits::bindings {
namespace {

int callLinear() {
  Frame frame;
  const TensorView x = frame.tensor();
  const AnyTensor weights = frame.anyTensor();
  HostOutput result;
  return report(linear(x, weights, frame.optionalTensor(), result));
}

int callNearest(double k, int metric) {
  Frame frame;
  const TensorView queries = frame.tensor();
  const AnyTensor table = frame.anyTensor();
  NearestOptions options{.metric = static_cast<Metric>(metric), .among = frame.optionalTensor()};
  options.k = optionalInteger(k).value_or(options.k);
  HostOutput indices(OutputName::kIndices);
  HostOutput scores(OutputName::kScores);
  return report(nearest(queries, table, options, indices, scores));
}

int callTopK(double k, double axis, bool largest) {
  Frame frame;
  HostOutput values;
  HostOutput indices(OutputName::kIndices);
  return report(topK(frame.anyTensor(), optionalInteger(k).value_or(0), {optionalInteger(axis).value_or(-1), largest},
                     values, indices));
}

/// A summary crosses the boundary, either way, as its fields in their order.
int callSummarize(double bins, double lowest, double highest) {
  Frame frame;
  const AnyTensor tensor = frame.anyTensor();
  Binning binning{.bins = optionalInteger(bins).value_or(0), .earlier = frame.optionalTensor()};
  if (!std::isnan(lowest)) binning.range = {lowest, highest};
  const auto count = [&frame] { return frame.integer().value_or(0); };
  Summary summary{count(), count(), count(), count(), frame.number(), frame.number(), frame.number(), frame.number()};
  HostOutput histogram(OutputName::kHistogram);
  const Status status = std::isnan(bins) ? summarize(tensor, summary) : summarize(tensor, binning, summary, histogram);
  reply(Reply::kSummary, std::array{static_cast<double>(summary.count), static_cast<double>(summary.zeros),
                                    static_cast<double>(summary.nans), static_cast<double>(summary.infinities),
                                    summary.min, summary.max, summary.mean, summary.deviation});
  return report(status);
}

}  // namespace

EMSCRIPTEN_BINDINGS(compute) {
  emscripten::function("linear()", callLinear);
  emscripten::function("nearest(k, metric)", callNearest);
  emscripten::function("topK(k, axis, largest)", callTopK);
  emscripten::function("summarize(bins, lowest, highest)", callSummarize);
}

}  // namespace tensorbits::bindings
