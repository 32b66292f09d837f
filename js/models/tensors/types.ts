import type { DataOf, GgmlTensor, IntList, QuantizationResult, SparseTensor, Tensor, TensorResult } from '../../api.js';
import type { Progress } from '../io/progress.js';

export type ModelFormat = 'tflite' | 'onnx' | 'safetensors' | 'gguf' | 'openvino' | 'npy' | 'npz' | 'pytorch' | 'tfjs';

/** A file's bytes, or a way to fetch any part of them. */
export type Source =
  | Uint8Array
  | ArrayBufferLike
  | Blob
  | {
      readonly size: number;
      read(offset: number, length: number): Promise<Uint8Array>;
      /** How many calls of `read` may be under way at once. By default 1, so that it may reuse a buffer. */
      readonly concurrency?: number | undefined;
    };

/** One file, an `http(s)` or `hf://` URL, or all the files of a model. */
export type ModelSource =
  Source | URL | string | ArrayLike<File> | { readonly files: Readonly<Record<string, Source>> };

/** Data files by their location in the model, or a function that finds one when it is first read. */
export type ExternalData =
  Readonly<Record<string, Source>> | ((location: string) => Source | undefined | Promise<Source | undefined>);

export interface OpenModelFileOptions {
  /** The parsed `config.json`, in place of the one beside the model. */
  config?: object | undefined;
  /** Opens the whole model that a shard or a part of a split GGUF belongs to. */
  allParts?: boolean | undefined;
  /** Ends the opening. Each read takes a signal of its own. */
  signal?: AbortSignal | undefined;
  /** Called as bytes arrive, during the opening and during later reads. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

export interface OpenModelOptions extends OpenModelFileOptions {
  externalData?: ExternalData | undefined;
  /** Sent with each request to the URL's own origin, and to no other. */
  headers?: Readonly<Record<string, string>> | Iterable<readonly [string, string]> | Headers | undefined;
  /** Makes the requests, in place of the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** A mirror of the Hugging Face Hub, which is asked in its place. */
  hub?: string | URL | undefined;
  /** The milliseconds that the server may go without sending a byte. By default 30,000. */
  timeout?: number | undefined;
}

export interface Model {
  format: ModelFormat;
  /** Of a folder or a list of files: the one that was chosen, such as the index of the shards. */
  path?: string;
  /** In the file's order. */
  tensors: ModelTensor[];
  metadata: Record<string, unknown>;
  /** The first tensor of that name. */
  get(name: string): ModelTensor | undefined;
}

export interface ReadSparseOptions {
  signal?: AbortSignal | undefined;
}

export interface ReadBytesOptions extends ReadSparseOptions {
  /** A slice of the first axis, without `end` itself. */
  rows?: readonly [begin: number, end: number] | undefined;
}

export interface ReadOptions extends ReadBytesOptions {
  /** Any rows of the first axis, in the order given. Negative ones count from the end. */
  indices?: IntList | undefined;
}

export interface ReadFloat32Options extends ReadOptions {
  /** An array of the result's exact length, to fill and return as `data`. */
  out?: Float32Array | undefined;
}

export type ReadResult = TensorResult | (TensorResult & QuantizationResult);

/** A weight in any of the four forms. */
export type StoredResult = ReadResult | GgmlTensor | SparseTensor<Tensor>;

export interface ModelTensor {
  /** It may be empty, and may repeat. */
  readonly name: string;
  /** Dense and row-major. */
  readonly shape: number[];
  /** As stored, sparse indices included. */
  readonly byteLength: number;
  /** The stored size of its scales, zero points and other companions. */
  readonly parameterByteLength: number;
  /** For people to read, such as `'Q4_K'` or `'float16, sparse 1x4'`. */
  readonly encoding: string;
  /** As the file has it. `dtype` is a `DType`, a `GgmlType`, or the file's own name for the type. */
  readonly stored: { dtype: string; shape: number[] };
  /** The real numbers: densified and dequantized. */
  readFloat32(options?: ReadFloat32Options): Promise<TensorResult<'float32'>>;
  /** Dense, in the stored dtype, with its scales. GGUF block types give float32. */
  read(options?: ReadOptions): Promise<ReadResult>;
  /** In its own form and size, ready to be an operand. It is refused wherever `readFloat32` is. */
  readStored(options?: ReadOptions): Promise<StoredResult>;
  /** The numbers of `readFloat32` in order, at most 4 MiB at a time. Each piece lasts until the next is asked for. */
  pieces(options?: ReadSparseOptions): AsyncIterableIterator<DataOf<'float32'>>;
  /** A sparse tensor as it is stored, with its scale. A dense tensor gives undefined. */
  readSparse(options?: ReadSparseOptions): Promise<SparseTensor<Tensor> | undefined>;
  /** The stored values, in any encoding. ONNX typed fields come as `raw_data` would hold them. */
  readBytes(options?: ReadBytesOptions): Promise<DataOf<'uint8'>>;
}
