"""The dates of a series, where its index has any. Lags go by position, so the dates must run forward in even steps."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_HOUR, _DAY = np.timedelta64(1, "h"), np.timedelta64(1, "D")
_LONG = 1.5
"""In usual steps. Months, and days on which the clocks change, differ by less."""
_MOST_HOLIDAYS = 3
_PLAINLY_LATE = 3
"""In the longest steps that are no gap."""
_DATES_KEPT = 4096


@dataclass(frozen=True)
class Timeline:
    instants: NDArray[np.datetime64]
    clock: NDArray[np.datetime64]
    """The local times, which differ from the instants in a time zone."""
    has_zone: bool = False

    @classmethod
    def checked(cls, data: Any, what: str, before: "Timeline | None" = None) -> "Timeline | None":
        """The last dates of `data`. Refuses those that are out of order or do not follow `before`; warns of gaps."""
        if (own := cls._of(data, what)) is None:
            return None
        whole, start = own, 0
        if before is not None:
            clock, start = np.r_[before.clock, own.clock], len(before.clock)
            whole = cls(np.r_[before.instants, own.instants] if before.has_zone == own.has_zone else clock, clock)
        if len(whole.clock) > 1:
            whole._check(start, what)
        return cls(own.instants[-_DATES_KEPT:].copy(), own.clock[-_DATES_KEPT:].copy(), own.has_zone)

    @classmethod
    def _of(cls, data: Any, what: str) -> "Timeline | None":
        index: Any = getattr(data, "index", None)
        kind = getattr(index, "inferred_type", None)
        if kind not in ("period", "datetime64", "datetime", "date"):
            return None
        if index.hasnans:
            raise ValueError(f"the index of {what} has no date in row {index.isna().argmax()}; supply it")
        if kind == "period":
            starts = index.asfreq("us", "start").asi8.view("datetime64[us]")
            return cls(starts, starts)
        import pandas

        # Python's own dates may each have another time zone.
        dates = pandas.DatetimeIndex(pandas.to_datetime(index, utc=index.dtype == object))
        instants = dates if dates.tz is None else dates.tz_convert(None)
        return cls(instants.to_numpy(), dates.tz_localize(None).to_numpy(), dates.tz is not None)

    def _check(self, start: int, what: str) -> None:
        """The dates before `start` are those of the fit."""
        steps, first = np.diff(self.instants), max(start - 1, 0)
        usual = np.median(np.abs(steps[:first] if first else steps))
        steps[self._is_clock_change(steps, usual)] = usual
        is_gap = (steps > _LONG * usual) & ~self._is_closure(steps, usual)

        if len(back := start + np.flatnonzero(steps[start:] <= np.timedelta64(0))):
            remedy = "sort it with sort_index(), and give each date one row"
            raise ValueError(f"the dates of {what} must rise, but {self._step(back[0])}; {remedy}")
        if start:
            is_late = is_gap[first] and steps[first] > _PLAINLY_LATE * steps[~is_gap].max()
            if is_late or steps[first] <= np.timedelta64(0):
                remedy = "give the rows from the very next date on, or fit again up to where it starts"
                raise ValueError(f"{what} does not follow the data of the fit: {self._step(first)}; {remedy}")
            if first and len(steps) > start and _LONG * steps[start:].max() < usual:
                raise ValueError(f"{what} has shorter steps than the fit had: {self._step(start)}; resample it")
        if len(gaps := first + np.flatnonzero(is_gap[first:])):
            found = f"the dates of {what} have {len(gaps)} gap(s), the first where {self._step(gaps[0])}"
            remedy = "lags count rows, so fill them, as with resample(...).mean().interpolate()"
            warnings.warn(f"{found}; {remedy}", UserWarning, stacklevel=4)

    def _is_clock_change(self, steps: NDArray[np.timedelta64], usual: Any) -> NDArray[np.bool_]:
        """Local times without their zone skip or repeat an hour, early on a Sunday in spring and in autumn."""
        days = self.clock[1:].astype("datetime64[D]")
        months = days.astype("datetime64[M]").astype(int) % 12 + 1
        is_due = np.isin(months, [3, 4, 9, 10, 11]) & np.is_busday(days, "Sun") & (self.clock[1:] - days < 5 * _HOUR)
        return np.asarray(is_due & (np.abs(steps - usual) == _HOUR))

    def _is_closure(self, steps: NDArray[np.timedelta64], usual: Any) -> NDArray[np.bool_]:
        """Whether each step spans only a night, a weekend or a few holidays of a series that keeps business hours."""
        days = self.clock.astype("datetime64[D]")
        # Day 0 was a Thursday.
        is_open = np.bincount((days.astype(int) + 3) % 7, minlength=7) > 0
        is_closure = (days[1:] > days[:-1]) & (not is_open.all() and usual < 5 * _DAY)
        if _LONG * usual < _DAY:
            times = (self.clock - days)[1:]
            openings, counts = np.unique(times[steps > _LONG * usual], return_counts=True)
            is_closure |= np.isin(times, openings[counts >= max(2, len(np.unique(days)) / 2)])
        return np.asarray(is_closure & (np.busday_count(days[:-1], days[1:], is_open) <= 1 + _MOST_HOLIDAYS))

    def _step(self, place: int) -> str:
        earlier, later = np.datetime_as_string(self.clock[place : place + 2], unit="auto")
        return f"{later} comes after {earlier}"
