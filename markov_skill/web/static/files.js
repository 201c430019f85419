// Files from the user's disk, and to it.

import { h } from "./dom.js";

const MOST_UPLOAD_BYTES = 5e6;

/** Resolves to the file's `name` and `content`, as Python takes them, or to an `error`. */
export async function upload(file) {
  if (file.size > MOST_UPLOAD_BYTES) return { error: `It is past the limit of ${MOST_UPLOAD_BYTES / 1e6} MB. Save only what is needed.` };
  return base64(file).then(
    (content) => ({ name: file.name, content }),
    () => ({ error: "It cannot be read. If it is a folder, open it and drop the files." }),
  );
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

export function save(title, suffix, content) {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 80) ?? "challenge";
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: `${name}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** At twice the size. */
export async function pngOf(svgText) {
  const picture = new Image();
  picture.src = URL.createObjectURL(new Blob([svgText], { type: "image/svg+xml" }));
  await picture.decode();
  const canvas = h("canvas", { width: 2 * picture.width, height: 2 * picture.height });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(picture.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
