"""Linear prediction, and the resonances that it implies."""

import cmath
import math

import numpy as np

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array

_MARGIN = 50  # Hz; poles this close to zero or to the Nyquist frequency only shape the spectrum's slope


@kernel
def predictor(frame: Array, order: int) -> tuple[Array, float]:
    """A windowed frame's polynomial [1, a1, ...], and the mean square of what it leaves unexplained.

    This is the autocorrelation method. Under a window that falls to zero, as Praat's Gaussian does, it gives what
    Burg's method gives, several times faster.
    """
    correlation, polynomial = np.zeros(order + 1), np.zeros(order + 1)
    for lag in range(order + 1):
        later, total = frame[lag:], 0.0
        for i in range(len(later)):
            total += frame[i] * later[i]
        correlation[lag] = total
    polynomial[0], residue = 1, correlation[0]
    for m in range(1, order + 1):
        if residue <= 1e-14 * correlation[0]:
            break
        reflection = 0.0
        for i in range(m):
            reflection -= polynomial[i] * correlation[m - i] / residue
        for i in range(m // 2 + 1):
            low, high = polynomial[i], polynomial[m - i]
            polynomial[i], polynomial[m - i] = low + reflection * high, high + reflection * low
        residue *= 1 - reflection * reflection
    return polynomial, residue / len(frame)


@kernel
def _refine_roots(polynomial: Array, roots: Array) -> bool:
    """Aberth's method, from the guesses in `roots`. Says whether it converged."""
    for _ in range(60):
        largest = 0.0
        for i in range(len(roots)):
            z, value, slope, repulsion = roots[i], 1 + 0j, 0j, 0j
            for coefficient in polynomial[1:]:
                slope, value = slope * z + value, value * z + coefficient
            for j in range(len(roots)):
                gap = z - roots[j]
                repulsion += gap.conjugate() * (1 / (gap.real**2 + gap.imag**2 + 1e-30))
            divisor = slope - value * repulsion
            move = value * divisor.conjugate() * (1 / (divisor.real**2 + divisor.imag**2 + 1e-300))
            roots[i] = z - move
            largest += move.real**2 + move.imag**2
        if largest < 1e-7:  # convergence is cubic, so what remains is far smaller
            return True
    return False


@kernel
def resonances(samples: Array, firsts: Array, window: Array, order: int, rate: float) -> Array:
    """(frames, order // 2, 2) frequencies and bandwidths in Hz, rising, then NaN, of windows starting at `firsts`."""
    found = np.full((len(firsts), order // 2, 2), np.nan)
    circle: Array = 0.9 * np.exp(2j * np.pi * (np.arange(order) + 0.3) / order)
    roots, frame = circle.copy(), np.zeros(len(window))
    for n in range(len(firsts)):
        source = samples[firsts[n] : firsts[n] + len(window)]
        for i in range(len(source)):
            frame[i] = source[i] * window[i]
        polynomial, residue = predictor(frame, order)
        if residue < 1e-20:
            continue
        roots *= 1 + 0.002j  # the last frame's roots are good guesses, once turned so that real pairs can part
        if not _refine_roots(polynomial, roots):
            roots[:] = circle
            _refine_roots(polynomial, roots)
        count = 0
        for root in roots:
            frequency = cmath.phase(root) * rate / (2 * np.pi) if root.imag > 0 else 0.0
            if _MARGIN <= frequency <= rate / 2 - _MARGIN and count < order // 2:
                place = count
                while place and found[n, place - 1, 0] > frequency:
                    found[n, place, 0], found[n, place, 1] = found[n, place - 1, 0], found[n, place - 1, 1]
                    place -= 1
                found[n, place, 0] = frequency
                found[n, place, 1] = abs(math.log(root.real**2 + root.imag**2)) * rate / (2 * np.pi)
                count += 1
    return found
