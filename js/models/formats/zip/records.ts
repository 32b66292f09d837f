// The records of a zip archive, by section 4 of PKWARE's APPNOTE. Every field is little-endian.

/** A record's first four bytes, and its length without the name, extra fields and comment that may follow. */
export interface ZipRecord {
  readonly signature: number;
  readonly length: number;
}

export const LOCAL_HEADER: ZipRecord = { signature: 0x04034b50, length: 30 };
export const DIRECTORY_ENTRY: ZipRecord = { signature: 0x02014b50, length: 46 };
export const DIRECTORY_END: ZipRecord = { signature: 0x06054b50, length: 22 };
export const ZIP64_END: ZipRecord = { signature: 0x06064b50, length: 56 };
export const ZIP64_LOCATOR: ZipRecord = { signature: 0x07064b50, length: 20 };

/** A size or an offset with this value stands in the extra field `ZIP64_FIELD`, with 64 bits. */
export const IN_ZIP64 = 0xffffffff;
export const ZIP64_FIELD = 1;

export const STORED = 0;
export const DEFLATED = 8;
export const ENCRYPTED_FLAG = 1;
