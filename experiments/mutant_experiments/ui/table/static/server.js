// Asks the table's server. An error has the server's reason and `status`, which is 0 if no answer came.
"use strict";

// At a hosted table, the secret of this page's link.
const KEY = new URLSearchParams(location.search).get("key");
const withKey = (url) => (KEY ? `${url}${url.includes("?") ? "&" : "?"}key=${encodeURIComponent(KEY)}` : url);
const asSentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

// Returns the answer's text. A phone that has lost its network may never hear that it has, hence the limit.
async function fetchText(url, body, limitMs = 120_000) {
  const sending = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, text;
  try {
    response = await fetch(withKey(url), { ...sending, signal: AbortSignal.timeout(limitMs) });
    text = await response.text();
  } catch {
    throw Object.assign(new Error("The table does not answer."), { status: 0 });
  }
  if (response.ok) return text;
  const isJson = response.headers.get("Content-Type") === "application/json";
  const { error = "the server refused that" } = isJson ? JSON.parse(text) : {};
  throw Object.assign(new Error(asSentence(error)), { status: response.status });
}

const callApi = async (path, body, limitMs) => JSON.parse(await fetchText(`/api/${path}`, body, limitMs));
