"""Units in pint's spelling, as exponents of the base dimensions."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any


def unit_table(columns: Mapping[int, tuple[str, Any]], target: Any, dimensional_constants: bool) -> dict[str, Any]:
    """`columns` gives the name and the unit of each column that has one."""
    dimensions = {
        column: _dimension(unit, f"the unit of {name!r}", dimensional_constants)
        for column, (name, unit) in sorted(columns.items())
    }
    wanted = None if target is None else _dimension(target, "target_unit", dimensional_constants)
    bases = sorted({base for dimension in [*dimensions.values(), wanted or {}] for base in dimension})

    def exponents(dimension: Mapping[str, float]) -> list[float]:
        return [dimension.get(base, 0.0) for base in bases]

    return {
        "bases": bases,
        "columns": [(column, exponents(dimension)) for column, dimension in dimensions.items()],
        "target": None if wanted is None else exponents(wanted),
        "dimensional_constants": dimensional_constants,
    }


def _dimension(unit: Any, what: str, may_be_offset: bool) -> dict[str, float]:
    try:
        pint = import_module("pint")
    except ImportError as error:
        raise ModuleNotFoundError("units need pint: pip install pint") from error
    if not isinstance(unit, str | pint.Unit):
        raise ValueError(f'{what} must be text such as "m/s", or a pint unit, not {unit!r}')
    try:
        registry = pint.get_application_registry() if isinstance(unit, str) else unit._REGISTRY
        zero = registry.Quantity(0.0, unit)
        is_offset = zero.to_root_units().magnitude != 0
    except Exception as error:  # pint passes on whatever its tokeniser and its arithmetic raise.
        raise ValueError(f"{what} is {unit!r}, which pint cannot read: {error}") from error
    if is_offset and not may_be_offset:
        raise ValueError(
            f"{what} is {unit!r}, whose zero is arbitrary, so it cannot be multiplied: convert the values to an "
            'absolute unit such as "K", write "delta_degC" for a difference, or set dimensional_constants=True'
        )
    dimension = {str(base): float(power) for base, power in zero.dimensionality.items()}
    if not all(abs(power) <= 100 for power in dimension.values()):
        raise ValueError(f"{what} is {unit!r}, which has an exponent beyond 100")
    return dimension
