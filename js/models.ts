export { openModel } from './models/open.js';
export type {
  ExternalData,
  Model,
  ModelFormat,
  ModelTensor,
  OpenModelOptions,
  ReadFloat32Options,
  ReadOptions,
  Source,
} from './models/types.js';
