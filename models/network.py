"""The compact encoder and the aligner's head, in PyTorch."""

import torch
from torch import Tensor, nn

from workbench.encoders.compact import FINE_BANDS

BANDS, FINE, WIDE, DEPTH, HIDDEN = 104, 160, 256, 8, 256
FEATURES = FINE + 2 * WIDE + 3 * FINE_BANDS


class Block(nn.Module):
    def __init__(self, width: int, hidden: int, kernel: int) -> None:
        super().__init__()
        self.mix, self.norm = nn.Conv1d(width, width, kernel, groups=width), nn.LayerNorm(width)
        self.expand, self.shrink = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        # As an image of one row, the frames go through much faster kernels.
        kernels, padding = self.mix.weight.unsqueeze(2), (0, self.mix.kernel_size[0] // 2)
        mixed = torch.conv2d(x.transpose(1, 2).unsqueeze(2), kernels, self.mix.bias, 1, padding, 1, self.mix.groups)
        rows = self.norm(mixed.squeeze(2).transpose(1, 2)).flatten(0, 1)
        return x + self.shrink(self.expand(rows).relu()).view_as(x)


class Encoder(nn.Module):
    """Convolutions over (recordings, 10 ms frames, bands): at 10 ms, then at 20 ms, then at 10 ms again."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.down, self.up = nn.Linear(BANDS, FINE), nn.Linear(2 * FINE, WIDE), nn.Linear(WIDE, 2 * FINE)
        self.early, self.late = (nn.Sequential(*(Block(FINE, 2 * FINE, 7) for _ in range(2))) for _ in range(2))
        self.trunk = nn.Sequential(*(Block(WIDE, 640, 15) for _ in range(DEPTH)))
        self.middle_norm, self.top_norm, self.late_norm = nn.LayerNorm(WIDE), nn.LayerNorm(WIDE), nn.LayerNorm(FINE)

    def forward(self, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The middle and top of the trunk, and the last 10 ms layer."""
        fine = self.early(self.stem(bands))
        middle = self.trunk[: DEPTH // 2 + 1](self.down(fine.reshape(fine.shape[0], -1, 2 * FINE)))
        top = self.top_norm(self.trunk[DEPTH // 2 + 1 :](middle))
        late = self.late(fine + self.up(top).reshape(fine.shape[0], -1, FINE))
        return self.middle_norm(middle), top, self.late_norm(late)


class Student(nn.Module):
    """The encoder with all that it is trained to give: the teacher's frames, the clean bands, and the aligner's."""

    def __init__(self, taught: list[int], answers: int) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.taught = nn.ModuleList(nn.Linear(WIDE, size) for size in taught)
        self.bands = nn.Linear(FINE, BANDS)
        self.hidden, self.answers = nn.Linear(FEATURES, HIDDEN), nn.Linear(HIDDEN, answers)

    def forward(self, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        middle, top, late = self.encoder(bands)
        fine = bands[:, :, -FINE_BANDS:]
        detail = [torch.cat([fine[:, :1], fine[:, :-1]], 1), fine, torch.cat([fine[:, 1:], fine[:, -1:]], 1)]
        coarse = torch.cat([middle, top], 2).repeat_interleave(2, dim=1)
        features = torch.cat([part.to(late.dtype) for part in (late, coarse, *detail)], 2)
        taught = torch.cat([head(part) for head, part in zip(self.taught, (middle, top), strict=True)], 2)
        return taught, self.bands(late), self.answers(self.hidden(features).relu())
