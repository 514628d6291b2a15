"""The replies of the control API, with the names that they have on the wire."""

from typing import Any, Literal, TypedDict

Operation = Literal[
    "create",
    "upsert",
    "read",
    "replace",
    "patch",
    "delete",
    "batch",
    "deleteByKey",
    "readFeed",
    "changeFeed",
    "query",
    "execute",
    "queryPlan",
    "keyRanges",
    "metadata",
    "account",
    "addresses",
    "barrier",
]


class Clock(TypedDict):
    now: int
    """Unix seconds."""
    frozen: bool


class Settings(TypedDict):
    throttle: bool
    purgeDelaySeconds: int


class ByPricing(TypedDict):
    manual: float
    autoscale: float
    serverless: float


class Throughput(TypedDict):
    mode: Literal["manual", "autoscale", "serverless"]
    ruPerSecond: int


class QueryTraffic(TypedDict):
    request: dict[str, Any]
    byKey: bool
    runs: int
    itemsLoaded: int


class Traffic(TypedDict):
    seconds: int
    operations: dict[Literal["creates", "reads", "updates", "deletes", "queries"], int]
    byHour: list[int]
    hotKeyShare: float
    queries: list[QueryTraffic]


class ContainerStats(TypedDict):
    database: str
    id: str
    items: int
    expiredPending: int
    expiredPurged: int
    requestRu: float
    expiryRu: float
    billedRu: float
    throttled: int
    """Requests that found the budget spent. Only those in `refused` got 429."""
    refused: int
    peakRuPerSecond: float
    peakBacklog: int
    wouldThrottle: dict[Literal["manual", "autoscale", "serverless"], bool]
    traffic: Traffic
    defaultTtl: int | None
    partitions: int
    throughput: Throughput
    sharedThroughput: bool
    estimatedBill: ByPricing


Outage = Literal["unavailable", "refused", "silent"]


class RegionStats(TypedDict):
    name: str
    hub: bool
    writable: bool
    up: bool
    lagSeconds: float
    incomingWrites: int
    unconfirmedWrites: int
    behindSeconds: float
    requestRu: float
    replicationRu: float
    estimatedBill: ByPricing


class Region(RegionStats):
    endpoint: str
    status: Literal["up", "down"]
    outage: Outage


class Stats(TypedDict):
    regions: list[RegionStats]
    billing: Literal["provisioned", "serverless"]
    clock: Clock
    containers: list[ContainerStats]
    prices: ByPricing
    estimatedBill: ByPricing


class Fault(TypedDict):
    id: int
    hits: int
    operations: list[Operation]
    database: str | None
    container: str | None
    region: str | None
    count: int | None
    rate: float | None
    seed: int
    status: int | None
    substatus: int | None
    retryAfterMs: int | None
    delayMs: int | None
    drop: Literal["before", "after"] | None


class LoggedRequest(TypedDict):
    sequence: int
    operation: Operation
    database: str | None
    container: str | None
    region: str | None
    status: int
    substatus: int | None
    charge: float
    durationMs: float
    query: str | None
    id: str | None
    key: list[object] | str | None
    message: str | None
    hint: str | None
    scanned: bool
    fault: bool
