// A JavaScript number does not say whether it was a uint32 or a float32, but llama.cpp insists on the type of each key.

/** GGUF's number for a type or, for an array, that of its entries. An array of arrays has each one's type too. */
export type ValueType = number | { readonly entry: number; readonly nested?: readonly ValueType[] };

export type StoredTypes = ReadonlyMap<string, ValueType>;

// Registered, so that every copy of this code finds it. Not enumerable, so that comparisons do not.
const STORED_TYPES = Symbol.for('tensorbits GGUF types 1');

/** Marks the arrays too, since they are what a copy made by spreading still shares. */
export function rememberTypes(metadata: Record<string, unknown>, types: StoredTypes): void {
  for (const holder of [metadata, ...Object.values(metadata).filter(Array.isArray)])
    Object.defineProperty(holder, STORED_TYPES, { value: types, writable: true });
}

/** The types of a model's metadata, or of a shallow copy that has one of its arrays. Its listings have them too. */
export function storedTypesOf(metadata: object): StoredTypes | undefined {
  const typesOn = (holder: unknown) => (holder as { [STORED_TYPES]?: StoredTypes } | null | undefined)?.[STORED_TYPES];
  return typesOn([metadata, ...Object.values(metadata)].find(typesOn));
}
