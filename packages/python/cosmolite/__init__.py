"""A local Azure Cosmos DB (NoSQL API) emulator, started as a child process."""

from .budget import BudgetError, Cost, Spending
from .emulator import Emulator, start
from .errors import ControlError, CosmoliteError, StartError
from .process import find_binary
from .replies import Clock, ContainerStats, Fault, LoggedRequest, Operation, Outage, Region, Settings, Stats

__all__ = [
    "BudgetError",
    "Clock",
    "ContainerStats",
    "ControlError",
    "CosmoliteError",
    "Cost",
    "Emulator",
    "Fault",
    "LoggedRequest",
    "Operation",
    "Outage",
    "Region",
    "Settings",
    "Spending",
    "StartError",
    "Stats",
    "find_binary",
    "start",
]
