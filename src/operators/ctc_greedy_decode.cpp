#include <cmath>
#include <tuple>

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "core/read_status.h"
#include "elements/arg_max_kernels.h"
#include "elements/element_writer.h"
#include "elements/window.h"
#include "operators/ctc_kernels.h"
#include "tensorbits/operators.h"

namespace tensorbits {
namespace {

constexpr uint64_t kMinusOne = ~uint64_t{0};

Status checkIndexType(DType dtype, const char* name) {
  if (dtype == kInt32 || dtype == kInt64) return {};
  return fail(ErrorCode::kArgument, "{} is {}; expected int32 or int64", name, dtype);
}

class Decoder {
 public:
  Decoder(const Operand& logits, int64_t time, int64_t blank, const CtcOptions& options)
      : logits_(logits),
        options_(options),
        time_(time),
        blank_(static_cast<uint32_t>(blank)),
        wide_(logits.dtype == kFloat64),
        window_(logits.window(wide_ ? sizeof(double) : sizeof(float))),
        capacity_(logits.window(4 * sizeof(int64_t))),
        batchFrames_(std::min(window_ / pieceOf(logits.rowLength, window_), capacity_)),
        values_(logits, wide_ ? kFloat64 : kFloat32, batchFrames_ * pieceOf(logits.rowLength, window_)) {}

  Status open(int64_t batch, const CtcOutputs& results) {
    const std::array shape{batch, time_};
    const size_t most = pieceOf(time_, batchFrames_);
    bestScores_ = best_.reserve<double>(2 * most);
    bestClasses_ = reinterpret_cast<uint32_t*>(bestScores_ + most);
    keptClasses_ = kernels::bytesOf(bestClasses_ + most);
    TB_TRY(classes_.open(results.classes, {options_.classesDtype, shape}, capacity_));
    TB_TRY(lengths_.open(results.lengths, {options_.lengthsDtype, {&batch, 1}}, capacity_));
    TB_TRY(frames_.open(results.frames, {kInt32, shape}, capacity_));
    return scores_.open(results.scores, {kFloat32, shape}, capacity_);
  }

  Status decode(int64_t sequence, int64_t length) {
    int64_t emitted = 0;
    uint32_t previous = blank_;
    for (int64_t frame = 0; frame < length;) {
      // Batches end where the reads do, whichever sequence they are in.
      const int64_t row = sequence * time_ + frame;
      const auto rowsRead = static_cast<size_t>(row % static_cast<int64_t>(batchFrames_));
      const size_t count = pieceOf(length - frame, batchFrames_ - rowsRead);
      TB_TRY(findBestClasses(row * logits_.rowLength, count));
      const size_t kept = kernels::keepEmitted({bestClasses_, bestScores_, static_cast<uint32_t>(frame), count,
                                                keptClasses_, frames_.reserve(count), scores_.reserve(count)},
                                               blank_, options_.mergeRepeated, previous);
      kernels::resizeIntegers(keptClasses_, classes_.reserve(kept), kept, kInt32, options_.classesDtype.unpackedSize());
      for (Appender* appender : {&classes_, &frames_, &scores_}) appender->commit(kept);
      previous = bestClasses_[count - 1];
      emitted += static_cast<int64_t>(kept);
      frame += static_cast<int64_t>(count);
    }
    classes_.append(kMinusOne, time_ - emitted);
    frames_.append(kMinusOne, time_ - emitted);
    scores_.append(0, time_ - emitted);
    lengths_.append(static_cast<uint64_t>(emitted));
    return {};
  }

  void flush() {
    for (Appender* appender : {&classes_, &lengths_, &frames_, &scores_}) appender->flush();
  }

 private:
  /// Frames that are longer than a window come one at a time, and are searched in pieces.
  Status findBestClasses(int64_t start, size_t count) {
    const auto search = wide_ ? kernels::argMaxOfRows<double> : kernels::argMaxOfRows<float>;
    for (const auto [first, length] : Pieces(0, logits_.rowLength, window_)) {
      const auto earlier = first > 0 ? std::pair(bestClasses_[0], bestScores_[0]) : std::pair(0U, std::nan(""));
      const size_t bad = search(values_.at(start + first, count * length), count, length, bestClasses_, bestScores_);
      bestClasses_[0] += static_cast<uint32_t>(first);
      if (bad < count)
        return logits_.refuseValue(ErrorCode::kValue, start + static_cast<int64_t>(bad * length) + bestClasses_[bad],
                                   "a number");
      if (bestScores_[0] <= earlier.second) std::tie(bestClasses_[0], bestScores_[0]) = earlier;
    }
    return {};
  }

  const Operand& logits_;
  const CtcOptions& options_;
  int64_t time_;
  uint32_t blank_;
  bool wide_;
  size_t window_;
  size_t capacity_;
  size_t batchFrames_;
  ElementWindow values_;
  // One entry for each frame of a batch.
  Buffer best_;
  double* bestScores_ = nullptr;
  uint32_t* bestClasses_ = nullptr;
  uint8_t* keptClasses_ = nullptr;
  Appender classes_;
  Appender lengths_;
  Appender frames_;
  Appender scores_;
};

Status decodeBatch(const TensorView& logits, const CtcOptions& options, const CtcOutputs& results) {
  Operand source;
  TB_TRY(source.openFloats(logits, "logits"));
  TB_TRY(checkIndexType(options.classesDtype, "classesDtype"));
  TB_TRY(checkIndexType(options.lengthsDtype, "lengthsDtype"));
  const IntList shape = source.shape();
  if (shape.size() < 2 || shape.size() > 3 || shape.back() == 0) {
    return fail(ErrorCode::kShape,
                "logits has the shape {}; expected [batch, time, classes] or [time, classes], with a class or more",
                shape);
  }
  const int64_t batch = shape.size() == 3 ? shape[0] : 1;
  const int64_t time = shape[shape.size() - 2];
  const int64_t classes = shape.back();
  if (std::max(time, classes) > INT32_MAX) {
    return fail(ErrorCode::kLimit, "logits has the shape {}; the limit of time and classes is {}", shape, INT32_MAX);
  }
  const int64_t blank = options.blankIndex.value_or(classes - 1);
  if (blank < 0 || blank >= classes)
    return fail(ErrorCode::kIndex, "blankIndex is {}; expected 0 to {}", blank, classes - 1);

  Operand lengths;
  if (options.sequenceLengths) {
    TB_TRY(lengths.openIndices(*options.sequenceLengths, "sequenceLengths"));
    if (lengths.count != batch || lengths.rank() > 1) {
      return fail(ErrorCode::kShape, "sequenceLengths has the shape {}; expected [{}], the batch", lengths.shape(),
                  batch);
    }
  }
  IndexWindow lengthWindow(lengths, time + 1);
  Decoder decoder(source, time, blank, options);
  TB_TRY(decoder.open(batch, results));
  for (int64_t sequence = 0; sequence < batch; ++sequence) {
    const int64_t length = options.sequenceLengths ? lengthWindow[sequence] : time;
    if (length > time)
      return lengths.refuseValue(ErrorCode::kShape, sequence, "a whole number from 0 to the time, {}", time);
    TB_TRY(decoder.decode(sequence, length));
  }
  decoder.flush();
  return {};
}

}  // namespace

Status ctcGreedyDecode(const TensorView& logits, const CtcOptions& options, const CtcOutputs& results) {
  return afterReading(decodeBatch(logits, options, results), logits, options.sequenceLengths);
}

}  // namespace tensorbits
