#include <algorithm>
#include <cmath>
#include <cstring>

#include "operand_property.h"
#include "sparse_property.h"
#include "support/expect.h"

namespace tensorbits::testing {
namespace {

SparseSample matrix(const Ints& segments, const Ints& indices) {
  return {of(kInt8, {1, 2, 3}), {{false, 2}, {true, 3, segments, indices}}, {0, 1}};
}

Numbers densified(const SparseSample& sparse) {
  Result result;
  EXPECT_TRUE(succeeds(densify(StoredSparse(sparse).tensor, result)));
  return result.numbers();
}

TEST(Densify, ExpandsRowsInAnyOrder) {
  EXPECT_EQ(densified(matrix({0, 2, 3}, {0, 2, 1})), (Numbers{1, 0, 2, 0, 3, 0}));
  EXPECT_EQ(densified(matrix({0, 2, 3}, {2, 0, 1})), (Numbers{2, 0, 1, 0, 3, 0}));
}

TEST(Densify, RefusesUnsoundLevels) {
  const std::vector<std::pair<SparseSample, std::string>> cases{
      {matrix({0, 2, 3}, {0, 3, 1}), "3 at index 1"}, {matrix({0, 2, 3}, {0, -1, 1}), "-1 at index 1"},
      {matrix({0, 4, 3}, {0, 1, 2}), "segments"},     {matrix({1, 2, 3}, {0, 1, 2}), "segments"},
      {matrix({0, 3}, {0, 1, 2}), "segments"},        {matrix({0, 3, 3}, {1, 0, 1}), "twice"},
      {matrix({0, 1, 2}, {0, 1}), "values"}};
  for (const auto& [sparse, text] : cases) {
    Result result;
    EXPECT_TRUE(refused(densify(StoredSparse(sparse).tensor, result), ErrorCode::kFormat, text));
    EXPECT_TRUE(refused(toCoo(StoredSparse(sparse).tensor, {discard, discard, discard}), ErrorCode::kFormat, text));
  }
}

TEST(Densify, RefusesUnsoundOrders) {
  for (const auto& [order, blockMap] :
       std::vector<std::pair<Ints, Ints>>{{{0, 0}, {}}, {{0}, {}}, {{1, 0}, {0}}, {{0, 1}, {1}}}) {
    SparseSample sparse = matrix({0, 2, 3}, {0, 2, 1});
    sparse.traversalOrder = order;
    sparse.blockMap = blockMap;
    EXPECT_TRUE(refused(densify(StoredSparse(sparse).tensor, discard), ErrorCode::kFormat));
  }
}

TEST(Densify, GivesRotatedBlockDimensionsTheirOwnSizes) {
  // One block of 2 x 3 x 4, stored with its dimensions in the order 1, 2, 0.
  Numbers values;
  for (int i = 0; i < 24; ++i) {
    const int row = i / 2;
    values.push_back(i % 2 * 12 + row);
  }
  const SparseSample sparse{of(kInt8, values),
                            {{false, 1}, {false, 1}, {false, 1}, {false, 3}, {false, 4}, {false, 2}},
                            {0, 1, 2, 4, 5, 3},
                            {0, 1, 2}};
  std::sort(values.begin(), values.end());
  EXPECT_EQ(densified(sparse), values);
}

TEST(Densify, TakesTheFillAsANumberOfTheDtype) {
  for (const auto& [dtype, fill, code] :
       {std::tuple{kFloat16, 1.0, 0x3c00U}, {kNF4, 0.0, 7U}, {intType(4), -3.0, 13U}}) {
    Result result;
    ASSERT_TRUE(succeeds(densify(StoredSparse({of(dtype, {}), {{true, 2, {0, 0}}}, {0}, {}, fill}).tensor, result)));
    EXPECT_EQ(result.sample().codes, Codes(2, code));
  }
  EXPECT_TRUE(
      refused(densify(StoredSparse({of(kInt8, {1}), {}, {}, {}, 0.5}).tensor, discard), ErrorCode::kValue, "fill"));
}

TEST(Densify, SkipsEmptyBandsOfAFreshResult) {
  TensorBuffer result;
  ASSERT_TRUE(
      succeeds(densify(StoredSparse({of(kUint8, {7, 9}), {{true, 1000, {0, 2}, {100, 900}}}, {0}}).tensor, result)));
  Bytes expected(1000);
  expected[100] = 7;
  expected[900] = 9;
  EXPECT_EQ(Bytes(result.bytes().begin(), result.bytes().end()), expected);
}

TEST(Densify, AgreesOnColumnMajorTensorsTooLargeForOneBand) {
  for (const DType dtype : {kUint8, intType(3), kUint16, kFloat32, kFloat64}) {
    for (const int64_t block : {1, 3}) {
      Choices choices(4);
      Sample dense{dtype, {70, 66}, choices.tensor(dtype, {70, 66}).codes};
      for (uint64_t& code : dense.codes) code = choices.oneIn(2) ? code : 0;
      const SparseSample layout{
          {}, {{false, 66 / block}, {true, 35}, {false, 2}, {false, block}}, {1, 0, 2, 3}, {0, 1}};
      Result result;
      const Status status = densify(StoredSparse(reference::sparsify(dense, layout)).tensor, result);
      EXPECT_EQ(differenceOf(status, result, dense), "");
    }
  }
}

TEST(Sparse, AgreesWithTheReference) { expectForSeeds(1500, sparseAgrees); }

TEST(Sparsify, KeepsNegativeZeroAndRefusesBadBlocks) {
  SparseResult result;
  ASSERT_TRUE(succeeds(sparsify(Stored(of(kFloat32, {0, -0.0, 0})), {}, result)));
  EXPECT_EQ(result.sample().levels[0].indices, Ints{1});
  const Ints blockShape{2};
  EXPECT_TRUE(refused(sparsify(Stored(zeros(kUint8, {3})), {.blockShape = blockShape}, result), ErrorCode::kShape));
}

TEST(Sparse, MovesAsItsDenseElementsDo) { expectForSeeds(1000, sparseMoveAgrees); }
TEST(Sparse, KeepsTheNumbersOfItsGroups) { expectForSeeds(300, quantizedSparseAgrees); }
TEST(Sparse, ListsEntriesInOrder) { expectForSeeds(600, listingAgrees); }
TEST(Sparse, SortsAndSumsEntries) { expectForSeeds(600, summingAgrees); }
TEST(FromBitmask, AgreesWithTheReference) { expectForSeeds(300, bitmaskAgrees); }

TEST(FromCoo, RefusesASumThatTheDtypeCannotHold) {
  const auto sum = [](DType dtype, const Numbers& numbers, SparseResult& result) {
    const Ints shape{1};
    Stored indices(zeros(kInt32, {std::ssize(numbers)}));
    Stored values(of(dtype, numbers));
    return fromCoo({.shape = shape, .indices = indices, .values = values, .duplicates = Duplicates::kSum}, result);
  };
  for (const auto& [dtype, numbers] : std::vector<std::pair<DType, Numbers>>{
           {kInt8, {100, 28}}, {intType(4), {-8, -1}}, {kUint64, {0x1p63, 0x1p63}}, {kInt64, {-0x1p63, -1}}}) {
    SparseResult result;
    EXPECT_TRUE(refused(sum(dtype, numbers, result), ErrorCode::kValue, "sum"));
  }
  SparseResult result;
  ASSERT_TRUE(succeeds(sum(kInt8, {100, 100, -73}, result)));
  EXPECT_EQ(result.sample().values.codes, Codes{127});
}

TEST(FromCsr, FindsARepeatInAVeryWideRow) {
  const Ints shape{2, 0xfffffffe};
  for (const int64_t last : {5, 6}) {
    Stored pointers(ofInts(kInt32, {0, 1, 4}));
    Stored indices(ofInts(kUint32, {5, 5, 0xfffffffd, last}));
    Stored values(zeros(kUint8, {4}));
    SparseResult result;
    const Status status = fromCsr({shape, pointers, indices, values}, result);
    EXPECT_TRUE(last == 5 ? refused(status, ErrorCode::kFormat, "5 at index 3") : succeeds(status));
  }
}

TEST(SparseBuffer, HoldsAResultForTheNextCall) {
  const Sample dense = of(kInt8, {6, 1, 9, 1, 1, 7}, Ints{2, 3});
  SparseBuffer sparse;
  ASSERT_TRUE(succeeds(sparsify(Stored(dense), {.fill = Scalar::ofInt64(1)}, sparse)));
  SparseBuffer columns;
  ASSERT_TRUE(succeeds(toCsc(sparse.view(), columns)));
  EXPECT_TRUE(std::ranges::equal(columns.values().bytes(), Bytes{6, 9, 7}));
  Result result;
  EXPECT_EQ(differenceOf(densify(columns.view(), result), result, dense), "");
}

TEST(Sparse, EndsWithTheFailureOfAnInput) {
  const Ints shape{2, 3};
  Stored broken(of(kInt32, {0, 2, 1}));
  Stored sound(of(kInt32, {0, 2, 3}));
  const std::array levels{SparseLevel{LevelFormat::kDense, 2},
                          SparseLevel{LevelFormat::kCsr, 3, sound, broken.broken()}};
  const SparseTensor sparse{sound, levels};
  SparseBuffer result;
  for (const Status& status :
       {transpose(sparse, std::nullopt, result), densify(sparse, discard), toCsr(sparse, result), toCsc(sparse, result),
        toCoo(sparse, {discard, discard, discard}), sparsify(broken, {}, result),
        fromCoo({.shape = shape, .indices = broken, .values = sound}, result),
        fromCsr({shape, sound, broken, sound}, result), fromCsc({shape, broken, sound, sound}, result),
        fromBitmask(Stored(of(kBool, {1, 1, 1})), broken, {}, result)}) {
    EXPECT_TRUE(refused(status, ErrorCode::kIo));
  }
}

/// Indices that are sound when they are first read through, and then fall.
class ChangingIndices final : public Input {
 public:
  static constexpr int32_t kCount = 400;

