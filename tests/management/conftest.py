"""Every test has a scratch home and an emulator of its own, whose clock is frozen."""

import pytest
from emulator import running
from planes import Planes
from terminal import Terminal


@pytest.fixture
def emulator(tmp_path_factory):
    with running(tmp_path_factory.mktemp("certificate"), "--clock-frozen") as emulator:
        yield emulator


@pytest.fixture
def planes(emulator):
    return Planes(emulator)


@pytest.fixture
def shop(planes):
    planes.create_shop()
    return planes


@pytest.fixture
def bare_terminal(tmp_path):
    """It knows of no emulator."""
    return Terminal(tmp_path)


@pytest.fixture
def terminal(bare_terminal, emulator):
    bare_terminal.point_at(emulator.url, emulator.certificate)
    return bare_terminal
