import { TensorError } from '../../api.js';
import { refuseFile, within } from '../io/errors.js';
import { type Listing, orFault, undecoded } from '../tensors/listing.js';
import { listAsStored } from './as-stored.js';
import { awqGemm, awqGemv } from './awq.js';
import { bitsandbytesFp4, bitsandbytesInt8, bitsandbytesNf4 } from './bitsandbytes.js';
import { comfySigns } from './comfy.js';
import { compressedFp4, compressedMxfp8 } from './compressed-floats.js';
import { compressedIntegers } from './compressed-integers.js';
import { compressedSparse } from './compressed-sparse.js';
import { type Config, foreignSignOf, readConfig } from './config.js';
import type { Checkpoint, Entry } from './entries.js';
import { gptOss, gptOssOriginal } from './gpt-oss.js';
import { gptq } from './gptq.js';
import { mistral } from './mistral.js';
import { mlx } from './mlx.js';
import { modelOptExpertsFp8, modelOptExpertsNvfp4, modelOptNvfp4 } from './modelopt.js';
import { blockFp8, scaled } from './scaled.js';
import type { Context, Scheme, WeightEntries } from './scheme.js';
import { isNarrow, looksLikeWeight, mayHoldCodes, strayParameters } from './signs.js';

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
  compressedMxfp8,
  compressedSparse,
  modelOptNvfp4,
  modelOptExpertsNvfp4,
  modelOptExpertsFp8,
  gptOss,
  gptOssOriginal,
  mistral,
  scaled,
  blockFp8,
];

/** Some schemes keep a shape in a small tensor. Listing this many at once lets those reads overlap. */
const BATCH = 256;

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
  /** The types of codes that have tiles of scales. Such a checkpoint has no matrix of them without. */
  readonly #tiledTypes = new Set<string>();
  #strayOf: ReturnType<typeof strayParameters> | undefined;

  constructor(checkpoint: Checkpoint) {
    let config: Promise<Config | undefined> | undefined;
    this.#context = { ...checkpoint, config: () => (config ??= readConfig(checkpoint)) };
    this.#comfySignOf = comfySigns(checkpoint);
    for (const entry of checkpoint.entries.values()) {
      const match = matchOf(entry, checkpoint.entries);
      if (match) this.#matches.set(entry.name, match);
      if (match?.scheme === blockFp8 && match.companions[0]?.shape.length === 2) this.#tiledTypes.add(entry.type.name);
      for (const { name } of match?.companions ?? []) this.#used.add(name);
    }
  }

  async list(entry: Entry): Promise<Listing> {
    const match = this.#matches.get(entry.name);
    const isSuspect = match || (mayHoldCodes(entry) && !this.#used.has(entry.name));
    const outcome = isSuspect ? await orFault(() => this.#decode(entry, match)) : undefined;
    if (outcome && !(outcome instanceof TensorError)) return outcome;

    const stored = await listAsStored(entry, this.#context.entries);
    if (!outcome) return stored;
    const sign = outcome.message;
    if (stored.form !== 'refused') return undecoded(stored, sign);
    // Not even `read` has anything to give. A scheme that matched knows best why.
    const reason = match ? `its codes are not decoded (${sign})` : stored.reason;
    return { ...stored, encoding: `${stored.encoding}, not decoded`, reason };
  }

  /** Gives undefined for a tensor that is what it seems. */
  async #decode(entry: Entry, match: Match | undefined): Promise<Listing | undefined> {
    const sign = await this.#signOf(entry, match !== undefined);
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

  /** What shows that the tensor is in a scheme other than the one it matched, or than none. */
  async #signOf(entry: Entry, isMatched: boolean): Promise<string | undefined> {
    this.#strayOf ??= strayParameters([...this.#context.entries.values()].filter(({ name }) => !this.#used.has(name)));
    const sign = (await this.#comfySignOf(entry)) ?? this.#strayOf(entry, isMatched);
    const isWeight = looksLikeWeight(entry);
    if (sign || !(isMatched || isWeight || isNarrow(entry))) return sign;

    const lacksScale = isWeight && !isMatched;
    if (lacksScale && entry.shape.length === 2 && this.#tiledTypes.has(entry.type.name))
      return 'it lacks the scale_inv that other weights have, which may be in another shard';
    const config = await orFault(this.#context.config);
    // A scheme that needs the config is refused when it asks for it.
    if (config instanceof TensorError) return lacksScale ? config.message : undefined;
    if (!config) return undefined;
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
