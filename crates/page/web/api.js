// The daemon's gRPC methods, through the gateway in ../src/calls.rs.

const TOKEN = "token";

/** The daemon has no such page open: it was restarted, or this address was never given. */
export class Unwelcome extends Error {}

/** Takes the secret out of the address, and keeps the token for this origin's other tabs. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  let token = given.get("token");
  const ticket = given.get("ticket");
  if (token === null && ticket === null) return;
  history.replaceState(null, "", "#/now");
  if (ticket !== null) {
    const reply = await fetch("/token", { method: "POST", body: ticket });
    if (reply.ok) token = await reply.text();
  }
  if (token) localStorage.setItem(TOKEN, token);
}

/** @param {string} method @param {object} request Audio goes as it is. @param {AbortSignal} [signal] */
export async function post(method, request, signal) {
  const headers = { authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  const body = request instanceof ArrayBuffer ? request : JSON.stringify(request);
  const reply = await fetch(`/api/${method}`, { method: "POST", headers, body, signal }).catch((error) => {
    throw signal?.aborted
      ? error
      : new Error("the daemon does not answer; start it, and run `earmark ui` again");
  });
  if (!reply.ok) throw new (reply.status === 401 ? Unwelcome : Error)(await reply.text());
  return reply;
}

/**
 * @template {keyof Replies} Method
 * @param {Method} method
 * @param {object} [request]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[Method]>}
 */
export async function call(method, request = {}, signal = undefined) {
  return (await post(method, request, signal)).json();
}

/** @param {ArrayBuffer} audio @param {string} name @param {boolean} replace @returns {Promise<Replies["Enroll"]>} */
export async function enroll(audio, name, replace) {
  return (await post(`Enroll?${new URLSearchParams({ name, replace: String(replace) })}`, audio)).json();
}

/** @param {AbortSignal} signal @returns {AsyncGenerator<WatchReply>} */
export async function* watch(signal) {
  const reader = (await post("Watch", {}, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}
