"""Plays Pipe Dream with the policy that train.py saved.

tilejudge play pipedream --bot 'python examples/ppo/bot.py policy.pt'
"""

import sys

import numpy as np
import torch
from network import Network
from numpy.typing import NDArray

import tilejudge

torch.set_num_threads(1)
network = Network()
network.load_state_dict(torch.load(sys.argv[1]))


def best_action(observation: NDArray[np.uint8], mask: NDArray[np.bool_]) -> int:
    with torch.no_grad():
        logits = network.forward_actor(torch.from_numpy(observation).float())
    return int(np.where(mask, logits[0].numpy(), -np.inf).argmax())


tilejudge.serve(policy=best_action)
