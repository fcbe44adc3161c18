// The sounds. Each is a burst of noise through a filter whose pitch slides.
const SOUNDS = {
  step: { from: 420, to: 120, seconds: 0.09, volume: 0.9 },
  swish: { from: 700, to: 3500, seconds: 0.22, volume: 0.5 },
  bang: { from: 2200, to: 150, seconds: 0.25, volume: 1.4 },
  hit: { from: 900, to: 90, seconds: 0.18, volume: 1.6 },
  dodge: { from: 5000, to: 2000, seconds: 0.12, volume: 0.3 },
};

let audio, noise;

// A browser allows sound only after a key or a click.
for (const type of ["keydown", "mousedown"]) {
  window.addEventListener(type, () => {
    if (audio) return audio.resume();
    audio = new AudioContext();
    noise = audio.createBuffer(1, audio.sampleRate / 2, audio.sampleRate);
    noise.getChannelData(0).forEach((_, index, samples) => (samples[index] = 2 * Math.random() - 1));
  });
}

export function play(name, pitch = 1) {
  if (audio?.state !== "running") return;
  const { from, to, seconds, volume } = SOUNDS[name];
  const [source, filter, gain] = [audio.createBufferSource(), audio.createBiquadFilter(), audio.createGain()];
  const [start, end] = [audio.currentTime, audio.currentTime + seconds];
  source.buffer = noise;
  filter.type = "bandpass";
  filter.frequency.setValueAtTime(from * pitch, start).exponentialRampToValueAtTime(to * pitch, end);
  gain.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.01, end);
  source.connect(filter).connect(gain).connect(audio.destination);
  source.start(start, 0, seconds);
}
