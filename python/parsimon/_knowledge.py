"""Prior knowledge, as the core reads it."""

from typing import Any

from parsimon._parameters import Parameters
from parsimon._table import Table


def describe_knowledge(parameters: Parameters, table: Table) -> dict[str, Any]:
    return {}
