#pragma once

#include <array>

#include "tensorbits/dtype.h"

namespace tensorbits {

struct NamedDType {
  DType dtype;
  const char* name;
  /// The TypedArray that holds it in JavaScript. Null for a dtype that is always packed.
  const char* array;
};

/// Every dtype but the packed integers. The wrapper's table and its types are generated from this one. Of the dtypes
/// that share an array, the first is the one that such an array has when none is stated.
inline constexpr std::array kNamedDTypes{
    NamedDType{kUint8, "uint8", "Uint8Array"},
    NamedDType{kUint16, "uint16", "Uint16Array"},
    NamedDType{kUint32, "uint32", "Uint32Array"},
    NamedDType{kUint64, "uint64", "BigUint64Array"},
    NamedDType{kInt8, "int8", "Int8Array"},
    NamedDType{kInt16, "int16", "Int16Array"},
    NamedDType{kInt32, "int32", "Int32Array"},
    NamedDType{kInt64, "int64", "BigInt64Array"},
    NamedDType{kBool, "bool", "Uint8Array"},
    NamedDType{kFloat64, "float64", "Float64Array"},
    NamedDType{kFloat32, "float32", "Float32Array"},
    NamedDType{kFloat16, "float16", "Uint16Array"},
    NamedDType{kBFloat16, "bfloat16", "Uint16Array"},
    NamedDType{kFloat8E4M3FN, "float8e4m3fn", "Uint8Array"},
    NamedDType{kFloat8E5M2, "float8e5m2", "Uint8Array"},
    NamedDType{kFloat8E4M3FNUZ, "float8e4m3fnuz", "Uint8Array"},
    NamedDType{kFloat8E5M2FNUZ, "float8e5m2fnuz", "Uint8Array"},
    NamedDType{kFloat8E8M0, "float8e8m0", "Uint8Array"},
    NamedDType{kFloat4E2M1, "float4e2m1", nullptr},
    NamedDType{kNF4, "nf4", nullptr},
};

/// Null for a packed integer, and for what is no dtype.
constexpr const NamedDType* findNamedDType(DType dtype) {
  for (const NamedDType& row : kNamedDTypes) {
    if (row.dtype == dtype) return &row;
  }
  return nullptr;
}

constexpr bool exists(DType dtype) {
  return (dtype.isInteger() && dtype.isPackable() && dtype != intType(0)) || findNamedDType(dtype) != nullptr;
}

}  // namespace tensorbits
