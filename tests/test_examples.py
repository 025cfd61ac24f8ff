import runpy
from pathlib import Path

import pytest
import torch

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def one_thread_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(usual)


@pytest.mark.slow
def test_stock_maskable_ppo_learns():
    main = runpy.run_path(str(EXAMPLES / "maskable_ppo.py"))["main"]
    assert main(steps=10_000).rates["mine"].low > 0.6


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested using")
def test_torchrl_learns_by_self_play():
    main = runpy.run_path(str(EXAMPLES / "torchrl_self_play.py"))["main"]
    assert main(updates=12).rates["mine"].low > 0.6
