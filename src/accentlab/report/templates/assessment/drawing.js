// Makes one drawing of recording.html playable. Its `show` opens the advice on a word. It needs voice.js.
function bringToLife(root) {
  const find = (selector) => root.querySelector(selector), all = (selector) => [...root.querySelectorAll(selector)];
  const [audio, wave, cursor, playButton, notes] = ["audio", ".wave", ".cursor", ".play", ".notes"].map(find);
  const tokens = all(".token"), span = (element) => [Number(element.dataset.start), Number(element.dataset.end)];
  let stopAt = Infinity, timer, chosen, sounding;

  // On a phone the advice covers the foot of the screen.
  const reveal = (token) => {
    token.style.scrollMarginBottom = `${(getComputedStyle(notes).position === "fixed" ? notes.offsetHeight : 0) + 16}px`;
    token.scrollIntoView({ block: "nearest" });
  };
  // The audio's own "timeupdate" comes four times a second, too rarely to stop at the end of a word.
  const follow = () => {
    const now = audio.currentTime, [first, last] = span(wave);
    if (now >= stopAt) audio.pause();
    cursor.style.left = `${100 * Math.min((now - first) / (last - first), 1)}%`;
    const current = audio.paused ? undefined : tokens.find((token) => now >= span(token)[0] && now < span(token)[1]);
    if (current === sounding) return;
    sounding?.classList.remove("playing");
    (sounding = current)?.classList.add("playing");
    if (current) reveal(current);
  };
  const play = (start, end) => {
    if (!audio) return;
    if (end <= start) return audio.pause();
    audio.currentTime = start;
    stopAt = end;
    // A pause that comes before playback has begun rejects this promise, and is no fault.
    audio.play().catch((error) => { if (error.name !== "AbortError") throw error; });
  };
  // The text is one stop for the Tab key, however many words it has.
  const makeTabStop = (token) => { for (const other of tokens) other.tabIndex = other === token ? 0 : -1; };
  const show = (token) => {
    if (token) for (const other of document.querySelectorAll(".open .close")) if (!root.contains(other)) other.dispatchEvent(new Event("shut"));
    chosen = token;
    root.classList.toggle("open", Boolean(token));
    for (const other of tokens) other.setAttribute("aria-current", other === token);
    for (const note of all(".note")) note.hidden = note.dataset.for !== token?.dataset.note;
    for (const band of all("[data-band]")) band.classList.toggle("chosen", band.dataset.band === token?.dataset.note);
    if (token) { makeTabStop(token); notes.scrollTop = 0; reveal(token); }
  };
  const choose = (token) => { show(token); token.focus({ preventScroll: true }); play(...span(token)); };
  const close = () => { chosen?.focus({ preventScroll: true }); show(); };

  if (audio) {
    const showState = () => {
      clearInterval(timer);
      if (!audio.paused) timer = setInterval(follow, 10);
      root.classList.toggle("sounding", !audio.paused);
      playButton.setAttribute("aria-label", `${audio.paused ? "Play" : "Stop"} ${audio.getAttribute("aria-label")}`);
      follow();
    };
    audio.addEventListener("pause", showState);
    audio.addEventListener("play", () => {
      for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
      showState();
    });
    playButton.addEventListener("click", () => (audio.paused ? play(...span(wave)) : audio.pause()));
    wave.addEventListener("click", (event) => {
      const [first, last] = span(wave);
      play(first + ((last - first) * (event.clientX - wave.getBoundingClientRect().left)) / wave.offsetWidth, last);
    });
  }
  if (tokens.length) {
    makeTabStop(find(".token.faulty") ?? tokens[0]);
    for (const token of tokens) token.addEventListener("click", () => choose(token));
    for (const button of all("[data-choose]")) {
      button.addEventListener("click", () => choose(find(`[data-note="${button.dataset.choose}"]`)));
    }
    for (const button of all("[data-say]")) button.addEventListener("click", () => say(button.dataset.say));
    find(".close").addEventListener("click", close);
    find(".close").addEventListener("shut", () => show());
    root.addEventListener("keydown", (event) => {
      if (event.key === "Escape") return close();
      const at = tokens.indexOf(event.target);
      const next = tokens[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: tokens.length - 1 }[event.key]];
      if (at < 0 || !next || event.altKey || event.metaKey) return;
      event.preventDefault();
      next.focus({ preventScroll: true });
      show(next);
    });
  }
  return { show, choose };
}
