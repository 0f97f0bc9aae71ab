const byId = (id) => document.getElementById(id), main = document.querySelector("main");
const text = byId("text"), token = byId("token");
// A reverse proxy may serve the page under a prefix, with or without a last slash.
const address = `${location.origin}${location.pathname.replace(/\/?$/, "/")}score`;
const ANSWER_SECONDS = 300, INVITATION = byId("status").textContent;
const NO_SPEECH = "No speech was heard. Check that the microphone isn't muted, move closer to it, and try again.";
const NO_CONNECTION = "The connection to the server was lost. Your recording is still here, so you can send it again.";
const REFUSALS = {
  401: "The access token is missing or wrong. Enter it above, and send the recording again.",
  413: "That recording is too large. Use a shorter one.",
  502: NO_CONNECTION,
  503: "The server is busy. Wait a moment, and send the recording again.",
  504: NO_CONNECTION,
};
// The scores of the earlier tries, by their text.
const tries = new Map();
let state = "idle", recording, unsent;

function enter(next, status = "") {
  main.className = state = next;
  byId("status").textContent = status;
  byId("record").textContent = next === "recording" ? "Stop" : "Record";
  byId("level").hidden = next !== "recording";
  if (next === "idle") return;
  byId("problem").textContent = "";
  byId("resend").hidden = true;
  hush();
}

// Runs one thing at a time, and shows what went wrong.
async function attempt(work) {
  if (state !== "idle") return;
  try {
    if (!text.value.trim()) { text.focus(); throw new Problem("First type or pick the words to read."); }
    await work();
  } catch (error) {
    enter("idle");
    byId("problem").textContent = error instanceof Problem ? error.message : "Something went wrong. Please try again.";
    byId("problem").scrollIntoView({ block: "nearest" });
    if (!(error instanceof Problem)) throw error;
  }
}

async function record() {
  enter("busy", "Waiting for the microphone…");
  recording = await startRecording((level, seconds) => {
    byId("level").style.setProperty("--level", `${100 * level}%`);
    byId("level").lastChild.textContent = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
    if (seconds > main.dataset.seconds - 1.5) recording.stop();
  });
  enter("recording", "Recording. Read the text, then press Stop.");
  const sound = await recording.finished;
  if (!sound.size) throw new Problem(NO_SPEECH);
  await send(sound);
}

async function send(sound) {
  if (sound.size > main.dataset.megabytes * 1e6) throw new Problem(`That file is larger than the limit of ${Number(main.dataset.megabytes)} MB.`);
  enter("busy", "Scoring…");
  const said = text.value.trim(), body = new FormData(), headers = { Accept: "text/html" };
  body.append("audio", sound, "recording");
  body.append("text", said);
  if (token) headers.Authorization = `Bearer ${token.value.trim().replace(/[^!-~]/g, "?")}`;
  let status = 502, answer;
  try {
    const response = await fetch(address, { method: "POST", body, headers, signal: AbortSignal.timeout(1000 * ANSWER_SECONDS) });
    answer = await (response.ok ? response.text() : response.json().catch(() => ({})));
    status = response.status;
  } catch {
    // No answer counts as a proxy's report of none.
  }
  if (token && (status === 200 || status === 401)) byId("token-row").hidden = status === 200;
  if (status === 200) return draw(answer, said);
  unsent = sound;
  byId("resend").hidden = status === 413;
  throw new Problem(REFUSALS[status] ?? answer.detail ?? `The server couldn't score this (error ${status}).`);
}

