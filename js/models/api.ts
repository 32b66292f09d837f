// What `tensorbits/models` and `tensorbits/models/core` both export.

export {
  type ConvertedTensor,
  type ConvertibleFormat,
  type ConvertModelOptions,
  convertModel,
} from './convert/convert-model.js';
export {
  type Writable,
  type WritableFormat,
  type Writables,
  type WriteModelOptions,
  writeModel,
} from './convert/write.js';
export { openModel } from './formats/open.js';
export type { Progress } from './io/progress.js';
export type {
  ExternalData,
  Model,
  ModelFormat,
  ModelSource,
  ModelTensor,
  OpenModelOptions,
  ReadBytesOptions,
  ReadFloat32Options,
  ReadOptions,
  ReadSparseOptions,
  Source,
  StoredResult,
} from './tensors/types.js';
