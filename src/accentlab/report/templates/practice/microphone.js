// A failure whose message is for the learner.
class Problem extends Error {}

const MICROPHONE_PROBLEMS = {
  NotAllowedError: "The microphone is blocked. Allow it in your browser's settings for this site, or choose a file.",
  NotFoundError: "No microphone was found. Plug one in, or choose a file.",
};

// Starts recording, and calls `onLevel` with the loudness from 0 to 1 and the seconds so far.
// Gives `stop`, and `finished`, a promise of the recording.
async function startRecording(onLevel) {
  if (!isSecureContext) throw new Problem("Browsers only record on https pages and on localhost. Choose a file instead.");
  if (!navigator.mediaDevices || !window.MediaRecorder) throw new Problem("This browser can't record. Choose a file instead.");
  // These filters are made for calls, and take quiet consonants for noise.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Problem(MICROPHONE_PROBLEMS[error.name] ?? "The microphone can't be opened. Close other programs that use it, or choose a file.");
  });
  const recorder = new MediaRecorder(stream), pieces = [], began = performance.now();
  const context = new AudioContext(), analyser = context.createAnalyser(), samples = new Float32Array(analyser.fftSize);
  context.createMediaStreamSource(stream).connect(analyser);
  const timer = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    onLevel(Math.sqrt(Math.max(...samples.map(Math.abs))), (performance.now() - began) / 1000);
  }, 80);
  recorder.addEventListener("dataavailable", (event) => pieces.push(event.data));
  // It also stops by itself, when the microphone is unplugged.
  const finished = new Promise((resolve) => recorder.addEventListener("stop", () => {
    clearInterval(timer);
    context.close();
    for (const track of stream.getTracks()) track.stop();
    resolve(new Blob(pieces));
  }));
  recorder.start();
  return { finished, stop: () => recorder.state === "inactive" || recorder.stop() };
}
