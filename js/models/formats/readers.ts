import type { Header } from '../io/header.js';
import type { Place } from '../io/place.js';
import type { Contents } from '../tensors/listing.js';
import type { ModelFormat } from '../tensors/types.js';
import { readGguf } from './gguf/reader.js';
import { readNpy, readNpz } from './numpy/reader.js';
import { readOnnx } from './onnx/reader.js';
import { readOpenVino } from './openvino/reader.js';
import { readPyTorchShard } from './pytorch/reader.js';
import { readCheckpoint, readDescribedShard } from './safetensors/reader.js';
import { readTfjs } from './tfjs/reader.js';
import { readTflite } from './tflite/reader.js';

export const SHARD_READERS = { safetensors: readDescribedShard, pytorch: readPyTorchShard };

export const READERS: Record<ModelFormat, (header: Header, place: Place) => Promise<Contents>> = {
  tflite: readTflite,
  onnx: readOnnx,
  safetensors: (header, place) => readCheckpoint(header, place, readDescribedShard),
  gguf: readGguf,
  openvino: readOpenVino,
  npy: readNpy,
  npz: readNpz,
  pytorch: (header, place) => readCheckpoint(header, place, readPyTorchShard),
  tfjs: readTfjs,
};
