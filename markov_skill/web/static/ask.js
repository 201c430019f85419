// Talking to the server. Its reply is lines of JSON: progress, then an answer or an error.

const GONE = "The page cannot reach markov-skill. Start it again with: markov-skill serve";

/** Resolves to the last line, `{answer}` or `{error}`. Aborting the signal hangs up, which stops the work. */
export async function ask(question, body, { signal, brief = false, onProgress = () => {} } = {}) {
  try {
    const response = await fetch(`ask/${question}${brief ? "?brief" : ""}`, {
      method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal,
    });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const event of lines.map((line) => JSON.parse(line))) {
        if (!event.progress) return event;
        onProgress(...event.progress);
      }
    }
  } catch {
    // Either the caller hung up, and no longer listens, or the server has gone.
  }
  return { error: GONE };
}

const MOST_UPLOAD_BYTES = 5e6;

/** Asks about files from the user's disk. */
export async function askAbout(question, files) {
  if (files.reduce((sum, file) => sum + file.size, 0) > MOST_UPLOAD_BYTES) {
    return { error: `That is past the limit of ${MOST_UPLOAD_BYTES / 1e6} MB at a time. Save only what is needed.` };
  }
  try {
    const uploads = await Promise.all(files.map(async (file) => [file.name, await base64(file)]));
    return await ask(question, { uploads: Object.fromEntries(uploads) });
  } catch {
    return { error: "That cannot be read. If it is a folder, open it and drop the files." };
  }
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

/** A message without the command line's spelling of what is a field on this page. */
export function inPageWords(message) {
  return message
    .replace(/--set (\w+)=(\S*\w)/g, "the setting $1: $2")
    .replace(/--party /g, "")
    .replace(/--limit /g, "markov-skill serve --limit ");
}
