import type { Header } from '../io/header.js';
import type { Place } from '../io/place.js';
import type { Contents } from '../tensors/listing.js';
import type { ModelFormat } from '../tensors/types.js';
import { readGguf } from './gguf/reader.js';
import { readNpy, readNpz } from './numpy/reader.js';
import { readOnnx } from './onnx/reader.js';
import { readOpenVino } from './openvino/reader.js';
import { readSafetensors } from './safetensors/reader.js';
import { readTflite } from './tflite/reader.js';

export const READERS: Record<ModelFormat, (header: Header, place: Place) => Promise<Contents>> = {
  tflite: readTflite,
  onnx: readOnnx,
  safetensors: readSafetensors,
  gguf: readGguf,
  openvino: readOpenVino,
  npy: readNpy,
  npz: readNpz,
};
