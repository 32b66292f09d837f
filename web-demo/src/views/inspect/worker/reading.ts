// Reads slices, keeping the last.
import { cast, densify, type Tensor, unpack } from 'tensorbits';
import type { ModelTensor } from 'tensorbits/models';
import { tensorOf } from '../../../model/worker/open.js';
import { countOf, matrixShapeOf } from '../../../numeric.js';
import type { ReportProgress } from '../../../workers/protocol.js';
import type { Cut } from '../slicing.js';
import type { Matrix, Picture, SliceAddress, Values } from '../types.js';
import { pictureOf } from './statistics.js';

const WIDER_THAN_FLOAT32 = /^(u?int(2[5-9]|[3-6]\d)|float64)$/;

let last: { key: string; values: Values } | undefined;

/** The stored values, where they are the tensor's numbers and float32 would round them. */
async function wideValues(tensor: ModelTensor, { rows, elements }: Cut): Promise<Values | undefined> {
  if (!WIDER_THAN_FLOAT32.test(tensor.stored.dtype)) return undefined;
  const stored = await tensor.readStored({ rows });
  const dense = ('levels' in stored ? densify(stored) : stored) as Tensor;
  if ('scale' in dense || !WIDER_THAN_FLOAT32.test(dense.dtype)) return undefined;
  const values = (dense.bitOrder ? unpack(dense) : dense).data as Values;
  return elements ? values.slice(...elements) : values;
}

/** A part of a row of the first axis, which may be too long to hold. */
async function partOfRow(tensor: ModelTensor, { start, shape }: Cut): Promise<Float32Array> {
  const data = new Float32Array(countOf(shape));
  let at = -start;
  for await (const piece of tensor.pieces()) {
    if (at + piece.length > 0) data.set(piece.subarray(Math.max(0, -at), data.length - at), Math.max(0, at));
    at += piece.length;
    if (at >= data.length) break;
  }
  return data;
}

async function floatsOf(tensor: ModelTensor, cut: Cut): Promise<Float32Array> {
  return cut.elements ? partOfRow(tensor, cut) : (await tensor.readFloat32({ rows: cut.rows })).data;
}

async function valuesAt({ source, index, cut }: SliceAddress, report?: ReportProgress): Promise<Values> {
  const key = [source.id, index, cut.start].join();
  if (last?.key !== key) {
    if (countOf(cut.shape) === 0) throw new Error('it has no elements.');
    const tensor = await tensorOf(source, index, report);
    last = { key, values: (await wideValues(tensor, cut)) ?? (await floatsOf(tensor, cut)) };
  }
  return last.values;
}

export async function matrixAt(address: SliceAddress, report?: ReportProgress): Promise<Matrix> {
  const values = await valuesAt(address, report);
  const data = values instanceof Float32Array ? values : cast(values, 'float32').data;
  return { data, shape: matrixShapeOf(address.cut.shape) };
}

export async function pictureAt(address: SliceAddress, report: ReportProgress): Promise<Picture> {
  return pictureOf(await valuesAt(address, report), matrixShapeOf(address.cut.shape));
}
