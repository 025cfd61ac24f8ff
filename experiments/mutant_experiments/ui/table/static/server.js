// Asks the table's server. An error has the server's reason, and is `stale` if the page is behind.
"use strict";

async function fetchApi(path, body) {
  const sending = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, body ? sending : {}).catch(() => {
    throw new Error("The table has closed. Start it again with: mutant play");
  });
  if (response.ok) return response;
  const { error = "the server refused that" } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(asSentence(error)), { stale: response.status === 409 });
}

const callApi = async (path, body) => (await fetchApi(path, body)).json();
const asSentence = (text) => `${text.replace(/^(the|a) /, (word) => word[0].toUpperCase() + word.slice(1))}.`;
