import type {
  BIT_ORDERS,
  BYTE_ORDERS,
  GGML_TYPES,
  LEVEL_FORMATS,
  PackedFloatDType,
  PlainData,
} from './generated/tables.js';

type Bits1To8 = 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8;
type Bits9To16 = 9 | 10 | 11 | 12 | 13 | 14 | 15 | 16;
type Bits17To32 = 17 | 18 | 19 | 20 | 21 | 22 | 23 | 24 | 25 | 26 | 27 | 28 | 29 | 30 | 31 | 32;
type Bits33To64 =
  | 33
  | 34
  | 35
  | 36
  | 37
  | 38
  | 39
  | 40
  | 41
  | 42
  | 43
  | 44
  | 45
  | 46
  | 47
  | 48
  | 49
  | 50
  | 51
  | 52
  | 53
  | 54
  | 55
  | 56
  | 57
  | 58
  | 59
  | 60
  | 61
  | 62
  | 63
  | 64;

/** The dtypes that can be stored as a bit stream. */
export type PackedDType =
  `${'int' | 'uint'}${Bits1To8 | Bits9To16 | Bits17To32 | Bits33To64}` | 'uint0' | PackedFloatDType;
export type FloatDType = 'float16' | 'bfloat16' | 'float32' | 'float64';
export type DType = keyof PlainData | PackedDType;
export type TypedArray = PlainData[keyof PlainData];

/** A `Float16Array`, which older compilers do not know. */
type HalfArray = ArrayBufferView & { readonly [Symbol.toStringTag]: 'Float16Array' };

/**
 * `lsb` puts the first value in the low bits, `msb` in the high bits; `mindspore` is `msb` with each byte mirrored.
 * `mipi` and `gige` are the packed raw frames of cameras.
 */
export type BitOrder = (typeof BIT_ORDERS)[number];

export type ByteOrder = (typeof BYTE_ORDERS)[number];

/** A result lies in an `ArrayBuffer` unless it is the caller's own array. This type fits wherever either is wanted. */
// biome-ignore lint/suspicious/noExplicitAny: no other type is assignable both to and from ArrayBufferLike and ArrayBuffer
type EitherBuffer = any;

type ArrayOn<Buffer extends ArrayBufferLike> =
  | Int8Array<Buffer>
  | Uint8Array<Buffer>
  | Int16Array<Buffer>
  | Uint16Array<Buffer>
  | Int32Array<Buffer>
  | Uint32Array<Buffer>
  | BigInt64Array<Buffer>
  | BigUint64Array<Buffer>
  | Float32Array<Buffer>
  | Float64Array<Buffer>;
type OnEitherBuffer<Data> = Extract<ArrayOn<EitherBuffer>, Data>;
type PackedData = OnEitherBuffer<Uint8Array>;

/** The array that holds a dtype when it has no `bitOrder` of its own choosing. */
export type DataOf<D extends DType> = D extends keyof PlainData ? OnEitherBuffer<PlainData[D]> : PackedData;

/** What `unpack` makes of a dtype. */
export type UnpackedDType<D extends DType> = D extends `int${infer Bits extends number}`
  ? `int${WidthFor<Bits>}`
  : D extends `uint${infer Bits extends number}`
    ? `uint${WidthFor<Bits>}`
    : 'uint8';
type WidthFor<Bits> = Bits extends 0 | Bits1To8 ? 8 : Bits extends Bits9To16 ? 16 : Bits extends Bits17To32 ? 32 : 64;

/** A plain, row-major object that survives `structuredClone`. */
export interface Tensor<D extends DType = DType, Data extends TypedArray = DataOf<D>> {
  data: Data;
  dtype: D;
  shape: readonly number[];
  /** Present when `data` is a bit stream. */
  bitOrder?: BitOrder;
  /** The distance between rows of the last axis, where rows are padded. */
  rowBytes?: number;
  /** The bits before the first value of a packed tensor, or of each of its padded rows. */
  bitOffset?: number;
}

export interface PackedTensor<D extends DType = PackedDType> extends Tensor<D, PackedData> {
  bitOrder: BitOrder;
}

