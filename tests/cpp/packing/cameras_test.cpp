#include "support/expect.h"

namespace tensorbits::testing {
namespace {

struct Camera {
  BitOrder order;
  size_t bits;
  size_t groupLength;
};

/// One group, from V4L2's pixel format tables and GigE Vision's.
std::vector<uint64_t> groupOf(const Camera& camera, const Codes& p) {
  const size_t low = camera.bits - 8;
  const auto lowOf = [&](size_t i) { return p[i] % (1U << low); };
  if (camera.order == BitOrder::kGigE) return {p[0] >> low, lowOf(0) | lowOf(1) << 4, p[1] >> low};
  if (camera.bits == 12) return {p[0] >> 4, p[1] >> 4, lowOf(0) | lowOf(1) << 4};
  if (camera.bits == 10)
    return {p[0] >> 2, p[1] >> 2, p[2] >> 2, p[3] >> 2, lowOf(0) | lowOf(1) << 2 | lowOf(2) << 4 | lowOf(3) << 6};
  return {p[0] >> 6,
          p[1] >> 6,
          p[2] >> 6,
          p[3] >> 6,
          lowOf(0) | lowOf(1) << 6,
          lowOf(1) >> 2 | lowOf(2) << 4,
          lowOf(2) >> 4 | lowOf(3) << 2};
}

Bytes frameOf(const Camera& camera, const Codes& pixels, size_t width, size_t alignment) {
  Bytes bytes;
  for (size_t row = 0; row < pixels.size(); row += width) {
    for (size_t x = 0; x < width; x += camera.groupLength) {
      Codes group(camera.groupLength);
      for (size_t i = 0; i < group.size() && x + i < width; ++i) group[i] = pixels[row + x + i];
      for (const uint64_t byte : groupOf(camera, group)) bytes.push_back(static_cast<uint8_t>(byte));
    }
    while (bytes.size() % alignment != 0) bytes.push_back(0);
  }
  return bytes;
}

std::string cameraAgrees(Choices& choices) {
  const auto camera = choices.pick<Camera>({{BitOrder::kMipi, 10, 4},
                                            {BitOrder::kMipi, 12, 2},
                                            {BitOrder::kMipi, 14, 4},
                                            {BitOrder::kGigE, 10, 2},
                                            {BitOrder::kGigE, 12, 2}});
  const DType dtype = uintType(camera.bits);
  const Ints shape{choices.between(1, 6), choices.between(1, choices.oneIn(8) ? 700 : 40)};
  const Sample pixels{kUint16, shape, choices.tensor(dtype, shape).codes};
  PackOptions options{camera.order};
  if (choices.oneIn(2)) options.rowAlignment = choices.pick<int64_t>({1, 4, 50});
  const Bytes bytes =
      frameOf(camera, pixels.codes, options.rowAlignment ? static_cast<size_t>(shape[1]) : pixels.codes.size(),
              static_cast<size_t>(options.rowAlignment.value_or(1)));
  Result packed;
  if (!pack(Stored(pixels, choices.window()), dtype, options, packed).ok() || packed.bytes != bytes)
    return "pack differs";

  Sample description{dtype, shape, {}, camera.order};
  if (options.rowAlignment) description.rowBytes = std::ssize(bytes) / shape[0];
  Result unpacked;
  return differenceOf(unpack(Stored(bytes, description, choices.window()), unpacked), unpacked, pixels);
}

TEST(Cameras, AgreeWithTheFormatTables) { expectForSeeds(800, cameraAgrees); }

TEST(Cameras, RefuseOtherDTypesAndGroupsInsideAByte) {
  EXPECT_TRUE(
      refused(pack(Stored(of(kUint8, {1})), uintType(14), {BitOrder::kGigE}, discard), ErrorCode::kDType, "gige"));
  const Sample shifted{uintType(10), {4}, {}, BitOrder::kMipi, std::nullopt, 4};
  EXPECT_TRUE(refused(unpack(Stored(Bytes(6), shifted), discard), ErrorCode::kShape, "multiple of 8"));
}

TEST(Uint0, HasNoBytesAndOnlyZeros) {
  Result values;
  ASSERT_TRUE(succeeds(unpack(Stored(Bytes(), {uintType(0), {3, 50}, {}}), values)));
  EXPECT_EQ(values.bytes, Bytes(150));
  Result packed;
  ASSERT_TRUE(succeeds(pack(Stored(zeros(kInt32, {3, 50})), uintType(0), {}, packed)));
  EXPECT_EQ(packed.bytes, Bytes());
  EXPECT_TRUE(refused(pack(Stored(of(kUint8, {0, 1})), uintType(0), {}, discard), ErrorCode::kValue, "index 1"));
}

}  // namespace
}  // namespace tensorbits::testing
