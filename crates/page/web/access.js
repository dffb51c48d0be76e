// Gets the token that every call needs. ../src/access.rs explains the token, the ticket and the proof.

const TOKEN_NAME = "token";
const PROOF_HEADER = "earmark-proof";
const TIMEOUT_MS = 4000;

/** @type {string | null} What the daemon showed in its first answer to this tab. */
let daemonsProof = null;
let isTakenOver = false;

export const authorization = () => ({ authorization: `Bearer ${localStorage.getItem(TOKEN_NAME)}` });

/** Whether another program has answered at this address. The daemon never comes back to it. */
export const isAddressTakenOver = () => isTakenOver;

/** @param {Response} reply */
export function checkProof(reply) {
  const proof = reply.headers.get(PROOF_HEADER);
  daemonsProof ??= proof;
  if (proof !== daemonsProof) isTakenOver = true;
}

/** @param {string} ticket */
async function redeem(ticket) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const reply = await fetch("/token", { method: "POST", body: ticket, signal });
  return reply.ok ? reply.text() : null;
}

/** Takes the secret out of the address, and stores the token for this origin's tabs. */
export async function signIn() {
  const secrets = new URLSearchParams(location.hash.slice(1));
  const ticket = secrets.get("ticket");
  if (!secrets.has("token") && ticket === null) return;
  history.replaceState(null, "", "#/now");
  const token = ticket === null ? secrets.get("token") : await redeem(ticket);
  if (token) localStorage.setItem(TOKEN_NAME, token);
}
