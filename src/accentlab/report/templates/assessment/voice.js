// The device's own American voice, as a model. A voice that a browser fetches is never used, as it would be sent the text.
function modelVoice() {
  const voices = window.speechSynthesis?.getVoices().filter((voice) => voice.localService && /^en.US/i.test(voice.lang)) ?? [];
  // Apple lists its joke voices first.
  return voices.find((voice) => voice.default) ?? voices.find((voice) => voice.name.startsWith("Samantha")) ?? voices[0];
}

function hush() {
  window.speechSynthesis?.cancel();
  for (const audio of document.querySelectorAll("audio")) audio.pause();
}

function say(words) {
  hush();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words), { voice: modelVoice(), lang: "en-US", rate: 0.85 }));
}

// Buttons of the class "listen" show only where there is such a voice. Browsers list theirs a moment after loading.
const offerVoice = () => document.body.classList.toggle("voiced", Boolean(modelVoice()));
window.speechSynthesis?.addEventListener?.("voiceschanged", offerVoice);
offerVoice();
