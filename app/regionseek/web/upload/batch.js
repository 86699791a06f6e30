// Sorting chosen files into pictures, a manifest, and what a folder holds besides.

const SENT =
  /\.(jpe|jpe?g|jfif|mpo|a?png|gif|webp|avifs?|bmp|tiff?|hei[cf]|hif|jp[2fx]|j2k|zip|tgz|tar(\.(gz|bz2|xz))?)$/i;
const TABLE = /\.(csv|tsv|json)$/i;
const HIDDEN = /(^|\/)\./;

/** From a list of {file, path} to {pictures, manifest, others}. Paths lose the one folder that they all lie in. */
export function batchOf(files) {
  const root = files[0].path.match(/^[^/]*\//)?.[0] ?? "";
  const isFolder = root !== "" && files.every(({ path }) => path.startsWith(root));
  const named = files.map(({ file, path }) => ({ file, path: isFolder ? path.slice(root.length) : path }));
  const tables = named.filter(({ path }) => TABLE.test(path) && !HIDDEN.test(path) && !path.includes("/"));
  const manifest = tables.length === 1 ? tables[0] : tables.find(({ path }) => /^manifest\./i.test(path));
  // A file that was chosen by itself is sent whatever its name, and the server says what it is.
  const isWanted = ({ file, path }) =>
    isFolder || path.includes("/")
      ? !HIDDEN.test(path) && (SENT.test(path) || file.type.startsWith("image/"))
      : !TABLE.test(path);
  const pictures = named.filter(isWanted);
  const others = named.filter((each) => each !== manifest && !isWanted(each));
  return { pictures, manifest: manifest?.file, others };
}

export const weightOf = (pictures) => pictures.reduce((sum, { file }) => sum + file.size, 0);
