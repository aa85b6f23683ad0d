import numpy as np
import soundfile
from PySide6.QtGui import QColor


def test_each_channel_has_a_waveform_of_its_own(app, tmp_path):
    samples = np.zeros((32000, 2))
    samples[:16000, 0] = samples[16000:, 1] = 0.5 * np.sin(np.arange(16000))
    soundfile.write(tmp_path / "a.wav", samples, 16000)
    app.open(tmp_path / "a.wav").draw()
    picture, scene = app.view.grab().toImage(), app.view.scene

    def colour(time, share):
        y = scene.waveform.top() + share * scene.waveform.height()
        return QColor(picture.pixel(round(scene.axis.x(time)), round(y))).name()

    assert colour(0.5, 0.15) == colour(1.5, 0.65) != colour(1.5, 0.15) == colour(0.5, 0.65)
