export type ReportProgress = (fraction: number) => void;

/** The functions that a worker offers. */
export type Service = Record<string, (request: never, report: ReportProgress) => unknown>;

export interface Request {
  name: string;
  argument: unknown;
}

export type Reply = { progress: number } | { result: unknown } | { error: string };
