// Plans the conversion of an ONNX model to one with the same graph and smaller weights.
import { refuse } from '../../../core/refuse.js';
import type { OnnxFile } from '../../formats/onnx/constants.js';
import { bytesOfWire, sizeOf, type Wire } from '../../formats/onnx/splice.js';
import { placeOfModel } from '../../formats/open.js';
import { Header } from '../../io/header.js';
import { startJob } from '../../io/job.js';
import type { Place } from '../../io/place.js';
import type { Model, ModelTensor } from '../../tensors/types.js';
import type { Conversion, ConversionRequest, TensorAccount } from '../conversion.js';
import { bytesMadeBy, type Choice, choose } from './choices.js';
import { Rewriter } from './rewrite.js';
import { Storage } from './storage.js';
import { type Survey, surveyOf } from './survey.js';

/** Protobuf's parsers take no more. */
const LARGEST_MESSAGE = 2 ** 31 - 1;

/** Refuses a model whose graph is not at hand. */
export function placeOfGraph(model: Model): Place {
  const others = 'its tensors can be written as safetensors, gguf or npz';
  if (model.format !== 'onnx')
    refuse('ARGUMENT', `this ${model.format} model cannot become ONNX, as only ONNX can; ${others}`);
  if (!('opset_import' in model.metadata))
    refuse('ARGUMENT', 'a bare ONNX tensor has no graph; it can be written as safetensors, gguf, npz or npy');
  return (
    placeOfModel(model) ??
    refuse('ARGUMENT', `a copy of a model has no graph; expected the model as it was opened, or ${others}`)
  );
}

function accountOf(
  { name, shape, encoding: from, byteLength }: ModelTensor,
  { change, reason }: Choice = {},
): TensorAccount {
  const made = change ? { to: change.to, byteLength: bytesMadeBy(change.encoder) } : { to: from, byteLength };
  return { name, source: name, shape, from, ...made, ...(reason && { reason }), isChanged: change !== undefined };
}

async function rewritten(file: OnnxFile, survey: Survey, choices: readonly Choice[], storage: Storage): Promise<Wire> {
  const rewriter = new Rewriter(file, survey, storage);
  for (const [i, definition] of survey.definitions.entries()) {
    const change = choices[i]?.change;
    if (change) await rewriter.change(definition, change);
  }
  return rewriter.finish();
}

export async function planOnnx(
  model: Model,
  { target, keep, match, fileName, signal }: ConversionRequest,
): Promise<Conversion> {
  const place = placeOfGraph(model);
  const file = { header: new Header(place.file, startJob(signal)), place };
  const survey = await surveyOf(file);
  if (match?.length || model.tensors.length !== survey.definitions.length)
    refuse('ARGUMENT', 'a graph needs all of its tensors; to leave some as they are, name them with keep');

  const choices: Choice[] = [];
  if (target)
    for (const definition of survey.definitions)
      choices.push(await choose(definition, survey, target, keep, file.header.job));
  const tensors = model.tensors.map((tensor, i) => accountOf(tensor, choices[i]));
  const fileOf = (name: string, wire: Wire) => ({ name, chunks: bytesOfWire(wire, file.header) });

  const whole = await rewritten(file, survey, choices, new Storage());
  if (sizeOf(whole) <= LARGEST_MESSAGE) return { files: [fileOf(fileName ?? '', whole)], tensors, notes: [] };
  const tooLarge = `the model would be ${sizeOf(whole)} bytes, and an ONNX file holds under 2 GiB`;
  if (fileName === undefined) refuse('LIMIT', `${tooLarge}; the command writes such a model with external data`);
  const storage = new Storage(`${fileName.split(/[/\\]/).at(-1)}.data`);
  const graph = await rewritten(file, survey, choices, storage);
  if (sizeOf(graph) > LARGEST_MESSAGE) refuse('LIMIT', `${tooLarge}, even with its raw data in another file`);
  return {
    files: [fileOf(fileName, graph), fileOf(`${fileName}.data`, storage.external)],
    tensors,
    notes: [`The weights are in ${storage.location}, which has to stay beside the model under that name`],
  };
}
