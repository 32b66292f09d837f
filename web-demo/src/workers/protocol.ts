export interface Progress {
  /** Absent while it is not known how much there is to do. */
  fraction?: number | undefined;
  detail?: string | undefined;
}

export type ReportProgress = (progress: Progress) => void;

/** The functions that a worker offers. */
export type Service = Record<string, (request: never, report: ReportProgress) => unknown>;

export interface Request {
  name: string;
  argument: unknown;
}

export type Reply = { progress: Progress } | { result: unknown } | { error: string; field: string | undefined };

/** A failure, with the key of the field that caused it, if one did. */
export class Fault extends Error {
  readonly field: string | undefined;

  constructor(message: string, field: string | undefined) {
    super(message);
    this.field = field;
  }
}