function draw(html, said) {
  const root = new DOMParser().parseFromString(html, "text/html").querySelector(".assessment");
  const error = root.dataset.error;
  if (error) throw new Problem(error === "no speech" ? NO_SPEECH : `This couldn't be scored: ${error}.`);
  byId("drawing").replaceChildren(root);
  byId("result").hidden = false;
  const drawing = bringToLife(root);
  const words = [...root.querySelectorAll(".word")].map((word) => ({
    spelling: word.firstChild.textContent, score: Number(word.dataset.score), faulty: word.matches(".faulty"),
    line: root.querySelector(`[data-for="${word.dataset.note}"] .word-score`),
  }));
  const earlier = tries.get(said) ?? [], now = { total: Number(root.querySelector(".total b").textContent), words };
  tries.set(said, [...earlier, { ...now, words: words.map(({ score, faulty }) => ({ score, faulty })) }]);
  byId("try").textContent = `Try ${earlier.length + 1}`;
  byId("change").replaceChildren(...(earlier.length ? compare(now, earlier) : []));
  enter("idle", `Scored ${now.total.toFixed(1)} out of 10.`);
  byId("try").focus({ preventScroll: true });
  // Where the advice has a column of its own, it starts on the weakest word.
  const weakest = root.querySelector("[data-choose]"), wide = matchMedia("(min-width: 761px)").matches;
  if (weakest && wide) drawing.show(root.querySelector(`[data-note="${weakest.dataset.choose}"]`));
  // A sentence's marks fit below the buttons of a large screen, and then the page stays still.
  if (root.querySelector(".text").getBoundingClientRect().bottom > innerHeight || !wide) byId("result").scrollIntoView();
}

// Says how this try differs from the last, and adds each word's last score to its advice.
function compare(now, earlier) {
  const last = earlier.at(-1), gain = now.total - last.total, verdict = document.createElement("b");
  const size = Math.abs(gain).toFixed(1);
  verdict.textContent = size === "0.0" ? "The same score as last time." : gain > 0 ? `▲ Up ${size}.` : `▼ Down ${size}.`;
  for (const [at, word] of now.words.entries()) word.line?.append(`, last time ${last.words[at].score.toFixed(1)}`);
  const mended = now.words.filter((word, at) => !word.faulty && last.words[at].faulty && word.score > last.words[at].score);
  const names = mended.slice(0, 5).map((word) => word.spelling).join(", ") + (mended.length > 5 ? " and more" : "");
  const scores = [...earlier.slice(-4), now].map((one) => one.total.toFixed(1)).join(" → ");
  return [verdict, ` ${scores}.`, mended.length ? ` Better now: ${names}.` : ""];
}

function fitText() {
  text.style.height = "auto";
  text.style.height = `${text.scrollHeight + 2}px`;
}

// The last result goes, as its scores would seem to be this sentence's.
function pick() {
  text.value = byId("sentences").value || text.value;
  fitText();
  if (state !== "idle") return;
  hush();
  byId("drawing").replaceChildren();
  byId("result").hidden = true;
  enter("idle", INVITATION);
}

// A link may bring the token and the text after its #, a part that browsers send to no server.
function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("text")) text.value = link.get("text");
  if (token && link.has("token")) {
    token.value = link.get("token").replaceAll(" ", "+");
    byId("token-row").hidden = true;
  }
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
  fitText();
}

byId("record").addEventListener("click", () => (state === "recording" ? recording.stop() : attempt(record)));
byId("again").addEventListener("click", () => { scrollTo(0, 0); byId("record").focus(); attempt(record); });
byId("next").addEventListener("click", () => {
  if (state !== "idle") return;
  const list = byId("sentences"), at = [...list.options].findIndex((option) => option.value === text.value.trim());
  list.selectedIndex = (Math.max(at, 0) % (list.length - 1)) + 1;
  pick();
  scrollTo(0, 0);
  byId("record").focus();
});
byId("listen").addEventListener("click", () => say(text.value));
byId("resend").addEventListener("click", () => attempt(() => send(unsent)));
byId("browse").addEventListener("click", () => state === "idle" && byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  target.value = "";  // Or else the same file couldn't be chosen twice.
  if (file) attempt(() => send(file));
});
byId("sentences").addEventListener("change", pick);
text.addEventListener("input", () => { byId("sentences").value = ""; fitText(); });
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    const [file] = event.dataTransfer.files;
    if (name === "drop" && file) attempt(() => send(file));
  });
}
addEventListener("resize", fitText);
addEventListener("hashchange", readLink);
readLink();