  int64_t size() const override { return 4 * int64_t{kCount}; }
  size_t windowBytes() const override { return kTinyWindow; }
  const uint8_t* read(int64_t offset, size_t length, uint8_t* scratch) override {
    passes_ += offset == 0 ? 1 : 0;
    for (size_t at = 0; at < length; at += 4) {
      const auto entry = static_cast<int32_t>((static_cast<size_t>(offset) + at) / 4);
      const int32_t index = 10 * (passes_ == 1 ? entry : kCount - 1 - entry);
      std::memcpy(scratch + at, &index, 4);
    }
    return scratch;
  }

 private:
  int passes_ = 0;
};

TEST(Densify, RefusesIndicesThatChangeDuringTheCall) {
  ChangingIndices indices;
  Stored segments(ofInts(kInt32, {0, ChangingIndices::kCount}));
  Stored values(zeros(kUint8, {ChangingIndices::kCount}));
  const std::array levels{SparseLevel{LevelFormat::kCsr, 4000, segments, {&indices, kInt32}}};
  Result result;
  EXPECT_TRUE(refused(densify(SparseTensor{values, levels}, result), ErrorCode::kFormat, "changed"));
}

TEST(FromCoo, RefusesBadPositions) {
  for (const Numbers& coordinates : std::vector<Numbers>{{0, 1, 0, 1}, {0, 3, 1, 1}, {-1, 0, 1, 1}, {0.5, 0, 1, 1}}) {
    SparseResult result;
    EXPECT_TRUE(refused(fromCoo({.shape = Ints{2, 3},
                                 .indices = Stored(of(kFloat64, coordinates, Ints{2, 2})),
                                 .values = Stored(of(kUint8, {1, 2}))},
                                result),
                        ErrorCode::kFormat));
  }
}

}  // namespace
}  // namespace tensorbits::testing
