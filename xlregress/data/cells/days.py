"""Dates and times as numbers."""

from datetime import date, datetime, time, timedelta

from xlregress.variables import EPOCH

_DAY = timedelta(days=1)


def days(moment: date) -> float:
    """Days since EPOCH, by the clock on the wall."""
    if not isinstance(moment, datetime):
        return (moment - EPOCH.date()).days
    return (moment.replace(tzinfo=None) - EPOCH) / _DAY


def hours(span: time | timedelta) -> float:
    if isinstance(span, timedelta):
        return span / timedelta(hours=1)
    return span.hour + span.minute / 60 + (span.second + span.microsecond / 1e6) / 3600


def day_label(value: float) -> str:
    latest = (datetime.max - EPOCH).days * 86_400 + 86_399
    moment = EPOCH + timedelta(seconds=min(round(value * 86_400), latest))
    return moment.isoformat(" ").removesuffix(" 00:00:00")
