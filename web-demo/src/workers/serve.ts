import { messageOf } from '../text/messages.js';
import { Fault, type Progress, type Reply, type Request, type Service } from './protocol.js';

const REPORT_MILLISECONDS = 50;

/** Runs a step whose failure can only be the fault of one field. */
export function blaming<Result>(field: string, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw new Fault(messageOf(error), field);
  }
}

/** Answers a `WorkerClient` from inside the worker. */
export function serve(service: Service): void {
  const reply = (message: Reply): void => postMessage(message);
  addEventListener('message', async ({ data }: MessageEvent<Request>) => {
    let nextReport = 0;
    function report(progress: Progress): void {
      if (performance.now() < nextReport) return;
      nextReport = performance.now() + REPORT_MILLISECONDS;
      reply({ progress });
    }
    try {
      reply({ result: await service[data.name]?.(data.argument as never, report) });
    } catch (error) {
      reply({ error: messageOf(error), field: error instanceof Fault ? error.field : undefined });
    }
  });
}
