import { TensorError } from '../../../api.js';
import {
  type ElementForm,
  type Form,
  type Listing,
  orFault,
  orRefusal,
  refusal,
  undecoded,
} from '../../tensors/listing.js';
import { agreedForm, type Reading } from './agreement.js';
import { readCastAndScaled } from './cast-scale.js';
import type { Constant } from './constants.js';
import { isDefinedBy, readAs, scalesAtRunTime } from './consumers.js';
import type { Arrival, Flow } from './flow.js';
import { formOf } from './storage.js';

function listingOf<Of extends Form>(constant: Constant, form: Of, reading?: Reading): Listing<Of> {
  const { name, type, values, indices } = constant;
  const encoding = reading?.encoding ?? type.name;
  return {
    name,
    shape: reading?.shape ?? constant.shape,
    encoding: indices ? `${encoding}, sparse` : encoding,
    stored: reading || indices ? { dtype: type.name, shape: constant.shape } : undefined,
    values,
    indexBytes: indices?.values.size,
    ...form,
    needs: reading?.scale && [reading.scale.bytes],
  };
}

/** A node that cannot be followed does not count against those that can, unless it defines the constant. */
async function listDecoded(
  constant: Constant,
  arrivals: readonly Arrival[],
  flow: Flow,
): Promise<Listing<ElementForm>> {
  const readings: Reading[] = [];
  let fault: TensorError | undefined;
  for (const arrival of arrivals) {
    const reading = await orFault(() => readAs(constant, arrival, flow));
    if (!(reading instanceof TensorError)) readings.push(reading);
    else if (isDefinedBy(constant, arrival)) throw reading;
    else fault ??= reading;
  }
  if (readings.length === 0) throw fault;
  return listingOf(constant, agreedForm(readings), readings[0]);
}

export async function listConstant(constant: Constant, flow: Flow): Promise<Listing> {
  const trace = flow.trace(constant);
  const arrivals = trace.arrivals.filter((arrival) => !scalesAtRunTime(arrival));
  let sign = arrivals.length < trace.arrivals.length ? 'it is scaled at run time' : trace.sign;
  if (arrivals.length > 0) {
    const isDefined = arrivals.some((arrival) => isDefinedBy(constant, arrival));
    const decoded = await orFault(async () => {
      const listing = await listDecoded(constant, arrivals, flow);
      // Where `read` is to give the codes even so, a disagreement has to be known now.
      if (!isDefined) await listing.check?.();
      return listing;
    });
    if (!(decoded instanceof TensorError)) return decoded;
    if (isDefined) return listingOf(constant, refusal(decoded.message));
    sign = decoded.message;
  }
  const scaled = sign && (await orFault(() => readCastAndScaled(constant, flow)));
  if (scaled && !(scaled instanceof TensorError)) return listingOf(constant, scaled.form, scaled);
  const plain = listingOf(constant, await orRefusal(() => formOf(constant)));
  return sign ? undecoded(plain, sign) : plain;
}
