"""The compiled loops of the pitch tracker. Periods are in samples at 8 kHz; a period of 0 means unvoiced."""

import numpy as np

from accentlab.jit import compiled

STEP = 80
WIDTH = 160
CANDIDATES = 6
#: The correlation above which a frame is more likely voiced than not.
VOICING = 0.55
#: Power (-66 dB, which is 40 dB under normalised speech) at which a frame's correlations are halved.
QUIET = 2.5e-7
#: Costs: a longer period, so that multiples of the true one lose; a jump, both an octave; a change of voicing.
OCTAVE_COST = 0.04
JUMP_COST = 0.6
SWITCH_COST = 0.25


@compiled(fastmath=True)
def candidates(signal: np.ndarray, frames: int, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """The periods of each frame's best correlation peaks, and their costs. Column 0 is "unvoiced"."""
    margin = WIDTH + longest
    padded = np.zeros(frames * STEP + STEP + 2 * margin, np.float32)
    padded[margin : margin + len(signal)] = signal
    periods = np.zeros((frames, CANDIDATES), np.float32)
    costs = np.full((frames, CANDIDATES), 1e3, np.float32)
    correlation = np.zeros(longest + 2, np.float32)
    for frame in range(frames):
        costs[frame, 0] = 1 - VOICING
        for lag in range(shortest - 1, longest + 2):
            start = margin + frame * STEP + (STEP - WIDTH - lag) // 2
            early, late = padded[start : start + WIDTH], padded[start + lag : start + lag + WIDTH]
            product = power = np.float32(0)
            for index in range(WIDTH):
                product += early[index] * late[index]
                power += early[index] * early[index] + late[index] * late[index]
            correlation[lag] = product / (power / 2 + QUIET * WIDTH)
        for lag in range(shortest, longest + 1):
            before, peak, after = correlation[lag - 1], correlation[lag], correlation[lag + 1]
            if peak > 0.2 and peak > before and peak >= after:
                shift = (after - before) / (2 * ((peak - before) + (peak - after)))
                cost = 1 - peak - shift * (after - before) / 4 + OCTAVE_COST * np.log2(4 * lag / longest)
                worst = 1 + np.argmax(costs[frame, 1:])
                if cost < costs[frame, worst]:
                    periods[frame, worst], costs[frame, worst] = lag + shift, cost
    return periods, costs


@compiled()
def best_path(periods: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Each frame's period on the cheapest path through the candidates."""
    octaves = np.log2(np.maximum(periods, np.float32(1)))
    totals = costs.astype(np.float64)
    origins = np.zeros(periods.shape, np.int8)
    for frame in range(1, len(periods)):
        for state in range(CANDIDATES):
            best = np.inf
            for origin in range(CANDIDATES):
                jump = JUMP_COST * abs(octaves[frame, state] - octaves[frame - 1, origin])
                total = totals[frame - 1, origin] + (jump if (state == 0) == (origin == 0) else SWITCH_COST)
                if total < best:
                    best, origins[frame, state] = total, origin
            totals[frame, state] += best
    path = np.zeros(len(periods), np.float32)
    state = int(np.argmin(totals[-1]))
    for frame in range(len(periods) - 1, -1, -1):
        path[frame] = periods[frame, state]
        state = int(origins[frame, state])
    return path
