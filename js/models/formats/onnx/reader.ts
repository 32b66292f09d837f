import { refuseFile } from '../../io/errors.js';
import type { Header, Span } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import type { Place } from '../../io/place.js';
import { mostTensors } from '../../tensors/limits.js';
import { type Contents, denseForm, type Listing, orRefusal } from '../../tensors/listing.js';
import { readTensor } from './constants.js';
import { codeInputsOf } from './consumers.js';
import { Flow } from './flow.js';
import { GraphWalk, Scope } from './graph.js';
import { listConstant } from './listing.js';
import { delimited, ENTRY_COST, readPair, readText, VARINT, visitFields, WireReader } from './protobuf.js';
import { MODEL, MODEL_NUMBERS, MODEL_TEXTS, OPSET, TENSOR } from './schema.js';
import { arrayOf } from './storage.js';
import { firstUseOf, summedAxisIn } from './weights.js';

const LONGEST_DIMS_BYTES = 512;

const isWanted = (opType: string): boolean =>
  ['Identity', 'Gather', 'Gemm'].includes(opType) || Boolean(codeInputsOf(opType));

export async function readOpset(header: Header, message: Span): Promise<[domain: string, version: number]> {
  const opset: [string, number] = ['', 0];
  header.spend(ENTRY_COST);
  await visitFields(header, message, async (field) => {
    if (field.number === OPSET.domain) opset[0] = await readText(header, field);
    if (field.number === OPSET.version) opset[1] = field.value;
  });
  return opset;
}

/** A tensor starts with its dims and then its type, whose field in a model is text. */
async function isBareTensor(header: Header): Promise<boolean> {
  const { size } = header.file;
  const wire = new WireReader(await header.atLeast(0, Math.min(size, LONGEST_DIMS_BYTES), 'the start'), 0);
  while (wire.position < Math.min(size, LONGEST_DIMS_BYTES / 2)) {
    const { number, wireType } = wire.field(size);
    if (number !== TENSOR.dims) return number === TENSOR.dataType && wireType === VARINT;
  }
  return false;
}

async function readBareTensor(header: Header, place: Place): Promise<Contents> {
  const constant = await readTensor({ header, place }, { start: 0, end: header.file.size });
  const { name, type, shape, values } = constant;
  const form = await orRefusal(() => denseForm(arrayOf(constant)));
  return { listings: [{ name, shape, encoding: type.name, values, ...form }], metadata: {} };
}

export async function readOnnx(header: Header, place: Place): Promise<Contents> {
  if (await isBareTensor(header)) return readBareTensor(header, place);
  const walk = new GraphWalk({ header, place }, isWanted);
  const scope = new Scope();
  const fields = new Map<string, unknown>();
  const opsets = new Map<string, number>();
  const properties = new Map<string, string>();
  let hasGraph = false;
  await visitFields(header, { start: 0, end: header.file.size }, async (field) => {
    const { number } = field;
    const [numberKey, textKey] = [MODEL_NUMBERS[number], MODEL_TEXTS[number]];
    if (numberKey) fields.set(numberKey, field.value);
    else if (textKey) fields.set(textKey, await readText(header, field));
    else if (number === MODEL.opsetImport) opsets.set(...(await readOpset(header, delimited(field))));
    else if (number === MODEL.metadataProps) properties.set(...(await readPair(header, field)));
    else if (number === MODEL.graph) {
      hasGraph = true;
      await walk.walk(delimited(field), scope);
    }
  });
  if (!hasGraph) refuseFile('the file has no graph; it is truncated, or not an ONNX model');

  const flow = new Flow(header, walk, codeInputsOf);
  const listings: Listing[] = [];
  let refusals = 0;
  for (const constant of walk.constants) {
    const listing = await listConstant(constant, flow);
    const use = firstUseOf(constant, flow);
    listings.push(use ? { ...listing, summedAxis: summedAxisIn(use) } : listing);
    if (listing.form === 'refused' && listing.sign) refusals++;
    const weight = walk.constants.length + 2 * refusals;
    checkLimit(weight, mostTensors(header.file.size), 'the number of tensors, with each undecoded one as three,');
  }
  fields.set('opset_import', Object.fromEntries(opsets));
  return { listings, metadata: Object.fromEntries([...properties, ...fields]) };
}
