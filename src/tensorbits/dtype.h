#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace tensorbits {

/// Where the values of a packed tensor lie in its bytes.
enum class BitOrder : uint8_t {
  kLsb,        ///< The first value is in the low bits of the first byte.
  kMsb,        ///< The first value is in the high bits, high bit first.
  kMindSpore,  ///< The `kMsb` stream with the bits of each byte reversed.
  kMipi,       ///< MIPI CSI-2's RAW10, RAW12 and RAW14: whole groups of 4, 2 or 4 pixels, with their low bits last.
  kGigE,       ///< GigE Vision's Mono10Packed and Mono12Packed: whole pairs, with their low bits in the middle byte.
};

/// Which end of a plain value of 16 bits or more comes first in its bytes.
enum class ByteOrder : uint8_t { kLittle, kBig };

enum class Kind : uint8_t {
  kUnsigned,
  kSigned,
  kBool,
  kFloat64,
  kFloat32,
  kFloat16,
  kBFloat16,
  kFloat8E4M3FN,
  kFloat8E5M2,
  kFloat8E8M0,
  kFloat4E2M1,
  kNF4,
  kFloat8E4M3FNUZ,
  kFloat8E5M2FNUZ,
};

/// An element type. Use the constants below, or `intType` and `uintType` for any width from 1 to 64.
/// `uintType(0)` takes no bytes, and is always 0.
struct DType {
  Kind kind = Kind::kUnsigned;
  uint8_t bits = 8;

  friend constexpr bool operator==(DType, DType) = default;

  constexpr bool isInteger() const { return kind == Kind::kUnsigned || kind == Kind::kSigned; }
  constexpr bool isSigned() const { return kind == Kind::kSigned; }
  constexpr bool isFloat() const { return kind >= Kind::kFloat64; }
  /// Whether a tensor of this type may have a `BitOrder`.
  constexpr bool isPackable() const { return isInteger() ? bits <= 64 : bits == 4; }
  /// Whether a tensor of this type is packed even without a `BitOrder`.
  constexpr bool isAlwaysPacked() const { return bits != 8 * unpackedSize(); }
  /// The bytes of one element once it is unpacked: 1, 2, 4 or 8.
  constexpr size_t unpackedSize() const { return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8; }
};

constexpr DType intType(size_t bits) { return {Kind::kSigned, static_cast<uint8_t>(bits)}; }
constexpr DType uintType(size_t bits) { return {Kind::kUnsigned, static_cast<uint8_t>(bits)}; }

inline constexpr DType kInt8 = intType(8);
inline constexpr DType kInt16 = intType(16);
inline constexpr DType kInt32 = intType(32);
inline constexpr DType kInt64 = intType(64);
inline constexpr DType kUint8 = uintType(8);
inline constexpr DType kUint16 = uintType(16);
inline constexpr DType kUint32 = uintType(32);
inline constexpr DType kUint64 = uintType(64);
inline constexpr DType kBool{Kind::kBool, 8};
inline constexpr DType kFloat64{Kind::kFloat64, 64};
inline constexpr DType kFloat32{Kind::kFloat32, 32};
inline constexpr DType kFloat16{Kind::kFloat16, 16};
inline constexpr DType kBFloat16{Kind::kBFloat16, 16};
inline constexpr DType kFloat8E4M3FN{Kind::kFloat8E4M3FN, 8};
inline constexpr DType kFloat8E5M2{Kind::kFloat8E5M2, 8};
inline constexpr DType kFloat8E4M3FNUZ{Kind::kFloat8E4M3FNUZ, 8};
inline constexpr DType kFloat8E5M2FNUZ{Kind::kFloat8E5M2FNUZ, 8};
inline constexpr DType kFloat8E8M0{Kind::kFloat8E8M0, 8};
inline constexpr DType kFloat4E2M1{Kind::kFloat4E2M1, 4};
inline constexpr DType kNF4{Kind::kNF4, 4};

/// One number, held exactly: a double or a 64-bit integer.
struct Scalar {
  DType dtype = kFloat64;
  uint64_t pattern = 0;

  static constexpr Scalar ofDouble(double value) { return {kFloat64, std::bit_cast<uint64_t>(value)}; }
  static constexpr Scalar ofInt64(int64_t value) { return {kInt64, static_cast<uint64_t>(value)}; }
  static constexpr Scalar ofUint64(uint64_t value) { return {kUint64, value}; }
};

}  // namespace tensorbits
