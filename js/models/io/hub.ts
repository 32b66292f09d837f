// The addresses of the Hugging Face Hub, as huggingface_hub reads them.
import { refuse } from '../../core/refuse.js';

export const HUB = 'https://huggingface.co';
const HUB_HOSTS = /^(www\.)?(huggingface|hf)\.co$/;
/** What a folder's model is called, in the order of huggingface_hub's own search. */
const USUAL_NAMES = ['model.safetensors', 'model.safetensors.index.json'];

const REPOSITORY = '(?:models/)?((?:(?:datasets|spaces)/)?[\\w.-]+/[\\w.-]+';
/** Only these revisions may have slashes that are not escaped. */
const REVISION = '(refs/(?:convert/[\\w.-]+|pr/\\d+)|[^/]+)';
const SHORT_FORM = new RegExp(`^hf://${REPOSITORY})(?:@${REVISION})?(?:/(.*))?$`, 'i');
/** The oldest repositories have no owner. */
const PAGE = new RegExp(`^/${REPOSITORY}|[\\w.-]+)(?:/(blob|tree|resolve)/${REVISION}(?:/(.*))?)?/?$`);

const escaped = (path: string): string => path.replace(/[%?#\\]/g, encodeURIComponent);

function fileUrls(hub: URL, repository: string, revision: string, paths: string[], query = ''): URL[] {
  const root = `${hub.origin}${hub.pathname.replace(/\/+$/, '')}/${repository}/resolve`;
  return paths.map((path) => new URL(`${root}/${revision.replaceAll('/', '%2F')}/${path}${query}`));
}

const modelsIn = (folder: string): string[] => USUAL_NAMES.map((name) => folder.replace(/([^/])$/, '$1/') + name);

/** The URLs that `hf://OWNER/NAME[@REVISION][/PATH]` may stand for, of which the first that exists counts. */
export function urlsOfShortForm(address: string, hub: URL): URL[] {
  const [, repository, revision = 'main', given = ''] = SHORT_FORM.exec(address) ?? [];
  if (!repository || /\/\.\.?(\/|$)/.test(address))
    refuse('ARGUMENT', 'source is not an address of the Hub; expected hf://OWNER/NAME[@REVISION][/PATH]');
  const path = escaped(given);
  // A last step with no extension may be a file or a folder.
  const paths = [...(/[^/]$/.test(path) ? [path] : []), ...(/\.[^/]*$/.test(path) ? [] : modelsIn(path))];
  return fileUrls(hub, repository, revision.replace(/[?#\\]/g, encodeURIComponent), paths);
}

/** The same for a page of the Hub or of the mirror `hub`. Any other URL stands for itself. */
export function urlsOfPage(url: URL, hub: URL): URL[] {
  const base = hub.pathname.replace(/\/+$/, '');
  const isMirror = url.origin === hub.origin && url.pathname.startsWith(base);
  if (!isMirror && !HUB_HOSTS.test(url.host)) return [url];
  const [, repository, view, revision = 'main', path = ''] =
    PAGE.exec(url.pathname.slice(isMirror ? base.length : 0)) ?? [];
  // A mirror may serve other files beside its repositories.
  if (!repository || (!view && !HUB_HOSTS.test(url.host))) return [url];
  const isFile = view === 'blob' || view === 'resolve';
  return fileUrls(hub, repository, revision, isFile ? [path] : modelsIn(path), view === 'resolve' ? url.search : '');
}
