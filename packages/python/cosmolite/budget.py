"""A limit on the request units that a block of code may spend."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypedDict

from .replies import Operation

LINES_SHOWN_MAX = 10


class Cost(TypedDict):
    database: str
    container: str
    operation: Operation
    query: str | None
    count: int
    charge: float
    scans: int


class BudgetError(AssertionError):
    """A block spent more than its budget, or scanned when it must not."""


@dataclass
class Spending:
    """It is filled in when its block ends. The costliest line comes first."""

    charge: float = 0.0
    costs: list[Cost] = field(default_factory=list)


@contextmanager
def enforce(read_costs: Callable[[], list[Cost]], request_units: float, allow_scans: bool) -> Iterator[Spending]:
    # Written this way round, the test refuses NaN too.
    if not request_units >= 0:
        raise ValueError(f"expected a budget of 0 request units or more, not {request_units}")
    before, spending = read_costs(), Spending()
    yield spending
    spending.costs = _added(before, read_costs())
    spending.charge = round(sum(cost["charge"] for cost in spending.costs), 2)
    if spending.charge > request_units:
        raise BudgetError(_describe(f"Spent {spending.charge} RU of a budget of {request_units} RU:", spending.costs))
    if not allow_scans and (scans := [cost for cost in spending.costs if cost["scans"]]):
        raise BudgetError(_describe("These queries scanned:", scans))


def _added(before: list[Cost], after: list[Cost]) -> list[Cost]:
    earlier = {_heading(cost): cost for cost in before}
    for cost in after:
        if old := earlier.get(_heading(cost)):
            cost["count"] -= old["count"]
            cost["scans"] -= old["scans"]
            cost["charge"] = round(cost["charge"] - old["charge"], 2)
    return sorted((cost for cost in after if cost["charge"]), key=lambda cost: -cost["charge"])


def _heading(cost: Cost) -> str:
    return f"{cost['operation']} {cost['database']}/{cost['container']} {cost['query'] or ''}".rstrip()


def _describe(verdict: str, costs: list[Cost]) -> str:
    lines = (f"{cost['charge']:>10.2f} RU  {cost['count']} x {_heading(cost)}" for cost in costs[:LINES_SHOWN_MAX])
    return "\n".join([verdict, *lines])
