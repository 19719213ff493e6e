"""A policy for Pipe Dream that scores each cell with the same small convolutional network."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

PLANES, SIDE = 20, 7
# The mean of each plane but the last, which holds the queue.
OVERALL = PLANES - 1 + 5 * SIDE
WIDTH = 24


class Network(nn.Module):
    """From flat observations to the logits of the 99 actions, and to features for the value."""

    latent_dim_pi = 2 * SIDE * SIDE + 1
    latent_dim_vf = 64

    def __init__(self) -> None:
        super().__init__()
        # The counts and the queue are the same for every cell, so they are read once.
        self.overall = nn.Sequential(nn.Linear(OVERALL, 64), nn.ReLU(), nn.Linear(64, WIDTH))
        self.local = nn.Conv2d(13 + 1, WIDTH, 3, padding=1)
        self.body = nn.Sequential(nn.ReLU(), nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.ReLU())
        self.summary = nn.Sequential(nn.Linear(2 * WIDTH + OVERALL, self.latent_dim_vf), nn.ReLU())
        self.context = nn.Linear(self.latent_dim_vf, WIDTH)
        self.cell_logits = nn.Conv2d(WIDTH, 2, 1)
        self.wait_logit = nn.Linear(self.latent_dim_vf, 1)

    def forward(self, flat: Tensor) -> tuple[Tensor, Tensor]:
        planes = flat.view(-1, PLANES, SIDE, SIDE)
        means = planes[:, :-1].mean((2, 3))
        means[:, :15] *= 5  # These planes are sparse.
        overall = torch.cat([means, planes[:, -1, :5].flatten(1)], 1)
        # A plane of ones, which the padding turns into a map of the walls.
        board = torch.cat([planes[:, :13], torch.ones_like(planes[:, :1])], 1)
        board = board.contiguous(memory_format=torch.channels_last)
        cells = self.body(self.local(board) + self.overall(overall)[:, :, None, None])
        at_open_end = (cells * planes[:, 9:13].sum(1, keepdim=True)).sum((2, 3))
        summary = self.summary(torch.cat([cells.mean((2, 3)), at_open_end, overall], 1))
        cells = torch.relu(cells + self.context(summary)[:, :, None, None])
        logits = torch.cat([self.cell_logits(cells).flatten(1), self.wait_logit(summary)], 1)
        return logits, summary

    def forward_actor(self, flat: Tensor) -> Tensor:
        return self.forward(flat)[0]

    def forward_critic(self, flat: Tensor) -> Tensor:
        return self.forward(flat)[1]


class Policy(MaskableActorCriticPolicy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, ortho_init=False)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Network()
