import type { Model, ModelTensor } from 'tensorbits/models';

/** By their paths from where they were picked. */
export type PickedFiles = Record<string, File>;

/** `id` lets a worker know a model again, since a message carries copies. */
export type ModelSource = { id: number; label: string } & ({ url: string } | { files: PickedFiles });

export interface TensorEntry extends Pick<ModelTensor, 'name' | 'shape' | 'encoding'> {
  index: number;
  /** With its scales and indices. */
  bytes: number;
}

export interface ModelSummary {
  format: Model['format'];
  /** Its main file, among those that were picked. */
  path: string | undefined;
  tensors: TensorEntry[];
  bytes: number;
  tokenCount: number;
}

export interface OpenedModel extends ModelSummary {
  source: ModelSource;
}
