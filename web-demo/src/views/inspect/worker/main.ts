import { type Model, type ModelTensor, openModel } from 'tensorbits/models';
import { countOf } from '../../../numeric.js';
import { formatCount } from '../../../text/format.js';
import type { ReportProgress } from '../../../workers/protocol.js';
import { serve } from '../../../workers/serve.js';
import type { Recipe } from '../recipe.js';
import { matrixShapeOf } from '../slicing.js';
import type { ModelFiles, ModelSummary, Picture, SliceAddress } from '../types.js';
import { compress } from './compress.js';
import { toNpy } from './npy.js';
import { pictureOf } from './statistics.js';

const MODEL_NAME = /\.(tflite|onnx|safetensors|gguf)$/i;
const MOST_ELEMENTS_SHOWN = 2 ** 26;

let lastModel: { id: number; fileName: string; model: Model } | undefined;
let lastSlice: { key: string; picture: Picture } | undefined;

async function open({ id, files }: ModelFiles): Promise<{ fileName: string; model: Model }> {
  if (lastModel?.id === id) return lastModel;
  const named = files.filter(({ name }) => MODEL_NAME.test(name));
  if (named.length > 1) throw new Error(`${named.length} of these files are models. Open one at a time.`);
  const main = (named[0] ?? files[0]) as File;
  const externalData = Object.fromEntries(files.filter((file) => file !== main).map((file) => [file.name, file]));
  lastModel = { id, fileName: main.name, model: await openModel(main, { externalData }) };
  return lastModel;
}

async function tensorAt({ source, index }: SliceAddress): Promise<ModelTensor> {
  return (await open(source)).model.tensors[index] as ModelTensor;
}

async function read(address: SliceAddress): Promise<Picture> {
  const { source, index, rows } = address;
  const key = [source.id, index, rows].join();
  if (lastSlice?.key === key) return lastSlice.picture;
  const tensor = await tensorAt(address);
  const count = countOf(rows ? [rows[1] - rows[0], ...tensor.shape.slice(1)] : tensor.shape);
  if (count === 0) throw new Error('It has no elements.');
  if (count > MOST_ELEMENTS_SHOWN) throw new Error(`One row has ${formatCount(count)} elements, too many to draw.`);
  const { data, shape } = await tensor.readFloat32({ rows });
  lastSlice = { key, picture: pictureOf(data as Float32Array, matrixShapeOf(shape)) };
  return lastSlice.picture;
}

const service = {
  async list(source: ModelFiles): Promise<ModelSummary> {
    const { fileName, model } = await open(source);
    const tensors = model.tensors.map(({ name, shape, encoding, byteLength }, index) => {
      return { index, name, shape, encoding, byteLength };
    });
    return { fileName, format: model.format, tensors };
  },
  read,
  compress: async ({ address, recipe }: { address: SliceAddress; recipe: Recipe }) =>
    compress(await read(address), recipe),
  toNpy: async (address: SliceAddress, report: ReportProgress) => toNpy(await tensorAt(address), report),
};

export type ModelService = typeof service;
serve(service);