/** A result of one known dtype. */
export interface TensorResultOf<D extends DType> extends Tensor<D> {
  shape: number[];
}

/** A tensor as functions return it. Its `shape` is the caller's to keep, and testing its `dtype` narrows its `data`. */
export type TensorResult<D extends DType = DType> = { [Each in D]: TensorResultOf<Each> }[D];

export interface PackedResult<D extends DType = PackedDType> extends PackedTensor<D> {
  shape: number[];
}

/** What turns the codes of a quantized tensor into numbers. */
export interface Quantization {
  scale: Tensor;
  zeroPoint?: Tensor;
  offset?: Tensor;
  codebook?: Tensor;
  groupIndex?: Tensor;
  axis?: number;
  blockSize?: number | number[];
}

export interface QuantizationResult extends Quantization {
  scale: TensorResult;
  zeroPoint?: TensorResult;
  offset?: TensorResult;
  codebook?: TensorResult;
  groupIndex?: TensorResult;
}

export interface Quantized<D extends DType = DType, Data extends TypedArray = DataOf<D>>
  extends Tensor<D, Data>,
    Quantization {}

/** A shape, a permutation or a list of axes. */
export type IntList = readonly (number | bigint)[] | IntTypedArray;
type IntTypedArray = Exclude<TypedArray, Float32Array | Float64Array> | Uint8ClampedArray;
export type IntArray = IntTypedArray | readonly number[];

export type NestedNumbers = readonly (number | bigint | NestedNumbers | TypedArray)[];
export type NestedBooleans = readonly (boolean | NestedBooleans)[];
export type RawBytes = ArrayBufferLike | ArrayBufferView;
export type TensorData = RawBytes | NestedNumbers | NestedBooleans | number | bigint;

/** `scale`, `zeroPoint` and `offset` each have one element, or one for each group. */
export interface QuantizationLike {
  scale: TensorLike;
  zeroPoint?: TensorLike | undefined;
  /** Added after scaling. */
  offset?: TensorLike | undefined;
  /** A number for each of the 2^bits stored bit patterns, looked up first. */
  codebook?: TensorLike | undefined;
  /** Alone: a group for each slice of this axis. With `blockSize`: the blocked axis, by default the last. */
  axis?: number | undefined;
  /** A block's length along `axis`, or its size on every axis. */
  blockSize?: number | readonly number[] | undefined;
  /** In place of `blockSize`: the group of each position along `axis`, by default the last. */
  groupIndex?: TensorLike | undefined;
}

export interface TensorDescription {
  dtype?: DType | undefined;
  shape?: IntList | undefined;
  bitOrder?: BitOrder | undefined;
  rowBytes?: number | undefined;
  /** For a packed tensor: the bits before the first value. With a shape, bytes after the last value are ignored. */
  bitOffset?: number | undefined;
  /** For raw bytes of a plain dtype of 16 bits or more. `'little'` by default. */
  byteOrder?: ByteOrder | undefined;
  /** In place of a dtype, for the bytes of GGML blocks. */
  ggmlType?: GgmlType | undefined;
}

export interface TensorObject extends Omit<TensorDescription, 'ggmlType'>, Partial<QuantizationLike> {
  data: TensorData;
}

/** The part of onnxruntime's `Tensor` that is read. */
export interface OnnxRuntimeTensor {
  readonly type: string;
  readonly dims: readonly number[];
  readonly data: unknown;
}

export type TensorLike = TensorObject | OnnxRuntimeTensor | TensorData;

type DTypeOfData<Data, Numbers extends DType> = Data extends Uint8ClampedArray
  ? 'uint8'
  : Data extends HalfArray
    ? 'float16'
    : Data extends TypedArray
      ? { [D in OwnArrayDType]: Data extends PlainData[D] ? D : never }[OwnArrayDType]
      : Data extends number | bigint | NestedNumbers
        ? Numbers
        : Data extends NestedBooleans
          ? 'bool'
          : DType;
type OwnArrayDType = 'float32' | 'float64' | `${'int' | 'uint'}${8 | 16 | 32 | 64}`;

