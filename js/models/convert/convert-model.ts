import { isRecord, readOptions } from '../../core/options.js';
import { publicCall, reasonOf, refuse, refuseValue } from '../../core/refuse.js';
import { readSignal } from '../io/abort.js';
import { listingOf } from '../tensors/model-tensor.js';
import type { Model } from '../tensors/types.js';
import {
  CONVERTIBLE_FORMATS,
  type Conversion,
  type ConversionRequest,
  type ConvertedTensor,
  type ConvertibleFormat,
  type OutputFile,
} from './conversion.js';
import { placeOfGraph } from './onnx/plan.js';
import { planConversion } from './plan.js';
import { readTarget } from './target.js';
import { readFormat, streamOf } from './write.js';

export type { ConvertedTensor, ConvertibleFormat };

export interface ConvertModelOptions {
  /** A float dtype, a GGML type, a mix such as `'Q4_K_M'`, or a dtype that `quantize` takes. Without it nothing is rounded. */
  to?: string | undefined;
  /** How many values of a row share a scale, where `to` is a dtype such as `'int4'`. By default 32. */
  blockSize?: number | undefined;
  /** Tensors whose names match stay as they are. */
  keep?: RegExp | undefined;
  /** Called for each tensor, as the stream passes it. */
  onTensor?: ((tensor: ConvertedTensor) => void) | undefined;
  signal?: AbortSignal | undefined;
}

type OnTensor = ConvertModelOptions['onTensor'];

function readModel(model: unknown, target: ConvertibleFormat): Model {
  const { format, tensors, metadata } = Object(model) as Model;
  if (!Array.isArray(tensors) || !tensors.every(listingOf) || !isRecord(metadata))
    refuseValue('ARGUMENT', 'model', model, 'a model that openModel() or openModelFile() has opened');
  if (target !== 'onnx') return { format, tensors: [...tensors], metadata } as Model;
  placeOfGraph(model as Model);
  return model as Model;
}

function readArguments(model: unknown, givenFormat: unknown, options: unknown): [Model, ConversionRequest, OnTensor] {
  const { to, blockSize, keep, onTensor, signal } = readOptions(options, [
    'to',
    'blockSize',
    'keep',
    'onTensor',
    'signal',
  ]);
  if (keep !== undefined && Object.prototype.toString.call(keep) !== '[object RegExp]')
    refuseValue('ARGUMENT', 'keep', keep, 'a RegExp');
  if (onTensor !== undefined && typeof onTensor !== 'function')
    refuseValue('ARGUMENT', 'onTensor', onTensor, 'a function');
  const format = readFormat(givenFormat, CONVERTIBLE_FORMATS);
  const request = {
    format,
    target: readTarget(format, to, blockSize),
    keep: keep ? [keep as RegExp] : [],
    signal: readSignal(signal),
  };
  return [readModel(model, format), request, onTensor as OnTensor];
}

/** The bytes of its one file. A tensor is reported once as many bytes have passed as it and those before it take. */
async function* reportingChunks({ files, tensors }: Conversion, onTensor: OnTensor): AsyncGenerator<Uint8Array> {
  const chunks = (files[0] as OutputFile).chunks;
  let ahead = 0;
  for (const { name, from, to, reason, byteLength } of onTensor ? tensors : []) {
    for (ahead -= byteLength; ahead < 0; ) {
      const { done, value } = await chunks.next();
      if (done) break;
      ahead += value.length;
      yield value;
    }
    try {
      onTensor?.({ name, from, to, ...(reason && { reason }) });
    } catch (error) {
      refuse('ARGUMENT', `onTensor threw: ${reasonOf(error)}`, error);
    }
  }
  yield* chunks;
}

/** A model in another format or with smaller weights, made as the stream is read. It is what `tensorbits convert` does. */
export function convertModel(
  model: Model,
  format: ConvertibleFormat,
  options?: ConvertModelOptions,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const [source, request, onTensor] = publicCall('convertModel', () => readArguments(model, format, options));
  // The first chunk may take a pass over the whole model, which a cancel has to end too.
  const stopping = new AbortController();
  const stop = (): void => stopping.abort(request.signal?.reason);
  async function* chunks(): AsyncGenerator<Uint8Array> {
    request.signal?.addEventListener('abort', stop);
    try {
      yield* reportingChunks(await planConversion(source, { ...request, signal: stopping.signal }), onTensor);
    } finally {
      request.signal?.removeEventListener('abort', stop);
    }
  }
  return streamOf('convertModel', chunks(), request.signal, stop);
}
