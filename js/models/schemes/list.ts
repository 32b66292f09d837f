import { TensorError } from '../../api.js';
import { refuseFile, within } from '../io/errors.js';
import { type Listing, orFault, undecoded } from '../tensors/listing.js';
import { listAsStored } from './as-stored.js';
import { awqGemm, awqGemv } from './awq.js';
import { bitnet } from './bitnet.js';
import { bitsandbytesFp4, bitsandbytesInt8, bitsandbytesNf4 } from './bitsandbytes.js';
import { comfySigns } from './comfy.js';
import { isWideFloat } from './companions.js';
import { compressedFp4 } from './compressed-floats.js';
import { compressedIntegers } from './compressed-integers.js';
import { compressedSparse } from './compressed-sparse.js';
import { type Config, foreignSignOf, mayBeIn, readConfig, textOf } from './config.js';
import { deepSeekFp4, deepSeekFp8 } from './deepseek.js';
import type { Checkpoint, Entry } from './entries.js';
import { gptOss, gptOssOriginal } from './gpt-oss.js';
import { gptq } from './gptq.js';
import { mxfp8 } from './microscaled.js';
import { mistral } from './mistral.js';
import { mlx } from './mlx.js';
import { modelOptExpertsFp8, modelOptExpertsNvfp4, modelOptMxfp4, modelOptNvfp4 } from './modelopt.js';
import { blockFp8, scaled } from './scaled.js';
import type { Context, Scheme, WeightEntries } from './scheme.js';
import { isNarrow, isPackedWords, looksLikeWeight, mayHoldCodes, strayParameters } from './signs.js';

/** The first that matches has the tensor. */
const SCHEMES: readonly Scheme[] = [
  bitsandbytesNf4,
  bitsandbytesFp4,
  bitsandbytesInt8,
  gptq,
  awqGemm,
  awqGemv,
  mlx,
  compressedIntegers,
  compressedFp4,
  ...mxfp8,
  compressedSparse,
  modelOptNvfp4,
  modelOptExpertsNvfp4,
  modelOptExpertsFp8,
  modelOptMxfp4,
  ...deepSeekFp4,
  bitnet,
  gptOss,
  gptOssOriginal,
  mistral,
  scaled,
  blockFp8,
  deepSeekFp8,
];

/** Some schemes keep a shape in a small tensor. Listing this many at once lets those reads overlap. */
const BATCH = 256;

const UNPACKED_BITNET = 'the config says bitnet, but it is not packed in uint8';

interface Match {
  readonly scheme: Scheme;
  readonly stem: string;
  readonly weight: WeightEntries<never>;
  readonly companions: Entry[];
}

function matchOf(codes: Entry, entries: Checkpoint['entries']): Match | undefined {
  const { name, type } = codes;
  for (const scheme of SCHEMES) {
    if (!name.endsWith(scheme.ending) || !scheme.types.test(type.name)) continue;
    const stem = name.slice(0, name.length - scheme.ending.length);
    if (!Object.values(scheme.needed).every((ending) => entries.has(stem + ending))) continue;
    const found = Object.entries({ ...scheme.needed, ...scheme.optional }).map(
      ([role, ending]) => [role, entries.get(stem + ending)] as const,
    );
    const weight = { ...Object.fromEntries(found), codes };
    if (scheme.matches?.(weight) ?? true)
      return { scheme, stem, weight, companions: found.flatMap(([, companion]) => companion ?? []) };
  }
  return undefined;
}

class Lister {
  readonly #context: Context;
  readonly #matches = new Map<string, Match>();
  readonly #used = new Set<string>();
  readonly #comfySignOf: ReturnType<typeof comfySigns>;
  /** The types of codes that have scales, where the checkpoint can be expected to have no matrix of them without. */
  readonly #scaledTypes = new Set<string>();
  #hasZeroPoints = false;
  #strayOf: ReturnType<typeof strayParameters> | undefined;

  constructor(checkpoint: Checkpoint) {
    let config: Promise<Config | undefined> | undefined;
    this.#context = { ...checkpoint, config: () => (config ??= readConfig(checkpoint)) };
    this.#comfySignOf = comfySigns(checkpoint);
    for (const entry of checkpoint.entries.values()) {
      const match = matchOf(entry, checkpoint.entries);
      if (!match) continue;
      this.#matches.set(entry.name, match);
      const hasGrid = match.companions.some(({ shape }) => shape.length > 1);
      if (hasGrid || checkpoint.unseen) this.#scaledTypes.add(entry.type.name);
      this.#hasZeroPoints ||= checkpoint.entries.has(`${entry.name}_zero_point`);
      for (const { name } of match.companions) this.#used.add(name);
    }
  }