/** The dtype that a `TensorLike` is read as. */
export type DTypeOf<T> = T extends { dtype: infer D extends DType }
  ? D
  : T extends { type: infer D }
    ? D extends DType
      ? D
      : string extends D
        ? DType
        : never
    : T extends { data: infer Data }
      ? 'dtype' extends keyof T
        ? DType
        : DTypeOfData<Data, 'float32'>
      : DTypeOfData<T, 'float32'>;

/** A tensor of dtype `D`, which is packed if `Source` has a `bitOrder`. */
export type TensorIn<D extends DType, Source> = Source extends { bitOrder: BitOrder }
  ? PackedResult<D>
  : TensorResult<D>;

/** A tensor with the elements of `T`, and its quantization if it has one. */
export type SameElements<T> = TensorIn<DTypeOf<T>, T> & (T extends { scale: unknown } ? QuantizationResult : unknown);

/** A tensor in the form of `T`, with its elements. */
export type SameForm<T> = T extends GgmlTensorLike
  ? GgmlTensor
  : T extends { values: infer Values; levels: unknown }
    ? CompleteSparseTensor<SameElements<Values>> & (T extends { scale: unknown } ? QuantizationResult : unknown)
    : SameElements<T>;

/** The array of `SameForm<T>`. */
export type SameData<T> = T extends { bitOrder: BitOrder } | GgmlTensorLike ? Uint8Array : DataOf<DTypeOf<T>>;

// biome-ignore lint/suspicious/noExplicitAny: options whose type names no array must fit a call for any dtype
export type AnyData = any;

export interface OutOption<Data extends TypedArray = AnyData> {
  /** An array of the result's type and exact length, to fill and return as `data`. */
  out?: Data | StandInFor<Data> | undefined;
}
type StandInFor<Data> = Data extends Uint8Array ? Uint8ClampedArray : Data extends Uint16Array ? HalfArray : never;

export type LevelFormat = (typeof LEVEL_FORMATS)[number];
export type SparseLevel =
  | { format: 'dense'; size: number }
  | { format: 'csr'; size?: number | undefined; segments: IntArray; indices: IntArray };

/** The format of TFLite's and NNAPI's DENSIFY. A `scale` of its own is for groups of the dense shape. */
export interface SparseTensor<Values extends TensorLike = TensorLike> extends Partial<QuantizationLike> {
  values: Values;
  /** In traversal order. */
  levels: readonly SparseLevel[];
  /** The axes in any order, then the block dimensions in any order. By default 0, 1, 2, ... */
  traversalOrder?: readonly number[] | undefined;
  /** The axis that each block dimension subdivides. */
  blockMap?: readonly number[] | undefined;
  /** Needed only where a csr level has no size. */
  shape?: readonly number[] | undefined;
  /** The value of absent elements: by default the zero point of quantized values, else 0. */
  fill?: number | bigint | undefined;
}

/** A sparse tensor that the library made, so nothing is left to its defaults. */
export interface CompleteSparseTensor<Values extends TensorLike = Tensor> extends SparseTensor<Values> {
  levels: (
    | { format: 'dense'; size: number }
    | { format: 'csr'; size: number; segments: IntArray; indices: IntArray }
  )[];
  traversalOrder: number[];
  blockMap: number[];
  shape: number[];
}

export type GgmlType = keyof typeof GGML_TYPES;

/** A tensor in the blocks of a GGML type, as a GGUF file stores it. */
export interface GgmlTensor {
  ggmlType: GgmlType;
  /** Of the values. Row-major, so the reverse of a GGUF file's dimensions. */
  shape: number[];
  data: DataOf<'uint8'>;
}

export interface GgmlTensorLike {
  ggmlType: GgmlType;
  shape: IntList;
  data: RawBytes;
}

/** An argument in any form: plain, quantized, GGML blocks or sparse. */
export type AnyTensorLike = TensorLike | GgmlTensorLike | SparseTensor;

/** A result in any form. */
export type AnyTensor = Tensor | Quantized | GgmlTensor | CompleteSparseTensor;
