#include "sparse/level_walk.h"

#include "sparse/level_kernels.h"

// A walk is a chain of sinks. Each takes the positions of a batch of parents, and passes on those of their children.
namespace tensorbits {
namespace {

class Expander final : public PositionSink {
 public:
  Expander(const Level& level, size_t batchSize, PositionSink& below)
      : level_(level), batchSize_(batchSize), below_(below) {
    if (level.csr != nullptr) reader_.emplace(*level.csr, level.order, batchSize);
  }

  void take(std::span<const int64_t> parents) override {
    if (reader_) {
      takeSegments(parents);
      return;
    }
    for (const auto [first, count] : Pieces(0, std::ssize(parents) * level_.size, batchSize_)) {
      auto* positions = positions_.reserve<int64_t>(count);
      kernels::spreadFromParents(parents.data(), first, count, level_.size, level_.stride, positions);
      below_.take({positions, count});
    }
  }

  Status finish() { return reader_ ? reader_->finish() : Status(); }

 private:
  void takeSegments(std::span<const int64_t> parents) {
    const int64_t first = std::exchange(nextParent_, nextParent_ + std::ssize(parents));
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    for (CsrReader::Batch batch{}; reader_->next(nextParent_, 1, 0, batch);) {
      auto* positions = positions_.reserve<int64_t>(batch.count);
      const int64_t* const bases = parents.data() + (batch.firstParent - first);
      if (batch.wideIndices == nullptr) {
        kernels::addToParents(bases, batch.offsets, batch.indices, batch.count, level_.stride, positions);
      } else {
        for (size_t i = 0; i < batch.count; ++i)
          positions[i] = bases[batch.offsets[i]] + batch.wideIndices[i] * level_.stride;
      }
      below_.take({positions, batch.count});
    }
  }

  const Level& level_;
  size_t batchSize_;
  PositionSink& below_;
  std::optional<CsrReader> reader_;
  int64_t nextParent_ = 0;
  Buffer positions_;
};

}  // namespace

bool givesAscendingPositions(std::span<const Level> levels) {
  int64_t reach = 0;  // Of the levels below.
  for (size_t i = levels.size(); i-- > 0;) {
    const Level& level = levels[i];
    if (level.order != IndexOrder::kAscending || (level.size > 1 && level.stride <= reach)) return false;
    reach += std::max<int64_t>(level.size - 1, 0) * level.stride;
  }
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each level.
Status walkLevels(std::span<const Level> levels, size_t batchSize, PositionSink& sink) {
  if (levels.empty()) {
    const int64_t root = 0;
    sink.take({&root, 1});
    return {};
  }
  Expander last(levels.back(), batchSize, sink);
  TB_TRY(walkLevels(levels.first(levels.size() - 1), batchSize, last));
  return last.finish();
}

}  // namespace tensorbits