  async list(entry: Entry): Promise<Listing> {
    const match = this.#matches.get(entry.name);
    const isSuspect = match || this.#isScaledFloat(entry) || (mayHoldCodes(entry) && !this.#used.has(entry.name));
    const outcome = isSuspect ? await orFault(() => this.#decode(entry, match)) : undefined;
    if (outcome && !(outcome instanceof TensorError)) return outcome;

    const listed = await listAsStored(entry, this.#context.entries);
    if (!outcome) return listed;
    const stored = { ...listed, needs: match?.companions.map(({ values }) => values) };
    const sign = outcome.message;
    if (stored.form !== 'refused') return undecoded(stored, sign);
    // Not even `read` has anything to give. A scheme that matched knows best why.
    const reason = match ? `its codes are not decoded (${sign})` : stored.reason;
    return { ...stored, encoding: `${stored.encoding}, not decoded`, reason };
  }

  /** Gives undefined for a tensor that is what it seems. */
  async #decode(entry: Entry, match: Match | undefined): Promise<Listing | undefined> {
    const sign = await this.#signOf(entry, match);
    if (sign) refuseFile(sign);
    if (!match) return undefined;
    const { name, type, shape, values } = entry;
    const { scheme, stem, weight, companions } = match;
    return {
      ...(await within(scheme.name, async () => scheme.describe(weight, this.#context))),
      name,
      stored: { dtype: type.name, shape },
      values,
      plainName: scheme.plainEnding === undefined ? undefined : stem + scheme.plainEnding,
      needs: companions.map((companion) => companion.values),
    };
  }

  /** Most tools leave a scale that is already applied beside such a weight, but BitNet's is not. */
  #isScaledFloat(entry: Entry): boolean {
    return isWideFloat(entry) && this.#context.entries.has(`${entry.name}_scale`);
  }

  /** Most int8 has no zero point, so one is missed only where other weights have theirs. */
  #unseenOfInt8({ name, type }: Entry, match: Match | undefined): string | undefined {
    const { entries, unseen } = this.#context;
    const lacksZeroPoint = match?.scheme === scaled && type.name === 'int8' && !entries.has(`${name}_zero_point`);
    return unseen && lacksZeroPoint && this.#hasZeroPoints ? mayBeIn(unseen, 'weight_zero_point') : undefined;
  }

  /** What shows that the tensor is in a scheme other than the one it matched, or than none. */
  async #signOf(entry: Entry, match: Match | undefined): Promise<string | undefined> {
    const { entries, config: readConfig } = this.#context;
    const isBitnet = async (): Promise<boolean> => textOf((await readConfig())?.quant_method) === 'bitnet';
    if (!match && isWideFloat(entry)) return (await isBitnet()) ? UNPACKED_BITNET : undefined;
    this.#strayOf ??= strayParameters([...entries.values()].filter(({ name }) => !this.#used.has(name)));
    const sign = (await this.#comfySignOf(entry)) ?? this.#strayOf(entry, match !== undefined);
    const isWeight = looksLikeWeight(entry);
    if (sign || !(match || isWeight || isNarrow(entry))) return sign;

    const lacksScale = isWeight && !match;
    if (lacksScale && entry.shape.length > 1 && this.#scaledTypes.has(entry.type.name))
      return 'it lacks the scale that other weights have, which may be in another shard';
    if (lacksScale && isPackedWords(entry, this.#context.metadata)) return 'it is packed, but it has no scale';
    const config = await orFault(readConfig);
    // The whole config might have shown a sign.
    if (config instanceof TensorError) return match?.scheme.isSelfDescribed ? undefined : config.message;
    if (!config) return this.#unseenOfInt8(entry, match);
    if (match && match.scheme !== bitnet && (await isBitnet())) return UNPACKED_BITNET;
    return foreignSignOf(config) ?? (lacksScale ? 'the config states a quantization, but it has no scale' : undefined);
  }
}

/** Gives a listing for each of `own`, in order. */
export async function listEntries(own: readonly Entry[], checkpoint: Checkpoint): Promise<Listing[]> {
  const lister = new Lister(checkpoint);
  const listings: Listing[] = [];
  for (let first = 0; first < own.length; first += BATCH) {
    listings.push(...(await Promise.all(own.slice(first, first + BATCH).map((entry) => lister.list(entry)))));
  }
  return listings;
}
